// The operator's commands.

import { newKey } from "./api.js";
import { fill, find, h, onClick } from "./dom.js";
import { number } from "./format.js";
import { latest, send } from "./notes.js";
import { exitWords, plainly, replyWords, sentence, swapWords } from "./words.js";

/** @typedef {import("./notes.js").Command} Command */
/** @typedef {import("./notes.js").Progress} Progress */

const dialog = find("confirm", HTMLDialogElement);
onClick(find("confirm-yes", HTMLElement), () => {});
onClick(find("confirm-no", HTMLElement), () => dialog.close(""));

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {(value: string) => string} text For the value in the field.
 * @property {string} yes
 * @property {[label: string, input: Record<string, string>]} [field]
 */

/**
 * Asks before a command that spends money, or lets the agent do so.
 * @param {Question} question
 * @param {(value: string) => Command} command
 */
function confirm({ title, text, yes, field }, command) {
  const key = newKey(), input = Object.assign(h("input", ""), { required: true }, field?.[1]);
  const describe = () => fill("confirm-text", text(input.value.trim()));
  input.oninput = input.onchange = describe;
  describe();
  fill("confirm-title", title);
  fill("confirm-yes", yes);
  fill("confirm-field");
  if (field) fill("confirm-field", h("label", "field", field[0], input));
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && send(command(input.value.trim()), key);
  dialog.showModal();
}

/** @param {Overview} overview */
const lastReload = ({ status }) => status.replies?.findLast((r) => r.command === "reload" && !r.refused)?.request ?? "";

/**
 * Whatever could change whether a trade is refused, or shows that one was made.
 * @param {string} token
 */
const tradeFacts = (token) => (/** @type {Overview} */ overview) => {
  const { not_trading: halts, alerts, balances, tokens, approvals } = overview.status;
  return [halts, alerts.map((a) => a.key), balances, tokens?.find((t) => t.token === token)?.why, approvals.map((a) => a.id), lastReload(overview)];
};

/**
 * A trade's outcome stays until the token is traded again, so that it is never taken for the next one's.
 * @param {string} token
 */
const aboutToken = (token) => ({
  place: `token ${token}`, facts: tradeFacts(token), result: (/** @type {Overview} */ overview) => overview.status.balances[token],
});

/**
 * Follows a command that the agent replies to. One that trades is done only once its swap is mined.
 * @param {string} subject
 * @param {(reply: Reply) => boolean} answers
 * @returns {Pick<Command, "subject" | "progress">}
 */
const answered = (subject, answers) => ({
  subject,
  progress({ latest_swaps: swaps }, replies) {
    const reply = replies.findLast(answers);
    if (!reply) return undefined;
    if (reply.refused) return { phase: "refused", text: `${subject} was refused: ${reply.text}` };
    const text = replyWords(reply, swaps), swap = reply.decision && swaps.findLast((f) => f.id === reply.decision);
    if (swap) return { phase: swap.note ? "refused" : "done", text };
    return reply.command === "reload" || reply.command === "reject" ? { phase: "done", text } : { phase: "waiting", text: `${text}, and is not mined yet.` };
  },
});

/** Stops buying at once, or asks before it resumes. */
export function toggleBuying() {
  const shared = { place: "buying", body: {}, facts: (/** @type {Overview} */ overview) => overview.stopped };
  if (!latest?.stopped) return send({ ...shared, route: "stopentry", doing: "stopping…", subject: "Stop buying" }, newKey());
  confirm({ title: "Resume buying?", text: () => "The agent may buy again from its next decision on.", yes: "Resume buying" },
    () => ({ ...shared, route: "start", doing: "resuming…", subject: "Resume buying" }));
}

export const reloadSettings = () => send({
  place: "settings", route: "reload", body: {}, doing: "reloading…", facts: lastReload, ...answered("The reload", (r) => r.command === "reload"),
}, newKey());

/**
 * The sale of a whole position gets no reply: it stands until the position is gone.
 * @param {Position} position
 * @param {Overview} overview
 * @returns {Progress | undefined}
 */
function wholeSale({ id, token }, { status, selling, latest_swaps: swaps }) {
  if (status.positions.some((p) => p.id === id)) {
    return selling.includes(token) ? { phase: "waiting", text: "The sale is ordered, and has not been made yet." } : undefined;
  }
  const sale = swaps.findLast((f) => f.position === id && f.profit !== null);
  if (!sale) return { phase: "done", text: "The position is closed." };
  return { phase: "done", text: sale.by_hand ? swapWords(sale) : `It had been sold already: ${exitWords(sale.exit_reason ?? "")}. ${swapWords(sale)}` };
}

/** @param {string} token */
export function sell(token) {
  const position = latest?.status.positions.find((p) => p.token === token);
  if (!position) return;
  const isPart = (/** @type {string} */ pct) => pct !== "" && Number(pct) < 100;
  confirm({
    title: `Sell ${token} now?`, yes: "Sell now",
    text(pct) {
      const next = plainly(position.after_sale[isPart(pct) ? "part" : "all"]);
      return `The agent sells ${isPart(pct) ? "that part" : "all of it"} at the pool's price. ${
        latest?.stopped ? `Buying is stopped, so it buys nothing. If you resume it, ${next}` : sentence(next)}.`;
    },
    field: ["Percentage of the position", { type: "number", min: "1", max: "100", step: "any", value: "100" }],
  }, (pct) => ({
    ...aboutToken(token), route: "forceexit", body: { token, pct: Number(pct) }, doing: "ordering the sale…",
    ...answered("The sale", (r) => r.command === "sellpart" && r.token === token),
    ...(!isPart(pct) && { progress: (overview) => wholeSale(position, overview) }),
  }));
}

/** @param {string} token */
export function buy(token) {
  confirm({
    title: `Buy ${token} by hand?`, yes: "Buy now",
    text: () => "The agent buys at the pool's price, within its limits, and the position gets the usual exits.",
    field: [`${latest?.status.base} to spend`, { inputMode: "decimal", pattern: " *\\d*\\.?\\d+ *", title: "An amount such as 25 or 0.5", value: String(latest?.stake || "") }],
  }, (amount) => ({
    // The API takes an amount as JSON writes numbers, so ".5" and "05" need a tidy start.
    ...aboutToken(token), route: "forceenter", body: { token, amount: amount.replace(/^0*(?=\.)/, "0").replace(/^0+(?=\d)/, "") }, doing: "buying…",
    ...answered("The buy", (r) => r.command === "forceenter" && r.token === token),
  }));
}

/**
 * @param {Approval} waiting
 * @param {string} route
 * @param {string} subject
 */
const about = ({ id, token }, route, subject) => ({
  place: `approval ${id}`, route, body: { id }, facts: tradeFacts(token), ...answered(subject, (r) => r.command === route && r.decision === id),
});

/** @param {Approval} waiting */
export function approve(waiting) {
  const sells = waiting.action === "SELL";
  confirm({
    title: sells ? `Sell ${number(waiting.spend)} ${waiting.token}?` : `Buy ${waiting.token} for ${number(waiting.spend)} ${latest?.status.base}?`, yes: "Approve",
    text: () => `The agent gets a fresh price, and checks its limits again, before it ${sells ? "sells" : "buys"}.`,
  }, () => ({ ...about(waiting, "approve", "The approval"), doing: "approving…" }));
}

/** @param {Approval} waiting */
export const reject = (waiting) => send({ ...about(waiting, "reject", "The rejection"), doing: "rejecting…" }, newKey());
