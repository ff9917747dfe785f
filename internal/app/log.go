package app

import (
	"fmt"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"go.uber.org/zap"
	"go.uber.org/zap/buffer"
	"go.uber.org/zap/zapcore"

	"zqagent/internal/plain"
)

// plainMessages keeps text from outside from steering the terminal. Fields need
// no help: they are written as JSON.
type plainMessages struct{ zapcore.Encoder }

func (e plainMessages) Clone() zapcore.Encoder { return plainMessages{e.Encoder.Clone()} }

func (e plainMessages) EncodeEntry(entry zapcore.Entry, fields []zapcore.Field) (*buffer.Buffer, error) {
	entry.Message = plain.Flat(entry.Message)
	return e.Encoder.EncodeEntry(entry, fields)
}

// Progress returns a function that shows how far some work has got: as a bar on
// a terminal, and otherwise as a log line each quarter. what has a %s for the name.
func (a *App) Progress(what string) func(name string, done, total int) {
	var mu sync.Mutex
	bars, quarters := map[string]*progressbar.ProgressBar{}, map[string]int{}
	return func(name string, done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if a.OnProgress != nil {
			a.OnProgress(done, total)
			return
		}
		if !a.terminal {
			if quarter := 1 + 4*done/max(total, 1); quarter != quarters[name] {
				quarters[name] = quarter
				a.Log.Info(fmt.Sprintf(what, name), zap.Int("done", done), zap.Int("total", total))
			}
			return
		}
		if bars[name] == nil {
			bars[name] = progressbar.NewOptions(total,
				progressbar.OptionSetWriter(a.stderr), progressbar.OptionShowCount(),
				progressbar.OptionSetDescription(fmt.Sprintf(what, name)),
				progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond))
		}
		_ = bars[name].Set(done) // a bar that cannot be drawn stops nothing
		if done >= total {
			delete(bars, name)
		}
	}
}
