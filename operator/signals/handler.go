// Package signals takes the values that are pushed to an agent's inputs, such as TradingView's
// alerts. It only stores them, so no request can hold up a cycle, and its secrets allow nothing else.
package signals

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	bodyBytesMax = 4 << 10
	// storeTimeout lets every sender have its answer within a second.
	storeTimeout = 800 * time.Millisecond
)

// Handler serves POST /signal/NAME/SECRET for some agents. A signal goes to each that has an
// input of that name and secret.
type Handler []*Inbox

// recipient is an agent's input that a request is for.
type recipient struct {
	*Inbox
	input Input
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := h.serve(w, r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.code)
	_ = json.NewEncoder(w).Encode(a) // a sender that has gone needs no answer
}

func (h Handler) serve(w http.ResponseWriter, r *http.Request) answer {
	rest, found := strings.CutPrefix(r.URL.Path, "/signal/")
	name, secret, _ := strings.Cut(rest, "/")
	if !found {
		return refusal(http.StatusNotFound, "this port serves only POST /signal/NAME/SECRET")
	}
	named, allowed := h.recipients(name, strings.TrimSuffix(secret, "/"))
	switch {
	case len(named) == 0:
		return refusal(http.StatusNotFound, "no pushed input has that name; check the address, /signal/NAME/SECRET")
	case len(allowed) == 0:
		return named[0].complain(named[0].input,
			refusal(http.StatusForbidden, "the secret is wrong; check the address, /signal/NAME/SECRET"))
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return refusal(http.StatusMethodNotAllowed, "a signal is sent with POST, as in curl -d buy URL")
	}
	first := allowed[0]
	tooLarge := refusal(http.StatusRequestEntityTooLarge,
		"its body is over %d bytes, or did not arrive; send only the signal", bodyBytesMax)
	if r.ContentLength > bodyBytesMax {
		return first.complain(first.input, tooLarge)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, bodyBytesMax))
	if err != nil {
		return first.complain(first.input, tooLarge)
	}
	m, err := parse(body)
	if err != nil {
		return first.complain(first.input, refusal(http.StatusBadRequest, "%v", err))
	}
	// A sender that hangs up has sent its signal all the same.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), storeTimeout)
	defer cancel()
	return deliver(ctx, allowed, m)
}

// recipients returns the inputs of a name, and those of them that the secret is for.
func (h Handler) recipients(name, secret string) (named, allowed []recipient) {
	given := sha256.Sum256([]byte(secret))
	for _, inbox := range h {
		for _, in := range inbox.settings.Load().Inputs {
			if !strings.EqualFold(in.Name, name) {
				continue
			}
			named = append(named, recipient{inbox, in})
			if own := sha256.Sum256([]byte(in.Secret)); subtle.ConstantTimeCompare(own[:], given[:]) == 1 {
				allowed = append(allowed, recipient{inbox, in})
			}
		}
	}
	return named, allowed
}

// deliver gives a message to each agent. If one could not store it the sender is asked to repeat it,
// which the others count once. Otherwise it is enough that one took it.
func deliver(ctx context.Context, to []recipient, m message) answer {
	answers := make([]answer, len(to))
	var taking sync.WaitGroup
	for i, r := range to {
		taking.Go(func() { answers[i] = r.take(ctx, r.input, m) })
	}
	taking.Wait()
	for _, decides := range []func(answer) bool{
		func(a answer) bool { return a.code == http.StatusServiceUnavailable },
		func(a answer) bool { return a.Status == "stored" },
		func(a answer) bool { return a.Error == "" },
	} {
		if i := slices.IndexFunc(answers, decides); i >= 0 {
			return answers[i]
		}
	}
	return to[0].complain(to[0].input, answers[0])
}
