// Package strategy reads strategy files, and says what one would do at each candle.
//
// Load checks a file and gives a Strategy. Compile fixes its timeframe and gives a
// Program, which makes a Runner for each token. docs/strategies.md describes the language.
package strategy

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"zqagent/decision/strategy/formula"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/internal/textfile"
)

const fileBytesMax = 64 << 10

// Strategy is a checked file, with its parameters fixed. It never changes.
type Strategy struct {
	// Name is a built-in's, or the file's without its folder and extension.
	Name        string
	Description string
	// Source is the name or path that it was loaded by, and Text its content.
	Source, Text string
	// Timeframe is 0 when the file leaves it to the settings.
	Timeframe time.Duration
	// MaxBuys is how many buys one position may have: math.MaxInt with a weight.
	MaxBuys int
	// RebalancePct is how far the share held may stray from a weight.
	RebalancePct float64
	// Params are in the file's order, with the values in force.
	Params []Param
	// Settings are the defaults that the file asks for, its timeframe among them.
	Settings []Setting

	valueNames  []string // in the file's order
	values      map[string]*formula.Expression
	expressions [keyCount]*formula.Expression
	// fixed has the expressions of max_buys and rebalance_pct, which may use parameters.
	fixed map[string]*formula.Expression
}

// Error is a fault at a place in a strategy file.
type Error struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

//go:embed builtin/*.yaml
var builtIn embed.FS

// BuiltIns returns the names of the strategies that come with the program.
func BuiltIns() []string {
	files, _ := builtIn.ReadDir("builtin") // it is embedded
	return lists.Map(files, func(f fs.DirEntry) string { return stem(f.Name()) })
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Load reads a built-in strategy, or else a file. params replaces the values of
// some parameters. A fault in the file is an *Error.
func Load(nameOrPath string, params map[string]float64) (*Strategy, error) {
	if slices.Contains(BuiltIns(), nameOrPath) {
		text, _ := builtIn.ReadFile("builtin/" + nameOrPath + ".yaml") // it is listed
		return Parse(nameOrPath, string(text), params)
	}
	text, err := textfile.Read(nameOrPath, fileBytesMax)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no built-in strategy or file named %s%s", plain.Line(nameOrPath, 200),
			plain.DidYouMean(filepath.Base(nameOrPath), BuiltIns(),
				"give a file, or one of "+strings.Join(BuiltIns(), ", ")))
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the strategy %s: %w", plain.Line(nameOrPath, 200), err)
	}
	return Parse(nameOrPath, text, params)
}

// Has reports whether the file gives one of the keys that hold a rule, such as "stop".
func (s *Strategy) Has(name string) bool {
	i := keyNamed(name)
	return i >= 0 && s.expressions[i] != nil
}

// Weighted reports whether the file gives weight or portfolio_weight.
func (s *Strategy) Weighted() bool { return s.expressions[s.weightKey()] != nil }

// weightKey is whichever of those two the file may have.
func (s *Strategy) weightKey() key {
	if s.expressions[portfolioKey] != nil {
		return portfolioKey
	}
	return weightKey
}

// Fingerprint tells strategies apart by their timeframe, rules, named values and
// parameter values. Comments, layout, order, ranges, description and settings do
// not count. It is stored, so it must not change between releases.
func (s *Strategy) Fingerprint() string {
	hash := sha256.New()
	fmt.Fprintln(hash, int64(s.Timeframe/time.Second), min(s.MaxBuys, maxBuysMax), s.RebalancePct)
	params := s.ParamValues()
	for _, name := range slices.Sorted(maps.Keys(params)) {
		fmt.Fprintln(hash, "param", name, params[name])
	}
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		fmt.Fprintln(hash, "value", name, s.values[name].Canonical())
	}
	for k, e := range s.expressions {
		if e != nil {
			fmt.Fprintln(hash, keys[k].name, e.Canonical())
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
