package testchain

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"time"
)

// miningWait bounds the wait for a transaction that anvil cannot mine.
const miningWait = 2 * time.Second

// turnstile lets one request through to anvil at a time, and none while it mines.
// Left alone, anvil can answer a call at one block with the next block's state,
// which no real node does.
type turnstile struct {
	url string
	mu  sync.Mutex
}

func (t *turnstile) post(body []byte) ([]byte, error) {
	response, err := http.Post(t.url, "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// says reports whether the reply to a method without parameters holds the text.
func (t *turnstile) says(method, text string) bool {
	reply, _ := t.post([]byte(`{"jsonrpc":"2.0","id":1,"params":[],"method":"` + method + `"}`))
	return bytes.Contains(reply, []byte(text))
}

func (t *turnstile) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	t.mu.Lock()
	reply, err := t.post(body)
	if err == nil && bytes.Contains(body, []byte(`"eth_send`)) && t.says("anvil_getAutomine", `"result":true`) {
		for start := time.Now(); !t.says("txpool_status", `"pending":"0x0"`) && time.Since(start) < miningWait; {
			time.Sleep(time.Millisecond)
		}
	}
	t.mu.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(reply)
}
