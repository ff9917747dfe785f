// The operator's commands, and the note beside each control that says what came of it.

import { Refusal, Superseded, ask, explain } from "./api.js";
import { button, fill, find, h, keyed, onClick } from "./dom.js";
import { number } from "./format.js";
import { plainly, sentence } from "./words.js";

const SUCCESS_SHOWN_MS = 10_000;

/**
 * @typedef {object} Command
 * @property {string} place The controls that share one note, and take one command at a time.
 * @property {string} route
 * @property {{token?: string, amount?: string, pct?: number, id?: string}} body
 * @property {string} doing
 * @property {string} subject Opens a sentence, as in "The sale".
 * @property {(overview: Overview) => unknown} facts What the note rests on. It goes when they change.
 * @property {(reply: Reply) => boolean} [answers] Whether a reply of the agent's is to this kind of command.
 */

/**
 * @typedef {object} Note
 * @property {Command} command
 * @property {"sending" | "done" | "waiting" | "refused" | "unconfirmed" | "recovered"} phase
 * @property {string} text
 * @property {number} since
 * @property {string} facts As they were when the note was true.
 * @property {Reply[]} earlier The replies that were there before the command.
 * @property {boolean} [cutOff] Whether the page has failed to reach the agent since.
 */

const TONES = { sending: "muted", done: "good", waiting: "warn", refused: "bad", unconfirmed: "bad", recovered: "muted" };

/** @type {Map<string, Note>} By place. */
const notes = new Map();

/** @type {Overview | undefined} */
let latest;

/** The page sets these, to draw itself again and to fetch the news. */
export const hooks = { draw() {}, async update() {} };

/** @param {string} place */
export const isSending = (place) => notes.get(place)?.phase === "sending";

/**
 * @param {string} place
 * @param {string} key
 * @param {string} label
 * @param {() => void} listener
 */
export const control = (place, key, label, listener) => Object.assign(button(key, "", listener, label), { ariaDisabled: String(isSending(place)) });

/**
 * @param {string} place
 * @returns {Child}
 */
export function noteAt(place) {
  const note = notes.get(place);
  if (!note) return false;
  const dismiss = () => {
    notes.delete(place);
    hooks.draw();
  };
  const element = h("p", `outcome ${TONES[note.phase]}`, h("span", "", sentence(plainly(note.text))),
    note.phase !== "sending" && Object.assign(button(`dismiss ${place}`, "quiet", dismiss, "×"), { ariaLabel: "Dismiss" }));
  return Object.assign(element, { role: TONES[note.phase] === "bad" ? "alert" : "status" });
}

/**
 * @param {Command} command
 * @returns {Promise<Partial<Note>>}
 */
async function outcome({ route, body, subject }) {
  try {
    /** @type {{status: string, pending?: boolean}} */
    const answer = await ask(route, {}, body);
    return { phase: answer.pending ? "waiting" : "done", text: answer.status };
  } catch (error) {
    if (error instanceof Superseded) return {};
    if (error instanceof Refusal && error.status < 500) {
      return { phase: "refused", text: `${subject} was refused: ${error.message.replace("nothing was done: ", "")}` };
    }
    return { phase: "unconfirmed", text: `${subject} was not confirmed: ${explain(error)}` };
  }
}

/** @param {Command} command */
async function send(command) {
  if (!latest || isSending(command.place)) return;
  /** @type {Note} */
  const note = { command, phase: "sending", text: command.doing, since: 0, facts: JSON.stringify(command.facts(latest)), earlier: latest.status.replies ?? [] };
  notes.set(command.place, note);
  hooks.draw();
  const came = await outcome(command);
  // After an answer the control stays busy until the page shows what has changed, or what the agent went by.
  const updated = hooks.update();
  if (came.phase === "done" || came.phase === "refused") {
    await updated;
    if (latest) note.facts = JSON.stringify(command.facts(latest));
  }
  Object.assign(note, came, { since: Date.now() });
  hooks.draw();
  keyed(`dismiss ${command.place}`)?.parentElement?.scrollIntoView({ block: "nearest" });
}

/**
 * Brings the notes up to date, and drops those that are no longer true.
 * @param {Overview} overview
 */
export function reviewNotes(overview) {
  latest = overview;
  for (const [place, note] of notes) {
    if (note.phase === "sending") continue;
    const { command, earlier } = note, facts = JSON.stringify(command.facts(overview));
    const reply = overview.status.replies?.findLast((r) => command.answers?.(r) && !earlier.some((old) => old.request === r.request));
    if (reply && note.phase !== "done" && note.phase !== "refused") {
      const text = reply.refused ? `${command.subject} was refused: ${reply.text}` : reply.text;
      Object.assign(note, { phase: reply.refused ? "refused" : "done", text, facts, since: Date.now() });
    } else if (note.phase === "unconfirmed" && note.cutOff) {
      Object.assign(note, { phase: "recovered", text: `the agent answers again. ${command.subject} has not taken effect so far.` });
    }
    if (note.phase === "done" ? Date.now() - note.since > SUCCESS_SHOWN_MS : note.facts !== facts) notes.delete(place);
  }
}

export function noteOutage() {
  for (const note of notes.values()) note.cutOff = true;
}

export function forgetNotes() {
  notes.clear();
  latest = undefined;
}

const dialog = find("confirm", HTMLDialogElement);
onClick(find("confirm-yes", HTMLElement), () => {});
onClick(find("confirm-no", HTMLElement), () => dialog.close(""));

/**
 * Asks before a command that spends money, or lets the agent do so.
 * @param {{title: string, text: string, yes: string, field?: [label: string, input: Record<string, string>]}} question
 * @param {(value: string) => void} proceed
 */
function confirm({ title, text, yes, field }, proceed) {
  const input = Object.assign(h("input", ""), { required: true }, field?.[1]);
  fill("confirm-title", title);
  fill("confirm-text", text);
  fill("confirm-yes", yes);
  fill("confirm-field");
  if (field) fill("confirm-field", h("label", "field", field[0], input));
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && proceed(input.value.trim());
  dialog.showModal();
}

/** @param {Overview} overview */
const lastReload = ({ status }) => status.replies?.findLast((r) => r.command === "reload" && !r.refused)?.request ?? "";

/**
 * All that could let a refused trade through, or shows that one was made.
 * @param {string} token
 */
const tradeFacts = (token) => (/** @type {Overview} */ overview) => {
  const { not_trading: halts, alerts, balances, tokens, approvals } = overview.status;
  return [halts, alerts.map((a) => a.key), balances, tokens?.find((t) => t.token === token)?.why, approvals.map((a) => a.id), lastReload(overview)];
};

/** Stops buying at once, or asks before it resumes. */
export function toggleBuying() {
  const shared = { place: "buying", body: {}, facts: (/** @type {Overview} */ overview) => overview.stopped };
  if (!latest?.stopped) return send({ ...shared, route: "stopentry", doing: "stopping…", subject: "Stop buying" });
  confirm({ title: "Resume buying?", text: "The agent may buy again from its next decision on.", yes: "Resume buying" },
    () => send({ ...shared, route: "start", doing: "resuming…", subject: "Resume buying" }));
}

export const reloadSettings = () => send({
  place: "settings", route: "reload", body: {}, doing: "reloading…", subject: "The reload", facts: lastReload, answers: (r) => r.command === "reload",
});

/** @param {string} token */
export function sell(token) {
  confirm({
    title: `Sell ${token} now?`, text: "The agent sells at the pool's price, and may buy again unless buying is stopped.", yes: "Sell now",
    field: ["Percentage of the position", { type: "number", min: "1", max: "100", step: "any", value: "100" }],
  }, (pct) => send({
    place: `token ${token}`, route: "forceexit", body: { token, pct: Number(pct) }, doing: "selling…", subject: "The sale",
    facts: tradeFacts(token), answers: (r) => r.command === "sellpart" && r.token === token,
  }));
}

/** @param {string} token */
export function buy(token) {
  confirm({
    title: `Buy ${token} by hand?`, text: "The agent buys at the pool's price, within its limits, and the position gets the usual exits.", yes: "Buy now",
    field: [`${latest?.status.base} to spend`, { inputMode: "decimal", pattern: " *\\d*\\.?\\d+ *", title: "An amount such as 25 or 0.5", value: String(latest?.stake || "") }],
  }, (amount) => send({
    // The API takes an amount as JSON writes numbers, so ".5" and "05" need a tidy start.
    place: `token ${token}`, route: "forceenter", body: { token, amount: amount.replace(/^0*(?=\.)/, "0").replace(/^0+(?=\d)/, "") }, doing: "buying…", subject: "The buy",
    facts: tradeFacts(token), answers: (r) => r.command === "forceenter" && r.token === token,
  }));
}

/**
 * @param {Approval} waiting
 * @param {string} route
 */
const about = ({ id, token }, route) => ({
  place: `approval ${token}`, route, body: { id }, facts: tradeFacts(token), answers: (/** @type {Reply} */ r) => r.command === route && r.token === token,
});

/** @param {Approval} waiting */
export function approve(waiting) {
  confirm({
    title: `Buy ${waiting.token} for ${number(waiting.spend)} ${latest?.status.base}?`, text: "The agent gets a fresh price, and checks its limits again, before it buys.", yes: "Approve",
  }, () => send({ ...about(waiting, "approve"), doing: "approving…", subject: "The approval" }));
}

/** @param {Approval} waiting */
export const reject = (waiting) => send({ ...about(waiting, "reject"), doing: "rejecting…", subject: "The rejection" });
