// Package feed fetches what comes from outside the chain: exchanges' candles, the history that a
// strategy needs, and inputs such as funding rates.
package feed
