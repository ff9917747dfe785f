// The table that sets the vaults of one process against each other.

import { Superseded, ask, explain } from "./api.js";
import { fill, find, h, heading } from "./dom.js";
import { change, date, number, share } from "./format.js";

/** It reads every vault's state, so it is asked for seldom once it has a table. */
const TABLE_MS = 60_000;
const WAITING_MS = 4000;

/** @type {Record<string, [words: string, tone: string]>} */
const FINDINGS = { better: ["Better", "good"], worse: ["Worse", "bad"], luck: ["May be luck", ""], too_little_data: ["Too little data", "muted"] };

/** @type {Standings} */
let standings = { comparison: null, reason: "it is being worked out" };
let nextAt = 0;

/**
 * @param {Rival} rival
 * @param {string} base
 */
function row(rival, base) {
  const against = rival.against_baseline;
  const [words, tone] = against ? FINDINGS[against.finding] : ["Baseline", "muted"];
  const interval = against && against.finding !== "too_little_data" && `${change(against.low_pct)} to ${change(against.high_pct)}`;
  return h("tr", "",
    heading("row", rival.name, h("div", "note", rival.model ? `${rival.model}, bill ${number(rival.bill, 3)} ${base}` : "no model")),
    h("td", "", change(rival.return_pct), h("div", "note", `drawdown ${share(rival.max_drawdown_pct)}`)),
    h("td", "", against && change(against.difference_pct), interval && h("div", "note", interval)),
    h("td", tone, words));
}

function draw() {
  const c = standings.comparison;
  if (!c) return fill("rivals", h("p", "muted", `No comparison: ${standings.reason}.`));
  fill("rivals",
    h("p", "", c.text),
    h("table", "figures rivals",
      h("thead", "", h("tr", "", h("td", ""), ...["Return", "Difference", "Finding"].map((name) => heading("col", name)))),
      h("tbody", "", ...c.agents.map((rival) => row(rival, c.base)), c.lending && h("tr", "",
        heading("row", "Lending everything", h("div", "note", `at ${share(c.lending.rate_pct)} a year, which each vault's idle base gets too`)),
        h("td", "", change(c.lending.return_pct)), h("td", ""), h("td", "")))),
    h("p", "note", `From ${date(c.from)} to ${date(c.to)}, the time that they share, after each model's bill. Under a difference is its 95% interval.`),
    ...c.warnings.map((warning) => h("p", "note", warning)));
}

async function refresh() {
  nextAt = Infinity;
  try {
    standings = await ask("rivals");
  } catch (error) {
    if (error instanceof Superseded) {
      nextAt = 0;
      return;
    }
    standings = { comparison: null, reason: explain(error) };
  }
  nextAt = Date.now() + (standings.comparison ? TABLE_MS : WAITING_MS);
  draw();
}

/** @param {Health[]} vaults */
export function showRivals(vaults) {
  const several = vaults.filter((v) => v.state !== "not_loaded").length > 1;
  find("rivals-card", HTMLElement).hidden = !several;
  if (!several) return;
  draw();
  if (Date.now() >= nextAt) refresh();
}
