const tokenKey = "uhp-probe-token";

/** An error response from the admin API. */
export class APIError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Stores the token for this tab only. It is sent in a header, never in a URL or cookie.
 * @param {string} token
 */
export function storeToken(token) {
  sessionStorage.setItem(tokenKey, token);
}

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 */
async function sendRequest(path, query = {}, signal = AbortSignal.timeout(15_000)) {
  const token = sessionStorage.getItem(tokenKey);
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, {
    signal,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
  });
  if (!response.ok) throw new APIError(response.status, (await response.json()).error);
  return response;
}

/**
 * @param {string} path
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 */
async function fetchJSON(path, query, signal) {
  return (await sendRequest(path, query, signal)).json();
}

/** @type {Source} */
export const liveSource = {
  isRemote: true,
  getStatus: () => fetchJSON("status"),
  getCatalog: () => fetchJSON("catalog"),
  searchExchanges: async (query, signal) => (await fetchJSON("exchanges", { history: "false", ...query }, signal)).exchanges,
  searchFindings: async (query) => (await fetchJSON("findings", { history: "false", ...query })).findings,
  hasRecording: async () => (await fetchJSON("recording")).available,
  getContents: async (id, signal) => (await sendRequest(`exchanges/${encodeURIComponent(id)}/contents`, {}, signal)).json(),

  async getExchange(id, from) {
    try {
      return await fetchJSON(`exchanges/${encodeURIComponent(id)}`, { from: String(from) });
    } catch (error) {
      if (error instanceof APIError && error.status === 404) return null;
      throw error;
    }
  },

  // EventSource cannot send a header, so the feed is read with fetch.
  async watchExchanges(query, signal, onChange) {
    /** @type {Query} */
    const filters = { ...query, stream: "exchanges" };
    delete filters.history;
    const reader = (await sendRequest("feed", filters, signal)).body?.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "";
    // A browser allows six connections per host across all tabs, so a hidden tab releases this one.
    while (reader && !document.hidden) {
      const { done, value } = await reader.read();
      if (done) return;
      const lines = (pending + value).split("\n");
      pending = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("data:")) onChange(JSON.parse(line.slice("data:".length)).exchanges);
      }
    }
    await reader?.cancel();
  },
};
