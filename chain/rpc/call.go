package rpc

import (
	"bytes"
	"math"
	"math/big"
	"regexp"
	"strings"
	"time"

	"zqagent/trade"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// thirdParty is what is used of other people's contracts: ERC-20, WETH, Chainlink,
// Uniswap, Multicall3 and the OP stack's gas price oracle.
var thirdParty = MustABI(`[
{"type":"function","name":"decimals"},
{"type":"function","name":"symbol","outputs":[{"type":"string"}]},
{"type":"function","name":"totalSupply"},
{"type":"function","name":"balanceOf","inputs":[{"type":"address"}]},
{"type":"function","name":"allowance","inputs":[{"type":"address"},{"type":"address"}]},
{"type":"function","name":"approve","inputs":[{"type":"address"},{"type":"uint256"}]},
{"type":"function","name":"transfer","inputs":[{"type":"address"},{"type":"uint256"}]},
{"type":"function","name":"deposit"},
{"type":"function","name":"withdraw","inputs":[{"type":"uint256"}]},
{"type":"function","name":"latestRoundData"},
{"type":"function","name":"getRoundData","inputs":[{"type":"uint80"}]},
{"type":"function","name":"description"},
{"type":"function","name":"factory"},
{"type":"function","name":"factoryV2"},
{"type":"function","name":"getPair","inputs":[{"type":"address"},{"type":"address"}]},
{"type":"function","name":"getPool","inputs":[{"type":"address"},{"type":"address"},{"type":"uint24"}]},
{"type":"function","name":"slot0"},
{"type":"function","name":"liquidity"},
{"type":"function","name":"quoteExactInput","inputs":[{"type":"bytes"},{"type":"uint256"}]},
{"type":"function","name":"getEthBalance","inputs":[{"type":"address"}]},
{"type":"function","name":"getAmountsOut","inputs":[{"type":"uint256"},{"type":"address[]"}]},
{"type":"function","name":"quoteExactInputSingle","inputs":[{"type":"tuple","components":[
  {"name":"tokenIn","type":"address"},{"name":"tokenOut","type":"address"},{"name":"amountIn","type":"uint256"},
  {"name":"fee","type":"uint24"},{"name":"priceLimit","type":"uint160"}]}]},
{"type":"function","name":"getL1Fee","inputs":[{"type":"bytes"}]},
{"type":"function","name":"aggregate3",
 "inputs":[{"type":"tuple[]","components":[
  {"name":"target","type":"address"},{"name":"allowFailure","type":"bool"},{"name":"callData","type":"bytes"}]}],
 "outputs":[{"type":"tuple[]","components":[{"name":"success","type":"bool"},{"name":"returnData","type":"bytes"}]}]}
]`)

// MustABI parses an ABI that is part of the program.
func MustABI(text string) abi.ABI {
	parsed, err := abi.JSON(strings.NewReader(text))
	if err != nil {
		panic(err)
	}
	return parsed
}

// Pack encodes a call to a third party's contract. Arguments of the wrong type are a bug.
func Pack(method string, args ...any) []byte {
	data, err := thirdParty.Pack(method, args...)
	if err != nil {
		panic(err)
	}
	return data
}

// GasOracle is the OP stack's predeploy that prices a transaction's data.
var GasOracle = common.HexToAddress("0x420000000000000000000000000000000000000F")

const (
	// WordBytes is the size of the EVM's word.
	WordBytes   = 32
	decimalsMax = 36
)

// Call is one read of a contract and, once answered, its outcome.
type Call struct {
	From *common.Address // only for a call that is read alone
	To   common.Address
	Data []byte
	// Costly marks a call that may burn much gas, and is kept apart from others that share a block.
	Costly bool

	Answered bool
	OK       bool          // it did not revert
	Out      hexutil.Bytes // what it returned, or reverted with
	Reason   string        // the node's words for a revert, where it gave any
}

// NewCall returns a call to a third party's contract.
func NewCall(to common.Address, method string, args ...any) *Call {
	return Packed(to, Pack(method, args...))
}

// Packed returns a call that a binding has encoded.
func Packed(to common.Address, data []byte) *Call { return &Call{To: to, Data: data} }

// Gave reports whether the call returned at least that many words. An address
// without code returns none, and does not revert.
func (c *Call) Gave(words int) bool { return c.OK && len(c.Out) >= words*WordBytes }

// Word returns the answer's word i, which it must have given.
func (c *Call) Word(i int) *big.Int {
	return new(big.Int).SetBytes(c.Out[i*WordBytes : (i+1)*WordBytes])
}

// Int64 is Word, saturated.
func (c *Call) Int64(i int) int64 { return Saturate(c.Word(i)) }

// Address returns the answer's first word.
func (c *Call) Address() common.Address { return common.BigToAddress(c.Word(0)) }

// Decimals reads the answer to decimals(), and reports whether it is one.
func (c *Call) Decimals() (uint8, bool) {
	if !c.Gave(1) || c.Int64(0) > decimalsMax {
		return 0, false
	}
	return uint8(c.Int64(0)), true
}

var plainSymbol = regexp.MustCompile(`^[\w.+-]{1,16}$`)

// Symbol reads the answer to symbol(). That is a stranger's text, so it also
// reports whether it is short and plain.
func (c *Call) Symbol() (string, bool) {
	symbol := string(bytes.TrimRight(c.Out, "\x00")) // MKR's is a bytes32
	if values, err := thirdParty.Unpack("symbol", c.Out); err == nil {
		symbol, _ = values[0].(string)
	}
	return symbol, c.Gave(1) && plainSymbol.MatchString(symbol)
}

// Text reads an answer that is a string, and is empty for any other. It is a stranger's text.
func (c *Call) Text() string {
	values, err := thirdParty.Unpack("symbol", c.Out)
	if err != nil || !c.OK {
		return ""
	}
	text, _ := values[0].(string)
	return text
}

// Key is equal for calls that ask the same thing.
type Key struct {
	to   common.Address
	data string
}

// Key returns what the call asks.
func (c *Call) Key() Key { return Key{c.To, string(c.Data)} }

// Adopt takes the outcome of another call that asked the same.
func (c *Call) Adopt(other *Call) {
	c.Answered, c.OK, c.Out, c.Reason = other.Answered, other.OK, other.Out, other.Reason
}

// Saturate keeps "never" and "no limit", written as huge numbers, from wrapping around.
func Saturate(n *big.Int) int64 {
	if !n.IsInt64() {
		return math.MaxInt64
	}
	return n.Int64()
}

// Seconds does the same for a contract's span of time.
func Seconds(n int64) time.Duration {
	return time.Duration(min(n, math.MaxInt64/int64(time.Second))) * time.Second
}

// Batch is calls for a vault to make, as its executeBatch takes them.
type Batch struct {
	Targets []common.Address
	Values  []*big.Int
	Datas   [][]byte
}

// Add appends a call, which carries value in ether.
func (b *Batch) Add(target common.Address, value trade.Amount, data []byte) {
	b.Targets, b.Values, b.Datas = append(b.Targets, target), append(b.Values, value.Units()), append(b.Datas, data)
}
