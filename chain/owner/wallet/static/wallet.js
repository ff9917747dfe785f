// Carries the command's requests to a wallet (EIP-1193, found by EIP-6963), and the answers back.
export {};

/**
 * @typedef {{request(call: {method: string, params?: unknown[]}): Promise<any>}} Provider
 * @typedef {{does: string[], to: string, value: string, state: keyof typeof STATES}} Signature
 * @typedef {object} View
 * @property {string} network
 * @property {string} chainId
 * @property {string | null} owner
 * @property {Signature[] | null} signatures
 * @property {string[] | null} notes
 * @property {"account" | "signature" | "wallet" | ""} wants
 * @property {string} outcome
 * @property {boolean} failed
 */

const STATES = { later: "to come", next: "to sign now", sent: "sent, waiting for a block", mined: "done" };

/** @type {Map<Provider, string>} each wallet's name */
const wallets = new Map();
/** @type {View | undefined} */
let view;
let session = "";
let busy = false;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {any} error */
const messageOf = (error) => String(error?.message ?? error).slice(0, 500);

/** @param {unknown} problem */
function complain(problem) {
  byId("problem").textContent = messageOf(problem);
}

/**
 * @param {string} path
 * @param {object} message
 */
async function post(path, message) {
  const reply = await fetch(path, { method: "POST", body: JSON.stringify({ secret: session, ...message }) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/**
 * Has the wallet name its account, and go to the right chain if it will. The command judges both.
 * @param {Provider} wallet
 * @param {View} wanted
 */
async function connect(wallet, wanted) {
  /** @type {string[]} */
  const accounts = await wallet.request({ method: "eth_requestAccounts" });
  const chain = async () => Number(await wallet.request({ method: "eth_chainId" }));
  if ((await chain()) !== Number(wanted.chainId)) {
    const change = { method: "wallet_switchEthereumChain", params: [{ chainId: wanted.chainId }] };
    await wallet.request(change).catch(() => {});
  }
  const account = accounts.find((one) => one.toLowerCase() === wanted.owner) ?? accounts[0];
  return post("connect", { account, chainId: await chain() });
}

/**
 * @param {Provider} wallet
 * @param {View} wanted
 */
async function use(wallet, wanted) {
  busy = true;
  complain("");
  render();
  try {
    const transaction = await connect(wallet, wanted);
    if (transaction) {
      const answer = await wallet.request({ method: "eth_sendTransaction", params: [transaction] }).then(
        (hash) => ({ hash }),
        (error) => ({ code: Math.trunc(Number(error?.code)) || 0, error: messageOf(error) }),
      );
      await post("answer", answer);
    }
  } catch (error) {
    if (!view?.outcome) complain(error);
  }
  busy = false;
  render();
}

/** @param {View} shown */
function status(shown) {
  if (shown.outcome) return shown.failed ? "" : `${shown.outcome} You can close this page.`;
  if (busy || shown.wants === "wallet") return "Answer the request in your wallet.";
  if (!shown.wants) return "Waiting for the chain…";
  if (!wallets.size) return "This browser has no wallet. Install or unlock one, and reload this page.";
  if (shown.wants === "account") return "Choose the account that will own the vault. That cannot be changed later.";
  return "Check that your wallet shows the same address and amount.";
}

/**
 * @param {Signature} signature
 * @param {number} index
 * @param {Signature[]} all
 */
function card(signature, index, all) {
  return element(
    "li",
    signature.state,
    element("h2", "", `Signature ${index + 1} of ${all.length}: ${STATES[signature.state]}`),
    element("ul", "", ...signature.does.map((text) => element("li", "", `${text}.`))),
    element("p", "target", `To ${signature.to}, with ${signature.value}`),
  );
}

function render() {
  const shown = view;
  if (!shown) return;
  const from = shown.owner ? `, from ${shown.owner}` : "";
  byId("context").textContent = `On ${shown.network} (chain ${Number(shown.chainId)})${from}.`;
  byId("signatures").replaceChildren(...(shown.signatures ?? []).map(card));
  byId("notes").replaceChildren(...(shown.notes ?? []).map((note) => element("li", "", note)));
  byId("status").textContent = status(shown);
  if (shown.outcome) complain(shown.failed ? shown.outcome : "");

  const verb = busy ? "" : { account: "Connect", signature: "Sign with", wallet: "", "": "" }[shown.wants];
  const buttons = [...(verb ? wallets : [])].map(([wallet, name]) =>
    Object.assign(element("button", "", `${verb} ${name}`), { onclick: () => use(wallet, shown) }),
  );
  byId("wallets").replaceChildren(...buttons);
}

function findWallets() {
  window.addEventListener("eip6963:announceProvider", (event) => {
    const { info, provider } = /** @type {CustomEvent} */ (event).detail;
    wallets.set(provider, String(info.name));
    render();
  });
  window.dispatchEvent(new Event("eip6963:requestProvider"));
  const older = /** @type {{ethereum?: Provider}} */ (window).ethereum;
  if (older && !wallets.size) wallets.set(older, "your wallet");
}

async function start() {
  // The link's token is traded for a secret that only this tab has, so that it can be reloaded.
  const token = location.hash.slice(1);
  history.replaceState(null, "", "/");
  if (token) sessionStorage.setItem("session", await post("claim", { secret: token }));
  session = sessionStorage.getItem("session") ?? "";

  const events = new EventSource(`events?session=${session}`);
  events.onmessage = (event) => {
    view = JSON.parse(event.data);
    if (view?.outcome) events.close();
    render();
  };
  events.onerror = () => {
    events.close();
    view = undefined;
    byId("wallets").replaceChildren();
    byId("status").textContent = "";
    complain("This page has no command behind it. Look at the terminal, and run the command again.");
  };
  findWallets();
}

start().catch(complain);
