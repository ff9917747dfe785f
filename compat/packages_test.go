package compat

import (
	"bytes"
	"encoding/json"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// listed is a package as "go list" describes it.
type listed struct {
	ImportPath, Name, Dir, Export string
	DepOnly                       bool
	GoFiles, EmbedFiles           []string
}

// goTool runs the go command in the tree under test.
func goTool(t *testing.T, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = tree(), &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	return output
}

// listPackages compiles the tree, and lists its packages and their dependencies.
func listPackages(t *testing.T) (packages []listed) {
	t.Helper()
	output := goTool(t, "list", "-export", "-deps", "-json=ImportPath,Name,Dir,Export,DepOnly,GoFiles,EmbedFiles", "./...")
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listed
		require.NoError(t, decoder.Decode(&p))
		packages = append(packages, p)
		if p.DepOnly {
			continue
		}
		// "go test" reuses a result until a file that the test itself looked at changes.
		for _, file := range slices.Concat(p.GoFiles, p.EmbedFiles, []string{"."}) {
			_, err := os.Stat(filepath.Join(p.Dir, file))
			require.NoError(t, err)
		}
	}
	return packages
}

// publicPackages returns the types of the packages that other modules can import.
// The toolchain that compiles them also reads them, so its version does not matter.
func publicPackages(t *testing.T) (public []*types.Package) {
	t.Helper()
	packages, compiled := listPackages(t), map[string]string{}
	for _, p := range packages {
		compiled[p.ImportPath] = p.Export
	}
	reader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, p := range packages {
		if p.DepOnly || p.Name == "main" || len(p.GoFiles) == 0 || slices.Contains(strings.Split(p.ImportPath, "/"), "internal") {
			continue
		}
		imported, err := reader.Import(p.ImportPath)
		require.NoError(t, err)
		public = append(public, imported)
	}
	return public
}
