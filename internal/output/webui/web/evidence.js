import { createElement, pollUntilDone } from "./dom.js";
import { ExchangePanel } from "./exchange.js";

/** Shows a finding's exchange. If that is a request about a task, such as a cancel, the task's stream is shown above it. */
export class EvidencePanel {
  #abortController = new AbortController();
  #panels;
  element;

  /**
   * @param {Source} source
   * @param {Evidence} evidence
   * @param {(finding: Finding) => boolean} shouldShowCard
   */
  constructor(source, { exchange, response_id }, shouldShowCard) {
    this.#panels = [new ExchangePanel(source, exchange, shouldShowCard)];
    this.element = createElement("div.evidence", {}, this.#panels[0].element);
    if (!response_id) return;
    // Retry, because another replica may publish the stream with a delay.
    let remainingAttempts = 3;
    pollUntilDone(this.#abortController.signal, async () => {
      const streams = await source.searchExchanges({ response_id, streams: "true", history: "true", limit: "20" });
      if (this.#abortController.signal.aborted || streams.some((x) => x.id === exchange)) return undefined;
      const first = streams.at(-1);
      if (!first) return --remainingAttempts > 0 ? 1000 : undefined;
      const panel = new ExchangePanel(source, first.id, shouldShowCard);
      this.#panels.push(panel);
      this.element.prepend(panel.element);
      return undefined;
    }, () => {});
  }

  close() {
    this.#abortController.abort();
    for (const panel of this.#panels) panel.close();
  }
}
