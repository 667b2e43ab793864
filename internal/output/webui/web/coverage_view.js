import { buildLink, parseAddress } from "./address.js";
import { updateChildren, createDescriptionList, createElement, createEmptyState } from "./dom.js";
import { changeFilters } from "./filters.js";
import { BLAME_LABELS, renderInlineCode, renderStateBadges } from "./finding.js";
import { formatCount } from "./format.js";

const NEVER_EXERCISED = "never exercised";

/** @type {{ name: string, className: string, description: string, matchesRule: (rule: Rule) => boolean }[]} */
const groups = [
  { name: "Failed", className: "violation", description: "At least one exchange failed the rule.", matchesRule: (r) => r.outcome === "fail" },
  { name: "Undecided", className: "warning", description: "The evidence was inconclusive, or the rule was disabled. This is not a pass.",
    matchesRule: (r) => r.outcome === "error" || (r.outcome === "skip" && !r.reason?.startsWith(NEVER_EXERCISED)) },
  { name: "Passed", className: "pass", description: "Every exchange with a conclusive result passed.", matchesRule: (r) => r.outcome === "pass" },
  { name: "Never exercised", className: "known", description: "No traffic exercised the rule. This is not a pass.",
    matchesRule: (r) => r.outcome === "skip" && r.reason?.startsWith(NEVER_EXERCISED) === true },
];

/** @param {RuleDescription} description */
function renderDescription({ explanation, spec, level, blame, exercise, faults, fix }) {
  const renderText = (/** @type {string} */ text) => text && createElement("span.fix", {}, ...renderInlineCode(text));
  return createDescriptionList("details", [
    ["meaning", renderText(explanation)], ["spec", `${spec} (${level})`], ["blame", BLAME_LABELS[blame] ?? blame], ["fix", renderText(fix)],
    ["exercise", renderText(exercise)],
    ["example", faults.length > 0 && renderText(`\`uhp-probe lab --fault ${faults[0]}\` is a server that fails this rule.`)],
  ]);
}

/**
 * @param {Rule} rule
 * @param {FindingBase[]} findings
 * @param {Address} address
 * @param {RuleDescription | undefined} description
 */
function renderRow(rule, findings, { item, filters }, description) {
  const isExpanded = item[0] === rule.id;
  const count = rule.failed
    ? createElement("a.failures", { href: buildLink({ view: "findings", filters: { rule: rule.id } }) },
      `${formatCount(rule.failed)} of ${formatCount(rule.observed)} failed`)
    : rule.observed > 0 && `${formatCount(rule.observed)} passed`;
  const undecided = rule.unverified
    ? `${formatCount(rule.unverified)} undecided${rule.unverified > 1 ? ", the latest" : ""}: ${rule.reason}`
    : rule.reason !== NEVER_EXERCISED && rule.reason;
  const href = buildLink({ view: "coverage", item: isExpanded ? [] : [rule.id], filters });
  return createElement("li.expandable", { "data-key": rule.id },
    createElement("a.rule", { href, "data-key": rule.id, "aria-expanded": String(isExpanded) },
      createElement("span.id", {}, rule.id), createElement("span", {}, rule.title, undecided && createElement("small", {}, undecided))),
    createElement("span.aside", {}, ...renderStateBadges(...findings), count),
    isExpanded && description && renderDescription(description));
}

/** @implements {View} */
export class CoverageView {
  #overview = createElement("div.stack");
  #search = /** @type {HTMLInputElement} */ (createElement("input", {
    name: "search", type: "search", placeholder: "Search rules by id, text or spec section", "aria-label": "Search rules", autocomplete: "off",
  }));
  #sections = createElement("div.stack");
  #scrolledRule = "";
  #descriptions;
  element = createElement("div.coverage", {}, this.#overview, this.#search, this.#sections);

  /** @param {Catalog} catalog */
  constructor(catalog) {
    this.#descriptions = new Map(catalog.rules.map((description) => [description.id, description]));
    this.#search.addEventListener("input", () => changeFilters({ search: this.#search.value }));
  }

  /**
   * @param {Address} address
   * @param {Status} status
   */
  update(address, { report }) {
    const search = parseAddress().filters.search ?? "";
    if (this.#search.value !== search) this.#search.value = search;
    const sorted = groups.map((group) => ({ ...group, rules: report.rules.filter(group.matchesRule) }));
    updateChildren(this.#overview,
      createElement("div.summary", {}, ...sorted.map(({ name, className, rules }) =>
        createElement(`div.card.${className}`, {}, createElement("strong", {}, formatCount(rules.length)), name))),
      createElement("div.squares", { "aria-hidden": "true" },
        ...sorted.flatMap(({ className, rules }) => rules.map((rule) => createElement(`span.${className}`, { title: rule.id })))));

    const findingsByRule = Map.groupBy(report.findings, (f) => f.rule);
    const sections = sorted.flatMap(({ name, className, description, rules }) => {
      const rows = rules.filter((rule) => this.#matchesSearch(rule, search))
        .map((rule) => renderRow(rule, findingsByRule.get(rule.id) ?? [], address, this.#descriptions.get(rule.id)));
      return rows.length === 0 ? [] : createElement(`section.card.${className}`, {},
        createElement("header", {}, createElement("h2", {}, name), createElement("span.muted", {}, description)), createElement("ul", {}, ...rows));
    });
    updateChildren(this.#sections, ...sections, sections.length === 0 && createEmptyState("Nothing matches", "No rule contains all of these words."));
    // Scroll the expanded rule into view only once, so that the user can scroll away from it.
    if (this.#scrolledRule !== String(address.item)) this.#sections.querySelector("li:has(.details)")?.scrollIntoView({ block: "nearest" });
    this.#scrolledRule = String(address.item);
  }

  close() {}

  /**
   * @param {Rule} rule
   * @param {string} search
   */
  #matchesSearch({ id, title }, search) {
    const description = this.#descriptions.get(id);
    const text = [id, title, description?.spec, description?.explanation].join(" ").toLowerCase();
    return search.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  }
}
