package strategy

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"

	"zqagent/configs"
	"zqagent/internal/errs"
	"zqagent/internal/lists"
	"zqagent/internal/plain"
	"zqagent/internal/textfile"
)

// stepsMax bounds the steps of one parameter's range.
const stepsMax = 10_000

var paramKeys = []string{"value", "min", "max", "step"}

// Param is a named number.
type Param struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Range is what a search may try, or nil. Value need not lie in it.
	Range *Range `json:"range,omitempty"`
}

// Range is the numbers from Min up to Max, Step apart. It holds at least two.
type Range struct {
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
	Step float64 `json:"step"`
}

// Values lists the range's numbers as they would be written: 0.3, and not 0.1 + 0.2.
func (r *Range) Values() []float64 {
	values := make([]float64, int((r.Max-r.Min)/r.Step+1e-9)+1)
	least, step := decimal.NewFromFloat(r.Min), decimal.NewFromFloat(r.Step)
	for i := range values {
		values[i] = min(least.Add(step.Mul(decimal.NewFromInt(int64(i)))).InexactFloat64(), r.Max)
	}
	return slices.Compact(values)
}

func (r *reader) readParam(e entry) error {
	if err := r.checkName(e.name); err != nil {
		return err
	}
	name := e.name.Value
	if twin, found := lists.Find(r.Params, func(p Param) bool { return strings.EqualFold(p.Name, name) }); found {
		return r.errorf(e.name, "%s differs from %s only in letter case; rename one", name, twin.Name)
	}
	if e.value.Kind != yaml.MappingNode {
		value, err := r.number(e)
		r.Params = append(r.Params, Param{Name: name, Value: value})
		return err
	}
	parts := map[string]float64{}
	err := r.each(e.value, func(part entry) (err error) {
		if !slices.Contains(paramKeys, part.name.Value) {
			return r.errorf(part.name, "%s: no such key %.40s%s", name, part.name.Value,
				plain.DidYouMean(part.name.Value, paramKeys, "write value, min, max and step"))
		}
		parts[part.name.Value], err = r.number(part)
		return err
	})
	if err != nil {
		return err
	}
	value, given := parts["value"]
	if !given {
		return r.errorf(e.value, "%s has no value; write it as in {value: 20, min: 10, max: 100, step: 5}", name)
	}
	p := Param{Name: name, Value: value}
	if len(parts) > 1 {
		p.Range, err = r.rangeOf(name, parts, r.document.Start(e.value))
	}
	r.Params = append(r.Params, p)
	return err
}

func (r *reader) number(e entry) (float64, error) {
	text, err := r.scalar(e)
	if err != nil {
		return 0, err
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !isFinite(x) {
		return 0, r.errorf(e.value, "%s: %.20q is not a plain number; write digits with a point, "+
			"such as 20 or 0.25, and put anything else under values", e.name.Value, text)
	}
	return x, nil
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// rangeOf checks a range. Without a step, one of whole numbers goes by ones, and any other in tenths.
func (r *reader) rangeOf(name string, parts map[string]float64, at textfile.Position) (*Range, error) {
	least, hasMin := parts["min"]
	most, hasMax := parts["max"]
	step, hasStep := parts["step"]
	switch whole := func(x float64) bool { return x == math.Trunc(x) }; {
	case hasStep:
	case whole(least) && whole(most) && whole(parts["value"]):
		step = 1
	default:
		step = decimal.NewFromFloat(most).Sub(decimal.NewFromFloat(least)).Shift(-1).InexactFloat64()
	}
	switch steps := (most - least) / step; {
	case !hasMin || !hasMax:
		return nil, r.errorAt(at, "%s: a range needs both min and max", name)
	case least > most:
		return nil, r.errorAt(at, "%s: the range runs backwards, from %g to %g; swap min and max", name, least, most)
	case hasStep && step <= 0:
		return nil, r.errorAt(at, "%s: the step is %g; make it greater than 0", name, step)
	case !(steps > 1-1e-9):
		return nil, r.errorAt(at, "%s: the range has nothing to try but %g; widen it, shorten its step, "+
			"or write the number alone", name, least)
	case steps > stepsMax:
		return nil, r.errorAt(at, "%s: the range has more than %d steps; narrow it, or lengthen its step",
			name, stepsMax)
	}
	return &Range{least, most, step}, nil
}

// override gives some parameters other values. Letter case does not count, since a variable's name has none.
func (s *Strategy) override(values map[string]float64) error {
	names := lists.Map(s.Params, func(p Param) string { return p.Name })
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := lists.IndexFold(names, name)
		switch {
		case len(names) == 0:
			return errs.Markf(configs.ErrStrategyParams, "%s has no parameters; remove %s", s.Name,
				plain.Line(name, 40))
		case i < 0:
			return errs.Markf(configs.ErrStrategyParams, "%s has no parameter %s%s", s.Name,
				plain.Line(name, 40), plain.DidYouMean(name, names, "it has "+strings.Join(names, ", ")))
		case !isFinite(values[name]):
			return errs.Markf(configs.ErrStrategyParams, "%s is %g; give it a plain number", name, values[name])
		}
		s.Params[i].Value = values[name]
	}
	return nil
}

// ParamValues returns the values in force, by name.
func (s *Strategy) ParamValues() map[string]float64 {
	values := map[string]float64{}
	for _, p := range s.Params {
		values[p.Name] = p.Value
	}
	return values
}
