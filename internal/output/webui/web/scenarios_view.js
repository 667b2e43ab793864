import { updateChildren, createElement, createDescriptionList } from "./dom.js";
import { renderCode, renderInlineCode } from "./finding.js";
import { formatCount } from "./format.js";

const outcomeGroups = [
  { outcome: "fail", name: "Failed", className: "violation" },
  { outcome: "skip", name: "Skipped", className: "warning" },
  { outcome: "pass", name: "Passed", className: "pass" },
];

/** @param {Scenario} scenario */
function renderScenario(scenario) {
  return createElement("li", {},
    createElement("span.id", {}, scenario.name),
    createElement("div", {}, scenario.summary, createElement("small", {}, scenario.description),
      scenario.outcome === "fail" && createDescriptionList("details", [
        ["rules", renderCode(scenario.rules?.join(", "))],
        ["fix", createElement("span.fix", {}, ...renderInlineCode(scenario.fix ?? ""))],
        ["reproduce", renderCode(scenario.reproduce)],
      ])),
    createElement("span.aside", {}, `${formatCount(scenario.duration_ms)} ms`));
}

/**
 * The outcomes in a report of chaos.
 * @implements {View}
 */
export class ScenariosView {
  element = createElement("div.coverage");

  /**
   * @param {Address} _
   * @param {Status} status
   */
  update(_, { report }) {
    updateChildren(this.element, ...outcomeGroups.map(({ outcome, name, className }) => {
      const scenarios = report.scenarios?.filter((scenario) => scenario.outcome === outcome) ?? [];
      return scenarios.length > 0 && createElement(`section.card.${className}`, {},
        createElement("header", {}, createElement("h2", {}, name), createElement("span.muted", {}, formatCount(scenarios.length))),
        createElement("ul", {}, ...scenarios.map(renderScenario)));
    }));
  }

  close() {}
}
