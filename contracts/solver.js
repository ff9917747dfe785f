#!/usr/bin/env node
// The solver that prove.js gives halmos: yices, told less than is true. What holds on less holds on all.
//
// No solver gets through the oracle floor's arithmetic, and the claims do not need it. They need only products
// with 0 or 1, which OpenZeppelin's Math uses in place of branches. So any other product may be anything. Most
// claims need nothing that follows from a division or a hash either, and are first tried without that. If there
// is still a counterexample, halmos asks again in a refined query, with all arithmetic spelled out.
"use strict";
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

const [WORD, ZERO, ONE] = ["(_ BitVec 256)", "(_ bv0 256)", "(_ bv1 256)"];
const PRODUCT = `(declare-fun f_evm_any_product (${WORD} ${WORD}) ${WORD})
(define-fun f_evm_bvmul_256 ((x ${WORD}) (y ${WORD})) ${WORD}
  (ite (or (= x ${ZERO}) (= y ${ZERO})) ${ZERO} (ite (= x ${ONE}) y (ite (= y ${ONE}) x (f_evm_any_product x y)))))
`;

/** @param {string} query */
const withoutProducts = (query) =>
  query
    .replace(/^\(declare-fun f_evm_bvmul_256 .*\n/m, "")
    .replace(/^\(set-logic .*\n/m, (line) => line + PRODUCT)
    .replaceAll(`(bvmul (_ bv${2n ** 256n - 1n} 256)`, "(bvneg")
    .replace(/\(bvmul (\(_ bv\d+ 256\))/g, "(f_evm_bvmul_256 $1");

/** @param {string} query */
const withoutQuotients = (query) =>
  query
    .split(/^(?=\((?:assert|check-sat))/m)
    .filter((command) => !(command.startsWith("(assert") && /f_evm_bvudiv|f_inv_sha3/.test(command)))
    .join("");

/** @param {string} query */
const solve = (query) => spawnSync("yices-smt2", ["--smt2-model-format", "--timeout=600"], { input: query, encoding: "utf8", maxBuffer: 1 << 28 }).stdout;

const file = process.argv[2];
const query = fs.readFileSync(file, "utf8");
if (file.endsWith(".refined.smt2")) {
  process.stdout.write(solve(query));
} else {
  const answer = solve(withoutQuotients(withoutProducts(query)));
  process.stdout.write(answer.startsWith("unsat") ? answer : solve(withoutProducts(query)));
}
