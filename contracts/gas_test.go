package contracts_test

import (
	"crypto/ecdsa"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/stretchr/testify/require"

	"zqagent/contracts"
	"zqagent/contracts/dev"
	"zqagent/internal/testchain"
)

const overheadGasMax = 120_000

// TestGas prints, with -v, the table in docs/vault.md. Gas is exact, so the
// target can be a test.
func TestGas(t *testing.T) {
	t.Log("| Route | Swap | Router alone | Through the vault | More |")
	for route, name := range []string{"V2", "V3 SwapRouter", "V3 SwapRouter02"} {
		c := testchain.Start(t, testchain.Options{Route: uint8(route), Sequencer: true})
		c.AutoMine(false)
		m := meter{t, c, uint8(route)}
		usdc, weth := c.Base, c.Token("WETH")
		for _, token := range c.Tokens {
			m.gas(c.OwnerKey, token.Address, dev.NewToken().PackApprove(c.Router, token.Units(1e6)))
		}
		// The pool's first swap in each direction pays to set up its fee counters.
		m.direct(usdc.Address, weth.Address, usdc.Units(100))
		m.direct(weth.Address, usdc.Address, weth.Units(0.04))

		for _, swap := range []string{"first buy", "repeat buy", "sale"} {
			in, out, amount := usdc, weth, usdc.Units(100)
			if swap == "sale" {
				in, out, amount = weth, usdc, weth.Units(0.04)
			}
			bare, guarded := m.direct(in.Address, out.Address, amount), m.vault(in == usdc, amount)
			t.Logf("| %s | %s | %d | %d | %d |", name, swap, bare, guarded, guarded-bare)
			if swap != "first buy" {
				require.LessOrEqual(t, guarded-bare, int64(overheadGasMax))
			}
		}
	}
}

type meter struct {
	t     *testing.T
	c     *testchain.Chain
	route uint8
}

func (m meter) gas(key *ecdsa.PrivateKey, to common.Address, data []byte) int64 {
	opts := bind.NewKeyedTransactor(key, big.NewInt(m.c.ChainID))
	opts.GasLimit = 1_000_000
	tx, err := bind.Transact(contracts.NewVault().Instance(m.c.Client, to), opts, data)
	require.NoError(m.t, err)
	m.c.Mine()
	receipt, err := m.c.Client.TransactionReceipt(m.t.Context(), tx.Hash())
	require.NoError(m.t, err)
	require.Equal(m.t, types.ReceiptStatusSuccessful, receipt.Status)
	return int64(receipt.GasUsed)
}

func (m meter) vault(buy bool, amount *big.Int) int64 {
	vault, weth := contracts.NewVault(), m.c.Token("WETH").Address
	head, err := bind.Call(vault.Instance(m.c.Client, m.c.Vault), nil, vault.PackHead(weth), vault.UnpackHead)
	require.NoError(m.t, err)
	id := crypto.Keccak256Hash(head[:])
	return m.gas(m.c.AgentKey, m.c.Vault, vault.PackSwap(weth, buy, amount, common.Big1, big.NewInt(m.c.Now()+60), id, head, 1))
}

// direct swaps the owner's own tokens, on a standing allowance.
func (m meter) direct(in, out common.Address, amount *big.Int) int64 {
	deadline := big.NewInt(m.c.Now() + 60)
	data := dev.NewRouter().PackSwapExactTokensForTokens(amount, common.Big1, []common.Address{in, out}, m.c.Owner, deadline)
	if m.route != contracts.RouteV2 {
		// exactInputSingle; SwapRouter02's has no deadline.
		selector := "414bf389"
		words := []*big.Int{in.Big(), out.Big(), big.NewInt(testchain.Fee), m.c.Owner.Big(), deadline, amount, common.Big1, common.Big0}
		if m.route == contracts.RouteV3SwapRouter02 {
			selector, words = "04e45aaf", slices.Delete(words, 4, 5)
		}
		data = common.FromHex(selector)
		for _, word := range words {
			data = append(data, common.BigToHash(word).Bytes()...)
		}
	}
	return m.gas(m.c.OwnerKey, m.c.Router, data)
}
