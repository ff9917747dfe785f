package rpc

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachNodesFormOfRevertDataIsRead(t *testing.T) {
	for _, field := range []any{"0x0102", "Reverted 0x0102", map[string]any{"data": "0x0102"}} {
		data, _ := errorData(field)
		require.Equal(t, []byte{1, 2}, data)
	}
}

func TestTheBaseFeeIsReadFromArbitrumsRefusal(t *testing.T) {
	words := "max fee per gas less than block base fee: address 0xab, maxfeepergas: 20000001 basefee: 2100000000"
	require.Equal(t, "2.1 gwei", Gwei(baseFeeError(&Fault{words: words}).BaseFee))
	require.True(t, baseFeeError(&Fault{words: belowBaseFee}).BaseFee.IsZero())
}

func TestAStateThatIsGoneIsKnownInAnyWords(t *testing.T) {
	n := &node{budget: new(budget)}
	for _, f := range []*Fault{
		{code: 26, words: "unknown state"},
		{code: -32603, words: "state at block #1000 is pruned"},
		{status: 403, words: "archive requests require a personal token"},
		{code: -32000, words: "words that no node has used yet"},
	} {
		require.True(t, StateMayBeGone(n.explain(f)), f.words)
	}
	require.False(t, StateMayBeGone(n.explain(&Fault{noReply: true})))
	require.False(t, StateMayBeGone(n.explain(&Fault{status: 429})))
}
