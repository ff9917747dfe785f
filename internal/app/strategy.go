package app

import "zqagent/decision/strategy"

// Strategy compiles the configured strategy for the timeframe now in force, so call
// it after ReadCandles. When no strategy is set the program is nil, which is how the
// agent's settings say so too.
func (a *App) Strategy() (program *strategy.Program, err error) {
	if a.Config.Strategy != "" {
		program, err = a.compileStrategy()
	}
	return program, BadInput(err)
}

func (a *App) compileStrategy() (*strategy.Program, error) {
	s, err := a.parseStrategy()
	if err != nil {
		return nil, err
	}
	return s.Compile(a.Config.Trading.Timeframe)
}

func (a *App) parseStrategy() (*strategy.Strategy, error) {
	return strategy.Parse(a.Config.Strategy, a.Config.StrategyText(), a.Config.StrategyParams)
}

// strategyWithTimeframe returns the strategy's name if it has a timeframe of its own, and otherwise "".
func (a *App) strategyWithTimeframe() (string, error) {
	if a.Config.Strategy == "" {
		return "", nil
	}
	s, err := a.parseStrategy()
	if err != nil || s.Timeframe == 0 {
		return "", BadInput(err)
	}
	return s.Name, nil
}
