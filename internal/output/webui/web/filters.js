import { parseAddress, buildLink, impliesHistory } from "./address.js";
import { createButton, updateChildren, createElement } from "./dom.js";

/** @param {Query} filters */
function applyFilters(filters) {
  location.replace(buildLink({ ...parseAddress(), filters }));
}

/**
 * Sets some filters in the URL and keeps the others. An empty value removes its filter.
 * @param {Query} changes
 */
export function changeFilters(changes) {
  applyFilters(Object.fromEntries(Object.entries({ ...parseAddress().filters, ...changes }).filter(([, value]) => value)));
}

/**
 * Returns the filter value of field, or "" if it has none.
 * @param {HTMLInputElement} field
 */
function getFilterValue({ name, type, value, checked }) {
  if (type === "checkbox") return checked ? "true" : "";
  if (type !== "datetime-local" || !value) return value.trim();
  // The field has a resolution of one minute, and the range includes all of its last minute.
  const timestamp = new Date(value).toISOString();
  return name === "until" ? timestamp.replace("00.000Z", "59.999999999Z") : timestamp;
}

/**
 * Converts a timestamp to the value format of a datetime-local input.
 * @param {string} timestamp
 */
function formatLocalTime(timestamp) {
  const at = new Date(timestamp);
  return isNaN(at.getTime()) ? "" : new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string} type
 */
function createInput(name, label, type) {
  const field = createElement("input", { name, type, autocomplete: "off", spellcheck: "false" });
  return type === "checkbox" ? createElement("label.toggle", {}, field, label) : createElement("label", {}, createElement("span", {}, label), field);
}

/** The filter form above a list. Its values are stored in the URL, so a search can be shared as a link. */
export class Filters {
  #selects = Object.fromEntries(["rule", "severity", "state"].map((name) => [name, createElement("select", { name, "aria-label": name })]));
  #route = createElement("input", {
    name: "route", type: "search", list: "routes", placeholder: "Any route", "aria-label": "route", autocomplete: "off", spellcheck: "false",
  });
  #routeOptions = createElement("datalist", { id: "routes" });
  #history = createInput("history", "Earlier runs", "checkbox");
  #clear = createButton("Clear", () => applyFilters({}));
  #more = createElement("details", {}, createElement("summary", {}, "Id and time"),
    createInput("response_id", "Id prefix", "search"),
    createInput("since", "From", "datetime-local"), createInput("until", "To", "datetime-local"));
  #renderedFilters = "";

  /**
   * @param {Catalog} catalog
   * @param {[name: string, label: string][]} toggles
   * @param {HTMLElement[]} actions
   */
  constructor(catalog, toggles = [], ...actions) {
    this.#routeOptions.append(...catalog.routes.map((value) => createElement("option", { value })));
    this.element = createElement("form.filters", { role: "search" },
      createElement("div.selects", {}, ...Object.values(this.#selects), this.#route, this.#routeOptions),
      createElement("div.toggles", {}, ...toggles.map(([name, label]) => createInput(name, label, "checkbox")), this.#history),
      createElement("div.more", {}, this.#more, createElement("div.actions", {}, this.#clear, ...actions)));
    this.element.addEventListener("submit", (event) => event.preventDefault());
    this.element.addEventListener("input", ({ target }) => {
      const field = /** @type {HTMLInputElement} */ (target);
      changeFilters({ [field.name]: getFilterValue(field) });
    });
  }

  /** @param {Status} status */
  update({ report, history }) {
    // Read the URL itself: the address of the last hashchange event can be older than the last key press.
    const { filters } = parseAddress();
    const includesHistory = Boolean(filters.history) || impliesHistory(filters);
    const rules = includesHistory ? report.rules.map((r) => r.id) : report.findings.map((f) => f.rule);
    const choices = { rule: rules, severity: ["violation", "warning"], state: ["active", "suppressed", "baseline"] };
    for (const [name, values] of Object.entries(choices)) {
      const options = [...new Set([...values, filters[name]].filter(Boolean))].sort();
      const select = /** @type {HTMLSelectElement} */ (this.#selects[name]);
      updateChildren(select, createElement("option", { value: "" }, `Any ${name}`),
        ...options.map((value) => createElement("option", { "data-key": value }, value)));
      if (select.value !== (filters[name] ?? "")) select.value = filters[name] ?? "";
    }
    this.#history.hidden = !history;
    this.#clear.hidden = Object.keys(filters).length === 0;

    // A partly typed field has no value yet, so overwrite the fields only when the URL has changed.
    if (this.#renderedFilters === JSON.stringify(filters)) return;
    this.#renderedFilters = JSON.stringify(filters);
    for (const field of this.element.querySelectorAll("input")) {
      const value = filters[field.name] ?? "";
      if (field.name === "history") [field.checked, field.disabled] = [includesHistory, impliesHistory(filters)];
      else if (field.type === "checkbox") field.checked = value !== "";
      else if (getFilterValue(field) !== value) field.value = field.type === "datetime-local" ? formatLocalTime(value) : value;
    }
    if (impliesHistory(filters)) this.#more.setAttribute("open", "");
  }
}
