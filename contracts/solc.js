#!/usr/bin/env node
// Gives npm's build of solc the command line that forge expects, so that the
// compiler is pinned by the lock file and nothing is fetched at build time.
"use strict";
const fs = require("node:fs");

if (process.argv.includes("--version")) {
  // forge asks on every run, and loading the compiler takes a second.
  const { version } = require("solc/package.json");
  console.log(`solc, the solidity compiler commandline interface\nVersion: ${version}+commit.00000000`);
} else {
  process.stdout.write(require("solc").compile(fs.readFileSync(0, "utf8")));
}
