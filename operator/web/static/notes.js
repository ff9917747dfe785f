// Sending a command, and the note beside its control that follows it to its end.

import { Refusal, Superseded, ask, explain } from "./api.js";
import { button, h, keyed } from "./dom.js";
import { plainly, sentence } from "./words.js";

const SUCCESS_SHOWN_MS = 10_000;

/** @typedef {"sending" | "done" | "waiting" | "refused" | "unconfirmed" | "recovered"} Phase */
/** @typedef {{phase: Phase, text: string}} Progress */

/**
 * @typedef {object} Command
 * @property {string} place The controls that share one note, and take one command at a time.
 * @property {string} route
 * @property {{token?: string, amount?: string, pct?: number, id?: string}} body
 * @property {string} doing
 * @property {string} subject Opens a sentence, as in "The sale".
 * @property {(overview: Overview) => unknown} facts What a refusal or a doubt rests on. It goes when they change.
 * @property {(overview: Overview) => unknown} [result] What a success left. It stays until that changes, and without this ten seconds.
 * @property {(overview: Overview, replies: Reply[]) => Progress | undefined} [progress] How far it has got, going by the replies that came after it.
 */

/**
 * @typedef {object} Note
 * @property {Command} command
 * @property {Phase} phase
 * @property {string} text
 * @property {number} since
 * @property {string} facts As they were when the note was true.
 * @property {Reply[]} earlier The replies that were there before the command.
 * @property {boolean} [followed] Whether the command's progress has been seen.
 * @property {boolean} [cutOff] Whether the page has failed to reach the agent since.
 */

const TONES = { sending: "muted", done: "good", waiting: "warn", refused: "bad", unconfirmed: "bad", recovered: "muted" };

/** @type {Map<string, Note>} By place. */
const notes = new Map();

/** @type {Overview | undefined} */
export let latest;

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
 * @param {string} tone
 * @param {string} text
 * @param {() => void} [forget] Without it the note cannot be dismissed.
 */
export function outcomeNote(place, tone, text, forget) {
  const dismiss = () => {
    forget?.();
    hooks.draw();
  };
  const element = h("p", `outcome ${tone}`, h("span", "", sentence(plainly(text))),
    forget && Object.assign(button(`dismiss ${place}`, "quiet", dismiss, "×"), { ariaLabel: "Dismiss" }));
  return Object.assign(element, { role: tone === "bad" ? "alert" : "status" });
}

/**
 * @param {string} place
 * @returns {Child}
 */
export function noteAt(place) {
  const note = notes.get(place);
  return note && outcomeNote(place, TONES[note.phase], note.text, note.phase === "sending" ? undefined : () => notes.delete(place));
}

/**
 * @param {Command} command
 * @param {string} key
 * @returns {Promise<Partial<Progress>>}
 */
async function post({ route, body, subject }, key) {
  try {
    /** @type {{status: string, pending?: boolean}} */
    const answer = await ask(route, {}, { body, key });
    return { phase: answer.pending ? "waiting" : "done", text: answer.status };
  } catch (error) {
    if (error instanceof Superseded) return {};
    if (error instanceof Refusal && error.status < 500) {
      return { phase: "refused", text: `${subject} was refused: ${error.message.replace("nothing was done: ", "")}` };
    }
    return { phase: "unconfirmed", text: `${subject} was not confirmed: ${explain(error)}` };
  }
}

/**
 * @param {Note} note
 * @param {Overview} overview
 */
const factsOf = ({ command, phase }, overview) => JSON.stringify(((phase === "done" && command.result) || command.facts)(overview));

/**
 * @param {Note} note
 * @param {Overview} overview
 */
function follow(note, overview) {
  const replies = (overview.status.replies ?? []).filter((r) => !note.earlier.some((old) => old.request === r.request));
  const progress = note.command.progress?.(overview, replies);
  if (!progress) return false;
  Object.assign(note, progress, { since: Date.now(), followed: true });
  note.facts = factsOf(note, overview);
  return true;
}

/**
 * @param {Command} command
 * @param {string} key From when the operator pressed its button.
 */
export async function send(command, key) {
  if (!latest || isSending(command.place)) return;
  /** @type {Note} */
  const note = { command, phase: "sending", text: command.doing, since: 0, facts: JSON.stringify(command.facts(latest)), earlier: latest.status.replies ?? [] };
  notes.set(command.place, note);
  hooks.draw();
  const came = await post(command, key), answered = came.phase === "done" || came.phase === "refused";
  // After an answer the control stays busy until the page shows what has changed, or what the agent went by.
  const updated = hooks.update();
  if (answered) await updated;
  Object.assign(note, came, { since: Date.now() });
  if (answered && latest) note.facts = factsOf(note, latest);
  if (came.phase === "done" && latest) follow(note, latest);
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
    const { command, phase } = note, ended = phase === "refused" || (phase === "done" && note.followed);
    if (phase === "sending" || (!ended && follow(note, overview))) continue;
    if (phase === "unconfirmed" && note.cutOff) {
      Object.assign(note, { phase: "recovered", text: `the agent answers again. ${command.subject} has not taken effect so far.` });
    }
    const fleeting = phase === "done" && !command.result;
    if (fleeting ? Date.now() - note.since > SUCCESS_SHOWN_MS : note.facts !== factsOf(note, overview)) notes.delete(place);
  }
}

export function noteOutage() {
  for (const note of notes.values()) note.cutOff = true;
}

export function forgetNotes() {
  notes.clear();
  latest = undefined;
}
