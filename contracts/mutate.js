#!/usr/bin/env node
// Removes each guard from the contracts in turn, and fails unless a test then goes red.
//
//     contracts/mutate.js [TEXT]     only the guards whose text or file name holds TEXT
"use strict";
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { build, find, sources } = require("./mutant.js");

/** Guards that their shape gives away: conditional reverts, modifiers and calls that only check. */
const SHAPES = [
  /if \([^;{]*\) revert [^;]*;/g,
  /(?<=external[^{;]*)\b(onlyOwner|nonReentrant)\b/g,
  /(?<=^ +)(if \([^;{]*\) )?(_require\w+|(permissionManager\.)?requireListing|_check\w+|_charge|Oracle\.check\w+)\([^;]*;/gm,
];

/** The other guards: file, text, and what stands in for it. */
const OTHERS = [
  ["Custody.sol", "token == base && base == weth", "token == weth"],
  ["Custody.sol", "and(ok, gt(returndatasize(), 31))", "ok"],
  ["Custody.sol", "and(ok, gt(returndatasize(), 31))", "gt(returndatasize(), 31)"],
  ["Custody.sol", "staticcall(VIEW_GAS_MAX,", "staticcall(gas(),"],
  ["Factory.sol", "if (implementation != address(0)) return;", ""],
  ["Listings.sol", "delete listings[token];", ""],
  ["Listings.sol", "baseIsDollar && !buy", "!buy"],
  ["Listings.sol", "baseIsDollar && !buy", "baseIsDollar"],
  ["Listings.sol", "buy ? 0 : Math.min(", "Math.min("],
  ["Listings.sol", "Math.min(answeredAt, baseAnsweredAt)", "answeredAt"],
  ["Listings.sol", "baseDeviationBps = DEVIATION_BPS_DEFAULT;", ""],
  ["LossBudget.sol", "left == 0 || ", ""],
  ["LossBudget.sol", " || charge > left", ""],
  ["LossBudget.sol", "changed.hasLimit = true;", ""],
  ["LossBudget.sol", "return _spend(_budgetOf(grant), loss);", ""],
  ["LossBudget.sol", "Math.ceilDiv(loss, DOLLAR / USD)", "loss / (DOLLAR / USD)"],
  ["LossBudget.sol", "Math.min(changed.spent + charge, type(uint128).max)", "changed.spent + charge"],
  ["Oracle.sol", "answeredAt > since", "answeredAt >= since"],
  ["PathAdapter.sol", "params.tokenIn == first && params.tokenOut == last", "params.tokenIn == first"],
  ["PathAdapter.sol", "params.tokenIn == last && params.tokenOut == first", "params.tokenIn == last"],
  ["PathAdapter.sol", "hops < 2 || ", ""],
  ["PathAdapter.sol", "hops > 3 || ", ""],
  ["PathAdapter.sol", " || tokens.length != hops + 1", ""],
  ["PermissionManager.sol", "delete granted[agent];", ""],
  ["PermissionManager.sol", "if (_mayBuy(granted[agent])) grants++;", "grants++;"],
  ["PermissionManager.sol", "buy ? block.timestamp : boughtAt", "boughtAt"],
  ["PermissionManager.sol", "Math.min(session.maxSlippageBps, buyToleranceBps)", "session.maxSlippageBps"],
  ["PermissionManager.sol", "uint72(spent + cost)", "uint72(cost)"],
  ["PermissionManager.sol", "uint72(spent + cost), uint40(block.timestamp)", "uint72(spent + cost), stored.spentAt"],
  ["PermissionManager.sol", "Math.ceilDiv(amountIn * terms.base.unitValue,", "Math.mulDiv(amountIn, terms.base.unitValue,"],
  ["Positions.sol", "SafeCast.toUint128(", "uint128("],
  ["Positions.sol", "uint40(block.timestamp)", "uint40(1)"],
  ["Positions.sol", "_balanceOr(token, amount)", "_held(token)"],
  ["Routing.sol", "IERC20(tokenIn).forceApprove(router, 0);", "{}"],
  ["Routing.sol", "IERC20(tokenIn).allowance(address(this), router) != 0", "true"],
  ["Savings.sol", "SafeERC20.forceApprove(IERC20(base), address(lender), 0);", ""],
  ["Savings.sol", "0), lender.previewRedeem(lent.shares));", "0), _worth(lent.shares));"],
  ["Savings.sol", "_balanceOr(address(lender), lent.shares)", "_held(address(lender))"],
  ["Savings.sol", "type(uint120).max", "type(uint256).max"],
  ["Savings.sol", "shares = Math.min(shares, type(uint128).max);", ""],
  ["SwapIntent.sol", "if (left != 0) _refund(path[0], left);", ""],
  ["Vault.sol", "if (msg.sender == owner) return", "return"],
  ["Vault.sol", "if (!ok) LowLevelCall.bubbleRevert(result);", ""],
  ["Vault.sol", "head[trade.token] = trade.head;", ""],
  ["Vault.sol", "positions[token].lastBuy = bytes11(trade.head);", ""],
  ["Vault.sol", "++moves", "moves"],
  ["Vault.sol", "upgraded = true;", ""],
  ["Vault.sol", "_cutPositions();", ""],
  ["Vault.sol", "_noteShares();", ""],
  ["Vault.sol", "_cutPosition(token, trade.tokenBalance)", "positions[token].amount"],
  ["Vault.sol", "amountIn = trade.positionBefore;", ""],
  ["Vault.sol", "else _takeFromPosition(trade.token, trade.spent);", ""],
  ["Vault.sol", "Math.ceilDiv(amountOutMin * whole,", "Math.mulDiv(amountOutMin, whole,"],
  ["Vault.sol", "Math.ceilDiv(amountOutMin * trade.positionBefore,", "Math.mulDiv(amountOutMin, trade.positionBefore,"],
  ["Vault.sol", "Math.ceilDiv(trade.spent *", "Math.mulDiv(trade.spent,"],
  ["Vault.sol", "Math.ceilDiv(ofToken * 100,", "Math.mulDiv(ofToken, 100,"],
  ["Vault.sol", "(trade.spent + shortfall)", "trade.spent"],
  ["Vault.sol", "(BPS + sold.deviationBps)", "BPS"],
  ["Vault.sol", "(BPS - bought.deviationBps)", "BPS"],
  ["Vault.sol", "(BPS + terms.base.deviationBps)", "0"],
];

/** Guards on which the bound on a stolen key rests. The invariants alone must miss none of these. */
const BOUND = new RegExp(
  [
    "NotOwner|NotFactory|SessionExpired|SellOnlySession|PerTxLimit|DailyLimit|PositionTooLarge|BelowOracleFloor",
    "StalePrice|answer != 0|SequencerGrace|checkSequencer|_checkLimits|_charge\\(|LossBudgetExceeded|return _spend",
    "forceApprove\\(router|delete granted|spent \\+ cost|== owner\\) return|: boughtAt|amountIn = trade|shortfall|\\.deviationBps",
    "NotAPoolOfThePath|HopFilledInPart",
  ].join("|"),
);

/** The test contracts that deploy Uniswap. The others take a few milliseconds. */
const ON_UNISWAP = "RoutesTest|IntentTest|PathAdapterTest|DrainTest";

/** Fewer runs than the tests have, which only makes a guard harder to miss in those. */
const FUZZING = {
  FOUNDRY_INVARIANT_RUNS: "12",
  FOUNDRY_INVARIANT_SHRINK_RUN_LIMIT: "0",
  FOUNDRY_INVARIANT_FAILURE_PERSIST_DIR: "cache/mutants",
};

process.chdir(__dirname);

function mutants() {
  const shaped = Object.entries(sources).flatMap(([file, source]) =>
    SHAPES.flatMap((shape) => [...source.matchAll(shape)]).map((m) => ({ file, start: m.index, text: m[0], becomes: "" })),
  );
  return [...shaped, ...OTHERS.map(find)].sort((a, b) => a.file.localeCompare(b.file) || a.start - b.start);
}

/**
 * forge's filters for all tests but the invariants, the likeliest to go red first.
 * @param {string} file
 */
function testsOf(file) {
  const own = { "PathAdapter.sol": "PathAdapterTest", "SwapIntent.sol": "IntentTest" }[file];
  return [own ? ["--match-contract", own] : ["--no-match-contract", `StolenKey|${ON_UNISWAP}`], ["--no-match-contract", "StolenKey"]];
}

/**
 * The same for the invariants.
 * @param {string} file
 */
function invariantsOf(file) {
  const bases = ["WithBaseUsdc", "WithBaseWeth"];
  const order = file === "PathAdapter.sol" ? ["ThroughAdapters", ...bases] : [...bases, "ThroughAdapters"];
  return order.map((name) => ["--match-test", "^invariant", "--match-contract", name]);
}

/**
 * Runs each filter's tests in turn on the artifacts, until one fails.
 * @param {string[][]} filters
 * @param {Record<string, string>} variables
 * @returns {string | undefined} the first test that went red, or why the invariant did
 */
function red(filters, variables) {
  for (const filter of filters) {
    // forge would otherwise start by replaying the last mutant's failure.
    fs.rmSync("cache/mutants", { recursive: true, force: true });
    const run = spawnSync("./forge.sh", ["test", "--fail-fast", ...filter], {
      encoding: "utf8",
      env: { ...process.env, ...variables, ...FUZZING },
    });
    if (run.status === 0) continue;
    const failure = run.stdout.match(filter.includes("^invariant") ? /^\[FAIL: ([^:\]]*)/m : /^\[FAIL.*\] (test\w+)/m);
    if (!failure || /\] setUp\(/.test(run.stdout)) throw new Error(`forge failed outside a test:\n${run.stdout}${run.stderr}`);
    return failure[1];
  }
  return undefined;
}

function main() {
  const chosen = mutants().filter((m) => `${m.file} ${m.text}`.includes(process.argv[2] ?? ""));
  const bounding = chosen.filter((m) => BOUND.test(m.text));
  const already = red([...testsOf(""), ...(bounding.length > 0 ? invariantsOf("") : [])], build(__dirname));
  if (already) throw new Error(`the tests fail with nothing removed: ${already}`);

  let survivors = 0;
  for (const mutant of chosen) {
    const { file, start, text } = mutant;
    const variables = build(__dirname, mutant);
    const verdicts = [red(testsOf(file), variables)];
    if (bounding.includes(mutant)) verdicts.push(red(invariantsOf(file), variables));
    if (verdicts.includes(undefined)) survivors++;
    const line = sources[file].slice(0, start).split("\n").length;
    console.log(`${file}:${line} ${text.slice(0, 70)}\n    ${verdicts.map((v) => v ?? "SURVIVED").join("; invariant: ")}`);
  }
  console.log(`${chosen.length} guards, ${bounding.length} of them also tried on the invariants alone: ${survivors} survived`);
  process.exitCode = survivors > 0 || chosen.length === 0 ? 1 : 0;
}

main();
