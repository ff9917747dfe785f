package textfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAliasesCannotStandForMoreThanAFileMayHold(t *testing.T) {
	nested := "a0: &a0 [x, x]\n"
	for i := range 40 {
		nested += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	long := "a: &a " + strings.Repeat("x", repeatedBytesMax/2-1) + "\nb: [*a, *a"
	for _, text := range []string{nested, "a: &a [*a]", "a: &a {b: *a, c: *a}", long + ", *a]"} {
		_, err := ParseYAML(text)
		assert.ErrorContains(t, err, "its aliases repeat more than 1 MiB")
	}
	_, err := ParseYAML(long + "]")
	assert.NoError(t, err)
}
