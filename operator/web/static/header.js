// The top of the page: whether the agent is well, and whether what follows is current.

import { currentVault } from "./address.js";
import { Refusal, explain } from "./api.js";
import { choose, fill, find, h } from "./dom.js";
import { duration } from "./format.js";
import { plainly, sentence } from "./words.js";

/** With no answer for this long, the page no longer vouches for what it shows. */
const SILENCE_MS = 10_000;

/** @type {Record<string, [label: string, tone: string]>} */
const STATES = {
  ok: ["Healthy", "good"], standby: ["Standing by", "muted"], starting: ["Starting", "muted"], finished: ["Finished", "muted"],
  failing: ["Failing", "bad"], overdue: ["Overdue", "bad"], exit_blocked: ["A sale is blocked", "bad"],
  node_stalled: ["The node is stalled", "bad"], model_failing: ["The model is failing", "warn"], not_loaded: ["Not running", "bad"],
};

/** The states in which the agent is not seeing new prices. */
const BLIND = ["failing", "overdue", "node_stalled"];

/**
 * @param {string} id
 * @param {string} text
 * @param {string} className
 */
export function label(id, text, className) {
  fill(id, text);
  find(id, HTMLElement).className = className;
}

/**
 * Offers the vaults, and returns the one that the address names. That may not exist, and no other stands in for it.
 * @param {Health[]} vaults
 * @returns {Health}
 */
export function showVaults(vaults) {
  const name = currentVault(), reason = "this process has no vault of that name";
  const health = vaults.find((v) => v.name === name) ?? { name, dry_run: false, ready: false, state: "not_loaded", reason, last_process: null };
  const offered = [...new Set([...vaults, health])];
  choose("vault", offered.map((v) => [v.name, v.ready ? v.name : `${v.name} (${STATES[v.state][0].toLowerCase()})`]), name);
  find("vault", HTMLElement).hidden = offered.length < 2;
  return health;
}

/** @param {Board} board */
const ageOf = (board) => board.overview.age_seconds + (Date.now() - board.fetchedAt) / 1000;

/** @param {View} view */
const isSilent = ({ board }) => Boolean(board && !document.hidden && Date.now() - board.fetchedAt > SILENCE_MS);

/** @param {View} view */
export function isOld(view) {
  const { board, health, failure } = view;
  if (!board || !health) return false;
  if (failure || isSilent(view)) return true;
  return health.state !== "finished" && (BLIND.includes(health.state) || !board.overview.status.running || ageOf(board) > board.overview.old_after_seconds);
}

/**
 * @param {View} view
 * @returns {[label: string, tone: string]}
 */
function stateOf(view) {
  const { health, board, failure } = view;
  if (failure && !(failure instanceof Refusal)) return ["Unreachable", "bad"];
  if (!health) return [failure ? "Unreachable" : "Loading…", failure ? "bad" : "muted"];
  const state = STATES[health.state];
  if (state[1] === "bad") return state;
  if (isOld(view)) return ["Out of date", "bad"];
  if (!board) return failure && health.state !== "starting" ? ["Unavailable", "bad"] : health.ready ? ["Loading…", "muted"] : state;
  const { alerts, approvals } = board.overview.status;
  if (approvals.length > 0) return [`A ${approvals[0].action === "SELL" ? "sale" : "buy"} waits for you`, "accent"];
  return health.state === "ok" && alerts.length > 0 ? ["Needs attention", "warn"] : state;
}

/**
 * @param {View} view
 * @returns {[text: string, tone: string][]} The gravest first.
 */
function noticesOf(view) {
  const { health, board, failure } = view;
  if (health?.state === "not_loaded" || (!board && health?.state === "failing" && !health.last_process)) return [[`The vault “${health.name}” is not running: ${health.reason}`, "bad"]];
  const finished = health?.state === "finished", { status, demo } = board?.overview ?? {};
  const alerts = status?.alerts ?? [], isExit = (/** @type {Alert} */ alert) => alert.key.startsWith("exit ");
  const blocked = [...alerts.filter(isExit).map((alert) => alert.message), ...(health?.state === "exit_blocked" ? [health.reason] : [])];
  /** @type {(texts: (string | false | undefined)[], tone: string) => [string, string][]} */
  const toned = (texts, tone) => texts.flatMap((text) => (text ? [[text, tone]] : []));
  return [
    ...toned(blocked.map((why) => `A position cannot be sold: ${why}`), "bad"),
    ...toned([Boolean(failure) && explain(failure) + (board ? ". What follows is out of date." : "")], "bad"),
    ...toned([!failure && isOld(view) && "What follows is out of date."], "bad"),
    ...toned([!finished && health?.state !== "exit_blocked" && health?.reason], STATES[health?.state ?? "ok"][1]),
    ...toned([...alerts.filter((alert) => !isExit(alert)).map((alert) => alert.message), ...(finished ? [] : (status?.not_trading ?? []))], "warn"),
    ...toned([demo && `This is a demo, with worthless money. The market is ${demo}, and one run says nothing about future profit.`], "muted"),
  ];
}

/** @param {View} view */
export function showHeader(view) {
  const { health, board } = view, [state, tone] = stateOf(view);
  label("health", state, tone);
  if (!health || health.state === "not_loaded") label("mode", "", "tag");
  else if (board?.overview.demo) label("mode", "Demo", "tag muted");
  else label("mode", health.dry_run ? "Paper" : "Live", health.dry_run ? "tag accent" : "tag warn");
  document.title = `${currentVault() ? `${currentVault()}: ` : ""}${state} · zqagent`;
  const notices = noticesOf(view).filter(([text], i, all) => all.findIndex(([other]) => other === text) === i);
  fill("notices", ...notices.map(([text, tone]) => h("p", `notice ${tone}`, sentence(plainly(text)))));
}

/**
 * Once the figures are old, every card says how old.
 * @param {View} view
 */
export function showAges(view) {
  const text = view.board && isOld(view) ? `As of ${duration(ageOf(view.board))} ago` : "";
  find("board", HTMLElement).classList.toggle("old", Boolean(text));
  for (const element of document.querySelectorAll(".age")) element.textContent = text;
}
