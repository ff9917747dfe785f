package books

import "github.com/ethereum/go-ethereum/common"

// Reconciled is the last block at which the books were reconciled with the chain.
type Reconciled struct {
	Block uint64 `json:"block"`
	// Account is the agent's key, and Nonce that of its next transaction.
	Account common.Address `json:"account,omitzero"`
	Nonce   uint64         `json:"nonce"`
}

func (e *Reconciled) reduce(s *State, out *Commit) error {
	s.Reconciled = *e
	out.changed |= chReconciled
	return nil
}
