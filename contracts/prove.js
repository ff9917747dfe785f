#!/usr/bin/env node
// Proves the claims in test/proofs with halmos. Then it removes each guard that a
// claim rests on, and fails unless halmos finds a counterexample to that claim.
//
//     contracts/prove.js [TEXT]     only the proofs whose name holds TEXT
"use strict";
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { build, find } = require("./mutant.js");

/**
 * For each claim, the guards that it must not survive without: the proof that then fails, the guard's file and
 * text, and what stands in for it.
 * @type {Record<string, string[][]>}
 */
const GUARDS = {
  onlyTheOwnerMakesOtherCalls: [["otherCalls", "Vault.sol", "if (msg.sender == owner) return", "if (true) return"]],
  onlyASessionSwapsOrSaves: [
    ["strangers", "Vault.sol", "if (msg.sender != owner) revert Reverts.NotOwner(msg.sender);", ""],
    ["strangers", "PermissionManager.sol", "if (time >= session.expiresAt) revert", "if (false) revert"],
    ["strangers", "PermissionManager.sol", "delete granted[agent];", ""],
    ["strangers", "PermissionManager.sol", "revert Reverts.SellOnlySession(agent);", "{}"],
  ],
  onlyTheOwnerChangesSettings: [
    ["settings", "Listings.sol", "if (!byOwner) revert Reverts.NotOwner(msg.sender);", ""],
    ["settings", "Custody.sol", "if (!byOwner) revert Reverts.NotOwner(msg.sender);", ""],
  ],
  onlyALiveBuyingSessionBuys: [
    ["swap", "PermissionManager.sol", "if (buy) _charge(", "if (false) _charge("],
    ["execute", "PermissionManager.sol", "if (buy) _charge(", "if (false) _charge("],
    ["swap", "PermissionManager.sol", "buy ? block.timestamp : boughtAt", "boughtAt"],
  ],
  noAgentSellsMoreThanThePosition: [
    ["swap", "Vault.sol", "amountIn = trade.positionBefore;", ""],
    ["execute", "Vault.sol", "amountIn = trade.positionBefore;", ""],
    ["exit", "Vault.sol", "else _takeFromPosition(trade.token, trade.spent);", ""],
  ],
  noSwapTakesMoreThanItsOrder: [["ownersSale", "Vault.sol", "if (trade.spent > amountIn) revert", "if (false) revert"]],
  noSwapLeavesAnAllowance: [["ownersSale", "Routing.sol", "IERC20(tokenIn).forceApprove(router, 0);", "{}"]],
  aHeadIsUsedOnce: [
    ["swap", "Vault.sol", "if (head[token] != expectedHead) revert", "if (false) revert"],
    ["ownersSale", "Vault.sol", "head[trade.token] = trade.head;", ""],
  ],
  anExitUsesUpItsBuy: [
    ["exit", "Vault.sol", "if (positions[token].lastBuy != lastBuy) revert", "if (false) revert"],
    ["exit", "Vault.sol", "positions[token].lastBuy = bytes11(trade.head);", ""],
  ],
  aRouterCannotSwapDuringASwap: [["reentry", "Vault.sol", "external nonReentrant returns (uint256 spent,", "external returns (uint256 spent,"]],
  theOwnerCanAlwaysWithdraw: [
    ["withdrawalBesideAnyToken", "Positions.sol", "_balanceOr(token, amount)", "_held(token)"],
    ["withdrawalBesideAnyLender", "Savings.sol", "_balanceOr(address(lender), lent.shares)", "_held(address(lender))"],
    ["withdrawalBesideAnyLender", "Savings.sol", "_ask(address(lender), ILender.previewRedeem.selector, shares, atCost)", "lender.previewRedeem(shares)"],
  ],
};

/** What halmos reports of a proof. Its other codes are for a time-out, an error, or a proof of which no path ends. */
const PROVED = 0;
const REFUTED = 1;

/** A proof has a solver that knows little arithmetic. A counterexample needs all of it, and halmos's own. */
const TO_PROVE = ["--solver-command", path.join(__dirname, "solver.js"), "--solver-timeout-assertion", "20m"];
const TO_REFUTE = ["--early-exit", "--solver-timeout-branching", "2s", "--solver-timeout-assertion", "1m"];

/** @typedef {{exitcode: number, num_paths: number[], num_bounded_loops: number, models: {is_valid: boolean}[]}} Result */

/** halmos wants a build of its own. This one holds no tests, and is kept for the next run. */
const project = path.join(__dirname, "cache/proofs");

function copyProject() {
  for (const name of ["src", "test/proofs", "foundry.toml", "solc.js", "node_modules"]) {
    const [original, copy] = [path.join(__dirname, name), path.join(project, name)];
    fs.rmSync(copy, { recursive: true, force: true });
    if (name === "node_modules") fs.symlinkSync(original, copy);
    else fs.cpSync(original, copy, { recursive: true });
  }
  // halmos runs whichever forge is on the path.
  const packages = path.join(__dirname, "node_modules/@foundry-rs");
  const forge = fs.readdirSync(packages).find((name) => name.startsWith("forge-"));
  if (!forge) throw new Error('forge is not installed; run "npm ci" in contracts');
  process.env.PATH = [path.join(packages, forge, "bin"), path.join(__dirname, "../.tools/halmos/bin"), process.env.PATH].join(path.delimiter);
}

/**
 * @param {string} proof
 * @param {string[]} flags
 * @param {Record<string, string>} variables
 * @returns {Result & {seconds: number}}
 */
function halmos(proof, flags, variables) {
  const report = path.join(project, "report.json");
  fs.rmSync(report, { force: true });
  const args = ["--match-test", `^check_${proof}\\(`, "--json-output", report, "--loop", "12", "--no-status", ...flags];
  const start = Date.now();
  const run = spawnSync("halmos", args, { cwd: project, encoding: "utf8", maxBuffer: 1 << 28, env: { ...process.env, ...variables } });
  fs.writeFileSync(path.join(project, `${proof}.log`), `${run.stdout}${run.stderr}`);
  const results = fs.existsSync(report) ? Object.values(JSON.parse(fs.readFileSync(report, "utf8")).test_results ?? {}).flat() : [];
  if (results.length !== 1) {
    throw new Error(`halmos did not run ${proof}; scripts/install.sh prove installs it\n${run.error ?? run.stdout + run.stderr}`);
  }
  return { ...results[0], seconds: Math.round((Date.now() - start) / 1000) };
}

/** @param {string} proof */
function isProved(proof) {
  const result = halmos(proof, TO_PROVE, { REFUTING: "false" });
  // A loop that halmos cut short would leave paths unproved.
  const proved = result.exitcode === PROVED && result.num_bounded_loops === 0;
  console.log(`${proof}: ${proved ? "proved" : `NOT PROVED (cache/proofs/${proof}.log)`}, over ${result.num_paths?.[0]} paths, in ${result.seconds} s`);
  return proved;
}

/**
 * @param {string} claim
 * @param {string[]} guard
 */
function isRefutedWithout(claim, [proof, ...guard]) {
  const mutant = find(guard);
  const result = halmos(proof, TO_REFUTE, { ...build(project, mutant), REFUTING: "true", CLAIM: claim });
  const refuted = result.exitcode === REFUTED && result.models.some((model) => model.is_valid);
  console.log(`${claim}: ${refuted ? "fails" : "DOES NOT FAIL"} without ${mutant.file}: ${mutant.text.slice(0, 60)}, in ${result.seconds} s`);
  return refuted;
}

function main() {
  copyProject();
  const source = fs.readFileSync(path.join(__dirname, "test/proofs/VaultProofs.sol"), "utf8");
  const names = (/** @type {RegExp} */ shape) => [...source.matchAll(shape)].map((match) => match[1]);
  const unguarded = names(/_claim\(\s*"(\w+)"/g).filter((claim) => !GUARDS[claim]);
  if (unguarded.length > 0) throw new Error(`nothing shows that ${unguarded.join(", ")} can fail; add to GUARDS`);

  const chosen = names(/function check_(\w+)/g).filter((proof) => proof.includes(process.argv[2] ?? ""));
  const verdicts = chosen.flatMap((proof) => [
    isProved(proof),
    ...Object.entries(GUARDS).flatMap(([claim, guards]) => guards.filter((g) => g[0] === proof).map((g) => isRefutedWithout(claim, g))),
  ]);
  const wrong = verdicts.filter((right) => !right).length;
  console.log(`${chosen.length} proofs and ${verdicts.length - chosen.length} removed guards: ${wrong} went wrong`);
  process.exitCode = wrong > 0 || chosen.length === 0 ? 1 : 0;
}

main();
