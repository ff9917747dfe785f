package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"zqagent/backtest"
	"zqagent/internal/app"
	"zqagent/internal/plain"
)

// checkOutput refuses, before a long run, an output that could not be written or
// that would replace something else. An empty path is no output.
func checkOutput(flag, path string, candles []string, suffixes ...string) error {
	if path == "" {
		return nil
	}
	if !slices.Contains(suffixes, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("%s %s: give a name that ends in %s", flag, path, suffixes[0])
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("%s %s: there is no such folder; make it, or choose another", flag, path)
	}
	for _, given := range candles {
		if _, input, _ := strings.Cut(given, "="); sameFile(path, input) {
			return fmt.Errorf("%s %s would replace the candles; choose another name", flag, path)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func (f *backtestFlags) writeFiles(a *app.App, result *backtest.Report) error {
	if err := writeBacktestFile(a, f.page, result.WriteHTML); err != nil {
		return err
	}
	return writeBacktestFile(a, f.lessons, func(w io.Writer) error { return plain.WriteJSON(w, result.Lessons) })
}

func writeBacktestFile(a *app.App, path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	if err := os.WriteFile(path, text.Bytes(), 0o644); err != nil {
		return fmt.Errorf("%w; choose a file that can be written to", err)
	}
	a.Log.Info("wrote " + path)
	return nil
}
