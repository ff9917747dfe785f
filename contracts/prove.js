#!/usr/bin/env node
// Proves the properties in test/proofs with halmos. Then it removes each guard that a
// proof rests on, and fails unless halmos finds a counterexample. It works on a copy,
// so no source file changes.
//
//     contracts/prove.js [TEXT]     only the proofs whose name holds TEXT
"use strict";
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/**
 * For each proof, the guards that it must not survive without: file, text, and what stands in for it.
 * @type {Record<string, [string, string, string][]>}
 */
const GUARDS = {
  onlyTheOwnerOrALiveSessionMovesTokens: [
    ["Vault.sol", "if (msg.sender == owner) return", "if (true) return"],
    ["Vault.sol", "if (msg.sender != owner) revert Reverts.NotOwner(msg.sender);", ""],
    ["PermissionManager.sol", "if (block.timestamp >= session.expiresAt) revert Reverts.SessionExpired(agent, session.expiresAt);", ""],
    ["PermissionManager.sol", "delete granted[agent];", ""],
  ],
  onlyTheOwnerGrantsAndLists: [["Listings.sol", "if (msg.sender != owner) revert Reverts.NotOwner(msg.sender);", ""]],
  aSellOnlySessionCannotBuy: [["PermissionManager.sol", "if (buy) _charge(", "if (false) _charge("]],
  noSwapTakesMoreThanItsOrderOrLeavesAnAllowance: [
    ["Vault.sol", "if (trade.spent > amountIn) revert Reverts.Overspent(trade.spent, amountIn);", ""],
    ["Routing.sol", "IERC20(tokenIn).forceApprove(router, 0);", "{}"],
  ],
  aHeadIsUsedOnce: [
    ["Vault.sol", "if (head[token] != expectedHead) revert Reverts.HeadMoved(head[token], expectedHead);", ""],
    ["Vault.sol", "head[trade.token] = trade.head;", ""],
  ],
  aRouterCannotSwapDuringASwap: [["Vault.sol", "external nonReentrant returns (uint256 spent,", "external returns (uint256 spent,"]],
};

/**
 * What a router leaves of a token: much more or, if it may spend that one, less by part of the order or by twice the order.
 * @param {string} token
 */
const fewBalances = (token) =>
  `(${token}.allowance(msg.sender, address(this)) == 0 ? ${token}.balanceOf(msg.sender) + 1e25
    : ${token}.balanceOf(msg.sender) - (any.createBool("overspends") ? 2e18 : 4e17))`;

/**
 * A counterexample is a swap that succeeds, and no solver finds one through the oracle floor's arithmetic in good
 * time. So it is looked for among these amounts alone. What refutes a proof for some amounts refutes it for all.
 * @type {Record<string, string>}
 */
const FEW_AMOUNTS = {
  slippage: "100",
  position: "100",
  limit: "100000",
  amountIn: "1e18",
  "base held": "1e21",
  "token held": "1e21",
  "ether held": "0",
  "base left": fewBalances("base"),
  "token left": fewBalances("token"),
  "ether left": "0",
  "allowance left": "allowance[account][msg.sender] / 2",
};

/** What halmos reports of a proof. Its other codes are for a time-out, an error, or a proof of which no path ends. */
const PROVED = 0;
const REFUTED = 1;

/** By default halmos follows any branch that it cannot rule out in a millisecond, which on a busy machine is most. */
const BRANCHING = ["--solver-timeout-branching", "200ms"];

/** A proof has a solver that knows little arithmetic. A counterexample needs all of it, and halmos's own. */
const TO_PROVE = ["--solver-command", path.join(__dirname, "solver.sh"), "--solver-timeout-assertion", "10m"];
const TO_REFUTE = ["--contract", "DollarBaseProofs", "--early-exit", "--solver-timeout-assertion", "1m"];

/** @typedef {{name: string, exitcode: number, num_paths: number[], num_bounded_loops: number, models: {is_valid: boolean}[]}} Result */

const project = fs.mkdtempSync(path.join(os.tmpdir(), "zqagent-proofs-"));

function copyProject() {
  for (const name of ["src", "test/proofs", "foundry.toml", "solc.js"]) {
    fs.cpSync(path.join(__dirname, name), path.join(project, name), { recursive: true });
  }
  fs.symlinkSync(path.join(__dirname, "node_modules"), path.join(project, "node_modules"));
  // halmos runs whichever forge is on the path.
  const packages = path.join(__dirname, "node_modules/@foundry-rs");
  const forge = fs.readdirSync(packages).find((name) => name.startsWith("forge-"));
  if (!forge) throw new Error('forge is not installed; run "npm ci" in contracts');
  process.env.PATH = [path.join(packages, forge, "bin"), path.join(__dirname, "../.tools/halmos/bin"), process.env.PATH].join(path.delimiter);
}

/**
 * @param {string} proof
 * @param {string[]} flags
 * @returns {Result[]} one for each contract that ran it
 */
function halmos(proof, ...flags) {
  const report = path.join(project, "report.json");
  fs.rmSync(report, { force: true });
  const args = ["--function", `check_${proof}`, "--json-output", report, "--loop", "3", "--no-status", ...flags, ...BRANCHING];
  const run = spawnSync("halmos", args, { cwd: project, encoding: "utf8", maxBuffer: 1 << 28 });
  const results = fs.existsSync(report) ? Object.values(JSON.parse(fs.readFileSync(report, "utf8")).test_results ?? {}) : [];
  if (results.length === 0 || results.some((ofContract) => ofContract.length !== 1)) {
    throw new Error(`halmos did not run ${proof}; scripts/install.sh prove installs it\n${run.error ?? run.stdout + run.stderr}`);
  }
  return results.flat();
}

/** @param {string} proof */
function isProved(proof) {
  const results = halmos(proof, ...TO_PROVE);
  // A loop that halmos cut short would leave paths unproved.
  const proved = results.every((r) => r.exitcode === PROVED && r.num_bounded_loops === 0);
  console.log(`${proof}: ${proved ? "proved" : "NOT PROVED"}, over ${results.map((r) => r.num_paths?.[0]).join(" and ")} paths`);
  return proved;
}

function narrowAmounts() {
  for (const name of fs.readdirSync(path.join(project, "test/proofs"))) {
    const file = path.join(project, "test/proofs", name);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(/any\.createUint\(\d+, "([^"]+)"\)/g, (any, amount) => FEW_AMOUNTS[amount] ?? any));
  }
}

/**
 * @param {string} proof
 * @param {[string, string, string]} guard
 */
function isRefutedWithout(proof, [file, text, becomes]) {
  const copy = path.join(project, "src", file);
  const source = fs.readFileSync(copy, "utf8");
  if (!source.includes(text)) throw new Error(`src/${file} no longer holds ${text}; update GUARDS`);
  fs.writeFileSync(copy, source.replace(text, becomes));
  const [result] = halmos(proof, ...TO_REFUTE);
  fs.writeFileSync(copy, source);
  const refuted = result.exitcode === REFUTED && result.models.some((model) => model.is_valid);
  console.log(`${proof}: ${refuted ? "fails" : "DOES NOT FAIL"} without ${file}: ${text.slice(0, 70)}`);
  return refuted;
}

function main() {
  copyProject();
  const written = [...fs.readFileSync(path.join(__dirname, "test/proofs/VaultProofs.sol"), "utf8").matchAll(/function check_(\w+)/g)].map((m) => m[1]);
  const unguarded = written.filter((proof) => !GUARDS[proof]);
  if (unguarded.length > 0) throw new Error(`nothing shows that ${unguarded.join(", ")} can fail; add to GUARDS`);

  const chosen = written.filter((proof) => proof.includes(process.argv[2] ?? ""));
  const verdicts = chosen.map(isProved);
  narrowAmounts();
  verdicts.push(...chosen.flatMap((proof) => GUARDS[proof].map((guard) => isRefutedWithout(proof, guard))));
  const wrong = verdicts.filter((right) => !right).length;
  console.log(`${chosen.length} proofs and ${verdicts.length - chosen.length} removed guards: ${wrong} went wrong`);
  process.exitCode = wrong > 0 || chosen.length === 0 ? 1 : 0;
}

try {
  main();
} finally {
  fs.rmSync(project, { recursive: true, force: true });
}
