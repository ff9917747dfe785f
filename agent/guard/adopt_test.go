package guard

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"zqagent/statemgr/books"
	"zqagent/trade"
)

func TestAPositionThatIsDisownedAgainIsNotReclaimedAgain(t *testing.T) {
	g := &Guard{reclaimed: map[string]trade.ID{}}
	own, theirs := books.NewState(books.Identity{}), holding(trade.ExitRules{}, trade.Position{})
	assert.False(t, g.canReclaim(own, theirs), "a position that was seen withdrawn is not in doubt")

	own.Errors = []books.Fault{{Alert: "ownership WETH"}}
	assert.True(t, g.canReclaim(own, theirs))
	g.reclaimed["WETH"] = theirs.Positions["WETH"].ID
	assert.False(t, g.canReclaim(own, theirs))

	theirs.Positions["WETH"].ID = trade.ID{2}
	assert.True(t, g.canReclaim(own, theirs), "the next position is another question")
}
