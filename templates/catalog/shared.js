// What the views share: the data's shape, building elements, and requests.

/**
 * @typedef {{name: string, title: string | null, description: string, version: string, kind: string,
 *   tags: string[], deprecated: string | null, page: string}} Card
 * @typedef {{key: string | null, skills: Card[]}} List
 * @typedef {{name: string, depth: number, types: string[], required: boolean, description: string,
 *   choices: unknown[], default?: unknown, limits: string[]}} Row
 * @typedef {{version: string, changes: {message: string, breaking: boolean}[]}} Release
 * @typedef {{description: string, author: string | null, license: string | null, scope: string[],
 *   sensitive: boolean, readme: string | null, input: Row[] | null, output: Row[] | null,
 *   call: {path: string, examples: Record<string, string>} | null, history: Release[]}} Page
 * @typedef {Node | string | false | null | undefined} Child
 */

/** Where the tab keeps the key that its user signed in with. */
export const KEY = "skillquay-key";

/**
 * Strings become text nodes, so a skill's words are never read as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) {
    if (child) node.append(child);
  }
  return node;
}

/**
 * @param {string} text
 * @param {string} tone
 */
export function badge(text, tone = "") {
  return element("span", { className: `badge ${tone}` }, text);
}

/**
 * @param {string} path
 * @param {{method?: string, body?: string, headers?: Record<string, string>}} options
 */
export function request(path, options = {}) {
  const key = sessionStorage.getItem(KEY);
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  return fetch(path, { ...options, headers });
}
