import { createButton, updateChildren, createElement } from "./dom.js";
import { formatCount, formatDuration, formatOffset, formatSize } from "./format.js";
import { OverlayRenderer, MARGINS } from "./overlay.js";
import { countBefore } from "./stream.js";

const HEIGHT = 392;
const AXIS_HEIGHT = 28;
const Y_RANGE_FACTOR = 1.12;
const MIN_RANGE_US = 200;
const HINT = "Drag or Ctrl+scroll to zoom. Keys: ← → step, + − zoom, 0 reset.";
const LEGEND = [["accent", "text"], ["event", "other event"], ["pass", "terminal"], ["keep-alive", "keep-alive"], ["blocked", "blocked on client"]];

/** The stream timeline: a plot of events received against time, above lanes for events, bytes and client backpressure. */
export class Chart {
  /** @type {Marker[]} */ #markers = [];
  #elapsed = 1;
  /** @type {[number, number] | null} */ #zoom = null;
  /** The index of the burst that the readout describes. */ #selectedIndex = -1;
  /** @type {Map<string, string>} */ #colorCache = new Map();
  #abortController = new AbortController();
  #container = createElement("div.plot", { tabindex: "0", role: "application", "aria-label": `Stream timeline. ${HINT}` });
  #readout = createElement("p.readout", { "aria-live": "polite" }, HINT);
  #range = createElement("span.range");
  #resizeObserver = new ResizeObserver(() => this.#resizePlot());
  #stream;
  #plot;

  /** @param {import("./stream.js").Stream} stream */
  constructor(stream) {
    this.#stream = stream;
    this.#plot = new uPlot(this.#buildOptions(), [[0], [0]], this.#container);
    this.element = createElement("div.chart", {},
      createElement("div.toolbar", {}, createElement("h3", {}, "Events received over time"), this.#range,
        createButton("−", () => this.#zoomBy(2), "Zoom out"),
        createButton("+", () => this.#zoomBy(0.5), "Zoom in"),
        createButton("All", () => this.#setRange(null))),
      this.#container,
      createElement("ul.legend", {}, ...LEGEND.map(([color, name]) => createElement(`li.key-${color}`, {}, name))),
      this.#readout);
    this.#resizeObserver.observe(this.#container);
    this.#container.addEventListener("keydown", (event) => this.#handleKey(event));
    this.#plot.over.addEventListener("dblclick", () => this.#setRange(null));
    this.#plot.over.addEventListener("wheel", (event) => this.#handleWheel(event), { passive: false });
    addEventListener("themechange", () => {
      this.#colorCache.clear();
      this.#drawPlot();
    }, { signal: this.#abortController.signal });
  }

  /**
   * Redraws after the stream has grown.
   * @param {number} elapsed
   * @param {Marker[]} markers
   */
  update(elapsed, markers) {
    this.#elapsed = Math.max(elapsed, this.#stream.reads.at(-1) ?? 0);
    this.#markers = markers;
    this.#drawPlot();
  }

  close() {
    this.#abortController.abort();
    this.#resizeObserver.disconnect();
    this.#plot.destroy();
  }

  #getColor = (/** @type {string} */ color) => {
    if (!this.#colorCache.has(color)) {
      this.#colorCache.set(color, getComputedStyle(document.documentElement).getPropertyValue(`--${color}`));
    }
    return this.#colorCache.get(color) ?? "";
  };

  /** @returns {import("uplot").Options} */
  #buildOptions() {
    // uPlot scales a font for a high-DPI screen only if its size is an integer.
    const axis = { stroke: () => this.#getColor("muted"), font: `12px ${this.#getColor("sans")}`, ticks: { show: false } };
    const curveHeight = HEIGHT - MARGINS.markers - AXIS_HEIGHT - MARGINS.lanes;
    const getMinCount = () => this.#plot.data[1][0] ?? 0;
    return {
      width: 600, height: HEIGHT, padding: [MARGINS.markers, 20, 0, 0], legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 4 }, bind: { dblclick: () => null } },
      scales: {
        x: { time: false, range: () => this.#getVisibleRange() },
        // Extend the scale below the curve, to leave space for the lanes.
        y: { range: (_, low, high) => {
          const span = Math.max(1, high - low) * Y_RANGE_FACTOR;
          return [low - span * MARGINS.lanes / curveHeight, low + span];
        } },
      },
      axes: [
        { ...axis, size: AXIS_HEIGHT, space: 84, grid: { show: false }, ticks: { size: 4, width: 1, stroke: axis.stroke },
          incrs: [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11].flatMap((n) => [n, 2 * n, 5 * n]),
          values: (_, splits, _axis, _space, step) => splits.map((us) => formatOffset(us, step)) },
        { ...axis, size: MARGINS.labels, space: 40,
          grid: { width: 1, stroke: () => this.#getColor("grid"), filter: (_, splits) => splits.map((n) => n >= getMinCount() ? n : null) },
          incrs: [1, 10, 100, 1e3, 1e4, 1e5].flatMap((n) => [n, 2 * n, 5 * n]),
          values: (_, splits) => splits.map((n) => n >= getMinCount() ? formatCount(n) : null) },
      ],
      series: [{}, {
        width: 2, stroke: () => this.#getColor("accent"), fill: () => this.#getColor("curve-fill"), fillTo: getMinCount,
        paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false },
      }],
      hooks: {
        draw: [() => {
          const renderer = new OverlayRenderer(this.#plot, this.#stream, this.#getColor);
          renderer.runScaled(() => {
            renderer.drawLanes();
            renderer.drawMarkers(this.#markers);
            renderer.drawLongestGap(this.#elapsed);
            renderer.drawStepLabels();
          });
        }],
        setSelect: [({ select }) => {
          if (select.width > 0) this.#setRange([this.#getTimeAt(select.left), this.#getTimeAt(select.left + select.width)]);
          this.#plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
        }],
        setCursor: [({ cursor, over }) => {
          if (over.matches(":hover") && (cursor.left ?? -1) >= 0) this.#selectNearestBurst(this.#getTimeAt(cursor.left ?? 0));
        }],
      },
    };
  }

  #getTimeAt = (/** @type {number} */ left) => this.#plot.posToVal(left, "x");

  #getFullDuration = () => Math.max(this.#elapsed * 1.02, MIN_RANGE_US);

  /** @returns {[number, number]} */
  #getVisibleRange = () => this.#zoom ?? [0, this.#getFullDuration()];

  #resizePlot() {
    if (this.#container.clientWidth === 0) return;
    this.#plot.setSize({ width: this.#container.clientWidth, height: HEIGHT });
    this.#drawPlot();
  }

  // Pass uPlot at most one point per pixel, whatever the length of the stream.
  #drawPlot() {
    const { events, reads, dropped } = this.#stream;
    const [from, to] = this.#getVisibleRange();
    const end = Math.max(from, Math.min(to, dropped ? reads.at(-1) ?? 0 : this.#elapsed));
    const [times, counts] = [[from], [countBefore(events, from)]];
    for (let n = counts[0]; events[n] <= end;) {
      times.push(events[n]);
      n = countBefore(events, events[n] + (to - from) / this.#plot.width);
      counts.push(n);
    }
    this.#plot.setData([[...times, end], [...counts, counts[counts.length - 1]]]);
    updateChildren(this.#range, this.#zoom && `${formatOffset(from, (to - from) / 100)} to ${formatOffset(to, (to - from) / 100)}`);
  }

  /** @param {[number, number] | null} range */
  #setRange(range) {
    this.#zoom = null;
    const span = range ? Math.max(range[1] - range[0], MIN_RANGE_US) : Infinity;
    if (range && span < this.#getFullDuration()) {
      const from = Math.min(Math.max(0, range[0]), this.#getFullDuration() - span);
      this.#zoom = [from, from + span];
    }
    this.#drawPlot();
  }

  /**
   * @param {number} factor
   * @param {number} [pivot] the time that keeps its position
   */
  #zoomBy(factor, pivot = this.#stream.bursts[this.#selectedIndex]?.at) {
    const [from, to] = this.#getVisibleRange();
    const fixed = pivot >= from && pivot <= to ? pivot : (from + to) / 2;
    const limited = Math.max(factor, MIN_RANGE_US / (to - from));
    this.#setRange([fixed - (fixed - from) * limited, fixed + (to - fixed) * limited]);
  }

  /** @param {number} fraction the distance, as a fraction of the visible range */
  #panBy(fraction) {
    const [from, to] = this.#getVisibleRange();
    this.#setRange([from + fraction * (to - from), to + fraction * (to - from)]);
  }

  /** @param {WheelEvent} event */
  #handleWheel(event) {
    // Leave a vertical scroll without modifiers to the browser. A pinch gesture has ctrlKey set.
    const horizontalDelta = event.shiftKey ? event.deltaY || event.deltaX : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (event.ctrlKey || event.metaKey) this.#zoomBy(1.004 ** event.deltaY, this.#getTimeAt(event.offsetX));
    else if (horizontalDelta && this.#zoom) this.#panBy(horizontalDelta / this.#plot.width);
    else return;
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    const moveSelection = (/** @type {number} */ direction) =>
      event.shiftKey ? this.#panBy(direction / 4) : this.#moveToBurst(this.#selectedIndex + direction);
    const action = {
      "+": () => this.#zoomBy(0.5), "=": () => this.#zoomBy(0.5), "-": () => this.#zoomBy(2), "0": () => this.#setRange(null),
      ArrowLeft: () => moveSelection(-1), ArrowRight: () => moveSelection(1),
      Home: () => this.#moveToBurst(0), End: () => this.#moveToBurst(Infinity),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** @param {number} index */
  #moveToBurst(index) {
    const burst = this.#selectBurst(index);
    if (!burst) return;
    let [from, to] = this.#getVisibleRange();
    if (burst.at < from || burst.at > to) this.#panBy((burst.at - (from + to) / 2) / (to - from));
    [from, to] = this.#getVisibleRange();
    this.#plot.setCursor({ left: this.#plot.over.clientWidth * (burst.at - from) / (to - from), top: 0 }, false);
  }

  /** @param {number} time */
  #selectNearestBurst(time) {
    const { bursts } = this.#stream;
    const next = countBefore(bursts, time, (b) => b.at);
    this.#selectBurst(time - bursts[next - 1]?.end < bursts[next]?.at - time ? next - 1 : next);
  }

  /** @param {number} index */
  #selectBurst(index) {
    const { bursts } = this.#stream;
    this.#selectedIndex = Math.min(Math.max(0, index), bursts.length - 1);
    const burst = bursts[this.#selectedIndex];
    if (burst) {
      updateChildren(this.#readout, createElement("strong", {}, `Burst ${formatCount(this.#selectedIndex + 1)} of ${formatCount(bursts.length)}`),
        ` at ${formatOffset(burst.at, 1000)}: ${formatCount(burst.events, "event")} in ${formatSize(burst.bytes)}, after waiting ${formatDuration(burst.gap)}`);
    }
    return burst;
  }
}
