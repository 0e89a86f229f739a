// The form that calls a skill on a router.

import { element, request } from "./shared.js";

/**
 * A control for one property. Its `json` gives the value as JSON text, which keeps every digit of a
 * large number, or nothing if it is left out.
 * @param {import("./shared.js").Row} row
 */
function control(row) {
  const types = row.types.filter((type) => type !== "null").join();
  const choices = types === "boolean" ? [true, false] : row.choices;
  const hint = ["string", "number", "integer"].includes(types) ? types : `${types || "any value"}, as JSON`;
  const placeholder = "default" in row ? JSON.stringify(row.default) : hint;
  const options = choices.map((choice) => element("option", { value: JSON.stringify(choice) }, String(choice)));
  const field =
    options.length > 0
      ? element("select", {}, element("option", {}), ...options)
      : element("textarea", { rows: 1, placeholder, spellcheck: false });
  const isText = options.length === 0 && types === "string";
  function json() {
    if (field.value === "" && !(isText && row.required)) return [];
    if (isText) return [JSON.stringify(field.value)];
    try {
      JSON.parse(field.value);
    } catch {
      throw new Error(`${row.name} must be JSON, such as 12, "text" or [1, 2]`);
    }
    return [field.value];
  }
  return { name: row.name, json, label: element("label", {}, row.required ? row.name : `${row.name} (optional)`, field) };
}

/**
 * @param {import("./shared.js").Row[]} rows
 * @param {string} path
 */
export function tryForm(rows, path) {
  const controls = rows.filter((row) => row.depth === 0 && row.name).map(control);
  const result = element("pre", { hidden: true, role: "status" });
  const run = element("button", {}, "Run");
  const confirm = element("button", { type: "button", className: "danger", hidden: true }, "Confirm this call");

  /** @param {Record<string, string>} headers */
  async function call(headers) {
    run.disabled = confirm.hidden = true;
    try {
      const members = controls.flatMap(({ name, json }) => json().map((value) => `${JSON.stringify(name)}:${value}`));
      const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      const response = await request(path, {
        method: "POST",
        body: `{${members.join()}}`,
        headers: { "Content-Type": "application/json", "X-Agent-Timezone": zone, ...headers },
      });
      const reply = await response.json();
      if (response.status === 428) {
        confirm.hidden = false;
        confirm.onclick = () => call({ "X-Skill-Confirm": reply.error.confirmation });
        throw new Error("This skill is sensitive, and runs only once you confirm.");
      }
      if (!response.ok) throw new Error(`${reply.error.code}: ${reply.error.message}`);
      Object.assign(result, { className: "", textContent: JSON.stringify(reply, null, 2) });
    } catch (error) {
      Object.assign(result, { className: "error wrap", textContent: /** @type {Error} */ (error).message });
    }
    run.disabled = result.hidden = false;
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    void call({});
  }

  const buttons = element("div", { className: "row" }, run, confirm);
  return element("form", { className: "stack", onsubmit: submit }, ...controls.map(({ label }) => label), buttons, result);
}
