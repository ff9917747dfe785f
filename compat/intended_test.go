package compat

// change is a difference from a release that is meant. It may give a fact a new
// value, but nothing released may disappear.
type change struct {
	fact string // its name in the recorded file
	now  string // its new value, or anyValue
	why  string
}

const anyValue = "*"

func (c change) allows(fact, now string) bool {
	return c.fact == fact && c.why != "" && (c.now == now || c.now == anyValue)
}

// intended lists the changes by the recorded file that they depart from.
var intended = map[string][]change{
	"names.txt": {
		{fact: "statemgr.Format value", now: anyValue, why: "It rises with each stored format, and migrations open the earlier ones."},
	},
}
