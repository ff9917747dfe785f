// The open positions, and the buys that wait for approval.

import { approve, buy, control, noteAt, reject, sell } from "./commands.js";
import { fill, find, h, quoted } from "./dom.js";
import { counted, fixed, gain, number, seconds, tone, when } from "./format.js";
import { track } from "./panels.js";
import { decidedBy, gateWords, plainly, reasonOf, sentence } from "./words.js";

/**
 * @param {Position} p
 * @param {Fill[]} fills Newest first.
 */
export const buysOf = (p, fills) => fills.filter((f) => f.action === "BUY" && f.token === p.token && seconds(f.time) >= seconds(p.opened_at)).slice(0, p.buys);

/**
 * @param {Position} p
 * @param {string} base
 * @param {boolean} priced Without a price, the API gives that of the buy.
 * @param {Child} actions
 */
const held = (p, base, priced, actions) => [
  h("div", "spread", h("span", "holding", h("strong", "", `${number(p.amount)} ${p.token}`),
    priced && h("span", tone(p.unrealized), gain(p.unrealized, base))), actions),
  priced && p.stop_price > 0 && p.target_price > p.stop_price && track("range", "left", (p.price - p.stop_price) / (p.target_price - p.stop_price)),
  h("div", "spread levels",
    h("span", "muted", p.stop_price ? `Stop ${number(p.stop_price)}` : "No stop"),
    h("span", priced ? "" : "warn", priced ? `Price ${number(p.price)}` : "Price unknown"),
    h("span", "muted", p.target_price ? `Target ${number(p.target_price)}` : "No target")),
  h("p", "note", p.buys > 1 ? `${counted(p.buys, "buy")}, at ${number(p.entry_price)} on average. ` : `Bought at ${number(p.entry_price)}. `,
    p.sales > 0 && "Part has been sold. ", p.sell_by ? `Sells by ${when(p.sell_by)} UTC at the latest.` : "No time limit."),
];

/**
 * @param {TokenStatus} t
 * @param {Child} actions
 */
function idle(t, actions) {
  const last = t.last_decision;
  return [
    h("div", "spread", h("span", "holding", h("strong", "", t.token), h("span", "muted", "No position")), actions),
    // The status words the last decision for a terminal.
    ...t.why.filter((why) => !why.startsWith("the last decision was")).map((why) => h("p", "note", sentence(plainly(why)))),
    last && (last.gate || last.action === "HOLD") &&
      h("p", "note", "Last decision: ", last.gate ? `no trade, since ${gateWords(last.gate)}.` : quoted("bdi", "", reasonOf(last))),
  ];
}

/**
 * @param {Overview} overview
 * @param {boolean} commandable
 */
export function showPositions({ status, selling, allow_forceenter: mayBuy }, commandable) {
  const tokens = status.tokens ?? [];
  fill("positions", ...[...new Set([...status.positions, ...tokens].map((t) => t.token))].map((symbol) => {
    const position = status.positions.find((p) => p.token === symbol), seen = tokens.find((t) => t.token === symbol), place = `token ${symbol}`;
    const blocked = status.alerts.find((alert) => alert.key === `exit ${symbol}`);
    const actions = commandable && h("span", "actions", ...(selling.includes(symbol) ? [h("span", "tag warn", blocked ? "Sale ordered" : "Selling")] : [
      mayBuy && seen && control(place, `buy ${symbol}`, "Buy…", () => buy(symbol)),
      position && control(place, `sell ${symbol}`, "Sell…", () => sell(symbol)),
    ]));
    const [title, ...details] = position ? held(position, status.base, Boolean(seen?.price), actions) : seen ? idle(seen, actions) : [];
    return h("div", "item", title, noteAt(place),
      blocked && h("p", "outcome bad", h("span", "", h("strong", "", "Its sale is blocked. "), sentence(plainly(blocked.message)))), ...details);
  }));
}

/**
 * @param {Approval} a
 * @param {string} base
 */
function approval(a, base) {
  const place = `approval ${a.token}`;
  return h("div", "item",
    h("strong", "", `Buy about ${number(a.quote)} ${a.token} for ${number(a.spend)} ${base}`),
    quoted("p", "reasoning", a.reasoning),
    h("p", "note", `Proposed ${decidedBy(a)}, at a price of ${number(a.price)}. `, a.sizing && `Size: ${a.sizing}. `,
      a.stop_price ? `Stop ${number(a.stop_price)}. ` : "No stop. ", a.target_price ? `Target ${number(a.target_price)}.` : "No target."),
    h("div", "spread",
      h("p", "note", `Buying and selling again costs about ${fixed(a.cost_pct, 2)}% in fees and gas. It expires on ${when(a.expires)} UTC.`),
      h("span", "actions", control(place, `reject ${a.id}`, "Reject", () => reject(a)), control(place, `approve ${a.id}`, "Approve…", () => approve(a)))));
}

/** @param {Overview} overview */
export function showApprovals({ status }) {
  const items = (status.tokens ?? []).flatMap(({ token }) => [
    ...status.approvals.filter((a) => a.token === token).map((a) => approval(a, status.base)), noteAt(`approval ${token}`),
  ]);
  find("approvals-card", HTMLElement).hidden = !items.some(Boolean);
  fill("approvals-title", status.approvals.length ? "Waiting for your approval" : "Nothing more waits for approval");
  fill("approvals", ...items);
}
