// What the agent has learned of each kind of market.

import { fill, h, heading } from "./dom.js";
import { change, counted, fixed } from "./format.js";

/** With this many outcomes of its own, a cell's colour is at its full strength. */
const OUTCOMES_FOR_FULL_COLOUR = 10;

// The limits are those of market/setup.go.
const MOMENTA = [["Oversold", "RSI < 40"], ["Neutral", "RSI 40–60"], ["Overbought", "RSI > 60"]];
const VOLATILITIES = [["Calm", "< 0.85"], ["Normal", "to 1.15"], ["Volatile", "> 1.15"]];

/** @param {number} timeframe In seconds. */
function trends(timeframe) {
  const gap = `${Number(Math.sqrt(timeframe / 3600).toPrecision(2))}%`;
  return [["Downtrend", `EMA-24 over ${gap} below EMA-96`], ["Sideways", `EMA-24 within ${gap} of EMA-96`], ["Uptrend", `EMA-24 over ${gap} above EMA-96`]];
}

/** @param {string[]} level */
const named = ([name, limit]) => [name, h("small", "", limit)];

/**
 * @param {Setup} setup
 * @param {boolean} current
 */
function cell(setup, current) {
  const { score, outcomes, shadows, history } = setup, sign = { successful: "✓ ", failed: "✕ " }[setup.status] ?? "";
  const figure = Math.abs(score) >= 0.005 ? fixed(score, 2) : score < 0 ? "below 0" : "about 0";
  const td = h("td", outcomes ? "" : "borrowed", score || outcomes ? sign + figure : "–",
    h("small", "", outcomes ? `${setup.wins} of ${outcomes} won` : "no trades"),
    history > 0 && h("small", "", `${history} from history`), shadows > 0 && h("small", "", `${shadows} on paper`));
  td.title = `${setup.name}: ${setup.status}${outcomes ? `, mean return ${change(setup.mean_return_pct)}` : ""}`;
  td.style.setProperty("--hue", score < 0 ? "var(--bad)" : "var(--good)");
  td.style.setProperty("--depth", `${Math.min(34, 20 * Math.abs(score)) * Math.sqrt(Math.min(1, outcomes / OUTCOMES_FOR_FULL_COLOUR))}%`);
  if (current) td.setAttribute("aria-current", "true");
  return td;
}

/**
 * A table for each trend, with momentum down and volatility across.
 * @param {Overview} overview
 * @param {string} symbol
 */
export function showSetups({ setups, status, learning, timeframe_seconds: timeframe }, symbol) {
  const all = setups[symbol] ?? [], current = status.tokens?.find((t) => t.token === symbol)?.setup?.name;
  const outcomes = all.reduce((sum, setup) => sum + setup.outcomes, 0);
  fill("setups-title", `What it has learned of ${symbol} in 27 kinds of market`);
  fill("setups", ...trends(timeframe || 3600).map((trend, t) => h("table", "",
    h("caption", "", ...named(trend)),
    h("thead", "", h("tr", "", h("td", ""), ...VOLATILITIES.map((level) => heading("col", ...named(level))))),
    h("tbody", "", ...MOMENTA.map((level, m) => h("tr", "", heading("row", ...named(level)),
      ...all.slice(9 * t + 3 * m, 9 * t + 3 * m + 3).map((setup) => cell(setup, setup.name === current))))))));
  fill("setups-note",
    h("p", "", (learning.summary[symbol] ?? []).join(" ")),
    h("p", "note", `A score says how far the gains of buys in such a market are from 0, in standard errors. ✓ is a score of ${learning.successful_score} or more. `,
      `✕ is a score below −${learning.successful_score}, or below 0 while skipping those has proven to pay. `,
      `Both need ${learning.outcomes_before_veto} outcomes; ${symbol} has ${counted(outcomes, "outcome")}. `,
      learning.vetoes ? "The agent does not buy in a market marked ✕." : "With these settings the agent buys there all the same."),
    h("p", "note", "Colour grows with the evidence. A dashed cell has no trades of its own, and borrows its score from similar markets. ",
      "An outcome on paper was followed without money, and one from history was played over the candles before the start. ",
      "Volatility is the swings of the last 24 candles over those of the last 720. The market was last in the outlined cell."));
}
