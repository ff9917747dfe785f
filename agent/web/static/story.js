// One decision, from its prompt to its outcome.

import { ask, explain } from "./api.js";
import { button, dollars, fill, find, h, keyed, number, sentence, signed, tone, when, words } from "./dom.js";

const dialog = find("story", HTMLDialogElement);

/** The key of the row that opened the dialog. An update may have replaced that row. */
let opener = "";
dialog.addEventListener("close", () => keyed(opener)?.focus());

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
    ...(step.attempts ?? []).map((a) => h("p", "muted", `${a.model}: ${a.error ?? `${a.input_tokens ?? 0} tokens in, ${a.output_tokens ?? 0} out, ${dollars(a.cost ?? 0)}`}`)),
    step.failure && h("p", "bad", `No reply: ${step.failure}`),
    step.message?.content && h("pre", "", step.message.content),
    ...(step.message?.calls ?? []).map((call, i) => folded(`Tool ${call.name} ${call.arguments}`, results[i]?.output ?? results[i]?.error ?? "not run")),
    step.invalid && h("p", "bad", `Invalid: ${step.invalid}`));
}

/** @param {Fill} f */
const transaction = (f) => h("div", "",
  h("p", "", f.note ? `No swap: ${f.note}.` : `${f.action === "BUY" ? "Bought" : "Sold"} ${f.amount} ${f.token} for ${f.value} ${f.base}, at ${number(f.price)}.`),
  h("p", "muted", `Gas ${number(f.gas_cost)} ${f.base ?? ""}, block ${f.block}, ${f.tx_hash ?? "on paper"}`));

/** @param {Story} story */
function outcome({ id, outcome: sale, opened_by: buy, open }) {
  if (!sale) return chapter("Outcome", open && "The position is still open.");
  const other = sale.id === id ? buy : sale.id;
  return chapter("Outcome",
    h("p", "", h("strong", tone(sale.profit ?? 0), `${signed(sale.profit ?? 0)} ${sale.base ?? ""}`), ` after costs: ${words(sale.exit_reason ?? "closed")}, ${when(sale.time)} UTC.`),
    other && button("other", "", () => openStory(other), sale.id === id ? "See the buy" : "See the sale"));
}

/** @param {Story} s */
function chapters(s) {
  const { rule, prompt = [], steps = [] } = s.trace ?? {};
  const passed = s.action === "HOLD" ? "None, since there was nothing to do." : "All passed.";
  return [
    chapter("Market", `${sentence(s.setup_name)}, at ${number(s.price)}.`, rule && `EMA-24 ${number(rule.ema_24)}, EMA-96 ${number(rule.ema_96)}, RSI-14 ${rule.rsi_14.toFixed(1)}.`),
    chapter("Prompt", ...prompt.map((message) => folded(sentence(message.role), message.content))),
    ...steps.map(stepChapter),
    chapter("Answer", `${s.action} by ${s.provider}${s.confidence ? `, confidence ${s.confidence}` : ""}.`, s.reasoning, s.error && h("p", "bad", s.error)),
    chapter("Gates", s.gate ? h("p", "warn", `Blocked by ${words(s.gate)}: ${s.detail}`) : passed),
    chapter("Order", s.order && `${s.order.amount_in} for at least ${s.order.min_out}, by ${when(s.order.deadline)} UTC.`),
    chapter("Receipt", ...s.transactions.map(transaction), ...s.in_flight.map((hash) => `${hash} is in flight.`)),
    outcome(s),
    chapter("Id", h("p", "muted", s.id)),
  ];
}

/**
 * @param {string} id
 * @param {string} [cursor]
 */
export async function openStory(id, cursor = "") {
  if (!dialog.open && document.activeElement instanceof HTMLElement) opener = document.activeElement.dataset.key ?? "";
  try {
    /** @type {Story} */
    const story = await ask(`decisions/${id}`, { cursor });
    fill("story-title", `${story.action} ${story.token}, ${when(story.time)} UTC`);
    fill("story-body", ...chapters(story));
  } catch (error) {
    fill("story-title", "The decision cannot be shown");
    fill("story-body", h("p", "", sentence(explain(error))));
  }
  if (!dialog.open) dialog.showModal();
}
