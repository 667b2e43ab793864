import { buildLink, pinSelection } from "./address.js";
import { updateChildren, createElement } from "./dom.js";

/** The maximum number of rows in a list. */
export const LIST_LIMIT = 200;

/** A list of links beside the detail view of the selected one. A narrow window shows only one of the two. */
export class SplitPane {
  #rows = createElement("div.rows");
  #note = createElement("div.list-note");
  #back = createElement("a.back", {}, "← Back to the list");
  #scrolledItem = "";
  #renderedLink = "";
  detail = createElement("div.detail-body");

  /**
   * @param {string} name
   * @param {HTMLElement} filters
   */
  constructor(name, filters) {
    this.element = createElement("div.split", {},
      createElement("section.list", { "aria-label": name }, filters, createElement("div.scroll", {}, this.#rows, this.#note)),
      createElement("section.detail", { "aria-label": "Details" }, this.#back, this.detail));
    this.#rows.addEventListener("keydown", (event) => {
      const direction = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
      if (!direction || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      const rows = [...this.#rows.querySelectorAll("a")];
      const next = rows[rows.findIndex((row) => row === document.activeElement) + direction];
      next?.focus();
      if (next && this.detail.checkVisibility()) location.replace(next.href);
    });
  }

  /**
   * Writes the default selection to the URL, unless the window is too narrow to show it beside the list.
   * @param {Address} address
   * @param {Partial<Address>} selection
   */
  pinSelection(address, selection) {
    if (this.detail.checkVisibility()) pinSelection(address, selection);
  }

  /**
   * @param {Address} address
   * @param {HTMLElement[]} rows
   * @param {HTMLElement | false} empty shown if rows is empty
   */
  renderList(address, rows, empty) {
    // A click is lost if its row moves between the press and the release.
    if (this.#rows.matches(":active") && this.#renderedLink === buildLink(address)) return;
    this.#renderedLink = buildLink(address);
    this.element.classList.toggle("selected", address.item.length > 0);
    this.#back.setAttribute("href", buildLink({ view: address.view, filters: address.filters }));
    // The list is a single tab stop; the arrow keys move within it.
    const tabStop = rows.find((row) => row.hasAttribute("aria-current")) ?? rows[0];
    for (const row of rows) row.tabIndex = row === tabStop ? 0 : -1;
    updateChildren(this.#rows, ...rows);
    // Scroll the selected row into view only once, so that the user can scroll away from it.
    const selected = this.#rows.querySelector("[aria-current]");
    if (selected && this.#scrolledItem !== String(address.item)) {
      this.#scrolledItem = String(address.item);
      selected.scrollIntoView({ block: "nearest" });
    }
    updateChildren(this.#note, rows.length === 0 && empty,
      rows.length >= LIST_LIMIT && createElement("p", {}, `Only ${LIST_LIMIT} are listed. A filter finds the others.`));
  }
}
