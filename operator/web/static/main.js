// Keeps the page up to date.

import { browsing, currentVault, fromAddress, setAddress, setVault } from "./address.js";
import { Refusal, Superseded, ask, dropAnswers, forgetToken, hasToken, keepToken } from "./api.js";
import { forgetApprovals, showApprovals } from "./approvals.js";
import { clearCharts, drawCharts, repaintCharts } from "./charts.js";
import { toggleBuying } from "./commands.js";
import { choose, emptyAll, fill, find, linkMenus, onClick } from "./dom.js";
import { isOld, label, showAges, showHeader, showVaults } from "./header.js";
import { forgetNotes, hooks, isSending, noteAt, noteOutage, reviewNotes } from "./notes.js";
import { showHolding, showLimits, showStrategy, showTiles } from "./panels.js";
import { showPositions } from "./positions.js";
import { lists } from "./records.js";
import { showRivals } from "./rivals.js";
import { showSetups } from "./setups.js";
import { showAddressedStory } from "./story.js";

const POLL_MS = 2000;
/** A hidden tab still asks now and then, since its title says how the agent is. */
const HIDDEN_POLL_MS = 15_000;
const FILLS_CHARTED = 500;
const THEMES = ["auto", "light", "dark"];

const boardElement = find("board", HTMLElement);
const login = find("login", HTMLFormElement);
const logout = find("logout", HTMLButtonElement);
const toggle = find("toggle", HTMLButtonElement);
const vaultMenu = find("vault", HTMLSelectElement);
const symbolMenu = find("symbol", HTMLSelectElement);
const spanMenu = find("span", HTMLSelectElement);
const priceSpanMenu = find("price-span", HTMLSelectElement);

/** @type {View} All that is known of the vault in the address. */
let view = {};
/** @type {Health[]} */
let vaults = [];
/** Counts updates, so that a slow answer never replaces a newer one. */
let updates = 0;
/** @type {number | undefined} Set while the page waits for its next update. */
let timer;

function draw() {
  const { board, health } = view;
  boardElement.hidden = !board;
  toggle.hidden = !board || health?.state === "finished";
  if (!login.hidden) return;
  showHeader(view);
  if (!board) return;
  const { overview } = board, { status } = overview, commandable = !toggle.hidden;
  const marked = board.marked.symbol === symbolMenu.value ? board.marked : { symbol: symbolMenu.value, fills: [], more: false };
  fill("toggle", overview.stopped ? "Resume buying…" : "Stop buying");
  toggle.ariaDisabled = String(isSending("buying"));
  fill("toggle-note", noteAt("buying"));
  showApprovals(overview);
  showTiles(overview, isOld(view));
  drawCharts(overview, marked, Number(spanMenu.value));
  showHolding(overview);
  showPositions(overview, commandable, isOld(view));
  showStrategy(overview, commandable);
  showLimits(overview);
  showSetups(overview, marked.symbol);
  showRivals(vaults);
  fill("footer", `${status.key} · chain ${status.chain_id} · block ${status.block} · times are UTC`);
  showAges(view);
}

/** Takes all of a vault off the page, and makes sure that nothing of it arrives late. */
function clear() {
  updates++;
  view = {};
  dropAnswers();
  forgetNotes();
  forgetApprovals();
  clearCharts();
  emptyAll();
  for (const list of lists) list.reset();
  draw();
}

/**
 * @param {string} note
 * @param {string} tone
 */
function askForToken(note, tone) {
  forgetToken();
  login.hidden = false;
  vaultMenu.hidden = logout.hidden = true;
  vaults = [];
  clear();
  document.title = "zqagent";
  label("login-note", note, tone);
  find("token", HTMLInputElement).focus();
}

/**
 * @param {Overview} overview
 * @returns {Promise<Marked>}
 */
async function loadMarks(overview) {
  /** @type {[string, string][]} */
  const offered = (overview.status.tokens ?? []).map((t) => [t.token, t.token]);
  const symbol = choose("setups-symbol", offered, choose("symbol", offered, symbolMenu.value));
  if (view.board?.overview.fills === overview.fills && view.board.marked.symbol === symbol) return view.board.marked;
  /** @type {{trades: Fill[], next: string | null}} */
  const { trades, next } = await ask("trades", { token: symbol, limit: String(FILLS_CHARTED) });
  return { symbol, fills: trades, more: next !== null };
}

/** @param {() => boolean} current Whether this is still the newest update. */
async function load(current) {
  /** @type {Health[]} */
  const listed = await ask("vaults", { all: "true" });
  if (!current()) return;
  vaults = listed;
  if (!currentVault()) setAddress({ vault: vaults[0].name });
  logout.hidden = !hasToken();
  view.health = showVaults(vaults);
  if (view.health.state === "not_loaded") {
    view = { health: view.health };
    return;
  }
  for (const list of lists) list.poll();
  /** @type {Overview} */
  const overview = await ask("overview");
  const fetchedAt = Date.now(), marked = await loadMarks(overview);
  if (!current()) return;
  if (!view.board && fromAddress("story")) showAddressedStory();
  view = { health: view.health, board: { overview, marked, fetchedAt } };
  const { tokens, balances, base } = overview.status;
  for (const list of lists) list.offerTokens([...(tokens ?? []).map((t) => t.token), ...Object.keys(balances).filter((symbol) => symbol !== base)]);
  reviewNotes(overview);
}

async function update() {
  if (!login.hidden) return;
  const turn = ++updates, current = () => turn === updates;
  clearTimeout(timer);
  timer = undefined;
  try {
    await load(current);
  } catch (error) {
    if (!current() || error instanceof Superseded) return;
    if (error instanceof Refusal && error.status === 401) return askForToken(hasToken() ? "That token was refused." : "", "bad");
    view.failure = error;
    noteOutage();
  }
  if (!current()) return;
  timer = setTimeout(update, document.hidden ? HIDDEN_POLL_MS : POLL_MS);
  draw();
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  localStorage.setItem("theme", theme);
  find("theme", HTMLElement).textContent = `Theme: ${theme}`;
  repaintCharts();
}

Object.assign(hooks, { draw, update });
onClick(toggle, toggleBuying);
onClick(logout, () => askForToken("You are logged out.", "muted"));
linkMenus(symbolMenu, find("setups-symbol", HTMLSelectElement), () => {
  draw();
  update();
});
priceSpanMenu.append(...spanMenu.cloneNode(true).childNodes);
priceSpanMenu.value = spanMenu.value;
linkMenus(spanMenu, priceSpanMenu, draw);
browsing.moved = (beyondStory) => {
  if (!beyondStory) return view.board && showAddressedStory();
  clear();
  update();
};
vaultMenu.addEventListener("change", () => {
  setVault(vaultMenu.value);
  clear();
  showVaults(vaults);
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
document.addEventListener("visibilitychange", () => !document.hidden && timer !== undefined && update());
// Figures grow old while no answer comes, too.
setInterval(() => isOld(view) && draw(), 1000);

setTheme(localStorage.getItem("theme") ?? THEMES[0]);
update();
