// The page's side of the REST API, and what it keeps in its address.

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

/** Makes sure that no answer now under way is ever shown. */
export function dropAnswers() {
  visit++;
}

/**
 * The vault, the filters and the pages are in the address, so that a link or a reload keeps them.
 * @param {string} name
 */
export const fromAddress = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** @param {Record<string, string>} changes An empty value removes its name. */
export function setAddress(changes) {
  const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
  history.replaceState(null, "", `?${new URLSearchParams(all.filter(([, value]) => value))}`);
}

export const currentVault = () => fromAddress("vault");

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem("token", token);

export const forgetToken = () => sessionStorage.removeItem("token");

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
  const askedIn = visit;
  const answered = fetch(`api/v1/${route}?${new URLSearchParams({ vault: currentVault(), ...query })}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {},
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
