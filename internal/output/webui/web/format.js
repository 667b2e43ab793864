const threeDigitFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const integerFormat = new Intl.NumberFormat("en");
const timeFormat = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const dateTimeFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

/** @param {number} us */
export function formatDuration(us) {
  if (us < 1000) return `${Math.round(us)} µs`;
  if (us < 999_500) return `${threeDigitFormat.format(us / 1e3)} ms`;
  if (us < 120e6) return `${threeDigitFormat.format(us / 1e6)} s`;
  const seconds = Math.round(us / 1e6);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/**
 * Formats a time offset in seconds, with enough digits to distinguish values that are step apart.
 * @param {number} us
 * @param {number} step
 */
export function formatOffset(us, step) {
  const digits = Math.min(6, Math.max(0, 6 - Math.floor(Math.log10(step))));
  return `${(us / 1e6).toFixed(digits)} s`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 10_000) return `${integerFormat.format(bytes)} B`;
  return bytes < 999_500 ? `${threeDigitFormat.format(bytes / 1e3)} kB` : `${threeDigitFormat.format(bytes / 1e6)} MB`;
}

/**
 * @param {number} n
 * @param {string} [noun] in the singular
 */
export function formatCount(n, noun) {
  return noun ? `${integerFormat.format(n)} ${noun}${n === 1 ? "" : "s"}` : integerFormat.format(n);
}

/**
 * Formats a timestamp in local time. The date is omitted if it is today.
 * @param {string} timestamp
 */
export function formatTimestamp(timestamp) {
  const at = new Date(timestamp);
  return (at.toDateString() === new Date().toDateString() ? timeFormat : dateTimeFormat).format(at);
}

/** @type {Record<string, string>} */
const ENDING_LABELS = {
  client_closed: "client left",
  reset: "reset",
  unreachable: "unreachable",
  cut: "aborted",
};

/**
 * Returns the label of the ending of x, or "" if it ended normally or because of an injected fault.
 * @param {Exchange} x
 */
export function formatAbnormalEnding(x) {
  const isInjected = x.ending === "cut" && x.injections?.some((injection) => injection.interruption || injection.status);
  return x.ending && x.ending !== "eof" && !isInjected ? ENDING_LABELS[x.ending] : "";
}

/** @param {Exchange} x */
export function formatInjections(x) {
  return (x.injections ?? []).map((injection) => injection.specification).join("; ");
}

/**
 * Returns the CSS class for the highest severity among findings, or "" if there are none.
 * @param {FindingBase[]} findings
 */
export function getSeverityClass(...findings) {
  const activeFindings = findings.filter((f) => getState(f) === "active");
  if (activeFindings.length > 0) return activeFindings.some((f) => f.severity === "violation") ? "violation" : "warning";
  return findings.length > 0 ? "known" : "";
}

/**
 * Returns "active", "suppressed" or "baseline".
 * @param {FindingBase} finding
 */
export function getState({ suppressed, baseline }) {
  if (suppressed) return "suppressed";
  return baseline ? "baseline" : "active";
}
