package rpc

import (
	"context"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"
)

// slotProbe is a constructor that returns the gas that one SSTORE took:
// GAS, PUSH1 1, PUSH0, SSTORE, GAS, SWAP1, SUB, PUSH0, MSTORE, PUSH1 32, PUSH0, RETURN.
var slotProbe = common.FromHex("5a60015f555a90035f5260205ff3")

const (
	slotProbeOverhead = 7
	// slotProbeGas is low because Glamsterdam pays for state out of any gas above
	// a transaction's usual limit, where the GAS opcode does not see it.
	slotProbeGas = 2_000_000
)

// Construct runs a constructor at the newest block without deploying anything, and
// returns what it returned. That is empty if it failed, or if the node runs no such
// call. A gas of 0 leaves the limit to the node.
func Construct(ctx context.Context, client *Client, code []byte, gas uint64) (*Call, error) {
	c := new(Call)
	run := &Request{
		Method: "eth_call", Args: []any{Message{Data: code, Gas: hexutil.Uint64(gas)}, Latest}, Into: &c.Out,
		Accept: func(*Fault) bool { return true },
	}
	err := client.Do(ctx, run)
	c.Answered, c.OK = run.Answered, run.Answered && run.Refusal == nil
	return c, err
}

// ReadSlotGas measures the chain's price of state. Where the node cannot, it is the usual one.
func ReadSlotGas(ctx context.Context, client *Client) (SlotGas, error) {
	return Once(ctx, client, "slot gas", func(ctx context.Context) (SlotGas, error) {
		c, err := Construct(ctx, client, slotProbe, slotProbeGas)
		if !c.Gave(1) || c.Int64(0) <= slotProbeOverhead || c.Int64(0) > slotProbeGas {
			return SlotGasUsual, err
		}
		return SlotGas(c.Int64(0) - slotProbeOverhead), nil
	})
}

// SwapDataFee asks the OP stack's oracle to price a typical swap's bytes, of which
// about 160 do not compress.
func SwapDataFee() *Call {
	sample := make([]byte, 140, 300)
	for i := range byte(5) {
		sample = append(sample, crypto.Keccak256([]byte{i})...)
	}
	return NewCall(GasOracle, "getL1Fee", sample)
}
