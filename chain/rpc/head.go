package rpc

import (
	"context"
	"errors"

	"github.com/ethereum/go-ethereum/common"
)

// headsTriedMax bounds how often AtHead starts again.
const headsTriedMax = 3

// Head returns the newest sealed block.
func (c *Client) Head(ctx context.Context) (Header, error) {
	return Once(ctx, c, "head", func(ctx context.Context) (head Header, err error) {
		err = c.Do(ctx, HeaderRequest(Latest, &head))
		return head, err
	})
}

// StateMayBeGone reports whether a read at a block failed in a way that a newer block may mend.
// Nodes have too many ways of saying that they have dropped a state, so any refusal counts.
func StateMayBeGone(err error) bool {
	return errors.Is(err, ErrNodeBehind) || errors.Is(err, ErrRefused)
}

// AtHead has read make its calls at the block that newest gives, and again at a
// newer one if the node no longer has that block's state. A free node on a fast
// chain keeps it for less time than its rate limit can make a request wait.
func AtHead(ctx context.Context, newest func(context.Context) (Header, error), read func(Header) error) error {
	var tried common.Hash
	var failure error
	for range headsTriedMax {
		head, err := newest(ctx)
		if err != nil {
			return err
		}
		if head.Hash == tried {
			break
		}
		tried, failure = head.Hash, read(head)
		if !StateMayBeGone(failure) {
			break
		}
	}
	return failure
}
