// The open positions, and why the other tokens are not being bought.

import { buy, sell } from "./commands.js";
import { button, fill, h, quoted } from "./dom.js";
import { counted, gain, number, tone, when } from "./format.js";
import { control, noteAt } from "./notes.js";
import { track } from "./panels.js";
import { openStory } from "./story.js";
import { decidedBy, gateWords, plainly, reasonOf, sentence } from "./words.js";

/**
 * @param {string | number} value
 * @param {string} base
 * @param {string} kind
 */
const profit = (value, base, kind) => h("span", "", h("span", tone(value), gain(value, base)), h("span", "muted", ` ${kind}`));

/**
 * @param {Position} p
 * @param {string} base
 * @param {boolean} priced Without a price, the API gives that of the buy.
 * @param {Child} actions
 */
const held = (p, base, priced, actions) => [
  h("div", "spread", h("span", "holding", h("strong", "", `${number(p.amount)} ${p.token}`),
    priced && profit(p.unrealized, base, "unrealized"), p.sales > 0 && profit(p.realized, base, "realized")), actions),
  priced && p.stop_price > 0 && p.target_price > p.stop_price && track("range", "left", (p.price - p.stop_price) / (p.target_price - p.stop_price)),
  h("div", "spread levels",
    h("span", "muted", p.stop_price ? `Stop ${number(p.stop_price)}` : "No stop"),
    h("span", priced ? "" : "warn", priced ? `Price ${number(p.price)}` : "Price unknown"),
    h("span", "muted", p.target_price ? `Target ${number(p.target_price)}` : "No target")),
  h("p", "note", p.buys > 1 ? `${counted(p.buys, "buy")}, at ${number(p.entry_price)} on average. ` : `Bought at ${number(p.entry_price)}. `,
    p.sales > 0 && "Part has been sold. ", p.sell_by ? `Sells by ${when(p.sell_by)} UTC at the latest. ` : "No time limit. ",
    button(`fills ${p.id}`, "link", () => openStory(p.id), "See its story")),
];

/**
 * Why a token is not being bought.
 * @param {TokenStatus} t
 */
function reasons({ why, last_decision: last }) {
  // The status words the last decision for a terminal.
  const isDecision = (/** @type {string} */ reason) => reason.startsWith("the last decision was");
  const notes = why.filter((reason) => !isDecision(reason)).map((reason) => h("p", "note", sentence(plainly(reason))));
  if (!last || !why.some(isDecision)) return notes;
  return [
    ...notes,
    h("p", "note", "Last decision: ", last.declined && `the strategy's buy was declined ${decidedBy(last)}. `,
      last.gate === "approval" ? "a buy that needs your approval." : last.gate ? `no trade, since ${gateWords(last.gate)}.` : quoted("bdi", "", reasonOf(last))),
    last.inputs && h("p", "note", `Inputs: ${last.inputs}`),
  ];
}

/**
 * @param {string} title
 * @param {string} why
 */
const trouble = (title, why) => h("p", "outcome bad", h("span", "", h("strong", "", `${title} `), sentence(plainly(why))));

/**
 * @param {Overview} overview
 * @param {boolean} commandable
 * @param {boolean} old Whether the agent is not known to be seeing prices.
 */
export function showPositions({ status, selling, allow_forceenter: mayBuy }, commandable, old) {
  const tokens = status.tokens ?? [];
  fill("positions", ...[...new Set([...status.positions, ...tokens].map((t) => t.token))].map((symbol) => {
    const position = status.positions.find((p) => p.token === symbol), seen = tokens.find((t) => t.token === symbol), place = `token ${symbol}`;
    const blocked = status.alerts.find((alert) => alert.key === `exit ${symbol}`), ordered = position && selling.includes(symbol);
    const actions = commandable && h("span", "actions", ...(ordered ? [h("span", "tag warn", blocked || old ? "Sale ordered" : "Selling")] : [
      mayBuy && seen && control(place, `buy ${symbol}`, "Buy…", () => buy(symbol)),
      position && control(place, `sell ${symbol}`, "Sell…", () => sell(symbol)),
    ]));
    const [title, ...details] = position ? held(position, status.base, Boolean(seen?.price), actions)
      : [h("div", "spread", h("span", "holding", h("strong", "", symbol), h("span", "muted", "No position")), actions)];
    const mayAdd = !ordered && !seen?.why.includes("a position is open");
    return h("div", "item", title, noteAt(place),
      blocked ? trouble("Its sale is blocked.", blocked.message)
        : ordered && old && trouble("Its sale waits.", "The agent sells once it runs and its node answers. The top of this page says what is wrong."),
      ...details, ...(seen && mayAdd ? reasons(seen) : []));
  }));
}
