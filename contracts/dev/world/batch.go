package world

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/params"
)

// A Batch collects transactions for one block. Only those of one key are sure
// to run in order. Seal returns the first error met in collecting them.
type Batch struct {
	world  *World
	nonces map[common.Address]uint64
	txs    []*types.Transaction
	err    error
}

// Batch starts an empty batch.
func (w *World) Batch() *Batch {
	return &Batch{world: w, nonces: make(map[common.Address]uint64)}
}

// Deploy has the operator deploy a contract, and returns where it will be.
func (b *Batch) Deploy(bin string, arguments []byte) common.Address {
	key := b.world.operator
	nonce := b.add(key, nil, nil, append(common.FromHex(bin), arguments...))
	return crypto.CreateAddress(crypto.PubkeyToAddress(key.PublicKey), nonce)
}

// Call adds a call by the operator.
func (b *Batch) Call(to common.Address, data []byte) { b.add(b.world.operator, &to, nil, data) }

// Send adds a call by any key. The value may be nil.
func (b *Batch) Send(key *ecdsa.PrivateKey, to common.Address, value *big.Int, data []byte) {
	b.add(key, &to, value, data)
}

// Seal mines the batch at a time, or just after the head if that is later.
// It fails if a transaction reverts.
func (b *Batch) Seal(at int64) error {
	if b.err != nil {
		return b.err
	}
	return b.world.chain.Seal(b.txs, at)
}

func (b *Batch) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *Batch) add(key *ecdsa.PrivateKey, to *common.Address, value *big.Int, data []byte) uint64 {
	from := crypto.PubkeyToAddress(key.PublicKey)
	nonce, known := b.nonces[from]
	if !known {
		var err error
		if nonce, err = b.world.chain.Client.NonceAt(context.Background(), from, nil); err != nil {
			b.fail(fmt.Errorf("read the nonce of %s: %w", from, err))
		}
	}
	b.nonces[from] = nonce + 1
	// With no tip, these leave alone the tip that the node suggests.
	tx, err := types.SignNewTx(key, b.world.signer, &types.DynamicFeeTx{
		Nonce: nonce, To: to, Value: value, Data: data,
		Gas: params.MaxTxGas, GasFeeCap: big.NewInt(1000 * params.GWei),
	})
	if err != nil {
		b.fail(err)
	}
	b.txs = append(b.txs, tx)
	return nonce
}
