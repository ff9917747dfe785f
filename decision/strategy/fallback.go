package strategy

import "time"

// Fallback returns the program that stands in where the user has chosen no strategy. Without
// a model that is pullback. With one it never asks for a trade, so the model decides alone.
func Fallback(timeframe time.Duration, hasModel bool) *Program {
	s, err := Parse("none", "enter: false", nil)
	if !hasModel {
		s, err = Load("pullback", nil)
	}
	var p *Program
	if err == nil {
		p, err = s.Compile(timeframe)
	}
	if err != nil {
		panic(err) // both compile at every timeframe that the settings allow
	}
	p.IsFallback = true
	return p
}
