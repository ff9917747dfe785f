// The lists of trades and decisions. Each row opens its story.

import { ask, explain, fromAddress, setAddress } from "./api.js";
import { button, choose, fill, find, h, quoted } from "./dom.js";
import { counted, gain, number, tone, when } from "./format.js";
import { openStory, openTrade } from "./story.js";
import { decidedBy, exitWords, gateWords, reasonOf, sentence } from "./words.js";

const PAGE = 6;
const FILTERS = ["token", "action", "from", "to"];

/** @type {Record<string, string>} */
const ACTION_TONES = { BUY: "accent", SELL: "warn", HOLD: "muted", NONE: "bad" };

/**
 * @param {string} action
 * @param {string} title
 * @param {Child} figure
 * @param {string} note
 * @param {string | number} time
 */
const columns = (action, title, figure, note, time) => [
  h("span", `tag ${ACTION_TONES[action]}`, action), quoted("span", "title", title), h("span", "end", figure), h("span", "note", note), h("span", "note end", when(time)),
];

/** @param {Fill} f */
function tradeRow(f) {
  const figure = f.profit === null ? h("span", "muted", `${number(f.value)} ${f.base}`) : h("span", tone(f.profit), gain(f.profit, f.base));
  const why = f.exit_reason ? sentence(exitWords(f.exit_reason)) : f.by_hand ? "Bought by hand" : f.setup ? `Market: ${f.setup}` : "";
  const note = f.action === "SELL" && f.profit === null ? `${why}, in part` : why;
  return button(`trade ${f.id ?? f.tx_hash}`, "row", () => openTrade(f), ...columns(f.action, `${number(f.amount)} ${f.token} at ${number(f.price)}`, figure, note, f.time));
}

/** @param {Decision} d */
function decisionNote(d) {
  if (d.run) return `${d.run.tokens.join(", ")}, since ${when(d.run.since)}`;
  if (d.error) return `${d.token}, so nothing was done`;
  return d.gate ? `${d.token}: ${gateWords(d.gate)}` : `${d.token}, ${decidedBy(d)}`;
}

/** @param {Decision} d */
function decisionRow(d) {
  const figure = d.run ? h("strong", "", counted(d.run.count, "time"))
    : d.gate ? h("span", "warn", d.gate === "approval" ? "Held back" : "No trade") : d.price > 0 && h("span", "muted", number(d.price));
  return button(`decision ${d.cursor}`, "row", () => openStory(d.id, d.cursor), ...columns(d.error ? "NONE" : d.action, reasonOf(d), figure, decisionNote(d), d.time));
}

/**
 * A list that is read a page at a time. A page is named by the row beside it, so new rows never shift it.
 * @template T
 */
class List {
  /** @type {{query: string, records: T[], next: string | null, previous: string | null} | undefined} */
  #page;
  /** Counts requests, so that a slow answer never replaces a newer one. */
  #requests = 0;
  #reading = false;

  /**
   * @param {string} name Of the route, the answer's field and the element.
   * @param {(record: T) => HTMLElement} row
   */
  constructor(name, row) {
    this.name = name;
    this.row = row;
    this.filters = find(`${name}-filters`, HTMLFormElement);
    this.filters.addEventListener("submit", (event) => event.preventDefault());
    this.filters.addEventListener("change", () => {
      if (this.filters.checkValidity()) this.#go(Object.fromEntries(FILTERS.map((filter) => [filter, this.#field(filter).value])));
    });
    this.reset();
  }

  /** @param {string} filter */
  #field(filter) {
    return /** @type {HTMLInputElement | HTMLSelectElement} */ (this.filters.elements.namedItem(filter));
  }

  /** @param {string} part */
  #wanted(part) {
    return fromAddress(`${this.name}.${part}`);
  }

  reset() {
    this.#page = undefined;
    this.#reading = false;
    this.#requests++;
    for (const filter of FILTERS) this.#field(filter).value = this.#wanted(filter);
  }

  /** @param {string[]} symbols */
  offerTokens(symbols) {
    const wanted = this.#wanted("token");
    choose(`${this.name}-token`, [...new Set(["", ...symbols, wanted])].map((symbol) => [symbol, symbol || "All"]), wanted);
  }

  /** Reads the page again, unless that is under way. A slow list holds up nothing else. */
  poll() {
    if (!this.#reading) this.#read();
  }

  /** Never fails: a fault is shown in the list, which keeps its place. */
  async #read() {
    const turn = ++this.#requests, wanted = Object.fromEntries([...FILTERS, "before", "after"].map((part) => [part, this.#wanted(part)]));
    const query = JSON.stringify(wanted);
    this.#reading = true;
    try {
      /** @type {Record<string, T[]> & {next: string | null, previous: string | null}} */
      const answer = await ask(this.name, { ...wanted, limit: String(PAGE), fold: String(wanted.action === "") });
      if (turn !== this.#requests) return;
      this.#page = { query, records: answer[this.name], next: answer.next, previous: answer.previous };
      this.#draw("");
    } catch (error) {
      if (turn !== this.#requests) return;
      if (this.#page?.query !== query) this.#page = undefined;
      this.#draw(`The ${this.name} could not be read: ${explain(error)}.`);
    }
    this.#reading = false;
  }

  /** @param {string} fault */
  #draw(fault) {
    const page = this.#page, paged = Boolean(this.#wanted("before") || this.#wanted("after"));
    const none = paged ? `No ${this.name} are left on this page.` : FILTERS.some((filter) => this.#wanted(filter)) ? `No ${this.name} match.` : `No ${this.name} yet.`;
    fill(this.name,
      fault && h("p", "outcome bad", fault),
      page && (page.records.length ? h("ul", "rows", ...page.records.map((record) => h("li", "", this.row(record)))) : h("p", "muted", none)),
      h("div", "actions pager",
        paged && this.#turn("Latest", () => ({})),
        page?.previous && this.#turn("Newer", () => ({ after: this.#page?.previous ?? "" })),
        page?.next && this.#turn("Older", () => ({ before: this.#page?.next ?? "" }))));
  }

  /**
   * @param {string} label
   * @param {() => Record<string, string>} place
   */
  #turn(label, place) {
    return button(`${label} ${this.name}`, "", () => this.#go(place()), label);
  }

  /** @param {Record<string, string>} changes */
  #go(changes) {
    setAddress(Object.fromEntries(Object.entries({ before: "", after: "", ...changes }).map(([part, value]) => [`${this.name}.${part}`, value])));
    this.#read();
  }
}

export const lists = [new List("trades", tradeRow), new List("decisions", decisionRow)];
