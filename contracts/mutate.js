#!/usr/bin/env node
// Removes each guard from the contracts in turn, and fails unless a test then
// goes red. Only src is compiled each round, in memory; no source file changes.
//
//     contracts/mutate.js [TEXT]     only the guards whose text or file name holds TEXT
"use strict";
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const solc = require("solc");

/** @typedef {{file: string, start: number, text: string, becomes: string}} Mutant */

/** Guards that their shape gives away: conditional reverts, modifiers and calls that only check. */
const SHAPES = [
  /if \([^;{]*\) revert [^;]*;/g,
  /(?<=external[^{;]*)\b(onlyOwner|nonReentrant)\b/g,
  /(?<=^ +)(if \([^;{]*\) )?(_require\w+|requireListing|_check\w+|_charge|Oracle\.check\w+)\([^;]*;/gm,
];

/** The other guards: file, text, and what stands in for it. */
const OTHERS = [
  ["Routing.sol", "IERC20(tokenIn).forceApprove(router, 0);", "{}"],
  ["Routing.sol", "IERC20(tokenIn).allowance(address(this), router) != 0", "true"],
  ["PermissionManager.sol", "delete granted[agent];", ""],
  ["PermissionManager.sol", "granted[agent].spent = uint72(spent + cost);", ""],
  ["PermissionManager.sol", "granted[agent].spentAt = uint40(block.timestamp);", ""],
  ["PermissionManager.sol", "Math.ceilDiv(amountIn * terms.base.unitValue,", "Math.mulDiv(amountIn, terms.base.unitValue,"],
  ["Listings.sol", "delete listings[token];", ""],
  ["Vault.sol", "if (msg.sender == owner) return", "return"],
  ["Vault.sol", "if (!ok) LowLevelCall.bubbleRevert(result);", ""],
  ["Vault.sol", "head[trade.token] = trade.head;", ""],
  ["Vault.sol", "Math.ceilDiv(trade.spent *", "Math.mulDiv(trade.spent,"],
  ["Vault.sol", "Math.ceilDiv(position * 100,", "Math.mulDiv(position, 100,"],
  ["Vault.sol", "token == base && base == weth", "token == weth"],
  ["PathAdapter.sol", "params.tokenIn == first && params.tokenOut == last", "params.tokenIn == first"],
  ["PathAdapter.sol", "params.tokenIn == last && params.tokenOut == first", "params.tokenIn == last"],
  ["PathAdapter.sol", "hops < 2 || ", ""],
  ["PathAdapter.sol", "hops > 3 || ", ""],
  ["PathAdapter.sol", " || tokens.length != hops + 1", ""],
  ["SwapIntent.sol", "if (left != 0) _refund(path[0], left);", ""],
];

/** Guards on which the bound on a stolen key rests. The invariants alone must miss none of these. */
const BOUND = new RegExp(
  [
    "NotOwner|NotFactory|SessionExpired|PerTxLimit|DailyLimit|PositionTooLarge|BelowOracleFloor",
    "StalePrice|answer != 0|SequencerGrace|checkSequencer|_checkFloor|_checkPosition|_charge",
    "forceApprove|delete granted|\\.spent = |\\.spentAt = |== owner\\) return",
    "NotAPoolOfThePath|HopFilledInPart",
  ].join("|"),
);

/** Where each contract that the tests deploy is written, with the variable that tells them so. */
const ARTIFACTS = [
  { name: "Factory", file: "out/mutant-factory.json", variable: "FACTORY_ARTIFACT" },
  { name: "PathAdapter", file: "out/mutant-adapter.json", variable: "ADAPTER_ARTIFACT" },
];
process.chdir(__dirname);

/** @type {Record<string, string>} */
const sources = Object.fromEntries(fs.readdirSync("src").map((file) => [file, fs.readFileSync(`src/${file}`, "utf8")]));

/** @returns {Mutant[]} */
function mutants() {
  const found = Object.entries(sources).flatMap(([file, source]) =>
    SHAPES.flatMap((shape) => [...source.matchAll(shape)]).map((m) => ({ file, start: m.index, text: m[0], becomes: "" })),
  );
  for (const [file, text, becomes] of OTHERS) {
    const start = sources[file].indexOf(text);
    if (start < 0) throw new Error(`src/${file} no longer holds ${text}; update OTHERS`);
    found.push({ file, start, text, becomes });
  }
  return found.sort((a, b) => a.file.localeCompare(b.file) || a.start - b.start);
}

/**
 * Writes the artifacts, built from the sources, with one file replaced.
 * @param {Record<string, string>} changed
 */
function build(changed) {
  const input = {
    language: "Solidity",
    sources: Object.fromEntries(Object.entries({ ...sources, ...changed }).map(([file, content]) => [file, { content }])),
    settings: {
      evmVersion: "cancun",
      optimizer: { enabled: true },
      outputSelection: Object.fromEntries(ARTIFACTS.map(({ name }) => [`${name}.sol`, { [name]: ["evm.bytecode.object"] }])),
    },
  };
  const library = (/** @type {string} */ file) => ({ contents: fs.readFileSync(path.join("node_modules", file), "utf8") });
  const output = JSON.parse(solc.compile(JSON.stringify(input), { import: library }));
  const failure = output.errors?.find((/** @type {{severity: string}} */ e) => e.severity === "error");
  if (failure) throw new Error(failure.formattedMessage);
  for (const { name, file } of ARTIFACTS) {
    fs.writeFileSync(file, JSON.stringify({ bytecode: "0x" + output.contracts[`${name}.sol`][name].evm.bytecode.object }));
  }
}

/**
 * Runs the invariants, or all other tests, on the artifacts.
 * @param {boolean} invariants
 * @returns {string | undefined} the first test that went red, or why the invariant did
 */
function red(invariants) {
  // forge would otherwise start by replaying the last mutant's failure.
  fs.rmSync("cache/mutants", { recursive: true, force: true });
  const filter = invariants ? ["--match-test", "^invariant", "--fail-fast"] : ["--no-match-contract", "StolenKey"];
  const run = spawnSync("./forge.sh", ["test", ...filter], {
    encoding: "utf8",
    env: {
      ...process.env,
      ...Object.fromEntries(ARTIFACTS.map(({ variable, file }) => [variable, file])),
      FOUNDRY_INVARIANT_SHRINK_RUN_LIMIT: "0",
      FOUNDRY_INVARIANT_FAILURE_PERSIST_DIR: "cache/mutants",
    },
  });
  if (run.status === 0) return undefined;
  const failure = run.stdout.match(invariants ? /^\[FAIL: ([^:\]]*)/m : /^\[FAIL.*\] (test\w+)/m);
  if (!failure || /\] setUp\(/.test(run.stdout)) throw new Error(`forge failed outside a test:\n${run.stdout}${run.stderr}`);
  return failure[1];
}

function main() {
  fs.mkdirSync("out", { recursive: true });
  build({});
  const already = red(false) ?? red(true);
  if (already) throw new Error(`the tests fail with nothing removed: ${already}`);

  const chosen = mutants().filter((m) => `${m.file} ${m.text}`.includes(process.argv[2] ?? ""));
  let survivors = 0;
  let bounding = 0;
  for (const { file, start, text, becomes } of chosen) {
    const source = sources[file];
    build({ [file]: source.slice(0, start) + becomes + source.slice(start + text.length) });
    const verdicts = BOUND.test(text) ? [red(false), red(true)] : [red(false)];
    bounding += verdicts.length - 1;
    if (verdicts.includes(undefined)) survivors++;
    const line = source.slice(0, start).split("\n").length;
    console.log(`${file}:${line} ${text.slice(0, 70)}\n    ${verdicts.map((v) => v ?? "SURVIVED").join("; invariant: ")}`);
  }
  console.log(`${chosen.length} guards, ${bounding} of them also tried on the invariants alone: ${survivors} survived`);
  process.exitCode = survivors > 0 || chosen.length === 0 ? 1 : 0;
}

main();
