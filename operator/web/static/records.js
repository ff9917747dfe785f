// The lists of trades and decisions. Each row opens its story.

import { button, h, quoted } from "./dom.js";
import { counted, gain, number, tone, when } from "./format.js";
import { List } from "./list.js";
import { fillKey, openStory, openTrade } from "./story.js";
import { decidedBy, exitWords, gateWords, reasonOf, sentence } from "./words.js";

/** @type {Record<string, string>} */
const ACTION_TONES = { BUY: "accent", SELL: "warn", HOLD: "muted", NONE: "bad" };

/**
 * @param {string} action
 * @param {string} title
 * @param {Child} figure
 * @param {string} note
 * @param {string | number} time
 */
const columns = (action, title, figure, note, time) => [
  h("span", `tag ${ACTION_TONES[action]}`, action), quoted("span", "title", title), h("span", "end", figure), h("span", "note", note), h("span", "note end", when(time)),
];

/** @param {Fill} f */
function tradeRow(f) {
  const figure = f.profit === null ? h("span", "muted", `${number(f.value)} ${f.base}`) : h("span", tone(f.profit), gain(f.profit, f.base));
  const why = f.exit_reason ? sentence(exitWords(f.exit_reason)) : f.by_hand ? "Bought by hand" : f.setup ? `Market: ${f.setup}` : "";
  const note = !f.realized || f.realized === f.profit ? why
    : f.profit === null ? `${why}, in part: ${gain(f.realized, f.base)} realized` : `${why}. The profit includes earlier sales`;
  return button(`trade ${fillKey(f)}`, "row", () => openTrade(f), ...columns(f.action, `${number(f.amount)} ${f.token} at ${number(f.price)}`, figure, note, f.time));
}

/** @param {Decision} d */
function decisionNote(d) {
  if (d.run) return `${d.run.tokens.join(", ")}, since ${when(d.run.since)}`;
  if (d.error) return `${d.token}, so nothing was done`;
  if (d.declined) return `${d.token}: the strategy's buy was declined ${decidedBy(d)}`;
  return d.gate ? `${d.token}: ${gateWords(d.gate)}` : `${d.token}, ${decidedBy(d)}`;
}

/** @param {Decision} d */
function decisionRow(d) {
  const figure = d.run ? h("strong", "", counted(d.run.count, "time"))
    : d.declined ? h("span", "warn", "Declined")
      : d.gate ? h("span", "warn", d.gate === "approval" ? "Asked you" : "No trade") : d.price > 0 && h("span", "muted", number(d.price));
  return button(`decision ${d.cursor}`, "row", () => openStory(d.id, d.cursor), ...columns(d.error ? "NONE" : d.action, reasonOf(d), figure, decisionNote(d), d.time));
}

export const lists = [new List("trades", tradeRow), new List("decisions", decisionRow)];
