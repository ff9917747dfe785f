// The lists of trades and decisions. Each row opens its story.

import { ask, currentVault } from "./api.js";
import { button, fill, h, number, sentence, signed, tone, when, words } from "./dom.js";
import { openStory } from "./story.js";

const PAGE = 6;

/** @type {Record<string, string>} */
const ACTION_TONES = { BUY: "accent", SELL: "warn", HOLD: "muted" };

/**
 * @param {string} action
 * @param {string} title
 * @param {string} note
 * @param {Child} figure
 * @param {string | number} time
 */
const columns = (action, title, note, figure, time) => [
  h("span", `tag ${ACTION_TONES[action]}`, action),
  h("span", "", h("span", "line", title), h("span", "line note", note)),
  h("span", "", h("span", "line", figure), h("span", "line note", when(time).slice(5))),
];

/** @param {Fill} f */
function tradeRow(f) {
  const figure = f.profit === null ? h("span", "muted", `${number(f.value)} ${f.base}`) : h("span", tone(f.profit), `${signed(f.profit)} ${f.base}`);
  const content = columns(f.action, `${number(f.amount)} ${f.token} at ${number(f.price)}`, sentence(words(f.exit_reason ?? f.setup ?? "")), figure, f.time);
  const id = f.id; // the owner's own sale has no decision
  return id ? button(`trade ${id}`, "row", () => openStory(id), ...content) : h("div", "row", ...content);
}

/** @param {Decision} d */
function decisionRow(d) {
  const verdict = d.gate ? h("span", "warn", "Blocked") : d.error ? h("span", "bad", "No answer") : h("span", "muted", number(d.price));
  const note = `${d.token} by ${d.provider}${d.confidence ? `, confidence ${d.confidence}` : ""}${d.gate ? `, blocked by ${words(d.gate)}` : ""}`;
  return button(`decision ${d.cursor}`, "row", () => openStory(d.id, d.cursor), ...columns(d.action, d.error ?? sentence(d.provider === "exit rule" ? words(d.reasoning) : d.reasoning), note, verdict, d.time));
}

/**
 * A list that is read a page at a time.
 * @template T
 */
class List {
  /** @type {string[]} The cursors that led to this page. */
  #trail = [];

  /**
   * @param {string} name Of the route, the answer's field and the element.
   * @param {(record: T) => HTMLElement} row
   */
  constructor(name, row) {
    this.name = name;
    this.row = row;
  }

  reset() {
    this.#trail = [];
    fill(this.name);
  }

  async refresh() {
    const trail = this.#trail, vault = currentVault();
    /** @type {Record<string, T[]> & {next: string | null}} */
    const page = await ask(this.name, { limit: String(PAGE), before: trail.at(-1) ?? "" }).catch((error) => {
      this.#trail = []; // the page that was shown may have been dropped
      throw error;
    });
    if (trail !== this.#trail || vault !== currentVault()) return;
    const records = page[this.name];
    fill(this.name,
      records.length ? h("ul", "rows", ...records.map((record) => h("li", "", this.row(record)))) : h("p", "muted", `No ${this.name} yet.`),
      (trail.length > 0 || page.next !== null) && h("div", "actions pager",
        trail.length > 0 && this.#turn("Newer", trail.slice(0, -1)),
        page.next !== null && this.#turn("Older", [...trail, page.next])));
  }

  /**
   * @param {string} label
   * @param {string[]} trail
   */
  #turn(label, trail) {
    return button(`${label} ${this.name}`, "", () => {
      this.#trail = trail;
      this.refresh().catch(() => {}); // the next update says what is wrong
    }, label);
  }
}

export const lists = [new List("trades", tradeRow), new List("decisions", decisionRow)];
