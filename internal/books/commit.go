package books

import (
	"slices"
	"time"
)

// Token is a fencing token: one holder's one acquisition of the lease. A store
// refuses every write that does not carry the current token.
type Token struct {
	Holder string
	Epoch  int
}

// Commit is one atomic write: the events since the last, and what they caused.
type Commit struct {
	Token Token
	// State is the result. Its Seq follows the stored one.
	State *State
	Time  time.Time // wall clock
	// Whole replaces whatever is stored, as a first commit or a restore does.
	Whole  bool
	Events []Event

	Booked    []Entry // new, provisional entries
	Trades    []Entry // fills that were confirmed
	Undone    []Entry // entries that a reorg took back; they leave the record before Trades enter it
	Decisions []DecisionRecord
	Locks     []Lock
	// Buys is set when a buy is being journalled.
	Buys bool
	// Done lists the commands that were carried out.
	Done []Command

	changed channelSet
}

// Reset empties a commit and keeps its memory.
func Reset(c *Commit) {
	c.Whole, c.Buys, c.changed = false, false, 0
	c.Events, c.Done, c.Locks = c.Events[:0], c.Done[:0], c.Locks[:0]
	c.Booked, c.Trades, c.Undone, c.Decisions = c.Booked[:0], c.Trades[:0], c.Undone[:0], c.Decisions[:0]
}

// Control is what other processes have asked of the agent.
type Control struct {
	// Stopped forbids buys until it is cleared.
	Stopped  bool
	Commands []Command
}

// Equal reports whether two controls ask the same.
func (c Control) Equal(other Control) bool {
	return c.Stopped == other.Stopped && slices.Equal(c.Commands, other.Commands)
}

// Command is a request that the agent carries out once.
type Command struct {
	Name   string
	Symbol string // empty for every token
}

// The names of commands.
const (
	CommandUnlock    = "unlock"
	CommandForceExit = "forceexit"
)

// RebuiltAlert is the key of the alert about books that had to be put back.
const RebuiltAlert = "rebuilt"

// WhetherBuying says whether the agent buys after that, and why.
func WhetherBuying(control Control) string {
	if control.Stopped {
		return "Buying is still stopped; zqagent start resumes it"
	}
	return "No stop is known, so buying goes on; zqagent stopentry stops it"
}
