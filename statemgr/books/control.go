package books

import (
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/lists"
	"zqagent/trade"
)

// Control is what other processes have asked of the agent.
type Control struct {
	// BuyingPaused forbids buys until it is cleared.
	BuyingPaused bool
	Commands     []Command
	// LastSignal is the id of the newest signal that was pushed.
	LastSignal int64
}

// Equal reports whether two controls ask the same.
func (c Control) Equal(other Control) bool {
	return c.BuyingPaused == other.BuyingPaused && c.LastSignal == other.LastSignal &&
		slices.Equal(c.Commands, other.Commands)
}

// Command is a request that the agent carries out once.
type Command struct {
	Name   string
	Symbol string // empty for every token
	// Terms are zero for unlock and forceexit, which may safely be repeated.
	Terms Terms
}

// Terms keep a command from being carried out twice, by a later cycle or from an older Redis.
type Terms struct {
	// ID names the request, and the swap of a trade by hand.
	ID trade.ID `json:"id"`
	// Decision is the buy that is approved or rejected.
	Decision trade.ID `json:"decision,omitzero"`
	// Amount is what the swap spends, in whole tokens.
	Amount string `json:"amount,omitempty"`
	// Action and Reason are those of a trade that is proposed.
	Action trade.Action `json:"action,omitempty"`
	Reason string       `json:"reason,omitempty"`
	Standing
	Expires int64 `json:"expires"` // wall clock, Unix seconds
	// Given is when the command was left, in Unix microseconds. Commands are carried out in that
	// order.
	Given int64 `json:"given,omitempty"`
}

// Buys reports whether the command would buy its token.
func (c Command) Buys() bool { return c.Name == CommandForceEnter || c.Name == CommandApprove }

// Standing tells whether a token has been traded since: by its head in our vault,
// and anywhere else by its balance.
type Standing struct {
	Head    common.Hash `json:"head,omitzero"`
	Balance string      `json:"balance,omitempty"`
}

// Standing returns a token's standing at the last cycle.
func (s *State) Standing(symbol string) Standing {
	return Standing{s.Status.Token(symbol).Head, s.Holdings[symbol].Decimal()}
}

// The names of commands.
const (
	CommandUnlock    = "unlock"
	CommandForceExit = "forceexit"
	// CommandSellPart has a name of its own, since an earlier release would sell all.
	CommandSellPart   = "sellpart"
	CommandForceEnter = "forceenter"
	CommandApprove    = "approve"
	CommandReject     = "reject"
	CommandPropose    = "propose"
	CommandReload     = "reload"
)

// OperatorProvider is the Provider of a trade by hand.
const OperatorProvider = "the operator"

// AssistantProvider is the Provider of a trade that was proposed from outside.
const AssistantProvider = "an assistant"

// AsAnExit ends the reply to a command whose sale is left to the exits, and so has another id.
const AsAnExit = "as an exit"

const repliesKept = 100

// Reply is what came of a command with terms, or of a buy that waited in vain.
type Reply struct {
	Request trade.ID `json:"request,omitzero"`
	Command string   `json:"command,omitempty"`
	Symbol  string   `json:"token,omitempty"`
	// Decision is the one that it concerned or made.
	Decision trade.ID `json:"decision,omitzero"`
	Time     int64    `json:"time"` // wall clock, Unix seconds
	Refused  bool     `json:"refused"`
	Text     string   `json:"text"`
}

// LastReply returns the newest reply that fits.
func (s *State) LastReply(fits func(Reply) bool) (Reply, bool) {
	for _, reply := range slices.Backward(s.Replies) {
		if fits(reply) {
			return reply, true
		}
	}
	return Reply{}, false
}

// Replied records a reply. Its text must hold no secret.
type Replied struct{ Reply }

func (e *Replied) reduce(s *State, out *Commit) error {
	s.Replies = lists.Last(append(s.Replies, e.Reply), repliesKept)
	out.changed |= chReplies
	return nil
}

// RebuiltAlert is the key of the alert about books that had to be put back.
const RebuiltAlert = "rebuilt"

// RecordAlert is the key of the alert about fills that the store has lost for good.
const RecordAlert = "record"

// The two endings of that alert.
const (
	buyingStopped = "Buying is still stopped; zqagent start resumes it"
	buyingGoesOn  = "No stop is known, so buying goes on; zqagent stopentry stops it"
)

// WhetherBuying says whether the agent buys after its books were put back, and why.
func (c Control) WhetherBuying() string {
	if c.BuyingPaused {
		return buyingStopped
	}
	return buyingGoesOn
}

// Notice returns what is still true of a fault's message. What it said about
// buying is left out once the operator has changed that.
func (f *Fault) Notice(control Control) string {
	outdated := (Control{BuyingPaused: !control.BuyingPaused}).WhetherBuying()
	return strings.TrimSpace(strings.TrimSuffix(f.Message, outdated))
}

// PendingBuys returns the orders of the buys that are signed and not settled.
func (s *State) PendingBuys() (orders []*trade.Order) {
	for _, pending := range s.Unsettled() {
		for _, attempt := range pending.Attempts {
			if order := attempt.Order; order != nil && order.Action == trade.Buy {
				orders = append(orders, order)
			}
		}
	}
	return orders
}

// BeingBought returns the tokens of the buys that are on their way: signed, or ordered by a
// command.
func (s *State) BeingBought(control Control) (symbols []string) {
	for _, order := range s.PendingBuys() {
		symbols = append(symbols, order.Token.Symbol)
	}
	for symbol, cursor := range s.Cursors {
		if cursor.Standing != nil && cursor.Standing.Action == trade.Buy {
			symbols = append(symbols, symbol)
		}
	}
	for _, command := range control.Commands {
		if command.Buys() {
			symbols = append(symbols, command.Symbol)
		}
	}
	return symbols
}
