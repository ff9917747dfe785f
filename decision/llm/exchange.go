package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"

	"github.com/sashabaranov/go-openai"

	"zqagent/internal/fetch"
	"zqagent/internal/plain"
	"zqagent/internal/redact"
	"zqagent/trade"
)

// bodyBytesMax caps a chat's response. It holds some 200,000 tokens.
const bodyBytesMax = 1 << 20

// exchange is one call. It is go-openai's HTTP client for that call, which lets
// it pay first, cap the response, and see what the library would drop.
type exchange struct {
	client  *Client
	server  *server
	dialect dialect

	// amend, if set, adds to the request what the library cannot express.
	amend     func(body []byte) ([]byte, error)
	outputMax int // tokens
	bytesMax  int64

	chatted, usedTools, usedToolChoice, usedFormat, usedEffort, usedTemperature bool
	// effort is the reasoning effort that the call asks for, and unreasoned is set if that is none.
	effort     string
	unreasoned bool
	// toolless is set on a call that goes without tools after a passing refusal, and midTask on
	// one whose history has tool calls, which may be another model's.
	toolless, midTask bool

	sent bool
	// free is set when the server plainly did no work to charge for.
	free    bool
	hold    trade.BudgetReservation
	body    []byte
	attempt Attempt
}

func (x *exchange) api() *openai.Client {
	config := openai.DefaultConfig(x.server.APIKey)
	config.BaseURL, config.HTTPClient = x.server.base, x
	return openai.NewClientWithConfig(config)
}

// run makes the call and pays for it.
func (x *exchange) run(ctx context.Context, do call) *fault {
	timed, cancel := context.WithTimeout(ctx, x.client.opts.Timeout)
	defer cancel()
	err := do(timed, x)
	if x.sent {
		x.settle(ctx)
	}
	var f *fault
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return &fault{text: "the call was cancelled", cause: ctx.Err()}
	case x.sent && timed.Err() != nil:
		return &fault{
			text: fmt.Sprintf("no reply within %s; raise llm.timeout, or use a faster model",
				x.client.opts.Timeout), transient: true,
		}
	case errors.As(err, &f):
		return f
	case !x.sent: // go-openai checks some models' parameters itself
		return x.server.refused(http.StatusBadRequest, nil, []byte(err.Error()))
	}
	return x.unreadable()
}

func (x *exchange) unreadable() *fault {
	if len(bytes.TrimSpace(x.body)) == 0 {
		return &fault{text: "the server's response is empty", transient: true}
	}
	return &fault{transient: true, text: fmt.Sprintf("the server's response holds no reply (%s); check llm.base_url",
		plain.Line(x.server.secrets.String(string(x.body)), faultCharsMax/3))}
}

// Do implements openai.HTTPDoer.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	if err == nil && x.amend != nil {
		body, err = x.amend(body)
	}
	if err != nil {
		return nil, &fault{text: "cannot encode the request: " + err.Error()}
	}
	if err := x.reserve(req.Context(), len(body)); err != nil {
		return nil, &fault{text: err.Error(), cause: err}
	}
	maps.Copy(req.Header, x.server.Header)
	req.URL.RawQuery, x.sent = x.server.query, true
	reply, err := fetch.Send(req.Context(), fetch.Request{
		URL: req.URL.String(), Header: req.Header, Body: body,
		Timeout: x.client.opts.Timeout, BytesMax: x.bytesMax, NoRedirects: true,
	})
	mayHaveWorked := []int{0, http.StatusOK, http.StatusGatewayTimeout, http.StatusRequestTimeout}
	x.body, x.free = reply.Body, !slices.Contains(mayHaveWorked, reply.Status)
	if errors.Is(err, fetch.ErrTooLarge) {
		return nil, &fault{text: fmt.Sprintf("the response is larger than %d MiB, and was dropped", x.bytesMax>>20)}
	} else if err != nil {
		return nil, x.unreachable(err)
	}
	if _, holdsError := readError(x.body); holdsError || reply.Status != http.StatusOK {
		return nil, x.server.refused(reply.Status, reply.Header, x.body)
	}
	content := io.NopCloser(bytes.NewReader(x.body))
	return &http.Response{StatusCode: reply.Status, Header: reply.Header, Body: content}, nil
}

func (x *exchange) unreachable(err error) *fault {
	var op *net.OpError
	x.free = x.free || errors.As(err, &op) && op.Op == "dial"
	return &fault{transient: true, text: fmt.Sprintf("cannot reach %s (%s); "+
		"check llm.base_url and that the server is up",
		redact.URL(x.server.BaseURL), plain.Line(x.server.secrets.String(err.Error()), faultCharsMax))}
}
