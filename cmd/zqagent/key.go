package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ethereum/go-ethereum/crypto"
	"github.com/spf13/cobra"

	"zqagent/chain"
	"zqagent/internal/app"
)

const keyPasswordVariable = "ZQ_KEYSTORE_PASSWORD"

func newKey(c *cli) *cobra.Command { return group("key", "Make keys", newKeyNew(c)) }

func newKeyNew(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "new [FILE]", Example: "zqagent key new agent-key.json",
		Args:  cobra.MatchAll(noPastedKey, cobra.MaximumNArgs(1)),
		Short: "Make a key for the agent, in a keystore v3 file",
		Long: `FILE is by default keystore_file, or else agent-key.json. No file is ever overwritten.
The password is keystore_password (ZQ_KEYSTORE_PASSWORD or its _FILE form), or is asked for.`,
	}
	return c.configured(cmd, func(ctx context.Context, a *app.App, args []string) error {
		path, err := filepath.Abs(cmp.Or(append(args, string(a.Config.KeystoreFile), "agent-key.json")...))
		if err != nil {
			return err
		}
		if _, err := os.Lstat(path); err == nil {
			return badInput("%s exists, and may hold a key that guards money; name another file", path)
		}
		password, err := c.newPassword(ctx, a.Config.KeystorePassword.Reveal())
		if err != nil {
			return app.BadInput(err)
		}
		key, err := chain.NewKeystore(path, password)
		if err != nil {
			return app.BadInput(err)
		}
		address := crypto.PubkeyToAddress(key.PublicKey)
		return c.report(map[string]string{"address": address.Hex(), "keystore_file": path}, func(w io.Writer) {
			fmt.Fprintf(w, "Made the key of %s. Without its file and its password it is lost.\n"+
				"Put this in the agent's configuration, and the password in %s or %[2]s_FILE:\n\nkeystore_file: %q\n\n"+
				"For a guard it is guard.keystore_file instead, with ZQ_GUARD_KEYSTORE_PASSWORD.\n",
				address, keyPasswordVariable, path)
		})
	})
}

func (c *cli) newPassword(ctx context.Context, configured string) (string, error) {
	if configured != "" {
		return configured, nil
	}
	password, err := c.askHidden(ctx, "Password for the new key: ", keyPasswordVariable)
	if err != nil {
		return "", err
	}
	again, err := c.askHidden(ctx, "The same again: ", keyPasswordVariable)
	if err == nil && again != password {
		err = errors.New("the two passwords differ, so no key was made; try again")
	}
	return password, err
}
