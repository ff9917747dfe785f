package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const generated = `package shop

var TillMetaData = "0x60"

type Till struct{}

type Receipt struct{}

func NewTill() *Till { return nil }

// PackOpen has a long comment.
//
// Solidity: function open()
func (t *Till) PackOpen() {}

func (t *Till) UnpackOpen() Receipt { return Receipt{} }
`

func TestAWrapperIsKeptOnlyOnceCodeMentionsIt(t *testing.T) {
	pruned := func(use string) string {
		root := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(root, "use.go"), []byte("package user\nvar _ = "+use), 0o600))
		used, err := readMentions(root)
		require.NoError(t, err)
		code, err := prune(generated, filepath.Join(root, "shop"), used)
		require.NoError(t, err)
		return string(code)
	}
	require.Equal(t, "package shop\n\nvar TillMetaData = \"0x60\"\n", pruned("other.Till{}.PackOpen"))

	packs := pruned("shop.NewTill().PackOpen")
	require.Contains(t, packs, "type Till struct{}")
	require.Contains(t, packs, "\n\n// function open()\nfunc (t *Till) PackOpen()")
	require.NotContains(t, packs, "Receipt")

	require.Contains(t, pruned("shop.NewTill().UnpackOpen"), "type Receipt struct{}")
}
