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
