import { createElement, pollUntilDone, updateChildren } from "./dom.js";

/**
 * Returns the rows of a finding card that describe the structure of what was sent.
 * @param {Evidence} evidence
 * @returns {[string, HTMLElement | false][]}
 */
export function listMessageDetails({ message, status }) {
  const lines = [
    status && message?.side !== "request" && `status ${status}`,
    message?.content_type && `Content-Type: ${message.content_type}`,
    ...(message?.headers ?? []).map(({ name, value }) => `${name}: ${value}`),
  ].filter(Boolean);
  return [
    [message?.side ?? "response", lines.length > 0 && createElement("code", {}, lines.join(" · "))],
    [message?.event ? `event #${message.event}` : "body", !!message?.body && createElement("code", {}, message.body)],
  ];
}

/** The usual time from an observation until the recorder has written it. */
const RECORDER_DELAY_MS = 1000;

/** @typedef {{ text: string, rule?: string }} Segment */
/** @typedef {{ number?: number, at_us?: number, text: Segment[], rules?: string[] }} EventContents */
/** @typedef {{ head: Segment[], body: Segment[], events: EventContents[], notes: string[] }} MessageContents */

/**
 * Escapes the characters that are invisible or reorder text.
 * @param {string} text
 */
const escapeControl = (text) => text.replace(/(?![\t\r\n])[\p{Cc}\p{Cf}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);

/** @param {Segment[]} segments */
function renderText(segments) {
  return segments.length > 0 && createElement("pre", {},
    ...segments.map(({ text, rule }) => rule ? createElement("mark", { title: rule }, escapeControl(text)) : escapeControl(text)));
}

/** @param {EventContents} event */
function renderEvent({ number, at_us, text, rules }) {
  return createElement(rules ? "li.offending" : "li", {},
    createElement("span.muted", {}, number !== undefined && `#${number}`),
    createElement("span.muted", {}, at_us !== undefined && `+${(at_us / 1e6).toFixed(3)}s`),
    createElement("div", {}, rules && createElement("strong", {}, [...new Set(rules)].join(", ")), renderText(text)));
}

/** @param {MessageContents} message */
function renderMessage({ head, body, events, notes }) {
  return createElement("div.message", { tabindex: "0" }, renderText(head), renderText(body),
    events.length > 0 && createElement("ol", {}, ...events.map(renderEvent)),
    ...notes.map((note) => createElement("p.muted", {}, note)));
}

/** The headers, bodies and events of one exchange. It stays hidden if the run has no recording, as in an HTML report. */
export class ContentsPanel {
  #body = createElement("div");
  #source;
  #id;
  #signal;
  #loadCount = 0;
  #hasFindings = false;
  #isOpenStream = false;
  element = /** @type {HTMLDetailsElement} */ (
    createElement("details.card.contents", { hidden: true }, createElement("summary", {}, "Contents"), this.#body));

  /**
   * @param {Source} source
   * @param {string} id
   * @param {AbortSignal} signal
   */
  constructor(source, id, signal) {
    this.#source = source;
    this.#id = id;
    this.#signal = signal;
    this.element.addEventListener("toggle", () => this.element.open && this.#loadContents());
    source.hasRecording?.().then((isAvailable) => {
      this.element.hidden = !isAvailable;
      if (isAvailable && this.#hasFindings) this.element.open = true;
    }, () => {});
  }

  /**
   * Opens the panel at the first finding of x. Otherwise the user opens it, because loading scans the file.
   * @param {Exchange} x
   */
  update(x) {
    const hasFindings = x.findings.length > 0;
    if (hasFindings && !this.#hasFindings && !this.element.hidden) this.element.open = true;
    if (this.#isOpenStream && x.ending) setTimeout(() => this.element.open && this.#loadContents(), 2 * RECORDER_DELAY_MS);
    this.#hasFindings = hasFindings;
    this.#isOpenStream = !x.ending;
  }

  async #loadContents() {
    const loadNumber = ++this.#loadCount;
    this.#body.replaceChildren(createElement("p.muted", {}, "Reading the recording…"));
    let remainingAttempts = 3;
    await pollUntilDone(this.#signal, async () => {
      const children = await this.#source.getContents?.(this.#id, this.#signal).then(
        ({ request, response }) => [renderMessage(request), response && renderMessage(response)],
        (error) => error.status === 404 && --remainingAttempts > 0 ? undefined : [createElement("p.muted", {}, `Not available: ${error.message}.`)]);
      if (loadNumber !== this.#loadCount) return undefined;
      if (!children) return RECORDER_DELAY_MS;
      updateChildren(this.#body, ...children);
      for (const message of this.#body.children) {
        const marked = message.querySelector(".offending, mark");
        if (marked instanceof HTMLElement) message.scrollTop = marked.offsetTop - 60;
      }
      return undefined;
    });
  }
}
