// A list that is filtered, and read a page at a time. Its rows are always those that its controls ask for.

import { fromAddress, setAddress } from "./address.js";
import { ask, explain } from "./api.js";
import { choose, fill, find, h } from "./dom.js";

const PAGE = 6;
const FILTERS = ["token", "action", "from", "to"];

/** @typedef {"Latest" | "Newer" | "Older"} Turn */
/** @type {Turn[]} */
const TURNS = ["Latest", "Newer", "Older"];

/**
 * A page is named by the row beside it, so new rows never shift it.
 * @template T
 */
export class List {
  /** @type {{records: T[], next: string | null, previous: string | null} | undefined} The page in the address, once it has come. */
  #page;
  #fault = "";
  /** @type {Turn[]} Clicks that wait for the page that they turn from. */
  #turns = [];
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
    // A date that is half typed or half erased reports no change, so the keys are watched too.
    for (const event of ["change", "keyup", "focusout"]) this.filters.addEventListener(event, () => this.#filter());
    find(`${name}-clear`, HTMLElement).addEventListener("click", () => {
      this.filters.reset();
      this.#field("token").focus();
      this.#filter();
    });
    // The buttons are never replaced, and count every click, however fast they come.
    this.buttons = TURNS.map((turn) => {
      const element = h("button", "", turn);
      element.dataset.key = `${turn} ${name}`;
      element.addEventListener("click", () => element.ariaDisabled !== "true" && this.#turn(turn));
      return element;
    });
    this.pager = h("div", "actions pager");
    find(name, HTMLElement).append(this.pager);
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

  /** Starts again from the address, less any filter that its control cannot show. */
  reset() {
    [this.#page, this.#fault, this.#turns, this.#reading] = [undefined, "", [], false];
    this.#requests++;
    this.offerTokens([]);
    for (const filter of FILTERS) {
      const field = this.#field(filter);
      field.value = this.#wanted(filter);
      if (field.value === this.#wanted(filter) && field.validity.valid) continue;
      field.value = "";
      setAddress({ [`${this.name}.${filter}`]: "" });
    }
    this.#draw();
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
    const request = ++this.#requests, wanted = Object.fromEntries([...FILTERS, "before", "after"].map((part) => [part, this.#wanted(part)]));
    this.#reading = true;
    try {
      /** @type {Record<string, T[]> & {next: string | null, previous: string | null}} */
      const answer = await ask(this.name, { ...wanted, limit: String(PAGE), fold: String(wanted.action === "") });
      if (request !== this.#requests) return;
      [this.#page, this.#fault] = [{ records: answer[this.name], next: answer.next, previous: answer.previous }, ""];
    } catch (error) {
      if (request !== this.#requests) return;
      [this.#fault, this.#turns] = [`The ${this.name} could not be read: ${explain(error)}.`, []];
    }
    this.#reading = false;
    this.#takeTurns();
  }

  /** Applies the controls. A date that is not whole counts as none. */
  #filter() {
    const values = FILTERS.map((filter) => [filter, this.#field(filter).validity.valid ? this.#field(filter).value : ""]);
    if (values.every(([filter, value]) => value === this.#wanted(filter))) return this.#draw();
    this.#turns = [];
    this.#go(Object.fromEntries(values));
  }

  /** @param {Turn} turn */
  #turn(turn) {
    this.#turns = turn === "Latest" ? [] : [...this.#turns, turn];
    if (turn === "Latest") this.#go({});
    else this.#takeTurns();
  }

  #takeTurns() {
    while (this.#page && this.#turns.length > 0) {
      const { next, previous } = this.#page, older = this.#turns.shift() === "Older";
      if (older && next) this.#go({ before: next });
      if (!older && previous) this.#go({ after: previous });
    }
    this.#draw();
  }

  /** @param {Record<string, string>} changes */
  #go(changes) {
    setAddress(Object.fromEntries(Object.entries({ before: "", after: "", ...changes }).map(([part, value]) => [`${this.name}.${part}`, value])));
    [this.#page, this.#fault] = [undefined, ""];
    this.#draw();
    this.#read();
  }

  #draw() {
    const page = this.#page, loading = !page && !this.#fault, paged = Boolean(this.#wanted("before") || this.#wanted("after"));
    const filtered = FILTERS.some((filter) => this.#wanted(filter)), unfinished = FILTERS.filter((filter) => !this.#field(filter).validity.valid);
    for (const filter of FILTERS) this.#field(filter).ariaInvalid = String(unfinished.includes(filter));
    fill(`${this.name}-hint`, unfinished.map((filter) => `“${filter === "to" ? "To" : "From"}” is not a whole date from 1970 on, so it is not applied.`).join(" "));
    find(`${this.name}-clear`, HTMLElement).hidden = !filtered && unfinished.length === 0;

    // While a page loads, its place keeps its height, so that the buttons stay under the pointer.
    const rows = find(`${this.name}-rows`, HTMLElement);
    rows.style.minHeight = loading || (paged && !this.#fault) ? `${rows.offsetHeight}px` : "";
    rows.ariaBusy = String(loading);
    const none = paged ? `No ${this.name} are left on this page.` : filtered ? `No ${this.name} match.` : `No ${this.name} yet.`;
    fill(`${this.name}-rows`,
      this.#fault && h("p", "outcome bad", this.#fault), loading && h("p", "muted", "Loading…"),
      page && (page.records.length ? h("ul", "rows", ...page.records.map((record) => h("li", "", this.row(record)))) : h("p", "muted", none)));

    const open = { Latest: paged, Newer: loading ? paged : page?.previous, Older: loading || page?.next };
    for (const [i, turn] of TURNS.entries()) this.buttons[i].ariaDisabled = String(!open[turn]);
    const offered = loading ? this.pager.hasChildNodes() : TURNS.some((turn) => open[turn]);
    if (offered !== this.pager.hasChildNodes()) this.pager.replaceChildren(...(offered ? this.buttons : []));
  }
}
