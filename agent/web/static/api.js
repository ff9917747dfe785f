// The page's side of the REST API.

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

/** The vault is in the address, so that a link or a reload keeps it. */
export const currentVault = () => new URLSearchParams(location.search).get("vault") ?? "";

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem("token", token);

export const hasToken = () => sessionStorage.getItem("token") !== null;

/** @param {unknown} error */
export const explain = (error) => (error instanceof Refusal ? error.message : "the agent does not answer; check that it is running");

/**
 * Reads a route, or with a body posts to it.
 * @template T
 * @param {string} route
 * @param {Record<string, string>} [query]
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function ask(route, query = {}, body) {
  const response = await fetch(`api/v1/${route}?${new URLSearchParams({ vault: currentVault(), ...query })}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {},
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(response.status, answer.error);
  return answer;
}
