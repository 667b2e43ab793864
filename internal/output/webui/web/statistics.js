import { createElement, createDescriptionList } from "./dom.js";
import { formatCount, formatDuration, formatSize } from "./format.js";

/**
 * Returns a function that formats a quantile of values, such as 0.95, by the nearest-rank method.
 * @param {number[]} values
 * @param {(value: number) => string} format
 */
function createQuantileFormatter(values, format) {
  const sorted = Float64Array.from(values).sort();
  return (/** @type {number} */ quantile) => sorted.length > 0 ? format(sorted[Math.ceil(quantile * sorted.length) - 1]) : "–";
}

/**
 * @param {string} title
 * @param {[string, string | false][]} pairs
 */
const renderGroup = (title, pairs) => createElement("section", {}, createElement("h4", {}, title), createDescriptionList("numbers", pairs));

/**
 * Renders the statistics beside the chart.
 * @param {Exchange} x
 * @param {import("./stream.js").Stream} stream
 */
export function renderStatistics(x, stream) {
  const formatFirst = (/** @type {number[]} */ times) => times.length > 0 ? formatDuration(times[0]) : "–";
  const formatGap = createQuantileFormatter(stream.bursts.slice(1).map((b) => b.gap), formatDuration);
  const formatEvents = createQuantileFormatter(stream.bursts.map((b) => b.events), formatCount);
  const formatBytes = createQuantileFormatter(stream.bursts.map((b) => b.bytes), formatSize);
  return [
    renderGroup("Time to", [
      ["headers", formatDuration(x.headers_us)],
      ["first event", formatFirst(stream.events)],
      ["first text", formatFirst(stream.texts)],
      [x.ending ? "the end" : x.replica ? "shared" : "now", formatDuration(x.duration_us)],
    ]),
    renderGroup("Gap between bursts", [["p50", formatGap(0.5)], ["p95", formatGap(0.95)], ["p99", formatGap(0.99)], ["longest", formatGap(1)]]),
    renderGroup("Burst size", [["events, p50", formatEvents(0.5)], ["events, max", formatEvents(1)],
      ["bytes, p50", formatBytes(0.5)], ["bytes, max", formatBytes(1)]]),
    renderGroup("Total", [
      ["events", formatCount(Math.max(x.events ?? 0, stream.events.length))],
      ["bursts", formatCount(stream.bursts.length)],
      ["bytes", formatSize(Math.max(x.bytes, stream.bytes))],
      ["keep-alives", stream.keepAlives.length > 0 && formatCount(stream.keepAlives.length)],
      ["blocked on client", stream.blockedTotal > 0 && formatDuration(stream.blockedTotal)],
    ]),
  ];
}
