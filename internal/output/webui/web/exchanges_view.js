import { buildLink, buildQuery } from "./address.js";
import { APIError } from "./api_client.js";
import { createButton, createEmptyState, createElement, pollUntilDone } from "./dom.js";
import { ExchangePanel, parseMicroseconds, renderOpenBadge, renderStatusBadge } from "./exchange.js";
import { Filters } from "./filters.js";
import { renderStateBadges } from "./finding.js";
import { formatTimestamp, formatDuration, formatAbnormalEnding, formatInjections, getSeverityClass } from "./format.js";
import { LIST_LIMIT, SplitPane } from "./split_pane.js";

/**
 * Renders a stream's sparkline: solid if unbuffered, striped if sent in blocks, one bar if sent at once.
 * @param {string} sparkline
 */
function renderSparkline(sparkline) {
  const [bar, dot] = ["v14h2v-14z", "m0 6v2h2v-2z"];
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  svg.setAttribute("viewBox", `0 0 ${sparkline.length * 2} 14`);
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", [...sparkline].map((bucket, i) => bucket === " " ? "" : `M${i * 2} 0${bucket === "|" ? bar : dot}`).join(""));
  return svg;
}

/**
 * @param {Exchange} x
 * @param {Query} filters
 * @param {boolean} isSelected
 */
function renderRow(x, filters, isSelected) {
  const rules = [...new Set(x.findings.map((f) => f.rule))].join(", ");
  const href = buildLink({ view: "exchanges", item: [x.id], filters });
  return createElement(`a.row.${getSeverityClass(...x.findings) || "clean"}`, { href, "aria-current": isSelected && "true" },
    createElement("span.title", {}, renderStatusBadge(x), ` ${x.method} ${x.path}`),
    createElement("span.aside", {}, ...renderStateBadges(...x.findings), renderOpenBadge(x), formatDuration(x.duration_us)),
    createElement("span.subtitle", {}, formatTimestamp(x.start), rules && createElement("strong", {}, ` ${rules}`),
      x.probe && " · probe", formatAbnormalEnding(x) && ` · ${formatAbnormalEnding(x)}`, x.injections && ` · injected ${formatInjections(x)}`),
    x.shape && renderSparkline(x.shape));
}

/** @implements {View} */
export class ExchangesView {
  /** @type {Exchange[] | undefined} */ #exchanges;
  /** @type {ExchangePanel | undefined} */ #panel;
  /** @type {{ address: Address, status: Status } | undefined} */ #state;
  #searchController = new AbortController();
  #errorMessage = "";
  #isPaused = false;
  #pauseButton = createButton("Pause", (self) => {
    this.#isPaused = !this.#isPaused;
    self.textContent = this.#isPaused ? "Resume" : "Pause";
    if (this.#isPaused) this.#searchController.abort();
    else this.#startSearch();
    this.#renderView();
  });
  #source;
  #filters;
  #split;

  /**
   * @param {Source} source
   * @param {Catalog} catalog
   */
  constructor(source, catalog) {
    this.#source = source;
    this.#filters = new Filters(catalog, [["streams", "Streams"], ["failed", "With findings"]], this.#pauseButton);
    this.#split = new SplitPane("Exchanges", this.#filters.element);
    this.element = this.#split.element;
  }

  /**
   * @param {Address} address
   * @param {Status} status
   */
  update(address, status) {
    const hasNewFilters = JSON.stringify(address.filters) !== JSON.stringify(this.#state?.address.filters);
    this.#state = { address, status };
    this.#pauseButton.hidden = !status.live;
    if (hasNewFilters) this.#startSearch();
    this.#renderView();
  }

  close() {
    this.#searchController.abort();
    this.#panel?.close();
  }

  #startSearch() {
    this.#searchController.abort();
    this.#searchController = new AbortController();
    const { signal } = this.#searchController;
    const query = { ...buildQuery(this.#state?.address.filters ?? {}), limit: String(LIST_LIMIT) };
    pollUntilDone(signal, async () => {
      const results = await this.#source.searchExchanges(query, signal);
      if (signal.aborted) return undefined;
      [this.#exchanges, this.#errorMessage] = [results, ""];
      this.#renderView();
      if (!this.#source.isRemote || this.#isPaused) return undefined;
      await this.#source.watchExchanges({ ...query, limit: "100" }, signal, (changed) => this.#mergeExchanges(changed));
      return 1000;
    }, (error) => {
      this.#errorMessage = error.message;
      // The rows of an earlier search would appear to match a filter that was rejected.
      if (error instanceof APIError && error.status === 400) this.#exchanges = [];
      this.#renderView();
    });
  }

  /** @param {Exchange[]} changed */
  #mergeExchanges(changed) {
    // Every message has the open exchanges. Drop the old ones, or one that is no longer sent would stay open.
    const ended = (this.#exchanges ?? []).filter((x) => x.ending);
    const byID = new Map([...ended, ...changed].map((x) => [x.id, x]));
    const newestFirst = [...byID.values()].sort((a, b) => parseMicroseconds(b.start) - parseMicroseconds(a.start));
    // Newer exchanges never displace an open one, which may be hanging.
    let remainingRows = LIST_LIMIT - newestFirst.filter((x) => !x.ending).length;
    this.#exchanges = newestFirst.filter((x) => !x.ending || remainingRows-- > 0);
    this.#renderView();
  }

  #renderView() {
    if (!this.#state) return;
    const { address, status } = this.#state;
    const exchanges = this.#exchanges ?? [];
    // Until the user selects an exchange, keep showing the first stream seen, preferring one with findings.
    const streams = exchanges.filter((x) => x.stream);
    const id = address.item[0] ?? this.#panel?.id ?? (streams.find((x) => x.findings.length > 0) ?? streams[0])?.id;
    this.#filters.update(status);
    this.#split.renderList(address, exchanges.map((x) => renderRow(x, address.filters, x.id === id)), this.#renderEmptyState(address.filters));
    if (id === undefined) {
      this.#split.detail.replaceChildren(createEmptyState("No stream to show yet",
        "The timeline of a streamed task appears here. Select any exchange to see its details."));
    } else if (id !== this.#panel?.id) {
      this.#panel?.close();
      this.#panel = new ExchangePanel(this.#source, id);
      this.#split.detail.replaceChildren(this.#panel.element);
    }
    if (this.#panel) this.#panel.isPaused = this.#isPaused;
    if (id !== undefined && address.item.length === 0) this.#split.pinSelection(address, { item: [id] });
  }

  /** @param {Query} filters */
  #renderEmptyState(filters) {
    if (this.#errorMessage) return createEmptyState("Cannot search", this.#errorMessage);
    if (!this.#exchanges) return false;
    if (Object.keys(buildQuery(filters)).length > 0) return createEmptyState("Nothing matches", "No exchange that is retained matches these filters.");
    if (this.#state?.status.report.replicas) {
      return createEmptyState("No traffic here", "This list covers one replica. Findings and Coverage cover them all.");
    }
    return createEmptyState("No traffic", this.#state?.status.live
      ? "Point a client at the address that uhp-probe printed. Exchanges appear here as they happen."
      : "This run saw no exchange.");
  }
}
