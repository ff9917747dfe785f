// Builds the contracts with one guard removed, for mutate.js and prove.js. It compiles in memory, without the
// optimizer, and only what holds the guard. No source file changes.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const solc = require("solc");

/** @typedef {{file: string, start: number, text: string, becomes: string}} Mutant */

/** Each contract that tests and proofs deploy, the variable that names its artifact, and the files that its code comes from. */
const DEPLOYED = [
  { name: "Vault", variable: "VAULT_ARTIFACT", files: /^(Vault|Custody|LossBudget|Positions|Savings|Routing)\./ },
  { name: "Factory", variable: "FACTORY_ARTIFACT", files: /^(Factory|PermissionManager|Listings|Oracle|SwapIntent|Routing)\./ },
  { name: "PathAdapter", variable: "ADAPTER_ARTIFACT", files: /^PathAdapter\./ },
];

/** @type {Record<string, string>} */
const sources = Object.fromEntries(
  fs.readdirSync(path.join(__dirname, "src")).map((file) => [file, fs.readFileSync(path.join(__dirname, "src", file), "utf8")]),
);

/**
 * @param {string[]} guard its file, its text, and what stands in for it
 * @returns {Mutant}
 */
function find([file, text, becomes]) {
  const start = sources[file].indexOf(text);
  if (start < 0) throw new Error(`src/${file} no longer holds ${text}; update the list of guards`);
  return { file, start, text, becomes };
}

/**
 * Writes the artifacts that a mutant changes or, given none, all of them unchanged.
 * @param {string} project the folder in which forge or halmos will run
 * @param {Mutant} [mutant]
 * @returns {Record<string, string>} the variables that make tests and proofs deploy them
 */
function build(project, mutant) {
  const changed = DEPLOYED.filter(({ files }) => !mutant || files.test(mutant.file));
  if (changed.length === 0) throw new Error(`no contract is known to hold src/${mutant?.file}; add it to DEPLOYED`);
  const read = (/** @type {string} */ file) => {
    const source = sources[file] ?? fs.readFileSync(path.join(__dirname, "node_modules", file), "utf8");
    if (file !== mutant?.file) return source;
    return source.slice(0, mutant.start) + mutant.becomes + source.slice(mutant.start + mutant.text.length);
  };
  const input = {
    language: "Solidity",
    sources: Object.fromEntries(changed.map(({ name }) => [`${name}.sol`, { content: read(`${name}.sol`) }])),
    settings: {
      evmVersion: "cancun",
      outputSelection: Object.fromEntries(changed.map(({ name }) => [`${name}.sol`, { [name]: ["evm.bytecode.object"] }])),
    },
  };
  const output = JSON.parse(solc.compile(JSON.stringify(input), { import: (/** @type {string} */ file) => ({ contents: read(file) }) }));
  const failure = output.errors?.find((/** @type {{severity: string}} */ e) => e.severity === "error");
  if (failure) throw new Error(failure.formattedMessage);

  fs.mkdirSync(path.join(project, "out"), { recursive: true });
  return Object.fromEntries(
    changed.map(({ name, variable }) => {
      const file = `out/mutant-${name}.json`;
      const object = "0x" + output.contracts[`${name}.sol`][name].evm.bytecode.object;
      fs.writeFileSync(path.join(project, file), JSON.stringify({ bytecode: { object } }));
      return [variable, file];
    }),
  );
}

module.exports = { sources, find, build };
