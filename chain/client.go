package chain

import (
	"context"

	"zqagent/chain/rpc"
)

// Client is a connection to one chain that can put a contract's revert into words.
type Client struct{ *rpc.Client }

// Dial connects to the http(s) or ws(s) URLs, which are tried in order. At least
// one must answer, and all that do must serve the same chain.
func Dial(ctx context.Context, urls []string, opts rpc.Options) (*Client, error) {
	client, err := rpc.Dial(ctx, urls, opts)
	if err != nil {
		return nil, err
	}
	return &Client{client}, nil
}

// Call makes one JSON-RPC request that is safe to repeat, and decodes its result
// into result. A call that reverts returns a *RevertError.
func (c *Client) Call(ctx context.Context, result any, method string, args ...any) error {
	r := &rpc.Request{Method: method, Args: args, Into: result, Accept: (*rpc.Fault).Reverted}
	if err := c.Do(ctx, r); err != nil || r.Refusal == nil {
		return err
	}
	return revertContext{}.describe(r.Refusal.Data, r.Refusal.Text)
}
