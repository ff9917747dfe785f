package plain

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns "; did you mean X?" for the nearest of the known names, or "; "
// and the fallback when none is near.
func DidYouMean(name string, known []string, fallback string) string {
	if best := Nearest(name, known); best != "" {
		return "; did you mean " + best + "?"
	}
	return "; " + fallback
}

// Nearest returns the nearest of the known names, or "" when none is near.
func Nearest(name string, known []string) string {
	name = strings.ToLower(name)
	best, least := "", 2+len(name)/6
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		d := levenshtein.ComputeDistance(name, lower)
		// A key in the wrong section, or without its unit, is near too.
		leaf := name[strings.LastIndexByte(name, '.')+1:]
		if strings.HasSuffix("."+lower, "."+leaf) || strings.HasPrefix(lower, name+"_") {
			d = min(d, 1)
		}
		if d < least || d == least && best == "" {
			best, least = candidate, d
		}
	}
	return best
}
