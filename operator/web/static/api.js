// The page's side of the REST API.

import { currentVault } from "./address.js";

const TIMEOUT_MS = 15_000;

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Thrown in place of an answer that was asked for under another vault or token. */
export class Superseded extends Error {}

/** Counts the changes of vault and of token. */
let visit = 0;

/** Discards the answers of all requests in progress. */
export function dropAnswers() {
  visit++;
}

/** An idempotency key for one command. crypto.randomUUID would need https. */
export const newKey = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem("token", token);

export const forgetToken = () => sessionStorage.removeItem("token");

export const hasToken = () => sessionStorage.getItem("token") !== null;

/** @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? error.message : "the agent does not answer; check that it is running");

/**
 * Reads a route, or posts a command to it.
 * @template T
 * @param {string} route
 * @param {Record<string, string>} [query]
 * @param {{body: object, key: string}} [command] However often it arrives with one key, it happens once.
 * @returns {Promise<T>}
 */
export async function ask(route, query = {}, command) {
  const askedIn = visit;
  const answered = fetch(`api/v1/${route}?${new URLSearchParams({ vault: currentVault(), ...query })}`, {
    method: command ? "POST" : "GET",
    body: command && JSON.stringify(command.body),
    headers: {
      ...(hasToken() && { Authorization: `Bearer ${sessionStorage.getItem("token")}` }),
      ...(command && { "Idempotency-Key": command.key }),
    },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).then(async (response) => {
    const answer = await response.json();
    if (!response.ok) throw new Refusal(response.status, answer.error);
    return answer;
  });
  await Promise.allSettled([answered]);
  if (askedIn !== visit) throw new Superseded();
  return answered;
}
