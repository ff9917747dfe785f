package main

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/term"

	"zqagent/chain/keys"
	"zqagent/internal/app"
	"zqagent/internal/redact"
)

// The owner's secrets are no settings, so that the running agent never reads them.
const (
	ownerKeyVariable      = "OWNER_PRIVATE_KEY"
	ownerPasswordVariable = "OWNER_KEYSTORE_PASSWORD"
)

func (c *cli) variable(name string) string {
	for _, entry := range slices.Backward(c.environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// ownerSecret reads a variable or its _FILE form, and returns which was set.
func (c *cli) ownerSecret(name string) (secret, origin string, err error) {
	value, path := c.variable(name), c.variable(name+"_FILE")
	switch {
	case value != "" && path != "":
		return "", "", fmt.Errorf("%s and %[1]s_FILE are both set; keep one", name)
	case value != "":
		return value, name, nil
	case path == "":
		return "", "", nil
	}
	if secret, err = keys.ReadSecret(path); err != nil {
		err = fmt.Errorf("%s_FILE: %w", name, err)
	}
	return secret, name + "_FILE", err
}

// ownerKey reads the owner's key, and has errors mask it from then on.
func (c *cli) ownerKey(ctx context.Context, keystore string) (key *ecdsa.PrivateKey, err error) {
	if keystore != "" {
		key, err = c.ownerKeystore(ctx, keystore)
	} else {
		key, err = c.ownerPlainKey()
	}
	if err == nil {
		c.app.Redact = redact.New(append(c.app.Config.Secrets(), hex.EncodeToString(crypto.FromECDSA(key)))...)
	}
	return key, err
}

func (c *cli) ownerPlainKey() (*ecdsa.PrivateKey, error) {
	text, origin, err := c.ownerSecret(ownerKeyVariable)
	if err != nil {
		return nil, err
	}
	if origin == "" {
		return nil, fmt.Errorf("this needs the owner's key; set %s or %[1]s_FILE, give --keystore, or print the calls with --unsigned", ownerKeyVariable)
	}
	key, err := keys.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	return key, nil
}

func (c *cli) ownerKeystore(ctx context.Context, path string) (*ecdsa.PrivateKey, error) {
	password, origin, err := c.ownerSecret(ownerPasswordVariable)
	if err == nil && origin == "" {
		password, err = c.askHidden(ctx, "Password of the owner's keystore: ", ownerPasswordVariable)
	}
	if err != nil {
		return nil, err
	}
	key, err := keys.ReadKeystore(path, password)
	if err != nil {
		return nil, fmt.Errorf("--keystore: %w", err)
	}
	return key, nil
}

// askHidden reads a password from the terminal. variable is what serves without one.
func (c *cli) askHidden(ctx context.Context, prompt, variable string) (string, error) {
	terminal, ok := c.stdin.(*os.File)
	if !ok || !app.IsTerminal(terminal) {
		return "", fmt.Errorf("there is no terminal on which to ask for the password; set %s or %[1]s_FILE", variable)
	}
	fd := int(terminal.Fd())
	if state, err := term.GetState(fd); err == nil {
		defer func() { _ = term.Restore(fd, state) }() // an interruption would leave typing invisible
	}
	fmt.Fprint(c.stderr, prompt)
	defer fmt.Fprintln(c.stderr)
	return awaitTyping(ctx, func() (string, error) {
		password, err := term.ReadPassword(fd)
		return string(password), err
	})
}

// ownerAgrees asks whether to send the plan that was just shown.
func (c *cli) ownerAgrees(ctx context.Context) error {
	if !app.IsTerminal(c.stdin) {
		return app.BadInput(errors.New("nothing was sent, since there is no terminal on which to ask; add --yes to send this"))
	}
	fmt.Fprint(c.stderr, "Send this? [y/N] ")
	answer, err := awaitTyping(ctx, func() (string, error) { return bufio.NewReader(c.stdin).ReadString('\n') })
	if answer = strings.ToLower(strings.TrimSpace(answer)); err != nil || answer != "y" && answer != "yes" {
		return errors.New("nothing was sent")
	}
	return nil
}

// awaitTyping lets a signal end a read from the terminal, which takes no context.
func awaitTyping(ctx context.Context, read func() (string, error)) (string, error) {
	type typed struct {
		text string
		err  error
	}
	done := make(chan typed, 1)
	go func() {
		text, err := read()
		done <- typed{text, err}
	}()
	select {
	case <-ctx.Done():
		return "", errors.New("interrupted before anything was done")
	case t := <-done:
		return t.text, t.err
	}
}
