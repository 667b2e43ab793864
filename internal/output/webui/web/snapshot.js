import { getState } from "./format.js";

/**
 * @param {string | undefined} expected
 * @param {string | undefined} actual
 */
const matchesValue = (expected, actual) => !expected || expected === actual;

/**
 * @param {Query} query
 * @param {FindingBase} finding
 */
export function matchesFinding(query, finding) {
  return matchesValue(query.rule, finding.rule) && matchesValue(query.cause, finding.cause) &&
    matchesValue(query.severity, finding.severity) && matchesValue(query.route, finding.route) && matchesValue(query.state, getState(finding));
}

/**
 * @param {Query} query
 * @param {string} at
 * @param {string} exchangeID
 * @param {string | undefined} responseID
 */
function matchesTimeAndID(query, at, exchangeID, responseID) {
  const isOutOfRange = Date.parse(at) < Date.parse(query.since) || Date.parse(at) > Date.parse(query.until);
  return !isOutOfRange && matchesValue(query.response_id, responseID) &&
    [exchangeID, responseID].some((id) => id?.startsWith(query.id_prefix ?? ""));
}

/**
 * @param {Query} query
 * @param {Exchange} x
 */
function matchesExchange(query, x) {
  const needsFinding = query.failed || query.rule || query.severity || query.state;
  return matchesTimeAndID(query, x.start, x.id, x.response_id) && matchesValue(query.route, x.route) && (x.stream || !query.streams) &&
    (!needsFinding || x.findings.some((f) => matchesFinding(query, f)));
}

/**
 * Returns a Source that serves the data embedded in an HTML report.
 * @param {{ status: Status, catalog: Catalog, exchanges: Exchange[] }} data
 * @returns {Source}
 */
export function createSnapshotSource({ status, catalog, exchanges }) {
  return {
    isRemote: false,
    getStatus: async () => status,
    getCatalog: async () => catalog,
    searchExchanges: async (query) => exchanges.filter((x) => matchesExchange(query, x)).slice(0, Number(query.limit)),
    searchFindings: async (query) => exchanges
      .flatMap((x) => x.findings)
      .filter((f) => matchesFinding(query, f) && matchesTimeAndID(query, f.evidence.at, f.evidence.exchange, f.evidence.response_id))
      .slice(0, Number(query.limit)),
    getExchange: async (id) => exchanges.find((x) => x.id === id) ?? null,
    watchExchanges: async () => {},
  };
}
