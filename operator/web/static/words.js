// Plain words for the names that the API uses.

import { gain, number, when } from "./format.js";

/** @type {Record<string, string>} Why a position was sold. */
const EXITS = {
  stop_loss: "the price fell to the stop", trailing_stop_loss: "the price fell to the trailing stop", take_profit: "the price reached the target",
  time_limit: "held for the longest time allowed", exit_signal: "the strategy or the model said to sell", force_exit: "sold by hand",
  owner_sale: "sold by the vault's owner", written_off: "what was left was worth under a cent",
  session_end: "the session was about to end, and its stop with it",
};

/** @type {Record<string, string>} Why a decision led to no trade. */
const GATES = {
  confidence: "the model was not sure enough", position: "the position did not allow it", outdated: "the answer came too late",
  strategy: "the strategy did not allow it", market_data: "the prices could not be trusted", pattern_veto: "trades have lost in this kind of market",
  funding_gate: "it has not yet proved itself on paper", stopped: "buying was stopped", lock: "a protection had paused buying",
  max_open_trades: "enough positions were open", balance: "there was too little money", session: "the vault's limits did not allow it",
  gas_money: "there was too little ETH for gas", cost: "the trade would have cost too much", price_drift: "the price had moved too far",
  pool_gap: "the pool's price was too far from the oracle's", quote: "the pool gave no price", oracle_floor: "the pool's price was worse than the vault allows",
  simulation: "the swap failed when it was tried out", approval: "it needed your approval", rejected: "you rejected it", expired: "it was not approved in time",
};

/** @type {Record<string, string>} What the agent's messages say to a terminal, and what they mean here. */
const PHRASES = {
  stop_loss: "stop-loss sale", trailing_stop_loss: "trailing-stop sale", take_profit: "take-profit sale", time_limit: "end-of-term sale",
  exit_signal: "signalled sale", force_exit: "manual sale", session_end: "sale before the session's end",
  CooldownPeriod: "a pause after a sale", StoplossGuard: "too many stop-losses", LowProfitPairs: "too little profit",
  MaxDrawdown: "too deep a drawdown", DailyLoss: "too large a loss in a day", RepeatedReverts: "too many failed swaps",
  "zqagent start resumes it": "exits go on", "zqagent status will show": "this page will show", "see zqagent status": "see the top of this page",
  "zqagent status lists": "this page lists", "zqagent forceexit sells": "100% sells", "zqagent stopentry": "Stop buying",
  "zqagent approve or reject": "your approval", "zqagent replay": "the decision",
};

const PHRASE = new RegExp(`\\b(${Object.keys(PHRASES).join("|")})\\b`, "g");

/** @param {string} text One that starts with the name of a setting keeps its spelling. */
export const sentence = (text) => (/^[a-z]+[_.][a-z]/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

/** @param {string} message One of the agent's own. The names of settings stay, since they are the remedy. */
export const plainly = (message) => message.replace(PHRASE, (name) => PHRASES[name]).replace(/\b\d{4}-\d\d-\d\d \d\d:\d\d\b/g, (time) => when(`${time.replace(" ", "T")}Z`));

/** @param {string} reason */
export const exitWords = (reason) => EXITS[reason] ?? reason.replaceAll("_", " ");

/** @param {string} gate */
export const gateWords = (gate) => GATES[gate] ?? gate.replaceAll("_", " ");

export const EXIT_RULE = "exit rule";

/**
 * Some stored sales by hand name the exit rules as their provider, since those carry them out.
 * @param {{provider: string, reasoning?: string}} decider
 */
export const isByHand = ({ provider, reasoning }) => provider === "the operator" || (provider === EXIT_RULE && reasoning === "force_exit");

/** @param {{provider: string, reasoning?: string, confidence?: number}} decider */
export function decidedBy({ provider, reasoning, confidence }) {
  if (isByHand({ provider, reasoning })) return "by hand";
  const name = { rules: "the built-in rule", [EXIT_RULE]: "an exit rule" }[provider] ?? provider;
  // A strategy has no confidence to give, and its records say 100.
  return `by ${name}${confidence && confidence < 100 ? `, ${confidence}% confident` : ""}`;
}

/** @param {Decision} d */
export function reasonOf(d) {
  if (d.error) return `No valid answer came: ${d.error}`;
  if (isByHand(d)) return "Ordered by hand";
  return sentence(d.provider === EXIT_RULE ? exitWords(d.reasoning) : d.reasoning);
}

/** @param {Fill} f */
export function fillWords(f) {
  if (f.note) return `No swap was made: the transaction was ${f.note}.`;
  const who = f.by_hand ? ", by hand" : f.exit_reason === "owner_sale" ? ", by the vault's owner" : "";
  const slice = f.slice ? ` This was slice ${f.slice.number} of one order, at a cost of ${f.slice.cost_pct.toFixed(2)}% against its price.` : "";
  return `${f.action === "BUY" ? "Bought" : "Sold"} ${number(f.amount)} ${f.token} for ${number(f.value)} ${f.base}, at ${number(f.price)}${who}.${slice}`;
}

/** @param {Fill} f With what a sale made. */
export const swapWords = (f) => fillWords(f) + (f.realized ? ` That realized ${gain(f.realized, f.base)}.` : "");

/**
 * What came of a command. The reply to one that trades is written as its order is sent.
 * @param {Reply} reply
 * @param {Fill[]} swaps
 */
export function replyWords(reply, swaps) {
  if (reply.refused) return sentence(plainly(reply.text));
  const swap = reply.decision && swaps.findLast((f) => f.id === reply.decision);
  if (swap) return swapWords(swap);
  return sentence(plainly(reply.text).replace(/^(buy|sell)ing /, "an order was sent to $1 "));
}
