import { formatCount, formatDuration, formatSize } from "./format.js";
import { countBefore } from "./stream.js";

/** The space reserved around and below the curve, in CSS pixels. */
export const MARGINS = { markers: 66, lanes: 84, labels: 56 };

const MARKER_ROW_HEIGHT = 21;

/** Draws the parts of the chart that are not uPlot series. It draws per pixel column, not per event. */
export class OverlayRenderer {
  /**
   * @param {Plot} plot
   * @param {import("./stream.js").Stream} stream
   * @param {(color: string) => string} getColor
   */
  constructor(plot, stream, getColor) {
    const { left, top, width, height } = plot.bbox;
    const ratio = uPlot.pxRatio;
    this.plot = plot;
    this.stream = stream;
    this.getColor = getColor;
    this.context = plot.ctx;
    this.left = left / ratio;
    this.width = width / ratio;
    this.top = top / ratio;
    this.bottom = (top + height) / ratio;
    this.curveBottom = this.bottom - MARGINS.lanes;
    this.from = plot.scales.x.min ?? 0;
    this.to = plot.scales.x.max ?? 1;
  }

  /** @param {() => void} draw runs with the context scaled to CSS pixels */
  runScaled(draw) {
    this.context.save();
    this.context.scale(uPlot.pxRatio, uPlot.pxRatio);
    this.context.font = `500 11.5px ${this.getColor("sans")}`;
    this.context.textBaseline = "middle";
    draw();
    this.context.restore();
  }

  /** @param {number} time */
  getX(time) {
    return Math.round(this.left + this.width * Math.min(1, Math.max(0, (time - this.from) / (this.to - this.from))));
  }

  /**
   * @param {string} color
   * @param {[x: number, y: number, width: number, height: number]} rectangle
   * @param {number} [opacity]
   */
  fillBox(color, rectangle, opacity = 1) {
    this.context.fillStyle = this.getColor(color);
    this.context.globalAlpha = opacity;
    this.context.fillRect(...rectangle);
    this.context.globalAlpha = 1;
  }

  /**
   * @param {string} color
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {CanvasTextAlign} align
   */
  drawText(color, text, x, y, align) {
    this.context.fillStyle = this.getColor(color);
    this.context.textAlign = align;
    this.context.fillText(text, x, y);
  }

  /**
   * Returns the two-pixel columns that contain any of times, each with its index range.
   * @param {number[]} times
   */
  findColumns(times) {
    const columns = [];
    let start = countBefore(times, this.from);
    for (let x = 0; x < this.width; x += 2) {
      const end = countBefore(times, this.from + (this.to - this.from) * (x + 2) / this.width);
      if (end > start) columns.push({ x: Math.round(this.left + x), start, end });
      start = end;
    }
    return columns;
  }

  /**
   * Shades the longest visible gap, if it is wide enough for its label.
   * @param {number} elapsed
   */
  drawLongestGap(elapsed) {
    const { start, length } = this.stream.findLongestGap(this.from, this.to, elapsed);
    const [left, right] = [this.getX(start), this.getX(start + length)];
    const label = `silent for ${formatDuration(length)}`;
    if (right - left < this.context.measureText(label).width + 12) return;
    const y = this.top + 20;
    this.fillBox("muted", [left, this.top, right - left, this.curveBottom - this.top], 0.08);
    this.fillBox("muted", [left, y, right - left, 1], 0.6);
    for (const x of [left, right - 1]) this.fillBox("muted", [x, y - 3, 1, 7], 0.6);
    this.drawText("text", label, (left + right) / 2, y - 9, "center");
  }

  /** Labels each tall step with its event count and size, where the label fits. Equal sizes indicate a fixed buffer. */
  drawStepLabels() {
    const { events, reads, bytesBefore } = this.stream;
    const getY = (/** @type {number} */ n) => this.top + this.plot.valToPos(n, "y");
    for (const { start } of this.findColumns(events)) {
      // Events within the width of the line appear as one step, so count them as one.
      const [at, halfWidth] = [events[start], 2 * (this.to - this.from) / this.width];
      const end = countBefore(events, Math.min(at + halfWidth, this.to));
      if (end - start < 2 || getY(start) - getY(end) < 18) continue;
      const bytes = bytesBefore[countBefore(reads, at + halfWidth)] - bytesBefore[countBefore(reads, at - halfWidth)];
      const label = `${formatCount(end - start, "event")}, ${formatSize(bytes)}`;
      if (this.getX(at) - this.getX(events[start - 1] ?? 0) >= this.context.measureText(label).width + 8) {
        this.drawText("accent", label, this.getX(at) - 5, (getY(start) + getY(end)) / 2, "right");
      }
    }
  }

  drawLanes() {
    const { stream, curveBottom, left, width } = this;
    const [events, reads, client] = [curveBottom + 10, curveBottom + 32, curveBottom + 70];
    for (const [name, top, height] of /** @type {const} */ ([["events", events, 16], ["bytes", reads, 32], ["client", client, 10]])) {
      this.fillBox("lane", [left, top, width, height]);
      this.drawText("muted", name, left - 10, top + height / 2, "right");
    }
    for (const { x } of this.findColumns(stream.keepAlives)) this.fillBox("keep-alive", [x - 1, events + 6, 4, 4]);
    for (const { x } of this.findColumns(stream.events)) this.fillBox("event", [x, events, 2, 16]);
    for (const { x } of this.findColumns(stream.texts)) this.fillBox("accent", [x, events, 2, 16]);
    for (const { x } of this.findColumns(stream.terminals)) this.fillBox("pass", [x, events, 3, 16]);

    // A square-root scale keeps small reads visible beside a terminal event that repeats the whole output.
    const bars = this.findColumns(stream.reads).map((c) => ({ x: c.x, weight: Math.sqrt(stream.bytesBefore[c.end] - stream.bytesBefore[c.start]) }));
    const maxWeight = Math.max(...bars.map((bar) => bar.weight));
    for (const { x, weight } of bars) {
      const height = Math.max(2, Math.round(32 * weight / maxWeight));
      this.fillBox("bytes", [x, reads + 32 - height, 2, height]);
    }

    let lastX = -1;
    for (let i = countBefore(stream.blocked, this.from, (b) => b.end); stream.blocked[i]?.at <= this.to; i++) {
      const start = this.getX(stream.blocked[i].at);
      const end = Math.max(start + 1, this.getX(stream.blocked[i].end));
      if (end > lastX) this.fillBox("blocked", [start, client, end - start, 10]);
      lastX = end;
    }
  }

  /**
   * Draws a line for each marker, and its label in the lowest free row. Earlier markers have priority.
   * @param {Marker[]} markers
   */
  drawMarkers(markers) {
    /** @type {{ x: number, label: string, color: string }[]} */
    const lines = [];
    for (const { at, label, color } of markers.filter((f) => f.at >= this.from && f.at <= this.to)) {
      const sameLine = lines.find((line) => line.color === color && Math.abs(line.x - this.getX(at)) < 4);
      if (!sameLine) lines.push({ x: this.getX(at), label, color });
      else if (!sameLine.label.includes(label)) sameLine.label += ` · ${label}`;
    }
    /** @type {{ start: number, width: number, y: number, label: string, color: string }[]} */
    const labels = [];
    for (const { x, label, color } of lines) {
      const width = Math.ceil(this.context.measureText(label).width) + 12;
      const start = x + width > this.left + this.width ? Math.max(0, x + 1 - width) : x;
      const y = [1, 2, 3].map((row) => this.top - row * MARKER_ROW_HEIGHT)
        .find((rowY) => !labels.some((l) => l.y === rowY && l.start < start + width + 3 && start < l.start + l.width + 3));
      if (y !== undefined) labels.push({ start, width, y, label, color });
      this.fillBox(color, [x, y ?? this.top, 1, this.curveBottom - (y ?? this.top)], color === "muted" ? 0.45 : 0.9);
    }
    for (const { start, width, y, label, color } of labels) {
      const isMuted = color === "muted";
      this.fillBox(isMuted ? "line" : color, [start, y, width, MARKER_ROW_HEIGHT - 3]);
      this.drawText(isMuted ? "text" : "surface", label, start + 6, y + MARKER_ROW_HEIGHT / 2 - 1, "left");
    }
  }
}
