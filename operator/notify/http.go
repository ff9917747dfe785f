package notify

import (
	"cmp"

	"github.com/tidwall/gjson"

	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"zqagent/internal/plain"
	"zqagent/internal/redact"
	"zqagent/internal/retry"
)

const (
	requestTimeout = 10 * time.Second
	replyBytesMax  = 4 << 20
	// waitMax bounds the wait that a server may ask for.
	waitMax = time.Hour
)

// postClient follows no redirect: that would turn a POST into a GET, and report
// success for a message that went nowhere.
var postClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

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
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	client, method, content := http.DefaultClient, http.MethodGet, io.Reader(nil)
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, &refusal{status: http.StatusBadRequest, text: err.Error()}
		}
		client, method, content = postClient, http.MethodPost, bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, address, content)
	if err != nil {
		return nil, errors.New("the URL is malformed")
	}
	request.Header.Set("User-Agent", "zqagent")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.New(masked(request.URL, redact.WithoutURL(err).Error()))
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, replyBytesMax)) // the status says whether a message was taken
	if response.StatusCode/100 != 2 {
		return nil, newRefusal(request.URL, response, answer)
	}
	return answer, nil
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
func newRefusal(address *url.URL, response *http.Response, answer []byte) *refusal {
	said := gjson.ParseBytes(answer)
	text := cmp.Or(said.Get("description").Str, string(answer))
	if chat := said.Get("parameters.migrate_to_chat_id").Int(); chat != 0 {
		text = fmt.Sprintf("the group's chat_id is now %d", chat)
	}
	wait := max(retry.After(response.Header), retry.Seconds(said.Get("retry_after").Num), retry.Seconds(said.Get("parameters.retry_after").Num))
	return &refusal{response.StatusCode, masked(address, text), min(wait, waitMax)}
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
