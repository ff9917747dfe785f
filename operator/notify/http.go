package notify

import (
	"cmp"

	"github.com/tidwall/gjson"

	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"zqagent/internal/fetch"
	"zqagent/internal/plain"
	"zqagent/internal/redact"
	"zqagent/internal/retry"
)

const (
	requestTimeout = 10 * time.Second
	// waitMax bounds the wait that a server may ask for.
	waitMax = time.Hour
)

// refusal is a server's answer other than success.
type refusal struct {
	status int
	text   string
	wait   time.Duration // what the server asked for, if anything
}

func (r *refusal) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.status, r.text))
}

// retryable reports whether trying again may help, and the wait that was asked for.
func retryable(err error) (bool, time.Duration) {
	r, answered := errors.AsType[*refusal](err)
	if !answered {
		return true, 0
	}
	return retry.Transient(r.status), r.wait
}

// call posts body as JSON, or with a nil body makes a GET.
func call(ctx context.Context, address string, body any, timeout time.Duration) ([]byte, error) {
	// A redirect would turn a POST into a GET, and report success for a message that went nowhere.
	request := fetch.Request{URL: address, Timeout: timeout, NoRedirects: body != nil}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	if body != nil {
		if request.Body, err = json.Marshal(body); err != nil {
			return nil, &refusal{status: http.StatusBadRequest, text: err.Error()}
		}
	}
	// The status says whether a message was taken, even if the rest of the reply is lost.
	reply, err := fetch.Send(ctx, request)
	switch {
	case reply.Status == 0:
		return nil, errors.New(masked(parsed, err.Error()))
	case reply.Status/100 != 2:
		return nil, newRefusal(parsed, reply)
	}
	return reply.Body, nil
}

// masked makes a server's words fit for a log. Servers quote the path that they
// were asked for, or parts of it.
func masked(address *url.URL, text string) string {
	secrets := append(redact.URLSecrets(address.String()), address.RawQuery, strings.Trim(address.Path, "/"))
	if _, afterColon, ok := strings.Cut(address.Path, ":"); ok {
		token, _, _ := strings.Cut(afterColon, "/")
		secrets = append(secrets, token)
	}
	return plain.Line(redact.New(secrets...).String(text), 200)
}

// newRefusal knows how Telegram and Discord word a refusal.
func newRefusal(address *url.URL, reply fetch.Reply) *refusal {
	said := gjson.ParseBytes(reply.Body)
	text := cmp.Or(said.Get("description").Str, string(reply.Body))
	if chat := said.Get("parameters.migrate_to_chat_id").Int(); chat != 0 {
		text = fmt.Sprintf("the group's chat_id is now %d", chat)
	}
	wait := max(retry.After(reply.Header), retry.Seconds(said.Get("retry_after").Num),
		retry.Seconds(said.Get("parameters.retry_after").Num))
	return &refusal{reply.Status, masked(address, text), min(wait, waitMax)}
}

// logThrottle logs a fault as it begins, and then only now and again.
type logThrottle struct{ at time.Time }

const logPause = 10 * time.Minute

func (c *logThrottle) due() bool {
	if !c.at.IsZero() && time.Since(c.at) < logPause {
		return false
	}
	c.at = time.Now()
	return true
}
