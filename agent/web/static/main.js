// Keeps the page up to date, and sends its commands.

import { Refusal, ask, currentVault, explain, hasToken, keepToken } from "./api.js";
import { drawCharts, repaintCharts } from "./charts.js";
import { choose, fill, find, h, number, sentence } from "./dom.js";
import { showLimits, showPositions, showSetups, showTiles } from "./panels.js";
import { lists } from "./records.js";

const POLL_MS = 2000;
const FILLS_CHARTED = 200;
const THEMES = ["auto", "light", "dark"];

/** @type {Record<string, [label: string, tone: string]>} */
const STATES = {
  ok: ["Healthy", "good"], standby: ["Standing by", "muted"], starting: ["Starting", "muted"], finished: ["Finished", "muted"],
  failing: ["Failing", "bad"], overdue: ["Overdue", "bad"], exit_blocked: ["An exit cannot execute", "bad"],
  node_stalled: ["The node is stalled", "bad"], model_failing: ["The model is failing", "warn"],
};

const board = find("board", HTMLElement);
const login = find("login", HTMLFormElement);
const toggle = find("toggle", HTMLButtonElement);
const vaultMenu = find("vault", HTMLSelectElement);
const symbolMenu = find("symbol", HTMLSelectElement);
const spanMenu = find("span", HTMLSelectElement);

/** @type {{health: Health, overview: Overview, fills: Fill[]} | undefined} What is on the board. */
let shown;
/** Why the last command failed, until the next one. */
let commandFault = "";
/** Counts updates, so that a slow answer never replaces a newer one. */
let updates = 0;
let timer = 0;

/**
 * @param {string} id
 * @param {string} text
 * @param {string} className
 */
function label(id, text, className) {
  fill(id, text);
  find(id, HTMLElement).className = className;
}

/** @param {[text: string, tone: string][]} notices */
function showNotices(notices) {
  const texts = new Map([[commandFault, "bad"], ...notices]);
  fill("notices", ...[...texts].map(([text, tone]) => text && h("p", `notice ${tone}`, sentence(text))));
}

/** @param {Health} health */
function showHealth(health) {
  const [text, tone] = STATES[health.state];
  const alerts = health.state === "ok" ? (shown?.overview.status.alerts.length ?? 0) : 0;
  label("health", alerts ? "Needs attention" : text, alerts ? "warn" : tone);
  if (shown?.overview.demo) label("mode", "Demo", "tag muted");
  else label("mode", health.dry_run ? "Paper" : "Live", health.dry_run ? "tag accent" : "tag warn");
  document.title = `${health.name}: ${text} · zqagent`;
}

function draw() {
  if (!shown) return;
  const { health, overview, fills } = shown, { status, history } = overview, finished = health.state === "finished";
  board.hidden = false;
  board.classList.remove("stale");
  toggle.hidden = finished;
  fill("toggle", overview.stopped ? "Resume buying" : "Stop buying");
  showHealth(health);
  const halts = finished ? [] : status.not_trading.map((why) => why.replace("zqagent start resumes it", "exits go on"));
  showNotices([
    [overview.demo && `this is a demo, with worthless money. The market is ${overview.demo}, and one run says nothing about future profit.`, "muted"],
    ...[...status.alerts.map((alert) => alert.message), ...halts].map((text) => /** @type {[string, string]} */ ([text, "warn"])),
    [finished ? "" : health.reason, STATES[health.state][1]],
  ]);

  const symbol = choose("symbol", (status.tokens ?? []).map((t) => [t.token, t.token]), symbolMenu.value);
  showTiles(overview);
  drawCharts(history.slice(-Number(spanMenu.value)), fills, symbol);
  showPositions(overview, finished ? undefined : confirmSale);
  showLimits(overview);
  showSetups(overview, symbol);
  fill("equity-note", `Gain in ${status.base}, without transfers. Buy-and-hold keeps ${number(overview.stake)} ${status.base} of each token.`);
  fill("price-note", `In ${status.base}.`, overview.fills > fills.length && ` The last ${fills.length} of ${overview.fills} fills are marked.`);
  fill("footer", `${status.key} · chain ${status.chain_id} · block ${status.block} · times are UTC, by the chain's clock`);
}

/** @param {Health[]} vaults */
function pickVault(vaults) {
  const name = choose("vault", vaults.map((v) => [v.name, v.ready ? v.name : `${v.name} (${STATES[v.state][0].toLowerCase()})`]), currentVault());
  vaultMenu.hidden = vaults.length < 2;
  if (name !== currentVault()) switchVault(name);
  return vaults.find((v) => v.name === name) ?? vaults[0];
}

/** @param {string} name */
function switchVault(name) {
  window.history.replaceState(null, "", `?${new URLSearchParams({ vault: name })}`);
  shown = undefined;
  commandFault = "";
  board.hidden = toggle.hidden = true;
  for (const list of lists) list.reset();
}

/** @param {unknown} error */
function showFailure(error) {
  board.classList.add("stale");
  if (error instanceof Refusal && error.status === 401) {
    if (hasToken()) label("login-note", "That token was refused. Enter this agent's api.token.", "bad");
    login.hidden = false;
    board.hidden = toggle.hidden = true;
    find("token", HTMLInputElement).focus();
    label("health", "", "");
    return showNotices([]);
  }
  if (!(error instanceof Refusal)) label("health", "Unreachable", "bad");
  showNotices([[explain(error) + (shown ? ". What follows is out of date." : ""), "bad"]]);
}

/** @param {() => boolean} current Whether this is still the newest update. */
async function load(current) {
  /** @type {Health[]} */
  const vaults = await ask("vaults");
  if (!current()) return;
  const health = pickVault(vaults);
  showHealth(health);
  /** @type {[Overview, ...void[]]} */
  const [overview] = await Promise.all([ask("overview"), ...lists.map((list) => list.refresh())]);
  /** @type {{trades: Fill[]}} */
  const { trades } = shown?.overview.fills === overview.fills ? { trades: shown.fills } : await ask("trades", { limit: String(FILLS_CHARTED) });
  if (!current()) return;
  shown = { health, overview, fills: trades };
  draw();
}

async function update() {
  const turn = ++updates, current = () => turn === updates;
  clearTimeout(timer);
  await load(current).catch((error) => current() && showFailure(error));
  if (current() && login.hidden && !document.hidden) timer = setTimeout(update, POLL_MS);
}

/**
 * @param {string} route
 * @param {object} body
 */
async function command(route, body) {
  commandFault = await ask(route, {}, body).then(() => "", (error) => `${route} was not confirmed: ${explain(error)}`);
  await update();
}

/** @param {string} symbol */
function confirmSale(symbol) {
  const dialog = find("confirm", HTMLDialogElement);
  fill("confirm-title", `Sell ${symbol} now?`);
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "sell" && command("forceexit", { token: symbol });
  dialog.showModal();
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
  fill("theme", `Theme: ${theme}`);
  repaintCharts();
}

toggle.addEventListener("click", () => command(shown?.overview.stopped ? "start" : "stopentry", {}));
symbolMenu.addEventListener("change", draw);
spanMenu.addEventListener("change", draw);
vaultMenu.addEventListener("change", () => {
  switchVault(vaultMenu.value);
  update();
});
login.addEventListener("submit", (event) => {
  event.preventDefault();
  // A header cannot carry other characters, and no token has them.
  keepToken(find("token", HTMLInputElement).value.trim().replace(/[^ -~]/g, "?"));
  login.reset();
  login.hidden = true;
  update();
});
find("theme", HTMLElement).addEventListener("click", () => setTheme(THEMES[(THEMES.indexOf(localStorage.getItem("theme") ?? "") + 1) % THEMES.length]));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaintCharts);
document.addEventListener("visibilitychange", () => document.hidden || update());

setTheme(localStorage.getItem("theme") ?? THEMES[0]);
update();
