package chain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ethereum/go-ethereum/common/hexutil"
)

// sendVerdicts is how geth, reth, Nethermind, Besu, Erigon, Arbitrum and anvil
// word their answers to a send. The first match wins.
var sendVerdicts = []struct {
	verdict error
	phrases []string
}{
	{ErrNonceUsed, []string{"nonce too low", "oldnonce", "nonce has already been used"}},
	{ErrUnderpriced, []string{
		"underpriced", "replacementnotallowed", "could not replace existing", "feetoolow", "fee too low",
		"gas price below", "less than block base fee",
	}},
	{ErrNoGasMoney, noGasMoneyPhrases},
	{nil, []string{"already known", "alreadyknown", "already imported"}},
}

var noGasMoneyPhrases = []string{"insufficient funds", "insufficientfunds", "upfront cost exceeds"}

func judgeSend(f *fault) (understood bool, verdict error) {
	for _, v := range sendVerdicts {
		if f.says(v.phrases...) {
			return true, v.verdict
		}
	}
	return f.says("known transaction") && !f.says("unknown transaction"), nil
}

// Send broadcasts a signed transaction, through the private endpoint if there is
// one. It returns nil when a node took it or already had it, and ErrNonceUsed,
// ErrUnderpriced or ErrNoGasMoney when one refused it. After any other error the
// transaction may still be mined.
func (v *Venue) Send(ctx context.Context, raw []byte) error { return v.sender.Send(ctx, raw) }

// Send broadcasts a signed transaction, with the outcomes of Venue.Send.
func (c *Client) Send(ctx context.Context, raw []byte) error {
	send := &request{
		method: "eth_sendRawTransaction", args: []any{hexutil.Bytes(raw)}, into: new(json.RawMessage),
		accept: func(f *fault) bool {
			understood, _ := judgeSend(f)
			return understood
		},
	}
	// One pass: the caller resends each cycle, and has exits to look after meanwhile.
	if err := c.persist(ctx, 1, []*request{send}); err != nil {
		return fmt.Errorf("%w: %w", ErrUnknown, err)
	}
	if send.refusal == nil {
		return nil
	}
	_, verdict := judgeSend(send.refusal)
	switch {
	case verdict == nil:
		return nil
	case send.failures > 0 && !errors.Is(verdict, ErrNonceUsed):
		return fmt.Errorf("%w: one node may have taken it before another said: %s", ErrUnknown, send.refusal.text)
	}
	return fmt.Errorf("%w: the node said: %s", verdict, send.refusal.text)
}
