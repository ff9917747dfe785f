package configs_test

import (
	"zqagent/chain/route"
	"zqagent/configs"
	"zqagent/decision/strategy"
)

func init() {
	configs.LoadWired = func(source configs.Source) (*configs.Config, error) {
		source.Strategies, source.CheckPath = strategy.Library{}, route.CheckPath
		return configs.Load(source)
	}
	configs.Language.Schema, configs.Language.Settable = strategy.Schema, strategy.Settable
	configs.Language.BuiltIns = strategy.BuiltIns
}
