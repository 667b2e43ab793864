const filterNames = ["rule", "route", "severity", "state", "response_id", "since", "until", "streams", "failed", "history", "search"];

/**
 * Parses the URL fragment. All UI state is in the fragment, so that links also work in a file.
 * @returns {Address}
 */
export function parseAddress() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const parameters = new URLSearchParams(query);
  const [view, ...item] = path.split("/").map(decodeSegment);
  const filters = Object.fromEntries([...parameters].filter(([name, value]) => value && filterNames.includes(name)));
  return { view, item, exchangeID: parameters.get("in") ?? "", filters };
}

/** @param {string} segment */
function decodeSegment(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // the link was truncated inside an escape sequence
  }
}

/** @param {Partial<Address>} address */
export function buildLink({ view = "", item = [], exchangeID = "", filters = {} }) {
  const query = new URLSearchParams(exchangeID ? { ...filters, in: exchangeID } : filters).toString();
  return `#/${[view, ...item].map(encodeURIComponent).join("/")}${query && "?"}${query}`;
}

/**
 * Writes the item that a view selected by default to the URL, unless the user has navigated since address was parsed.
 * @param {Address} address
 * @param {Partial<Address>} selection
 */
export function pinSelection(address, selection) {
  const { view, ...current } = parseAddress();
  if (buildLink({ ...current, view: view || address.view }) === buildLink(address)) location.replace(buildLink({ ...address, ...selection }));
}

/**
 * An id or a time selects its exchanges in any run, so these filters always search the history.
 * @param {Query} filters
 */
export const impliesHistory = (filters) => Boolean(filters.response_id || filters.since || filters.until);

/**
 * Converts the filters of a list to search parameters.
 * @param {Query} filters
 * @returns {Query}
 */
export function buildQuery(filters) {
  const { response_id: idPrefix, ...query } = filters;
  delete query.search;
  if (idPrefix) query.id_prefix = idPrefix;
  if (impliesHistory(filters)) query.history = "true";
  return query;
}

/**
 * @param {FindingBase} finding
 * @param {Partial<Address>} [overrides]
 */
export function buildFindingLink(finding, overrides) {
  return buildLink({ ...overrides, view: "findings", item: getFindingItem(finding) });
}

/**
 * Returns the segments of a link that identify finding.
 * @param {FindingBase} finding
 */
export function getFindingItem({ rule, route, cause, path }) {
  return path ? [rule, route, cause, path] : [rule, route, cause];
}
