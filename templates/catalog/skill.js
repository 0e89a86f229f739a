// The page of one skill.

import { badge, element } from "./shared.js";
import { tryForm } from "./try.js";

/**
 * @param {string} title
 * @param {import("./shared.js").Child[]} children
 */
function section(title, ...children) {
  return element("section", { className: "panel" }, element("h2", {}, title), ...children);
}

/**
 * Shows what stands between backticks as code.
 * @param {string} text
 */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
}

/** @param {import("./shared.js").Row} row */
function fieldRow(row) {
  const notes = [
    ...(row.choices.length > 0 ? [`one of ${row.choices.map((choice) => JSON.stringify(choice)).join(", ")}`] : []),
    ...row.limits,
    ...("default" in row ? [`default ${JSON.stringify(row.default)}`] : []),
  ];
  return element(
    "tr",
    {},
    element("td", {}, element("code", {}, row.name || "(value)"), !row.required && element("div", { className: "muted" }, "optional")),
    element("td", {}, row.types.join(" or ") || "any"),
    element("td", {}, ...prose(row.description), element("div", { className: "muted" }, notes.join(" · "))),
  );
}

/** @param {import("./shared.js").Row[]} rows */
function fieldTable(rows) {
  if (rows.length === 0) return element("p", { className: "muted" }, "No declared fields.");
  const head = element("tr", {}, ...["Field", "Type", "Description"].map((title) => element("th", {}, title)));
  return element("table", { className: "fields" }, element("thead", {}, head), element("tbody", {}, ...rows.map(fieldRow)));
}

/** @param {Record<string, string>} examples */
function exampleTabs(examples) {
  const code = element("pre", {});
  const tabs = Object.keys(examples).map((name) => element("button", { className: "quiet", onclick: () => open(name) }, name));
  /** @param {string} name */
  function open(name) {
    code.textContent = examples[name];
    for (const tab of tabs) tab.ariaPressed = String(tab.textContent === name);
  }
  open("curl");
  return [element("div", { className: "row" }, ...tabs), code];
}

/** @param {import("./shared.js").Release} release */
function releaseItem({ version, changes }) {
  const breaks = changes.some((change) => change.breaking);
  const lines = changes.map((change) => element("li", { className: change.breaking ? "error" : "muted" }, ...prose(change.message)));
  return element("li", {}, element("strong", {}, `${version} `), breaks && badge("breaking", "danger"), element("ul", {}, ...lines));
}

/**
 * @param {string} name
 * @param {string} key
 */
function installCommand(name, key) {
  const [skill, site] = [name, new URL(".", location.href).href].map((word) =>
    /^[\w.:/-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`,
  );
  return `skillquay install ${skill} \\\n  --from ${site} \\\n  --key ${key}`;
}

/**
 * @param {import("./shared.js").Card} card
 * @param {import("./shared.js").Page} page
 * @param {string | null} key The key of a published site. A router has none.
 */
export function skillView(card, page, key) {
  const heading = element(
    "div",
    { className: "stack" },
    element("h1", {}, card.name, element("span", { className: "version" }, card.version)),
    element("p", { className: "lead" }, card.title && element("strong", {}, `${card.title} `), ...prose(page.description)),
    element(
      "div",
      { className: "row" },
      badge(card.kind, card.kind),
      card.deprecated && badge(`deprecated ${card.deprecated}`, "warning"),
      page.sensitive && badge("needs confirmation", "warning"),
      ...card.tags.map((tag) => badge(tag)),
      element("span", { className: "muted" }, [page.author, page.license].filter(Boolean).join(" · ")),
    ),
  );
  const body = element(
    "div",
    { className: "stack" },
    page.input && section("Input", fieldTable(page.input)),
    page.output && section("Output", fieldTable(page.output)),
    page.call && !key && section("Try it", tryForm(page.input ?? [], page.call.path)),
    page.call && section("Call it", ...exampleTabs(page.call.examples)),
    // Skillquay rendered this from Markdown, with the author's own HTML turned into text.
    page.readme && section("About", element("div", { className: "readme", innerHTML: page.readme })),
  );
  const scope = page.scope.map((capability) => badge(capability, "warning"));
  const side = element(
    "aside",
    { className: "stack" },
    section("Capabilities", element("div", { className: "row" }, ...scope, scope.length === 0 && element("span", { className: "muted" }, "None"))),
    key && section("Install", element("pre", { className: "wrap" }, installCommand(card.name, key))),
    section("Versions", element("ol", { className: "history" }, ...page.history.map(releaseItem))),
  );
  return element("article", { className: "stack" }, heading, element("div", { className: "columns" }, body, side));
}
