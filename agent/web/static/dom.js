// Building elements and writing numbers. Nothing on the page is ever parsed as HTML.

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
 * A button that `fill` can find again by its key.
 * @param {string} key
 * @param {string} className
 * @param {() => void} onClick
 * @param {...Child} children
 */
export function button(key, className, onClick, ...children) {
  const element = h("button", className, ...children);
  element.dataset.key = key;
  element.addEventListener("click", onClick);
  return element;
}

/** @param {string} key */
export const keyed = (key) => /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${CSS.escape(key)}"]`));

/**
 * Replaces an element's children, if they differ, and keeps the keyboard's place.
 * @param {string} id
 * @param {...Child} children
 */
export function fill(id, ...children) {
  const target = find(id, HTMLElement);
  const fresh = /** @type {HTMLElement} */ (target.cloneNode());
  fresh.append(...present(children));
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

/** @param {string | number} value A number, or an exact amount with or without its currency. */
export function number(value) {
  const x = parseFloat(String(value));
  const digits = Math.abs(x) >= 1 || x === 0 ? { minimumFractionDigits: 2, maximumFractionDigits: 2 } : { minimumSignificantDigits: 2, maximumSignificantDigits: 4 };
  return x.toLocaleString("en-US", digits).replace("-", "−");
}

/** @param {string | number} value */
export const signed = (value) => (Number(value) > 0 ? "+" : "") + number(value);

/** @param {string | number} value */
export const dollars = (value) => `$${number(value)}`;

/** @param {string | number} value */
export const tone = (value) => ["bad", "", "good"][Math.sign(Number(value)) + 1];

/** @param {string | number} time RFC 3339, or Unix seconds. */
export const when = (time) => new Date(typeof time === "number" ? time * 1000 : time).toISOString().slice(0, 16).replace("T", " ");

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} name Such as stop_loss. */
export const words = (name) => name.replaceAll("_", " ");
