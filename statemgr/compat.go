package statemgr

import (
	"cmp"
	"context"

	"github.com/redis/go-redis/v9"

	"zqagent/internal/books"
	"zqagent/internal/learning"
	"zqagent/internal/modelstore"
	"zqagent/internal/redisconn"
)

// The names in this file live in internal packages, where their comments are.
// They stay here for the programs that import them.

// The books: the state, its channels and its events.
//
//nolint:revive // Each is described where it is declared.
type (
	Alert                 = books.Alert
	Attempt               = books.Attempt
	Burnt                 = books.Burnt
	ChannelInfo           = books.ChannelInfo
	Command               = books.Command
	Commit                = books.Commit
	Confirmed             = books.Confirmed
	Control               = books.Control
	Counted               = books.Counted
	Curve                 = books.Curve
	Decided               = books.Decided
	Decision              = books.Decision
	DecisionRecord        = books.DecisionRecord
	Entry                 = books.Entry
	EntryKind             = books.EntryKind
	Episode               = books.Episode
	Event                 = books.Event
	Failed                = books.Failed
	Fault                 = books.Fault
	Filled                = books.Filled
	Flight                = books.Flight
	History               = books.History
	Identity              = books.Identity
	Imported              = books.Imported
	ImportedTrade         = books.ImportedTrade
	Ledger                = books.Ledger
	Lock                  = books.Lock
	Locked                = books.Locked
	Mark                  = books.Mark
	Memory                = books.Memory
	Observed              = books.Observed
	Operation             = books.Operation
	Outcome               = books.Outcome
	Peaked                = books.Peaked
	Performance           = books.Performance
	Result[K cmp.Ordered] = books.Result[K]
	Results               = books.Results
	Sample                = books.Sample
	Sampled               = books.Sampled
	Sent                  = books.Sent
	Shadow                = books.Shadow
	ShadowCause           = books.ShadowCause
	ShadowClosed          = books.ShadowClosed
	ShadowOpened          = books.ShadowOpened
	Signed                = books.Signed
	State                 = books.State
	Status                = books.Status
	Summarised            = books.Summarised
	Summary               = books.Summary
	Taught                = books.Taught
	Token                 = books.Token
	TokenStatus           = books.TokenStatus
	Undone                = books.Undone
	Unlocked              = books.Unlocked
	VaultMemory           = books.VaultMemory
	VaultSeen             = books.VaultSeen
	View                  = books.View
	ViewPosition          = books.ViewPosition
	ViewTrade             = books.ViewTrade
)

// The constants of package books.
const (
	CommandForceExit = books.CommandForceExit
	CommandUnlock    = books.CommandUnlock
	DrawdownLock     = books.DrawdownLock
	ExitRuleProvider = books.ExitRuleProvider
	Format           = books.Format
	ItemsFolded      = books.ItemsFolded
	ItemsKept        = books.ItemsKept
	KindBurn         = books.KindBurn
	KindFill         = books.KindFill
	KindTransfer     = books.KindTransfer
	ResultDays       = books.ResultDays
	RevertLock       = books.RevertLock
	ShadowProbe      = books.ShadowProbe
	ShadowUnfunded   = books.ShadowUnfunded
	ShadowVetoed     = books.ShadowVetoed
	SummariesKept    = books.SummariesKept
	SummaryBytesMax  = books.SummaryBytesMax
)

// The errors of package books.
var (
	ErrUnusable = books.ErrUnusable
)

// What the agent learns.
//
//nolint:revive // Each is described where it is declared.
type (
	Evidence        = learning.Evidence
	LearningMeasure = learning.LearningMeasure
	Lessons         = learning.Lessons
	Pattern         = learning.Pattern
	Patterns        = learning.Patterns
	Scores          = learning.Scores
	SetupRecord     = learning.SetupRecord
	Tally           = learning.Tally
	Verdict         = learning.Verdict
)

// The constants of package learning.
const (
	FailedSetup = learning.FailedSetup
	Successful  = learning.Successful
	Unproven    = learning.Unproven
)

// The model's records.
//
//nolint:revive // Each is described where it is declared.
type (
	AskStore    = modelstore.AskStore
	Bill        = modelstore.Bill
	BudgetStore = modelstore.BudgetStore
	Limits      = modelstore.Limits
	Record      = modelstore.Record
	Reservation = modelstore.Reservation
	Shelf       = modelstore.Shelf
	VectorStore = modelstore.VectorStore
)

// The constants of package modelstore.
const (
	RecordBytesMax    = modelstore.RecordBytesMax
	RecordsKept       = modelstore.RecordsKept
	ShelfConversation = modelstore.ShelfConversation
	ShelfDecisions    = modelstore.ShelfDecisions
	ShelfQuestions    = modelstore.ShelfQuestions
	ShelfVault        = modelstore.ShelfVault
)

// The errors of package modelstore.
var (
	ErrCallsSpent   = modelstore.ErrCallsSpent
	ErrDollarsSpent = modelstore.ErrDollarsSpent
	ErrOvertaken    = modelstore.ErrOvertaken
)

// ErrRedisURL means that redis_url cannot be read.
var ErrRedisURL = redisconn.ErrURL

// DialRedis connects to a single server, a Sentinel group or a Cluster.
func DialRedis(ctx context.Context, rawURL string) (redis.UniversalClient, error) {
	return redisconn.Dial(ctx, rawURL)
}

// NewState returns the state of an agent that has done nothing yet.
func NewState(id Identity) *State { return books.NewState(id) }

// Channels describes every channel, in the order of State's fields.
func Channels() []ChannelInfo { return books.Channels() }

// BenchmarkLearning runs the scoring code that trades through its benchmark.
func BenchmarkLearning() []LearningMeasure { return learning.BenchmarkLearning() }
