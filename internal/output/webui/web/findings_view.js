import { buildFindingLink, buildQuery, getFindingItem } from "./address.js";
import { createEmptyState, updateChildren, createElement } from "./dom.js";
import { EvidencePanel } from "./evidence.js";
import { Filters } from "./filters.js";
import { renderFindingCard, renderStateBadges } from "./finding.js";
import { formatTimestamp, formatCount, getSeverityClass } from "./format.js";
import { matchesFinding } from "./snapshot.js";
import { LIST_LIMIT, SplitPane } from "./split_pane.js";

/** @param {FindingBase} finding */
const getFindingKey = (finding) => JSON.stringify(getFindingItem(finding));

/**
 * @param {Query} query
 * @param {Status} status
 */
function renderEmptyList(query, { history }) {
  // The filters streams and failed apply only to exchanges.
  if (Object.keys(query).some((name) => name !== "streams" && name !== "failed")) {
    return createEmptyState("Nothing matches", "No finding that is retained matches these filters.");
  }
  return createEmptyState(history ? "No findings in this run" : "No findings", "No rule failed. Coverage shows which rules the traffic has exercised.");
}

/**
 * @param {FindingBase} finding
 * @param {string} aside
 * @param {Partial<Address>} address
 * @param {boolean} selected
 */
function renderRow(finding, aside, address, selected) {
  return createElement(`a.row.${getSeverityClass(finding)}`, { href: buildFindingLink(finding, address), "aria-current": selected && "true" },
    createElement("span.title", {}, createElement("strong", {}, finding.rule), " ", createElement("span.muted", {}, finding.cause)),
    createElement("span.aside", {}, ...renderStateBadges(finding), aside),
    createElement("span.subtitle", {}, [finding.severity, finding.route, finding.path].filter(Boolean).join(" · ")));
}

/** @implements {View} */
export class FindingsView {
  #filters;
  #split;
  #card = createElement("div");
  #occurrences = createElement("nav.occurrences", { "aria-label": "Seen in" });
  #evidence = createElement("div");
  /** @type {EvidencePanel | undefined} */ #panel;
  #panelKey = "";
  #updateCount = 0;
  #source;

  /**
   * @param {Source} source
   * @param {Catalog} catalog
   */
  constructor(source, catalog) {
    this.#source = source;
    this.#filters = new Filters(catalog);
    this.#split = new SplitPane("Findings", this.#filters.element);
    this.element = this.#split.element;
    this.#split.detail.append(this.#card, this.#occurrences, this.#evidence);
  }

  /**
   * @param {Address} address
   * @param {Status} status
   */
  async update(address, status) {
    const update = ++this.#updateCount;
    const { filters } = address;
    const aggregated = status.report.findings.filter((f) => matchesFinding(filters, f)).slice(0, LIST_LIMIT);
    const query = buildQuery(filters);
    this.#filters.update(status);
    try {
      // The report aggregates this run's findings, so filters on single occurrences or earlier runs need a search.
      const results = query.history ? await this.#source.searchFindings({ ...query, limit: String(LIST_LIMIT) }) : undefined;
      const first = (results ?? aggregated)[0];
      const item = address.item.length > 0 || !first ? address.item : getFindingItem(first);
      const exchangeID = address.exchangeID || (address.item.length === 0 && results?.[0]?.evidence.exchange) || "";
      const selected = await this.#resolveFinding(item, exchangeID, status);
      if (update !== this.#updateCount) return;

      const isSelected = (/** @type {FindingBase} */ f) => selected !== undefined && getFindingKey(f) === getFindingKey(selected.finding);
      const rows = results?.map((f) => renderRow(f, formatTimestamp(f.evidence.at),
        { filters, exchangeID: f.evidence.exchange }, isSelected(f) && f.evidence.exchange === exchangeID))
        ?? aggregated.map((f) => renderRow(f, `${formatCount(f.count)}×`, { filters, exchangeID: f.evidence[0]?.exchange }, isSelected(f)));
      this.#split.renderList(address, rows, renderEmptyList(query, status));
      this.#showDetail(selected, { ...address, item });
      if (selected?.evidence && !address.exchangeID) this.#split.pinSelection(address, { item, exchangeID: selected.evidence.exchange });
    } catch (error) {
      if (update === this.#updateCount) this.#split.renderList(address, [], createEmptyState("Cannot search", /** @type {Error} */ (error).message));
    }
  }

  close() {
    this.#updateCount++;
    this.#panel?.close();
  }

  /**
   * Looks up the finding that a link identifies: in its exchange, then in this run's report, then in the history.
   * @param {string[]} item
   * @param {string} exchangeID
   * @param {Status} status
   */
  async #resolveFinding(item, exchangeID, status) {
    if (item.length === 0) return undefined;
    const [rule, route = "", cause = "", path] = item;
    // A link from an earlier release has no path.
    const hasKey = (/** @type {FindingBase} */ f) => f.rule === rule && f.route === route && f.cause === cause && (!path || f.path === path);
    const aggregated = status.report.findings.find(hasKey);
    // The timeline is not needed, so request it from an index past its end.
    const inExchange = exchangeID ? (await this.#source.getExchange(exchangeID, 2 ** 30))?.findings.find(hasKey) : undefined;
    const stored = aggregated ? [] : (await this.#source.searchFindings({ rule, route, cause, history: "true", limit: "1000" })).filter(hasKey).slice(0, 5);
    const occurrences = aggregated?.evidence ?? stored.map((f) => f.evidence);
    const finding = inExchange ?? aggregated ?? stored.at(0);
    // A link to one exchange never opens another.
    const evidence = inExchange?.evidence ?? occurrences.find((e) => !exchangeID || e.exchange === exchangeID);
    return finding && { finding, evidence, occurrences, total: aggregated?.count };
  }

  /**
   * @param {{ finding: FindingBase, evidence?: Evidence, occurrences: Evidence[], total?: number } | undefined} selected
   * @param {Address} address
   */
  #showDetail(selected, { item, exchangeID, filters }) {
    const panelKey = selected?.evidence ? getFindingKey(selected.finding) + selected.evidence.exchange : "";
    if (panelKey !== this.#panelKey) {
      this.#panelKey = panelKey;
      this.#panel?.close();
      this.#panel = selected?.evidence && new EvidencePanel(this.#source, selected.evidence, (f) => getFindingKey(f) !== getFindingKey(selected.finding));
      this.#evidence.replaceChildren(this.#panel?.element ?? "");
    }
    if (!selected) {
      updateChildren(this.#card,
        item.length > 0 && createEmptyState("This finding is not retained", "It belongs to another run, and no history has it."));
      updateChildren(this.#occurrences);
      return;
    }
    const { finding, evidence, occurrences, total } = selected;
    updateChildren(this.#card, evidence ? renderFindingCard(finding, evidence)
      : createEmptyState("This exchange is not retained", `${exchangeID} was evicted, or belongs to another run. The exchanges below have the same finding.`));
    updateChildren(this.#occurrences,
      createElement("span.muted", {}, total ? `Seen in ${formatCount(total, "exchange")} of this run` : "Seen in an earlier run"),
      ...occurrences.map((e) =>
        createElement("a", { href: buildFindingLink(finding, { filters, exchangeID: e.exchange }),
          "aria-current": e.exchange === evidence?.exchange && "true" }, e.exchange)));
  }
}
