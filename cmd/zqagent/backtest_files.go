package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"zqagent/agent/backtest"
	"zqagent/internal/app"
	"zqagent/internal/show"
)

// checkFiles refuses, before a long run, an output that could not be written or
// that would replace something else.
func (f *backtestFlags) checkFiles() error {
	for _, out := range []struct{ flag, path, suffix string }{{"--report", f.page, ".html"}, {"--save-learning", f.lessons, ".json"}} {
		if out.path == "" {
			continue
		}
		if !strings.HasSuffix(strings.ToLower(out.path), out.suffix) {
			return fmt.Errorf("%s %s: give a name that ends in %s", out.flag, out.path, out.suffix)
		}
		if folder, err := os.Stat(filepath.Dir(out.path)); err != nil || !folder.IsDir() {
			return fmt.Errorf("%s %s: there is no such folder; make it, or choose another", out.flag, out.path)
		}
		existing, err := os.Stat(out.path)
		for _, candles := range f.Candles {
			_, path, _ := strings.Cut(candles, "=")
			if input, inputErr := os.Stat(path); err == nil && inputErr == nil && os.SameFile(existing, input) {
				return fmt.Errorf("%s %s would replace the candles; choose another name", out.flag, out.path)
			}
		}
	}
	return nil
}

func (f *backtestFlags) writeFiles(a *app.App, report *backtest.Report) error {
	if err := writeBacktestFile(a, f.page, report.WriteHTML); err != nil {
		return err
	}
	return writeBacktestFile(a, f.lessons, func(w io.Writer) error { return show.JSON(w, report.Lessons) })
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
