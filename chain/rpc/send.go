package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/trade"
)

// sendVerdicts is how geth, reth, Nethermind, Besu, Erigon, Arbitrum, anvil and
// Flashbots word their answers to a send. The first match wins.
var sendVerdicts = []struct {
	verdict error
	phrases []string
}{
	{ErrNonceUsed, []string{"nonce too low", "oldnonce", "nonce has already been used", "invalid nonce"}},
	{ErrFeeOverCap, []string{"exceeds the configured cap"}},
	{ErrUnderpriced, []string{
		"underpriced", "replacementnotallowed", "could not replace existing", "feetoolow", "fee too low",
		"gas price below", belowBaseFee,
	}},
	{ErrNoGasBalance, noGasPhrases},
	{nil, []string{"already known", "alreadyknown", "already imported"}},
}

const belowBaseFee = "less than block base fee"

var namedBaseFee = regexp.MustCompile(`basefee: (\d{1,18})\b`)

// BaseFeeError is the ErrUnderpriced of a node that keeps no transaction waiting for cheaper gas,
// as Arbitrum's does. Nothing was outbid, so a higher tip is no remedy.
type BaseFeeError struct {
	// BaseFee is what the node named, or zero.
	BaseFee trade.Amount
}

func (*BaseFeeError) Error() string { return "the transaction's fee cap is below the base fee" }
func (*BaseFeeError) Unwrap() error { return ErrUnderpriced }

func baseFeeError(f *Fault) *BaseFeeError {
	var wei int64
	if match := namedBaseFee.FindStringSubmatch(f.words); match != nil {
		wei, _ = strconv.ParseInt(match[1], 10, 64) // eighteen digits fit
	}
	return &BaseFeeError{trade.Ether.Int(wei)}
}

var noGasPhrases = []string{"insufficient funds", "insufficientfunds", "upfront cost exceeds"}

// NoGasBalance reports whether the sender could not pay for the transaction.
func (f *Fault) NoGasBalance() bool { return f.says(noGasPhrases...) }

func classifySend(f *Fault) (understood bool, verdict error) {
	for _, v := range sendVerdicts {
		if f.says(v.phrases...) {
			return true, v.verdict
		}
	}
	return f.says("known transaction") && !f.says("unknown transaction"), nil
}

// Send broadcasts a signed transaction. It returns nil when a node took it or
// already had it, and ErrNonceUsed, ErrUnderpriced, ErrFeeOverCap or ErrNoGasBalance
// when one refused it. After any other error the transaction may still be mined.
func (c *Client) Send(ctx context.Context, raw []byte) error {
	send := &Request{
		Method: "eth_sendRawTransaction", Args: []any{hexutil.Bytes(raw)}, Into: new(json.RawMessage),
		Accept: func(f *Fault) bool {
			understood, _ := classifySend(f)
			return understood
		},
	}
	// One pass: the caller resends each cycle, and has exits to look after meanwhile.
	if err := c.DoWithin(ctx, 1, send); err != nil {
		return fmt.Errorf("%w: %w", ErrUnknown, err)
	}
	if send.Refusal == nil {
		return nil
	}
	_, verdict := classifySend(send.Refusal)
	switch {
	case verdict == nil:
		return nil
	case send.failures > 0 && !errors.Is(verdict, ErrNonceUsed):
		return fmt.Errorf("%w: one node may have taken it before another said: %s", ErrUnknown, send.Refusal.Text)
	case send.Refusal.says(belowBaseFee):
		verdict = baseFeeError(send.Refusal)
	}
	return fmt.Errorf("%w: the node said: %s", verdict, send.Refusal.Text)
}
