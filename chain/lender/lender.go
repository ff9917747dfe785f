// Package lender reads an ERC-4626 vault that a vault's savings can be lent to.
package lender

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/rpc"
)

// functions are those of ERC-4626, and of Aave's wrapper and pool.
var functions = rpc.MustABI(`[
{"type":"function","name":"asset"},
{"type":"function","name":"previewRedeem","inputs":[{"type":"uint256"}]},
{"type":"function","name":"maxWithdraw","inputs":[{"type":"address"}]},
{"type":"function","name":"deposit","inputs":[{"type":"uint256"},{"type":"address"}]},
{"type":"function","name":"withdraw","inputs":[{"type":"uint256"},{"type":"address"},{"type":"address"}]},
{"type":"function","name":"redeem","inputs":[{"type":"uint256"},{"type":"address"},{"type":"address"}]},
{"type":"function","name":"POOL"},
{"type":"function","name":"aToken"},
{"type":"function","name":"getReserveData","inputs":[{"type":"address"}]}
]`)

// Call returns a call to a lender. Arguments of the wrong type are a bug.
func Call(lender common.Address, method string, args ...any) *rpc.Call {
	data, err := functions.Pack(method, args...)
	if err != nil {
		panic(err)
	}
	return rpc.Packed(lender, data)
}

// Terms are what a lender offers at present.
type Terms struct {
	// RatePct is a year's, compounded.
	RatePct float64
	// Free is how much of the asset all depositors together could withdraw, and LentOutPct how
	// much of their money borrowers have. Only Aave says; for another lender Free is nil.
	Free       *big.Int
	LentOutPct float64
}

// ErrOtherAsset means that a lender does not take the asset, or is no lender.
var ErrOtherAsset = errors.New("it is no ERC-4626 vault of the base")

const (
	secondsPerYear = 365 * 24 * 60 * 60
	// growthBlocks is how far back another lender's shares are valued. Free nodes keep little more.
	growthBlocks = 50
)

// Read returns a lender's terms for an asset at the newest block.
func Read(ctx context.Context, reader rpc.Reader, lender, asset common.Address) (Terms, error) {
	taken, pool, deposits := Call(lender, "asset"), Call(lender, "POOL"), Call(lender, "aToken")
	if err := reader.Read(ctx, rpc.Latest, nil, []*rpc.Call{taken, pool, deposits}); err != nil {
		return Terms{}, err
	}
	if !taken.Gave(1) || taken.Address() != asset {
		return Terms{}, fmt.Errorf("the lender %s: %w", lender, ErrOtherAsset)
	}
	if !pool.Gave(1) || !deposits.Gave(1) {
		return readGrowth(ctx, reader, lender)
	}
	reserve := Call(pool.Address(), "getReserveData", asset)
	free, all := rpc.NewCall(asset, "balanceOf", deposits.Address()), rpc.NewCall(deposits.Address(), "totalSupply")
	if err := reader.Read(ctx, rpc.Latest, nil, []*rpc.Call{reserve, free, all}); err != nil {
		return Terms{}, err
	}
	if !reserve.Gave(3) || !free.Gave(1) || !all.Gave(1) {
		return Terms{}, fmt.Errorf("the pool behind the lender %s does not give its rate", lender)
	}
	const ray = 1e27 // the scale of Aave's yearly rate, which compounds with each use of the pool
	terms := Terms{RatePct: 100 * math.Expm1(float(reserve.Word(2))/ray), Free: free.Word(0)}
	if all.Word(0).Sign() > 0 {
		terms.LentOutPct = 100 * max(0, 1-float(terms.Free)/float(all.Word(0)))
	}
	return terms, nil
}

// readGrowth takes the rate from how a share's worth grew over the last blocks.
func readGrowth(ctx context.Context, reader rpc.Reader, lender common.Address) (Terms, error) {
	now, err := reader.Client.Head(ctx)
	if err != nil {
		return Terms{}, err
	}
	var then rpc.Header
	if err := reader.Client.Do(ctx, rpc.HeaderRequest(now.Number-min(now.Number, growthBlocks), &then)); err != nil {
		return Terms{}, err
	}
	manyShares := new(big.Int).Lsh(common.Big1, 100) // so that rounding hides no growth
	var worth [2]*big.Int
	for i, block := range []hexutil.Uint64{then.Number, now.Number} {
		c := Call(lender, "previewRedeem", manyShares)
		if err := reader.Read(ctx, block, nil, []*rpc.Call{c}); err != nil {
			return Terms{}, err
		}
		if !c.Gave(1) || c.Word(0).Sign() == 0 {
			return Terms{}, nil // it is too new to have a rate
		}
		worth[i] = c.Word(0)
	}
	growth := float(new(big.Int).Sub(worth[1], worth[0])) / float(worth[0])
	years := float64(max(1, now.Place().Time-then.Place().Time)) / secondsPerYear
	// One that is paid now and then would seem to pay enormously just afterwards.
	const rateMax = 0.5
	return Terms{RatePct: 100 * math.Expm1(min(max(growth/years, 0), rateMax))}, nil
}

// Pays simulates an account's withdrawal of an amount. What a lender says of that may be wrong.
func Pays(ctx context.Context, reader rpc.Reader, lender, account common.Address, amount *big.Int) (bool, error) {
	c := Call(lender, "withdraw", amount, account, account)
	c.From = &account
	err := reader.Read(ctx, rpc.Latest, nil, []*rpc.Call{c})
	return c.OK, err
}

func float(n *big.Int) float64 {
	value, _ := n.Float64()
	return value
}
