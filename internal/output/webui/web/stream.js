// The values of timeline.Kind in internal/core/timeline.
const [CHUNK, EVENT, TEXT, TERMINAL, KEEP_ALIVE, BLOCKED, CANCEL] = [1, 2, 3, 4, 5, 6, 7];

/** Reads within this many microseconds of the first are one burst: the network split them, not the sender. */
const BURST_US = 1000;

/**
 * @typedef {object} Burst
 * @property {number} at
 * @property {number} end
 * @property {number} bytes
 * @property {number} events
 * @property {number} gap the preceding wait for the server, excluding time blocked on the client
 */

/**
 * Returns the number of items before time, by binary search.
 * @template T
 * @param {T[]} sorted
 * @param {number} time
 * @param {(item: T) => number} getTime
 */
export function countBefore(sorted, time, getTime = Number) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (getTime(sorted[middle]) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The timeline entries of one stream, grouped by kind. Times are microseconds from the start of the request. */
export class Stream {
  entryCount = 0;
  dropped = 0;
  /** @type {number[]} */ reads = [];
  /** The cumulative byte count before each read, and after the last. */ bytesBefore = [0];
  /** @type {number[]} */ events = [];
  /** @type {number[]} */ texts = [];
  /** @type {number[]} */ terminals = [];
  /** @type {number[]} */ keepAlives = [];
  /** @type {number[]} */ cancels = [];
  /** @type {{ at: number, end: number }[]} */ blocked = [];
  /** @type {Burst[]} */ bursts = [];
  blockedTotal = 0;
  #blockedSinceRead = 0;

  /** @param {Timeline} timeline */
  append(timeline) {
    const lists = { [TEXT]: this.texts, [TERMINAL]: this.terminals, [KEEP_ALIVE]: this.keepAlives, [CANCEL]: this.cancels };
    for (let i = this.entryCount - timeline.from; i < timeline.kinds.length; i++, this.entryCount++) {
      const [kind, at] = [timeline.kinds[i], timeline.offsets_us[i]];
      lists[kind]?.push(at);
      if (kind === CHUNK) this.#addRead(at, timeline.sizes[i]);
      else if (kind === BLOCKED) this.#addBlockedInterval(at, timeline.sizes[i]);
      else if (kind === EVENT || kind === TEXT || kind === TERMINAL) this.#addEvent(at);
    }
    this.dropped = timeline.dropped;
  }

  get bytes() {
    return this.bytesBefore[this.reads.length];
  }

  /**
   * @param {number} at
   * @param {number} bytes
   */
  #addRead(at, bytes) {
    this.bytesBefore.push(this.bytes + bytes);
    this.reads.push(at);
    const last = this.bursts.at(-1);
    if (last && at - last.at < BURST_US) {
      last.end = at;
      last.bytes += bytes;
    } else {
      this.bursts.push({ at, end: at, bytes, events: 0, gap: Math.max(0, at - (last?.end ?? 0) - this.#blockedSinceRead) });
    }
    this.#blockedSinceRead = 0;
  }

  /**
   * @param {number} at
   * @param {number} length
   */
  #addBlockedInterval(at, length) {
    this.blocked.push({ at, end: at + length });
    this.blockedTotal += length;
    this.#blockedSinceRead += length;
  }

  /** @param {number} at */
  #addEvent(at) {
    this.events.push(at);
    const burst = this.bursts.at(-1);
    if (burst) burst.events++;
  }

  /**
   * Returns the longest wait for the server between from and to, including those before the first byte and after the last.
   * @param {number} from
   * @param {number} to
   * @param {number} duration of the whole exchange so far
   */
  findLongestGap(from, to, duration) {
    // If entries were dropped, the time after the last one is not a gap.
    const trailing = this.dropped ? 0 : duration - (this.reads.at(-1) ?? 0) - this.#blockedSinceRead;
    let longest = { at: duration, gap: duration - trailing < to ? trailing : 0 };
    for (let i = countBefore(this.bursts, from, (b) => b.at); i < this.bursts.length; i++) {
      const burst = this.bursts[i];
      if (burst.at - burst.gap > to) break;
      if (burst.gap > longest.gap) longest = burst;
    }
    return { start: longest.at - longest.gap, length: longest.gap };
  }
}
