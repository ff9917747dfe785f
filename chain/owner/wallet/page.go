// Package wallet serves the page on which an owner signs with a wallet in the browser. It
// only carries requests and answers: what came of a transaction is for the chain to say.
package wallet

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
)

// reloadTime is how long the page may be away before it counts as closed.
const reloadTime = 3 * time.Second

// What can end a request without an answer.
var (
	ErrDeclined = errors.New("the signature was refused in the wallet")
	ErrClosed   = errors.New("the page was closed")
)

// Plan is what the page shows.
type Plan struct {
	Signatures []Signature `json:"signatures"`
	Notes      []string    `json:"notes"`
}

// Signature is one transaction in words, and where it stands.
type Signature struct {
	Does  []string `json:"does"`
	To    string   `json:"to"`
	Value string   `json:"value"`
	State State    `json:"state"`
}

// State is where a signature stands.
type State string

// The states, in their order.
const (
	Later State = "later"
	Next  State = "next"
	Sent  State = "sent"
	Mined State = "mined"
)

// Transaction is the argument of eth_sendTransaction. The wallet adds the fee.
type Transaction struct {
	From    common.Address  `json:"from"`
	To      *common.Address `json:"to,omitempty"`
	Value   *hexutil.Big    `json:"value"`
	Data    hexutil.Bytes   `json:"data"`
	Gas     hexutil.Uint64  `json:"gas"`
	Nonce   hexutil.Uint64  `json:"nonce"`
	ChainID hexutil.Uint64  `json:"chainId"`
}

// Answer is what the page says of a request.
type Answer struct {
	Account common.Address
	Hash    common.Hash
	Err     error
}

// view is all that the page knows.
type view struct {
	Plan
	Network string          `json:"network"`
	ChainID hexutil.Uint64  `json:"chainId"`
	Owner   *common.Address `json:"owner"`
	// Wants is "account", "signature", "wallet" while the wallet has the request, or empty.
	Wants   string `json:"wants"`
	Outcome string `json:"outcome"`
	Failed  bool   `json:"failed"`
}

// Page is one command's page, on a port of the loopback address.
type Page struct {
	server *http.Server
	host   string
	// tell says something on the terminal.
	tell     func(string)
	announce sync.Once

	mu sync.Mutex
	// token is in the link, and is traded once for session, which only that tab then knows.
	token, session string
	view           view
	// changed is closed and replaced whenever the view changes.
	changed chan struct{}
	// answers is nil unless a request is open.
	answers     chan Answer
	transaction Transaction
	viewers     int
	away        *time.Timer
	closed      bool
}

// Open starts serving. The link is told when the page is first needed.
func Open(network string, chainID uint64, tell func(string)) (*Page, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("serving the page for the wallet: %w; sign with --safe, --unsigned or a key", err)
	}
	p := &Page{
		host: listener.Addr().String(), tell: tell, token: rand.Text(), changed: make(chan struct{}),
		view: view{Network: network, ChainID: hexutil.Uint64(chainID)},
	}
	p.server = &http.Server{Handler: p.handler(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = p.server.Serve(listener) }() // it ends with Close
	return p, nil
}

// update changes the view, and wakes those who watch it.
func (p *Page) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.changed)
	p.changed = make(chan struct{})
}

// Show replaces the plan on the page, and withdraws any open request.
func (p *Page) Show(owner common.Address, plan Plan) {
	p.update(func() { p.view.Owner, p.view.Plan, p.view.Wants, p.answers = &owner, plan, "", nil })
}

// AskAccount asks which account the wallet has. One answer follows.
func (p *Page) AskAccount() <-chan Answer { return p.ask("account", Transaction{}) }

// AskSignature asks the wallet to sign and send. One answer follows.
func (p *Page) AskSignature(tx Transaction) <-chan Answer { return p.ask("signature", tx) }

func (p *Page) ask(wants string, tx Transaction) <-chan Answer {
	answers := make(chan Answer, 1)
	var token string
	p.update(func() {
		token, p.view.Wants, p.transaction, p.answers = p.token, wants, tx, answers
		if p.closed {
			p.answer(Answer{Err: ErrClosed})
		}
	})
	p.announce.Do(func() {
		p.tell(fmt.Sprintf("Open this in the browser that has your wallet. It works once: http://%s/#%s",
			p.host, token))
	})
	return answers
}

// answer ends the open request, if there is one. The caller holds the lock.
func (p *Page) answer(a Answer) {
	if p.answers != nil {
		p.answers <- a
	}
	p.answers, p.view.Wants = nil, ""
}

// watch counts a viewer until the returned function is called.
func (p *Page) watch() (leave func()) {
	p.update(func() {
		p.viewers, p.closed = p.viewers+1, false
		if p.away != nil {
			p.away.Stop()
		}
	})
	return func() {
		p.update(func() {
			p.viewers--
			p.away = time.AfterFunc(reloadTime, p.noticeClosing)
		})
	}
}

func (p *Page) noticeClosing() {
	p.update(func() {
		if p.closed = p.viewers == 0; p.closed {
			p.answer(Answer{Err: ErrClosed})
		}
	})
}

// Close leaves a last sentence on the page, and stops serving.
func (p *Page) Close(outcome string, failed bool) {
	p.update(func() { p.view.Outcome, p.view.Failed, p.view.Wants, p.answers = outcome, failed, "", nil })
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if p.server.Shutdown(ctx) != nil {
		_ = p.server.Close() // a browser may hold an unused connection open
	}
}
