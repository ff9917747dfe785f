package doctor

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"zqagent/configs"
	"zqagent/decision/strategy"
	"zqagent/internal/app"
	"zqagent/trade"
)

func TestAShortSessionWarnsOnlyIfItsEndAlsoEndsSales(t *testing.T) {
	session := &trade.Session{Active: true, ExpiresAt: 24 * 60 * 60}
	d := &doctor{
		App:       &app.App{Config: &configs.Config{}},
		program:   &strategy.Program{Strategy: &strategy.Strategy{Name: "daily"}, Timeframe: 24 * time.Hour},
		chainView: chainView{head: &trade.ChainState{Session: session}},
	}
	assert.ErrorContains(t, d.checkSessionSuitsStrategy(trade.Amount{}), "has no exit")

	session.SellsAfterEnd = true
	assert.NoError(t, d.checkSessionSuitsStrategy(trade.Amount{}))
}
