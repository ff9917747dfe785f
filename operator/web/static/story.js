// One decision, from its prompt to its outcome.

import { enterStory, fromAddress, leaveStories } from "./address.js";
import { Superseded, ask, explain } from "./api.js";
import { button, fill, find, h, keyed, quoted } from "./dom.js";
import { amount, change, dollars, fixed, gain, number, price, tone, when } from "./format.js";
import { valuesList } from "./panels.js";
import { EXIT_RULE, decidedBy, exitWords, fillWords, gateWords, isByHand, plainly, reasonOf, sentence, swapWords } from "./words.js";

const dialog = find("story", HTMLDialogElement);

/** The key of the row that opened the dialog. An update may have replaced that row. */
let opener = "";
/** Counts requests, so that a slow story never replaces a later one. */
let requests = 0;
dialog.addEventListener("close", () => {
  if (dialog.open) return; // another story was opened before this event came
  requests++;
  // One that the page has emptied, for a login or another vault, is opened again from the address.
  if (fromAddress("story") && find("story-title", HTMLElement).hasChildNodes()) leaveStories();
  keyed(opener)?.focus();
});

/** @param {Fill} f A sale by the vault's owner has no decision, and so no id. */
export const fillKey = (f) => f.id ?? `${f.tx_hash}-${f.amount}`;

/**
 * @param {string} title
 * @param {...Child} parts Strings become paragraphs. With none, the chapter is left out.
 */
function chapter(title, ...parts) {
  const body = parts.map((part) => (part && typeof part === "string" ? h("p", "", part) : part));
  return body.some(Boolean) && h("section", "chapter", h("h3", "", title), h("div", "", ...body));
}

/**
 * @param {string} label
 * @param {string} text
 */
const folded = (label, text) => h("details", "", h("summary", "", label), h("pre", "", text));

/**
 * @param {Step} step
 * @param {number} index
 */
function stepChapter(step, index) {
  const results = step.results ?? [];
  return chapter(`Step ${index + 1}`,
    ...(step.attempts ?? []).map((a) => h("p", "muted",
      `${a.model}: ${a.error ?? `${a.input_tokens ?? 0} tokens in, ${a.output_tokens ?? 0} out, ${a.cost ? dollars(a.cost) : "no known cost"}`}`)),
    step.failure && h("p", "bad", `No reply: ${step.failure}`),
    step.message?.content && h("pre", "", step.message.content),
    ...(step.message?.calls ?? []).map((call, i) => folded(`Tool ${call.name} ${call.arguments}`, results[i]?.output ?? results[i]?.error ?? "not run")),
    step.invalid && h("p", "bad", `Invalid: ${step.invalid}`));
}

/**
 * One line of a strategy's working, and below it those that it came from.
 * @param {Working} v
 * @returns {HTMLElement}
 */
function working(v) {
  const result = v.missing ? h("span", "warn", `Unknown: ${v.missing}`)
    : v.truth === undefined ? h("strong", "", v.number === undefined ? "hidden" : v.number.toLocaleString("en-US", { maximumSignificantDigits: 6 }))
      : h("strong", v.truth ? "good" : "bad", v.truth ? "✓ held" : "✕ failed");
  const formula = v.parts ? h("span", "muted", v.joint === "or" ? "needs one of" : "needs all of") : v.expression && v.expression !== String(v.number) && h("code", "muted", v.expression);
  const below = [...(v.parts ?? []), ...(v.terms ?? [])];
  return h("li", "", h("div", "spread", h("span", "", v.name && `${v.name} `, formula), result),
    v.needs && h("p", "needs", v.needs), below.length > 0 && h("ul", "", ...below.map(working)));
}

/** @param {Story} s */
function strategyChapters({ trace, values, inputs }) {
  if (!trace?.strategy) return [chapter("Inputs", inputs), chapter("Values", values && valuesList(values))];
  const { strategy: name, values: named = [], rules } = trace.strategy;
  return [
    chapter("Inputs", inputs),
    chapter("Values", named.length > 0 && h("ul", "working", ...named.map(working))),
    chapter("Rules", h("p", "muted", `Of the strategy ${name}.`), h("ul", "working", ...(rules ?? []).map(working))),
  ];
}

/**
 * @param {Fill} f
 * @param {Order} [order]
 */
function againstQuote(f, order) {
  if (!order?.quote || f.note) return false;
  const gap = 100 * (Number(f.action === "BUY" ? f.amount : f.value) / parseFloat(order.quote) - 1);
  return h("p", "", `The quote was ${amount(order.quote)}, and the fill ${Math.abs(gap) < 0.005 ? "matched it" : `gave ${fixed(Math.abs(gap), 2)}% ${gap < 0 ? "less" : "more"}`}.`);
}

/**
 * @param {Fill} f
 * @param {Order} [order]
 */
const transaction = (f, order) => h("div", "",
  h("p", "", fillWords(f)),
  againstQuote(f, order),
  h("p", "muted", `Gas ${number(f.gas_cost, 4)} ${f.base ?? ""}, block ${f.block}, ${f.tx_hash ? `transaction ${f.tx_hash}` : "on paper"}`));

/** @param {Fill} sale */
const result = (sale) => h("p", "", h("strong", tone(sale.profit ?? 0), gain(sale.profit ?? 0, sale.base)),
  ` after costs. Closed on ${when(sale.time)} UTC${sale.exit_reason ? `: ${exitWords(sale.exit_reason)}` : ""}.`);

/**
 * Every fill of the position. Each but the story's own leads to its story.
 * @param {Story} s
 * @param {string} own
 */
function fillsChapter({ fills, fills_left_out: leftOut }, own) {
  const item = (/** @type {Fill} */ f) => h("li", "spread", h("span", "", h("span", "muted", `${when(f.time)} `), swapWords(f)),
    fillKey(f) === own ? h("span", "muted", "This one")
      : button(`other ${fillKey(f)}`, "link", () => openTrade(f), f.action === "BUY" ? "See the buy" : "See the sale"));
  return chapter("The position", fills.length > 1 && h("ul", "fills", ...fills.map(item)),
    Boolean(leftOut) && h("p", "muted", `${leftOut} more of its fills are in the list of trades.`));
}

/** @param {Story} story */
function outcome({ outcome: sale, open, followed, transactions }) {
  if (sale) return chapter("Outcome", result(sale));
  if (followed) return chapter("Outcome", `Followed on paper, it would have made ${change(100 * followed.return)} by ${when(followed.closed_at)} UTC: ${exitWords(followed.reason)}.`);
  return chapter("Outcome", open ? "The position is still open."
    : transactions.some((f) => !f.note) && "The position has been closed, by a withdrawal or too many trades later for its sale to be found from here.");
}

/** @param {Story} s */
function market(s) {
  const rule = s.trace?.rule;
  // The record of such a sale has the setup of its buy.
  if (s.provider === EXIT_RULE || (s.record_missing && s.action === "SELL")) {
    return [chapter("Price", sentence(`${price(s.price)}.`)), chapter("Market at the buy", `${sentence(s.setup_name)}.`)];
  }
  return [chapter("Market", `${sentence(s.setup_name)}, at ${price(s.price)}.`,
    rule && `EMA-24 ${number(rule.ema_24)}, EMA-96 ${number(rule.ema_96)}, RSI-14 ${rule.rsi_14.toFixed(1)}.`)];
}

/** @param {Story} s */
function checks(s) {
  if (s.gate === "approval") return h("p", "warn", `All passed, and ${plainly(s.detail ?? "it waits for your approval")}.`);
  if (s.gate) return h("p", "warn", `No trade, since ${gateWords(s.gate)}. `, s.detail && `${sentence(plainly(s.detail))}.`);
  return s.action === "HOLD" ? "None, since there was nothing to do." : `All passed${s.detail ? `; ${s.detail}` : ""}.`;
}

/** @param {Story} s */
function answer(s) {
  if (s.error) return chapter("Answer", h("p", "bad", reasonOf(s)), "So nothing was done.");
  return chapter("Answer", s.declined ? `The strategy would have bought, and that was declined ${decidedBy(s)}.` : `${s.action} ${decidedBy(s)}.`,
    !isByHand(s) && quoted("p", "", reasonOf(s)));
}

/** @param {Story} s */
function reasons(s) {
  if (s.record_missing) return [chapter("Reasons", "The record of this decision is no longer kept, so only its trade can be shown.")];
  const { prompt = [], steps = [] } = s.trace ?? {};
  return [
    ...strategyChapters(s),
    chapter("Prompt", ...prompt.map((message) => folded(sentence(message.role), message.content))),
    ...steps.map(stepChapter),
    answer(s),
    chapter("Checks", checks(s)),
    chapter("Size", s.sizing && `${sentence(s.sizing)}.`),
  ];
}

/** @param {Order} order */
const orderChapter = (order) => chapter("Order",
  `${amount(order.amount_in)} for at least ${amount(order.min_out)}, by ${when(order.deadline)} UTC.`,
  order.price > 0 && `The market's price was ${number(order.price)}.`,
  order.stop_price !== undefined && `Stop ${number(order.stop_price)}.`, order.target_price !== undefined && `Target ${number(order.target_price)}.`);

/** @param {Story} s */
const chapters = (s) => [
  ...market(s), ...reasons(s), s.order && orderChapter(s.order),
  chapter("Fill", ...s.transactions.map((f) => transaction(f, s.order)), ...s.in_flight.map((hash) => `Transaction ${hash} is not mined yet.`)),
  fillsChapter(s, s.id), outcome(s), chapter("Id", h("p", "muted", s.id)),
];

/**
 * @param {string} title
 * @param {Child[]} body
 * @param {boolean} [loading]
 */
function show(title, body, loading = false) {
  fill("story-title", title);
  fill("story-body", ...body);
  dialog.ariaBusy = String(loading);
  if (!dialog.open) {
    opener = document.activeElement instanceof HTMLElement ? (document.activeElement.dataset.key ?? "") : "";
    dialog.showModal();
  }
  find("story-body", HTMLElement).scrollTop = 0;
}

/** @param {Pick<Fill | Story, "action" | "token" | "time">} about */
const titleOf = ({ action, token, time }) => `${action} ${token}, ${when(time)} UTC`;

/**
 * Shows a fill that has no decision to tell, and its position if that is known.
 * @param {Fill} f
 * @param {string} why
 * @param {Story} [position]
 */
const showFill = (f, why, position) => show(titleOf(f), [
  chapter("Reasons", why), chapter("Fill", transaction(f)), position && fillsChapter(position, fillKey(f)),
  position ? outcome(position) : chapter("Outcome", f.profit !== null && result(f)),
]);

/**
 * Shows the story that the address names, or closes the dialog if it names none.
 * @param {Fill} [known] Its trade, which is shown whatever else cannot be.
 */
export async function showAddressedStory(known) {
  const request = ++requests, id = fromAddress("story"), sale = fromAddress("story.sale");
  if (!id) return dialog.close();
  show("Loading…", [], true);
  try {
    /** @type {Story} */
    const story = await ask(`decisions/${encodeURIComponent(id)}`, { cursor: fromAddress("story.cursor") });
    if (request !== requests) return;
    const byOwner = sale && (known ?? story.fills.find((f) => fillKey(f) === sale));
    if (byOwner) showFill(byOwner, "The vault's owner made this sale. The agent did not decide on it.", story);
    else show(titleOf({ ...story, action: story.error ? "No answer on" : story.action }), chapters(story));
  } catch (error) {
    if (request !== requests || error instanceof Superseded) return;
    if (known) showFill(known, `They cannot be shown: ${explain(error)}.`);
    else show("The decision cannot be shown", [h("p", "", sentence(explain(error)))]);
  }
}

/** @param {Fill} f A sale without a decision is told within the story of its position. */
export function openTrade(f) {
  enterStory(f.id ? { story: f.id } : { story: f.position ?? "", "story.sale": fillKey(f) });
  showAddressedStory(f);
}

/**
 * @param {string} id
 * @param {string} [cursor]
 */
export function openStory(id, cursor = "") {
  enterStory({ story: id, "story.cursor": cursor });
  showAddressedStory();
}
