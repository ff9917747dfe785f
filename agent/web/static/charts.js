// The two charts, drawn by uPlot.

import { find, h, number, when } from "./dom.js";

const HEIGHT = 215;

/** @typedef {import("uplot").AlignedData} Data */
/** @typedef {import("uplot").Series} Series */

/**
 * A canvas cannot read the theme's variables, so this resolves one at each drawing.
 * @param {string} name
 * @param {number} [percent] Its opacity.
 */
const colour = (name, percent = 100) => () => {
  const probe = document.body.appendChild(h("span", ""));
  probe.style.color = `color-mix(in srgb, var(--${name}) ${percent}%, transparent)`;
  const resolved = getComputedStyle(probe).color;
  probe.remove();
  return resolved;
};

/**
 * The legend shows the value under the cursor, and otherwise a line's latest.
 * @param {Series} series
 * @returns {Series}
 */
const labelled = (series) => ({
  points: { show: (plot) => plot.data[0].length === 1 },
  value: (plot, value, index, at) => {
    const shown = at === null && !series.paths ? Array.from(plot.data[index]).findLast((y) => y != null) : value;
    return shown == null ? "–" : number(shown);
  },
  ...series,
});

/**
 * @param {string} label
 * @param {string} ring
 * @param {string} centre
 * @returns {Series}
 */
const marks = (label, ring, centre) => ({
  label, class: ring, stroke: colour(ring), paths: () => null,
  points: { show: true, size: 8, width: 1.5, stroke: colour(ring), fill: colour(centre) },
});

class Chart {
  /** The data as last drawn. */
  #drawn = "";

  /**
   * @param {string} id
   * @param {Series[]} series
   */
  constructor(id, series) {
    const box = find(id, HTMLElement);
    const axis = { stroke: colour("muted"), font: `11px ${getComputedStyle(box).fontFamily}`, ticks: { show: false } };
    this.plot = new uPlot({
      width: box.clientWidth, height: HEIGHT, padding: [10, 18, 0, 0],
      scales: {
        // A new agent has one sample, which spans neither time nor value.
        x: { range: (plot, first, last) => (plot.data[0].length > 1 ? [first, last] : [first - 1800, first + 1800]) },
        y: { range: (_, low, high) => {
          const room = low === high ? Math.abs(low) / 100 || 1 : 0;
          return uPlot.rangeNum(low - room, high + room, 0.1, true);
        } },
      },
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
      // The legend's markers take their colour from the series' class, and so follow the theme.
      legend: { markers: { stroke: () => "currentColor", fill: (plot, i) => (plot.series[i].label === "Sell" ? "none" : "currentColor") } },
      cursor: { y: false, drag: { x: false, y: false } },
      series: [{ label: "UTC", value: (plot, time) => (plot.data[0].length ? when(time ?? plot.data[0].at(-1)) : "–") }, ...series.map(labelled)],
      axes: [
        { ...axis, size: 28, space: 80, grid: { show: false }, values: [[86400 * 28, "{MMM} {YYYY}"], [86400, "{MMM} {D}"], [60, "{HH}:{mm}"], [0, "{HH}:{mm}:{ss}"]] },
        { ...axis, size: 52, grid: { stroke: colour("line"), width: 1 }, values: (_, ticks) => ticks.map((y) => y.toLocaleString("en-US", { maximumSignificantDigits: 6 })) },
      ],
    }, [[], ...series.map(() => [])], box);
    new ResizeObserver(() => this.plot.setSize({ width: box.clientWidth, height: HEIGHT })).observe(box);
    box.addEventListener("keydown", (event) => this.#step(event));
    box.addEventListener("blur", () => this.plot.setCursor({ left: -10, top: -10 }));
  }

  /** @param {Data} data */
  show(data) {
    const text = JSON.stringify(data);
    if (text !== this.#drawn) this.plot.setData(data);
    this.#drawn = text;
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const times = this.plot.data[0], last = times.length - 1, at = this.plot.cursor.idx ?? last;
    const next = { ArrowLeft: Math.max(0, at - 1), ArrowRight: Math.min(last, at + 1), Home: 0, End: last }[event.key];
    if (next === undefined || last < 0) return;
    event.preventDefault();
    this.plot.setCursor({ left: this.plot.valToPos(times[next], "x"), top: 0 });
  }
}

/** @type {{equity: Chart, price: Chart} | undefined} */
let charts;

/**
 * @param {Sample[]} samples
 * @param {Fill[]} fills Newest first.
 * @param {string} symbol
 */
export function drawCharts(samples, fills, symbol) {
  charts ??= {
    equity: new Chart("equity", [
      { label: "Agent", class: "accent", stroke: colour("accent"), fill: colour("accent", 9), width: 2 },
      { label: "Buy and hold", stroke: colour("muted", 75), width: 1.25 },
    ]),
    price: new Chart("price", [{ label: "Price", stroke: colour("muted", 75), width: 1.25, spanGaps: true }, marks("Buy", "accent", "accent"), marks("Sell", "warn", "card")]),
  };
  const times = samples.map((s) => s.time);
  charts.equity.show([times, samples.map((s) => s.profit), samples.map((s) => s.hold)]);

  /** @type {(action: string) => Data} */
  const traded = (action) => {
    const own = fills.filter((f) => f.action === action && f.token === symbol && Date.parse(f.time) >= times[0] * 1000).reverse();
    return [own.map((f) => Date.parse(f.time) / 1000), own.map((f) => f.price)];
  };
  charts.price.show(uPlot.join([[times, samples.map((s) => s.prices[symbol] ?? null)], traded("BUY"), traded("SELL")]));
}

/** Draws the charts again, in the theme's colours. */
export function repaintCharts() {
  for (const { plot } of Object.values(charts ?? {})) plot.redraw(false, true);
}
