// The searchable list. Only a page of it is ever in the document, however many skills there are.

import { badge, element } from "./shared.js";

const PAGE_SIZE = 60;
const TAG_COUNT = 16;

/** @param {import("./shared.js").Card} skill */
function card(skill) {
  return element(
    "a",
    { className: "panel card", href: `#/${encodeURIComponent(skill.name)}` },
    element("h2", {}, skill.name, element("span", { className: "version" }, skill.version)),
    element("p", {}, skill.title && element("strong", {}, `${skill.title} `), skill.description),
    element(
      "div",
      { className: "row" },
      badge(skill.kind, skill.kind),
      skill.deprecated && badge("deprecated", "warning"),
      ...skill.tags.slice(0, 4).map((tag) => badge(tag)),
    ),
  );
}

/** @param {import("./shared.js").Card[]} skills */
function commonestTags(skills) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const tag of skills.flatMap((skill) => skill.tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return [...counts].toSorted((a, b) => b[1] - a[1]).slice(0, TAG_COUNT).map(([tag]) => tag);
}

/** @param {import("./shared.js").List} list */
export function listView({ skills }) {
  const entries = skills.map((skill) => {
    const name = `${skill.name} ${skill.title ?? ""}`.toLowerCase();
    return { skill, name, text: `${name} ${skill.tags.join(" ")} ${skill.description}`.toLowerCase() };
  });
  let shown = PAGE_SIZE;
  let chosenTag = "";

  const search = element("input", { type: "search", placeholder: "Search skills", ariaLabel: "Search skills", oninput: restart });
  const tags = commonestTags(skills).map((tag) => element("button", { className: "quiet", onclick: () => choose(tag) }, tag));
  const total = element("p", { className: "muted", role: "status" });
  const cards = element("div", { className: "cards" });
  const more = element("button", { className: "quiet", onclick: () => draw((shown += PAGE_SIZE)) }, "Show more");

  /** Every word must occur. Skills with the words in their names come first. */
  function matches() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    return entries
      .filter(({ skill, text }) => (!chosenTag || skill.tags.includes(chosenTag)) && words.every((word) => text.includes(word)))
      .map(({ skill, name }) => ({ skill, score: words.filter((word) => name.includes(word)).length }))
      .toSorted((a, b) => b.score - a.score);
  }

  /** @param {number} limit */
  function draw(limit) {
    const found = matches();
    total.textContent = found.length === 1 ? "1 skill" : `${found.length.toLocaleString("en")} skills`;
    cards.replaceChildren(...found.slice(0, limit).map(({ skill }) => card(skill)));
    more.hidden = found.length <= limit;
    for (const button of tags) button.ariaPressed = String(button.textContent === chosenTag);
  }

  function restart() {
    draw((shown = PAGE_SIZE));
  }

  /** @param {string} tag */
  function choose(tag) {
    chosenTag = tag === chosenTag ? "" : tag;
    restart();
  }

  restart();
  return element("div", { className: "stack" }, search, element("div", { className: "row" }, ...tags), total, cards, more);
}
