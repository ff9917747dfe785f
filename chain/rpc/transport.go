package rpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"zqagent/internal/retry"
)

// transport sees what go-ethereum's client hides or mishandles: the size of a
// reply, Retry-After, JSON-RPC errors under an HTTP error status, and one error
// that answers a whole batch. It follows no redirect, which would hand the URL
// to another host.
type transport struct {
	*http.Transport
	replyBytesMax int64
}

func newTransport(replyBytesMax int64) transport {
	return transport{&http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 8,
		IdleConnTimeout: 90 * time.Second,
	}, replyBytesMax}
}

// httpError is a reply that answers no request in particular.
type httpError struct {
	status     int
	code       int
	message    string
	retryAfter time.Duration
}

func (e *httpError) Error() string { return e.message }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := t.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, t.replyBytesMax+1))
	if err != nil {
		return nil, err
	}
	if int64(len(body)) > t.replyBytesMax {
		return nil, &httpError{message: fmt.Sprintf("response too large: over %d bytes", t.replyBytesMax)}
	}
	if err := judgeReply(reply, bytes.TrimSpace(body), isBatch(request)); err != nil {
		return nil, err
	}
	passed := *reply
	passed.StatusCode, passed.Body = http.StatusOK, io.NopCloser(bytes.NewReader(body))
	return &passed, nil
}

func isBatch(request *http.Request) bool {
	body, err := request.GetBody()
	if err != nil {
		return false
	}
	defer body.Close()
	var first [1]byte
	_, err = body.Read(first[:])
	return err == nil && first[0] == '['
}

// judgeReply returns nil for a body that answers the requests, even with errors.
func judgeReply(reply *http.Response, body []byte, batch bool) error {
	opening := "{"
	if batch {
		opening = "["
	}
	status, shaped := reply.StatusCode, bytes.HasPrefix(body, []byte(opening))
	if shaped && status/100 == 2 {
		return nil
	}
	var answer struct {
		Error struct {
			Code    int
			Message string
		}
	}
	_ = json.Unmarshal(body, &answer) // any other body leaves the message empty
	carriesErrors := status == http.StatusBadRequest || status == http.StatusInternalServerError
	if shaped && carriesErrors && (batch || answer.Error.Message != "") {
		return nil
	}
	// A page is never quoted: error pages like to repeat the path.
	message := fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))
	if answer.Error.Message != "" {
		message += ": " + answer.Error.Message
	} else if status/100 == 2 {
		message = "its reply is not JSON-RPC"
	}
	return &httpError{status, answer.Error.Code, message, retry.After(reply.Header)}
}
