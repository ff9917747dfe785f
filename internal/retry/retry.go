// Package retry says whether a failed request is worth repeating, and when.
package retry

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// afterMax is the longest wait that any server is known to ask for: Binance's longest ban.
const afterMax = 72 * time.Hour

// Transient reports whether a request that got this HTTP status may succeed later.
func Transient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError
}

// After returns the wait that a reply's header asks for, or 0. It reads OpenAI's
// Retry-After-Ms, and Retry-After as seconds or as a date.
func After(header http.Header) time.Duration {
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && milliseconds >= 0 {
		return Seconds(milliseconds / 1000)
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return Seconds(time.Until(date).Seconds())
	}
	seconds, _ := strconv.ParseFloat(header.Get("Retry-After"), 64) // anything else is 0
	return Seconds(seconds)
}

// Seconds turns a server's number of seconds into a wait, whatever the number.
func Seconds(n float64) time.Duration {
	if !(n > 0) {
		return 0
	}
	return time.Duration(min(n, afterMax.Seconds()) * float64(time.Second))
}

// Backoff returns waits that double from first to longest, give or take a quarter.
func Backoff(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.25,
	}
}

// Sleep reports whether the whole time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Pause is how long a server has asked to be left alone. The zero value is no
// pause. It is safe for concurrent use.
type Pause struct {
	mu    sync.Mutex
	until time.Time
}

// Extend makes the pause last for at least d from now.
func (p *Pause) Extend(d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.until = time.Now().Add(max(d, time.Until(p.until)))
}

// Left returns what remains of the pause.
func (p *Pause) Left() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return max(0, time.Until(p.until))
}
