// Writing numbers and times.

/**
 * Writes a number with at least two decimals, and as many more as its significant digits need.
 * @param {string | number} value A number, or an exact amount with or without its currency.
 * @param {number} [digits]
 */
export function number(value, digits = 6) {
  const x = parseFloat(String(value)) || 0;
  const decimals = x === 0 ? 2 : digits - 1 - Math.floor(Math.log10(Math.abs(x)));
  return x.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: Math.min(20, Math.max(2, decimals)) }).replace("-", "−");
}

/**
 * Writes a number with so many decimals, and never as −0.00.
 * @param {number} x
 * @param {number} decimals
 */
export const fixed = (x, decimals) => (Number(x.toFixed(decimals)) || 0).toFixed(decimals).replace("-", "−");

/**
 * Writes a gain or a loss. Cents are enough for a dollar coin, and too coarse for ether.
 * @param {string | number} value
 * @param {string} base
 */
export const signed = (value, base) => (Number(value) > 0 ? "+" : "") + number(value, /USD|DAI/.test(base) ? 2 : 6);

/**
 * @param {string | number} value
 * @param {string} [base]
 */
export const gain = (value, base = "") => `${signed(value, base)} ${base}`;

/** @param {string} exact Such as "0.050000000000000000 WETH". */
export const amount = (exact) => `${number(exact)} ${exact.split(" ")[1]}`;

/** @param {string | number} value */
export const dollars = (value) => `$${number(value, 2)}`;

/** @param {number} value A price, which is 0 when it could not be read. */
export const price = (value) => (value > 0 ? number(value) : "an unknown price");

/** @param {number} pct A return, written as a backtest's report does. */
export const change = (pct) => `${pct >= 0.005 ? "+" : ""}${fixed(pct, Math.abs(pct) >= 100 ? 0 : Math.abs(pct) >= 10 ? 1 : 2)}%`;

/** @param {number} pct A percentage that has no sign. */
export const share = (pct) => `${fixed(pct, pct > 0 && pct < 1 ? 2 : 1)}%`;

/** @param {string | number} value */
export const tone = (value) => ["bad", "", "good"][Math.sign(Number(value)) + 1];

/** @param {string | number} time RFC 3339, or Unix seconds. */
export const seconds = (time) => (typeof time === "number" ? time : Date.parse(time) / 1000);

/** @param {string | number} time */
const inUTC = (time) => new Date(seconds(time) * 1000).toUTCString();

/** @param {string | number} time Becomes, say, "9 Feb 2027". */
export const date = (time) => inUTC(time).slice(5, 16).replace(/^0/, "");

/** @param {string | number} time */
export const clock = (time) => inUTC(time).slice(17, 22);

/** @param {string | number} time */
export const when = (time) => `${date(time)} ${clock(time)}`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} span In seconds. */
export function duration(span) {
  /** @type {[number, string][]} */
  const units = [[86400, "day"], [3600, "hour"], [60, "minute"]];
  const [size, unit] = units.find(([size]) => span >= 2 * size) ?? [1, "second"];
  return counted(Math.floor(span / size), unit);
}
