import { buildLink } from "./address.js";
import { Chart } from "./chart.js";
import { ContentsPanel } from "./contents.js";
import { createEmptyState, updateChildren, createElement, pollUntilDone, createDescriptionList } from "./dom.js";
import { renderStatistics } from "./statistics.js";
import { renderFindingCard } from "./finding.js";
import { formatTimestamp, formatCount, formatDuration, formatAbnormalEnding, formatInjections, formatSize, getSeverityClass } from "./format.js";
import { Stream } from "./stream.js";

/**
 * Returns the chart markers, in descending priority.
 * @param {Exchange} x
 * @param {Stream} stream
 * @param {Finding[]} findings
 * @returns {Marker[]}
 */
function buildMarkers(x, stream, findings) {
  // Clamp to the stream's end: another request can produce a finding after it.
  const findingMarkers = findings.map((f) => ({
    at: Math.min(Math.max(0, parseMicroseconds(f.evidence.at) - parseMicroseconds(x.start)), x.duration_us),
    label: f.rule, color: getSeverityClass(f),
  }));
  const markFirst = (/** @type {string} */ label, /** @type {number[]} */ times) => times.slice(0, 1).map((at) => ({ at, label, color: "muted" }));
  return [
    ...findingMarkers,
    ...(x.injections ?? []).map((injection) => (
      { at: Math.min(injection.offset_us, x.duration_us), label: `injected ${injection.specification}`, color: "cancel" })),
    ...stream.cancels.map((at) => ({ at, label: "cancel", color: "cancel" })),
    ...markFirst("headers", [x.headers_us]),
    ...markFirst("first event", stream.events),
    ...markFirst("first text", stream.texts),
    { at: x.duration_us, label: x.ending ? formatAbnormalEnding(x) || "ended" : x.replica ? "shared" : "now",
      color: x.ending === "reset" ? "violation" : "muted" },
  ];
}

/**
 * Parses an RFC 3339 timestamp to microseconds. Date has only millisecond precision.
 * @param {string} timestamp
 */
export function parseMicroseconds(timestamp) {
  const fraction = /\.\d+/.exec(timestamp)?.[0] ?? "";
  return Date.parse(timestamp.replace(fraction, "")) * 1000 + Math.round(Number(fraction) * 1e6);
}

/** @param {Exchange} x */
export function renderStatusBadge(x) {
  return createElement(x.status >= 400 || !x.status && x.ending ? "span.status.error" : "span.status", {}, x.status ? String(x.status) : "–");
}

/** @param {Exchange} x */
export function renderOpenBadge(x) {
  return !x.ending && (x.status ? createElement("span.open", {}, "open") : createElement("span.open.waiting", {}, "waiting for headers"));
}

/** @param {string | undefined} id */
function renderResponseLink(id) {
  return id && createElement("a",
    { href: buildLink({ view: "exchanges", filters: { response_id: id } }), title: "All exchanges about this response" }, id);
}

/**
 * Returns the findings of x, and those of other requests about its task while it was open, such as an ineffective cancel.
 * @param {Source} source
 * @param {Exchange} x
 */
async function loadFindings(source, x) {
  if (!x.stream || !x.response_id) return x.findings;
  const until = new Date(Date.parse(x.start) + x.duration_us / 1000 + 2).toISOString();
  const query = { response_id: x.response_id, since: x.start, until, history: "true", limit: "20" };
  const concurrentFindings = await source.searchFindings(query).catch(() => []);
  return [...x.findings, ...concurrentFindings.filter((f) => f.evidence.exchange !== x.id)];
}

/** @param {Exchange} x */
function renderHeading(x) {
  return [
    createElement("h2", {}, renderStatusBadge(x), createElement("span", {}, `${x.method} ${x.path}`), renderOpenBadge(x)),
    createDescriptionList("metadata", [
      ["started", formatTimestamp(x.start)], ["host", x.host], ["response", renderResponseLink(x.response_id)],
      ["exchange", x.id], ["replica", x.replica], ["probe", x.probe],
      ["ending", [formatAbnormalEnding(x), x.cause].filter(Boolean).join(": ")], ["injected", formatInjections(x)],
    ]),
  ];
}

/**
 * Renders the card that replaces the chart if x has no timeline.
 * @param {Exchange} x
 */
function renderSummaryCard(x) {
  let reason = x.uhp ? "This response is not an event stream." : "This request is outside the protocol, so no rule evaluates it.";
  if (x.stream) reason = x.untimed ? "The source has no chunk times, so there is no timeline." : "This stream's timeline was not retained.";
  const injectedStatus = x.injections?.find((injection) => injection.status)?.status;
  if (injectedStatus) reason = `uhp-probe responded with status ${injectedStatus}. The server was not contacted.`;
  if (!x.ending && !x.stream) reason = x.status ? "The response body is still arriving." : "The response headers have not arrived yet.";
  return createElement("div.card.plain", {},
    createDescriptionList("tiles", [
      ["headers after", x.status > 0 && formatDuration(x.headers_us)], [x.ending ? "total" : "elapsed", formatDuration(x.duration_us)],
      ["body", x.status > 0 && formatSize(x.bytes)], ["events", x.stream && formatCount(x.events ?? 0)],
    ]),
    createElement("p.muted", {}, !x.ending || x.status || injectedStatus ? reason : "No response was received."));
}

/** The detail view of one exchange. It polls for updates until close is called. */
export class ExchangePanel {
  #heading = createElement("header.heading");
  #body = createElement("div");
  #statistics = createElement("aside.statistics", { "aria-label": "Statistics" });
  #notice = createElement("p.notice", { role: "status" });
  #findings = createElement("div.cards");
  #stream = new Stream();
  #abortController = new AbortController();
  /** @type {Chart | undefined} */ #chart;
  #renderedState = "";
  /** While this is true, the panel keeps the first or the current state that it has rendered. */
  isPaused = false;
  element = createElement("section.exchange", {}, this.#heading, this.#body, this.#notice, this.#findings);

  /**
   * @param {Source} source
   * @param {string} id
   * @param {(finding: Finding) => boolean} [shouldShowCard]
   */
  constructor(source, id, shouldShowCard = () => true) {
    this.id = id;
    const contents = new ContentsPanel(source, id, this.#abortController.signal);
    this.element.append(contents.element);
    pollUntilDone(this.#abortController.signal, async () => {
      if (this.#isFrozen()) return 200;
      const x = await source.getExchange(id, this.#stream.entryCount);
      const findings = x ? await loadFindings(source, x) : [];
      if (this.#abortController.signal.aborted) return undefined;
      if (this.#isFrozen()) return 200;
      if (x) contents.update(x);
      if (x) {
        this.#renderExchange(x, findings, shouldShowCard);
      } else if (!this.#renderedState) {
        updateChildren(this.#body, createEmptyState("This exchange is not retained", `${id} was evicted, or was seen by another process.`));
      }
      // Keep polling after the end, because another request can still add a finding.
      return source.isRemote ? (x?.ending === "" && !x.replica ? 200 : 2000) : undefined;
    }, (error) => this.#renderedState || updateChildren(this.#body, createEmptyState("Cannot load this exchange", error.message)));
  }

  #isFrozen() {
    return this.isPaused && this.#renderedState !== "";
  }

  close() {
    this.#abortController.abort();
    this.#chart?.close();
  }

  /**
   * @param {Exchange} x
   * @param {Finding[]} findings
   * @param {(finding: Finding) => boolean} shouldShowCard
   */
  #renderExchange(x, findings, shouldShowCard) {
    const state = `${x.ending} ${x.duration_us} ${findings.length}`;
    if (state === this.#renderedState) return;
    this.#renderedState = state;
    updateChildren(this.#heading, ...renderHeading(x));
    updateChildren(this.#findings, ...findings.filter(shouldShowCard).map((f) => renderFindingCard(f, f.evidence)));
    if (!x.timeline || x.untimed) {
      updateChildren(this.#body, renderSummaryCard(x));
      return;
    }
    const stream = this.#stream;
    stream.append(x.timeline);
    if (!this.#chart) {
      this.#chart = new Chart(stream);
      this.#body.replaceChildren(createElement("div.card.timeline", {}, this.#chart.element, this.#statistics));
    }
    this.#chart.update(x.duration_us, buildMarkers(x, stream, findings));
    updateChildren(this.#statistics, ...renderStatistics(x, stream));
    updateChildren(this.#notice,
      !x.ending && x.replica && "Another replica proxies this stream. The rest of the timeline is available when it ends. ",
      stream.dropped > 0 && `The timeline is full. The chart, gaps and bursts omit later entries (${formatCount(stream.dropped)}).`);
  }
}
