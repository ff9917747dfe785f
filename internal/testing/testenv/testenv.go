// Package testenv starts the real servers that tests run against, each on a
// free loopback port, and finds the files that they read.
package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// packageDir is where go test started the tests, before any of them changed folder.
var packageDir, _ = os.Getwd()

// Root returns the project's folder.
func Root() string {
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("the tests must start in a folder of the project, and not in " + packageDir)
}

// Skip skips a test that lacks something. In CI nothing may be lacking, so
// there it fails.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("in CI a skip is a failure: "+format, args...)
	}
	// make test names a file here, and shows it when the tests end.
	if file, err := os.OpenFile(os.Getenv("ZQAGENT_SKIPS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintf(file, "skipped %s: %s\n", t.Name(), fmt.Sprintf(format, args...))
		_ = file.Close()
	}
	t.Skipf(format, args...)
}

// Shared returns the path of a file in the folder "shared" beside the project,
// which holds data that may not be redistributed. It skips when that is absent.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		Skip(t, "../shared/%s is absent", name)
	}
	return path
}
