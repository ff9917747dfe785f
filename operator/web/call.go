package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"zqagent/internal/redact"
	"zqagent/internal/textfile"
	"zqagent/operator/control"
	"zqagent/statemgr"
	"zqagent/statemgr/books"
)

// refusal is an error with its HTTP status. Any other error is the store's.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}

var errTooLarge = refuse(http.StatusRequestEntityTooLarge,
	"the body is over %d bytes; send only the fields that the route takes", bodyBytesMax)

// call is one request about one vault.
type call struct {
	*http.Request
	vault *Vault
	query url.Values
	// target is what a command's body names.
	target target
}

func (s *server) endpoint(answer func(*call) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), workTimeout)
		defer cancel()
		c, err := s.newCall(r.WithContext(ctx))
		if err != nil {
			reply(w, nil, nil, err)
			return
		}
		value, err := s.inTurn(c, answer)
		reply(w, c.vault.Redact, value, err)
	})
}

// inTurn limits concurrent reads, to leave most of Redis's connections to the agents. Commands
// never wait.
func (s *server) inTurn(c *call, answer func(*call) (any, error)) (any, error) {
	if c.Method != http.MethodPost {
		select {
		case s.reads <- struct{}{}:
			defer func() { <-s.reads }()
		case <-c.Context().Done():
			return nil, errors.New("the store is too slow to answer; check Redis")
		}
	}
	return answer(c)
}

func (s *server) newCall(r *http.Request) (*call, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badRequest("the query is malformed; percent-encode its values")
	}
	name := query.Get("vault")
	i := slices.IndexFunc(s.Vaults, func(v *Vault) bool { return v.Name == name })
	switch {
	case name == "" && len(s.Vaults)+s.Refused > 1:
		return nil, badRequest("this process has several vaults; add ?vault=NAME, with a name from /api/v1/vaults")
	case i < 0 && s.NotLoaded[name] != "":
		return nil, refuse(http.StatusNotFound, "the vault %q is not running: %s", name, s.NotLoaded[name])
	case name != "" && i < 0:
		return nil, refuse(http.StatusNotFound, "there is no vault %.60q; /api/v1/vaults lists them", name)
	}
	c := &call{Request: r, vault: s.Vaults[max(0, i)], query: query}
	if r.Method == http.MethodPost {
		return c, c.readBody()
	}
	return c, nil
}

func (c *call) readBody() error {
	body, err := io.ReadAll(textfile.NewReader(c.Body))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	body = bytes.TrimSpace(body)
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err != nil || len(body) > 0 && (!json.Valid(body) || decoder.Decode(&c.target) != nil) {
		return badRequest(
			`the body must be empty, or a JSON object such as {"token": "WETH"}; name the vault in the query`)
	}
	return nil
}

// count reads a whole number from the query.
func (c *call) count(name string, initial, most int) (int, error) {
	if !c.query.Has(name) {
		return initial, nil
	}
	n, err := strconv.Atoi(c.query.Get(name))
	if err != nil || n < 1 || n > most {
		return 0, badRequest("%s must be a whole number from 1 to %d", name, most)
	}
	return n, nil
}

// flag reads true or false from the query.
func (c *call) flag(name string) (bool, error) {
	on, err := strconv.ParseBool(cmp.Or(c.query.Get(name), "false"))
	if err != nil {
		return false, badRequest("%s must be true or false", name)
	}
	return on, nil
}

// withAgent is for answers that need the store.
func withAgent(answer func(*call, *Agent) (any, error)) func(*call) (any, error) {
	return func(c *call) (any, error) {
		agent := c.vault.agent.Load()
		if agent == nil {
			return nil, errors.New("the agent has not started: " + c.vault.health(time.Now()).Reason)
		}
		return answer(c, agent)
	}
}

// withState is for answers that need the stored state.
func withState(answer func(*call, *Agent, *books.State) (any, error)) func(*call) (any, error) {
	return withAgent(func(c *call, agent *Agent) (any, error) {
		stored, err := agent.Store.Load(c.Context())
		if err != nil {
			return nil, err
		}
		if stored.State == nil {
			return nil, errors.New("nothing is stored until the first cycle has ended; try again shortly")
		}
		return answer(c, agent, stored.State)
	})
}

// reply writes a value, or else the error, as JSON.
func reply(w http.ResponseWriter, secrets *redact.Redactor, value any, err error) {
	status := http.StatusOK
	if err != nil {
		status, value = http.StatusServiceUnavailable, map[string]string{"error": err.Error()}
	}
	refused, isRefusal := errors.AsType[*refusal](err)
	switch result, _ := value.(control.Result); {
	case isRefusal:
		status = refused.status
	case errors.Is(err, statemgr.ErrCursor), errors.Is(err, control.ErrBadValue):
		status = http.StatusBadRequest
	case errors.Is(err, control.ErrUnknownName):
		status = http.StatusNotFound
	case errors.Is(err, control.ErrRefused):
		status = http.StatusConflict
	case result.Pending:
		status = http.StatusAccepted
	}
	body, err := json.Marshal(value)
	if err != nil {
		status, body = http.StatusInternalServerError, []byte(`{"error":"internal error: the answer has no JSON form"}`)
	}
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(secrets.JSON(body), '\n')) // the caller has gone
}
