// Building elements. Nothing on the page is ever parsed as HTML.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...present(children));
  return element;
}

/**
 * Text that a model or a person wrote, in the direction of its own script.
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {string} className
 * @param {string} text
 */
export const quoted = (tag, className, text) => Object.assign(h(tag, className, text), { dir: "auto" });

/**
 * @param {"row" | "col"} scope
 * @param {...Child} children
 */
export const heading = (scope, ...children) => Object.assign(h("th", "", ...children), { scope });

/** @param {Child[]} children */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page lacks #${id}`);
  return element;
}

/**
 * Listens for clicks, and takes a double-click for one: by its second half the button may mean something else.
 * @param {HTMLElement} element
 * @param {() => void} listener
 */
export function onClick(element, listener) {
  element.addEventListener("click", (event) => (event.detail > 1 || element.ariaDisabled === "true" ? event.preventDefault() : listener()));
}

/**
 * A button that `fill` can find again by its key. `fill` keeps one that looks the same,
 * so whatever its listener holds on to must be in the key.
 * @param {string} key
 * @param {string} className
 * @param {() => void} listener
 * @param {...Child} children
 */
export function button(key, className, listener, ...children) {
  const element = h("button", className, ...children);
  element.dataset.key = key;
  onClick(element, listener);
  return element;
}

/** @param {string} key */
export const keyed = (key) => /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${CSS.escape(key)}"]`));

/** @type {Set<HTMLElement>} */
const filled = new Set();

/** Removes all that `fill` has put on the page, and closes the dialogs. */
export function emptyAll() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close("");
  for (const element of filled) element.replaceChildren();
}

/**
 * Replaces an element's children, if they differ, and keeps the keyboard's place.
 * @param {string} id
 * @param {...Child} children
 */
export function fill(id, ...children) {
  const target = find(id, HTMLElement);
  const fresh = /** @type {HTMLElement} */ (target.cloneNode());
  fresh.append(...present(children));
  filled.add(target);
  if (fresh.isEqualNode(target)) return;
  const focused = document.activeElement;
  const key = focused instanceof HTMLElement && target.contains(focused) && focused.dataset.key;
  target.replaceChildren(...fresh.childNodes);
  if (key) (keyed(key) ?? target.querySelector("button"))?.focus({ preventScroll: true });
}

/**
 * Sets a menu's options, and returns the chosen value.
 * @param {string} id
 * @param {[value: string, label: string][]} options
 * @param {string} wanted
 */
export function choose(id, options, wanted) {
  const menu = find(id, HTMLSelectElement);
  fill(id, ...options.map(([value, label]) => new Option(label, value)));
  const chosen = options.some(([value]) => value === wanted) ? wanted : (options[0]?.[0] ?? "");
  if (menu.value !== chosen) menu.value = chosen;
  return chosen;
}

/**
 * Makes two menus one choice, so that each card that depends on it can have its own.
 * @param {HTMLSelectElement} first
 * @param {HTMLSelectElement} second
 * @param {() => void} changed
 */
export function linkMenus(first, second, changed) {
  for (const menu of [first, second]) {
    menu.addEventListener("change", () => {
      first.value = second.value = menu.value;
      changed();
    });
  }
}
