import { buildFindingLink } from "./address.js";
import { listMessageDetails } from "./contents.js";
import { createElement, createDescriptionList } from "./dom.js";
import { getSeverityClass, getState } from "./format.js";

/** @type {Record<string, string>} */
export const BLAME_LABELS = {
  server: "the server",
  intermediary: "an intermediary",
  upstream: "upstream: the server or an intermediary",
  client: "the client",
};

/** @param {string | undefined} text */
export const renderCode = (text) => text && createElement("code", {}, text);

/**
 * Renders the text between backticks as code.
 * @param {string} text
 */
export const renderInlineCode = (text) => text.split(/`([^`]+)`/).map((part, i) => i % 2 === 1 ? renderCode(part) : part);

/**
 * Renders a badge for each state among findings other than "active", with a count unless all have that state.
 * @param {FindingBase[]} findings
 */
export function renderStateBadges(...findings) {
  return [...Map.groupBy(findings, getState)].filter(([state]) => state !== "active").map(([state, group]) =>
    createElement("span.badge.known.state", { title: group[0].suppressed }, group.length < findings.length ? `${group.length} ${state}` : state));
}

/**
 * Renders a finding's summary, blame and fix. The title links to the finding.
 * @param {FindingBase} finding
 * @param {Evidence} evidence
 */
export function renderFindingCard(finding, evidence) {
  return createElement(`article.card.finding.${getSeverityClass(finding)}`, {},
    createElement("header", {},
      createElement("span.badge", {}, finding.severity),
      createElement("h3", {},
        createElement("a", { href: buildFindingLink(finding, { exchangeID: evidence.exchange }), title: "Link to this finding" }, finding.rule)),
      createElement("span.muted", {}, [finding.cause, finding.spec].filter(Boolean).join(" · "))),
    createElement("p", {}, ...renderInlineCode(finding.summary)),
    createDescriptionList("details", [
      ["at", renderCode(evidence.path)],
      ["expected", renderCode(evidence.expected)],
      ["actual", renderCode(evidence.actual)],
      ...listMessageDetails(evidence),
      ["blame", BLAME_LABELS[finding.blame] ?? finding.blame],
      ["fix", finding.fix && createElement("span.fix", {}, ...renderInlineCode(finding.fix))],
      ["reproduce", renderCode(evidence.reproduce)],
      ["replaces", finding.replaces && `this exchange's ${finding.replaces} finding, which was a symptom`],
      ["known", finding.suppressed ? `suppressed: ${finding.suppressed}` : finding.baseline && "in the baseline"],
    ]));
}
