#!/bin/sh
# The solver that prove.js gives halmos: z3, told less about multiplication than is true.
#
# No solver gets through the oracle floor's arithmetic, and the proofs do not need it. They need only
# products with 0 or 1, which OpenZeppelin's Math uses in place of branches. So any other product may
# be anything, and what is proved so holds of the real one too. If that admits a counterexample,
# halmos asks again in a refined query, with all arithmetic spelled out.
set -eu
case "$1" in *.refined.smt2) exec z3 "$1" ;; esac

word='(_ BitVec 256)' zero='(_ bv0 256)' one='(_ bv1 256)'
minus_one='(_ bv115792089237316195423570985008687907853269984665640564039457584007913129639935 256)'
product="(ite (or (= x $zero) (= y $zero)) $zero (ite (= x $one) y (ite (= y $one) x (f_evm_any_product x y))))"
sed -e "/^(declare-fun f_evm_bvmul_256 /d" \
	-e "/^(set-logic /a (declare-fun f_evm_any_product ($word $word) $word) (define-fun f_evm_bvmul_256 ((x $word) (y $word)) $word $product)" \
	-e "s/(bvmul $minus_one/(bvneg/g" \
	-e "s/(bvmul \((_ bv[0-9]* 256)\)/(f_evm_bvmul_256 \1/g" "$1" | z3 -in
