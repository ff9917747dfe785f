package chain

import (
	"context"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"zqagent/chain/route"
	"zqagent/chain/rpc"
	"zqagent/contracts"
	"zqagent/internal/plain"
	"zqagent/trade"
)

// tokenErrors are the standard errors of ERC-20 tokens (ERC-6093).
const tokenErrors = `[
{"type":"error","name":"ERC20InsufficientBalance",
 "inputs":[{"name":"sender","type":"address"},
  {"name":"balance","type":"uint256"},{"name":"needed","type":"uint256"}]},
{"type":"error","name":"ERC20InsufficientAllowance",
 "inputs":[{"name":"spender","type":"address"},
  {"name":"allowance","type":"uint256"},{"name":"needed","type":"uint256"}]},
{"type":"error","name":"ERC20InvalidSender","inputs":[{"name":"account","type":"address"}]},
{"type":"error","name":"ERC20InvalidReceiver","inputs":[{"name":"account","type":"address"}]},
{"type":"error","name":"ERC20InvalidApprover","inputs":[{"name":"account","type":"address"}]},
{"type":"error","name":"ERC20InvalidSpender","inputs":[{"name":"account","type":"address"}]},
{"type":"error","name":"EnforcedPause"}
]`

var knownErrors = sync.OnceValue(func() map[[4]byte]abi.Error {
	known := map[[4]byte]abi.Error{}
	for _, text := range []string{
		tokenErrors, contracts.FactoryMetaData.ABI, contracts.PermissionManagerMetaData.ABI,
		contracts.SwapIntentMetaData.ABI, contracts.VaultMetaData.ABI,
		contracts.RevertsMetaData.ABI, route.PathAdapterMetaData.ABI,
	} {
		for _, e := range rpc.MustABI(text).Errors {
			known[[4]byte(e.ID[:4])] = e
		}
	}
	return known
})

// revertContext is what is known of the call that reverted. The zero value knows
// nothing, and its sentences count in smallest units.
type revertContext struct {
	in, out trade.Currency
	venue   *Venue
}

func (v *Venue) revertContext(token trade.Token, action trade.Action) revertContext {
	in, out := v.sides(token, action)
	return revertContext{in.Currency, out.Currency, v}
}

// DescribeRevert turns the data of a revert by the vault's contracts, Uniswap or
// a token into a sentence. Amounts are in the token's smallest unit.
func DescribeRevert(data []byte) *RevertError { return revertContext{}.describe(data, "") }

// describe falls back on the node's words when it gave no data.
func (s revertContext) describe(data []byte, nodeText string) *RevertError {
	if len(data) < 4 {
		if _, reason, _ := strings.Cut(nodeText, "reverted: "); reason != "" {
			return describeText(reason)
		}
		if strings.Contains(strings.ToLower(nodeText), "gas") {
			return &RevertError{"OutOfGas",
				"the call ran out of gas (" + nodeText + "); check that the pool has liquidity near its price"}
		}
		return &RevertError{"", "a contract refused the call and gave no reason; " +
			"check that the route's pool exists and that the vault holds the amount"}
	}
	if reason, err := abi.UnpackRevert(data); err == nil {
		return describeText(plain.Line(reason, rpc.ForeignCharsMax))
	}
	if e, ok := knownErrors()[[4]byte(data)]; ok && errorSentences[e.Name] != "" {
		if values, err := e.Inputs.Unpack(data[4:]); err == nil {
			return &RevertError{e.Name, s.format(errorSentences[e.Name], values)}
		}
	}
	selector := hexutil.Encode(data[:4])
	return &RevertError{selector, "a contract refused the call with the unknown error " + selector +
		"; look it up in the token's or the vault's source"}
}

func describeText(reason string) *RevertError {
	for _, t := range textSentences {
		if t.pattern.MatchString(reason) {
			return &RevertError{reason, fmt.Sprintf("%s (%q); %s", t.cause, reason, t.remedy)}
		}
	}
	return &RevertError{reason, fmt.Sprintf("a contract refused the call, saying %q; "+
		"check the token and the vault in a block explorer", reason)}
}

// placeholder is {position} or {position:kind}.
var placeholder = regexp.MustCompile(`\{(\d)(?::(\w+))?\}`)

func (s revertContext) format(sentence string, values []any) string {
	return placeholder.ReplaceAllStringFunc(sentence, func(text string) string {
		parts := placeholder.FindStringSubmatch(text)
		position := int(parts[1][0] - '0')
		if position >= len(values) {
			return text
		}
		switch value := values[position].(type) {
		case *big.Int:
			return s.number(value, parts[2])
		case common.Address:
			return s.name(value)
		case [4]byte, [32]byte:
			return fmt.Sprintf("%#x", value)
		default:
			return fmt.Sprint(value)
		}
	})
}

// unixSecondsMax keeps a year to four digits.
const unixSecondsMax = 253_402_300_799

func (s revertContext) number(n *big.Int, kind string) string {
	switch {
	case kind == "in" && s.venue != nil:
		return s.in.Units(n).String()
	case kind == "out" && s.venue != nil:
		return s.out.Units(n).String()
	case kind == "in", kind == "out":
		return n.String() + " units"
	case kind == "ether":
		return trade.Ether.Units(n).String()
	case kind == "span":
		return rpc.Seconds(rpc.Saturate(n)).String()
	case kind == "time" && rpc.Saturate(n) <= unixSecondsMax:
		return time.Unix(n.Int64(), 0).UTC().Format(time.RFC3339)
	}
	return n.String()
}

// name adds the symbol to the address of a token or of its feed.
func (s revertContext) name(address common.Address) string {
	if s.venue != nil {
		for _, a := range s.venue.assets() {
			if a.Address == address || a.feed.Address == address {
				return fmt.Sprintf("%s (%s)", address, a.Symbol)
			}
		}
	}
	return address.Hex()
}

// Call is rpc.Client.Call for a request that runs a contract: a revert is a *RevertError.
func Call(ctx context.Context, client *rpc.Client, result any, method string, args ...any) error {
	r := &rpc.Request{Method: method, Args: args, Into: result, Accept: (*rpc.Fault).Reverted}
	if err := client.Do(ctx, r); err != nil || r.Refusal == nil {
		return err
	}
	return revertContext{}.describe(r.Refusal.Data, r.Refusal.Text)
}
