// The panels that show how the vault stands.

import { button, dollars, fill, h, number, sentence, signed, tone, when } from "./dom.js";

const TRENDS = ["Downtrend", "Sideways", "Uptrend"];
const MOMENTA = ["Oversold", "Neutral", "Overbought"];
const VOLATILITIES = ["Calm", "Normal", "Volatile"];

/**
 * @param {string} label
 * @param {string} figure
 * @param {string} note
 * @param {string} [className]
 */
const tile = (label, figure, note, className = "") => h("div", "card", h("dt", "", label), h("dd", `figure ${className}`, figure), h("dd", "note", note));

/** @param {Overview} overview */
export function showTiles({ status, history }) {
  const { base, performance: done } = status, now = history.at(-1) ?? { profit: 0, hold: 0 };
  const decider = status.provider === "rules" ? "by a fixed rule, not a model" : `by ${status.provider}`;
  fill("tiles",
    tile("Vault value", dollars(status.value_usd), `${number(status.balances[base] ?? 0)} ${base} free`),
    tile("Profit after costs", `${signed(now.profit)} ${base}`, `buy-and-hold ${signed(now.hold)} ${base}`, tone(now.profit)),
    tile("Closed trades", String(done.total_trades), done.total_trades ? `${done.win_rate.toFixed(0)}% won, for ${signed(done.profit)} ${base}` : "none yet"),
    tile("Next decision", status.next_decision ? `${when(status.next_decision).slice(11)} UTC` : "None due", decider));
}

/**
 * @param {string} className
 * @param {"left" | "width"} property
 * @param {number} share
 */
function track(className, property, share) {
  const mark = h("span", "");
  mark.style[property] = `${100 * Math.min(1, Math.max(0, share))}%`;
  return h("div", `track ${className}`, mark);
}

/**
 * @param {Position} p
 * @param {string} base
 * @param {Child} action
 */
function position(p, base, action) {
  return h("div", "item",
    h("div", "spread", h("span", "holding", h("strong", "", `${number(p.amount)} ${p.token}`), h("span", tone(p.unrealized), `${signed(p.unrealized)} ${base}`)), action),
    p.stop_price > 0 && p.target_price > p.stop_price && track("range", "left", (p.price - p.stop_price) / (p.target_price - p.stop_price)),
    h("div", "spread levels",
      h("span", "muted", p.stop_price ? `Stop ${number(p.stop_price)}` : "No stop"),
      h("span", "", `Now ${number(p.price)}`),
      h("span", "muted", p.target_price ? `Target ${number(p.target_price)}` : "No target")),
    h("p", "note", `Bought at ${number(p.entry_price)}. `, p.sell_by ? `Sells by ${when(p.sell_by)} UTC at the latest.` : "No time limit."));
}

/**
 * @param {Overview} overview
 * @param {((symbol: string) => void) | undefined} sell
 */
export function showPositions({ status, selling }, sell) {
  const idle = (status.tokens ?? []).filter((t) => !status.positions.some((p) => p.token === t.token));
  /** @type {(symbol: string) => Child} */
  const action = (symbol) => (selling.includes(symbol) ? h("span", "tag warn", "Selling") : sell && button(`sell ${symbol}`, "", () => sell(symbol), "Sell now"));
  fill("positions",
    ...status.positions.map((p) => position(p, status.base, action(p.token))),
    ...idle.map((t) => h("div", "item",
      h("div", "spread", h("strong", "", t.token), h("span", "muted", "No position")),
      ...t.why.map((why) => h("p", "note", sentence(why))))));
}

/**
 * @param {string} label
 * @param {string} figures
 * @param {number} share
 * @param {string} note
 */
const meter = (label, figures, share, note) => h("div", "item",
  h("div", "spread", h("span", "", label), h("span", "", figures)), track(share >= 0.9 ? "warn" : "accent", "width", share || 0), h("p", "note", note));

/** @param {Overview} overview */
function sessionLimit({ status: { session }, gas_money: gas }) {
  if (!session) return h("p", "item muted", "A dry run has no session: nothing is signed.");
  if (!session.active) return h("p", "item bad", "The agent's key has no session, so it can neither buy nor sell.");
  return meter("Session's daily buys", `${dollars(session.daily_spent)} of ${dollars(session.daily_limit)}`, parseFloat(session.daily_spent) / parseFloat(session.daily_limit),
    `At most ${dollars(session.per_tx_limit)} a buy, until ${when(session.expires_at).slice(0, 10)}. ${number(gas)} ETH for gas.`);
}

/** @param {Overview} overview */
export function showLimits(overview) {
  const bill = overview.status.model_bill, budget = overview.model_budget;
  const unpriced = bill.unpriced_calls ? ` ${bill.unpriced_calls} calls had no known price.` : "";
  fill("limits", sessionLimit(overview),
    meter("Model spend today", `${dollars(bill.today_usd)} of ${dollars(budget.daily_usd)}`,
      Math.max(Number(bill.today_usd) / budget.daily_usd || 0, bill.calls_today / budget.daily_calls),
      bill.calls ? `${bill.calls_today} of ${budget.daily_calls} calls today; ${dollars(bill.total_usd)} in all.${unpriced}` : "No model has been called."));
}

/**
 * @param {Setup} setup
 * @param {boolean} current
 */
function cell(setup, current) {
  const sign = { successful: "✓ ", failed: "✕ " }[setup.status] ?? "", known = setup.score !== 0 || setup.outcomes > 0;
  const td = h("td", known ? "" : "muted", known ? sign + setup.score.toFixed(2).replace("-", "−") : "–",
    setup.outcomes > 0 && h("small", "", `${setup.wins}/${setup.outcomes} won`));
  td.title = `${setup.name}: ${setup.status}${setup.outcomes ? `, mean return ${setup.mean_return_pct.toFixed(2)}%` : ""}`;
  td.style.setProperty("--hue", setup.score < 0 ? "var(--bad)" : "var(--good)");
  td.style.setProperty("--depth", `${Math.min(34, 16 * Math.abs(setup.score))}%`);
  if (current) td.setAttribute("aria-current", "true");
  return td;
}

/**
 * @param {string} scope
 * @param {string} text
 */
const heading = (scope, text) => Object.assign(h("th", "", text), { scope });

/**
 * A table for each trend, with momentum down and volatility across.
 * @param {Overview} overview
 * @param {string} symbol
 */
export function showSetups({ setups, status }, symbol) {
  const all = setups[symbol] ?? [], current = status.tokens?.find((t) => t.token === symbol)?.setup?.name;
  fill("setups-title", `What it has learned of ${symbol}'s 27 setups`);
  fill("setups", ...TRENDS.map((trend, t) => h("table", "",
    h("caption", "", trend),
    h("thead", "", h("tr", "", h("td", ""), ...VOLATILITIES.map((name) => heading("col", name)))),
    h("tbody", "", ...MOMENTA.map((name, m) => h("tr", "", heading("row", name),
      ...all.slice(9 * t + 3 * m, 9 * t + 3 * m + 3).map((setup) => cell(setup, setup.name === current))))))));
}
