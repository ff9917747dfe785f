package app

import (
	"context"
	"crypto/ecdsa"
	"runtime/debug"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain"
	"zqagent/trade"
)

// GuardKey returns the key that the guard section names, or nil.
func (a *App) GuardKey() (*ecdsa.PrivateKey, error) {
	g := a.Config.Guard
	return a.readKey("guard.", g.PrivateKey, g.KeystoreFile, g.KeystorePassword)
}

// GuardAddress returns guard.address or else that of the guard's key, and zero if
// there is neither. A keystore is not opened, so it needs no password.
func (a *App) GuardAddress() (common.Address, error) {
	if named := a.Config.Guard.Address; named != (common.Address{}) {
		return named, nil
	}
	return a.keyAddress("guard.keystore_file", a.Config.Guard.KeystoreFile, a.GuardKey)
}

const ownKey = "make the guard its own with zqagent key new guard-key.json, and set guard.keystore_file"

// openKey takes the guard section's key. On a machine that has only the guard, the
// usual settings may hold it instead; checkKey then asks the vault whose it is.
func (g *Guard) openKey() (err error) {
	a, cfg := g.app, g.app.Config
	if g.key, err = a.GuardKey(); err != nil {
		return err
	}
	if g.key == nil {
		if g.key, err = a.Key(); err != nil {
			return err
		}
	}
	if g.key == nil {
		return cfg.Invalid("guard.keystore_file", "is not set, so the guard has no key; %s", ownKey)
	}
	debug.FreeOSMemory()         // opening a keystore takes 256 MiB, and the guard may be on a small machine
	agent, _ := a.AgentAddress() // the agent's keystore need not be on this machine
	g.sharedKey = agent == g.address()
	switch named := cfg.Guard.Address; {
	case named == common.Address{} || named == g.address():
		return nil
	case g.sharedKey:
		return g.agentsKey()
	}
	return cfg.Invalid("guard.address", "the guard's key is that of %s; correct one of the two", g.address())
}

func (g *Guard) agentsKey() error {
	return g.app.Config.Invalid("guard.keystore_file",
		"%s is the agent's key, or at least has no sell-only session, and two processes must not share a key; %s",
		g.address(), ownKey)
}

// checkKey refuses a vault that cannot be guarded, and a key that can do more than sell.
func (g *Guard) checkKey(ctx context.Context, vault *chain.Venue) error {
	cfg := g.app.Config
	switch {
	case vault.Plain():
		return cfg.Invalid("vault_address", "this vault keeps no history, "+
			"so a guard could neither find the agent's positions nor be kept from selling twice; "+
			"run a standby agent instead, or use a vault from zqagent vault deploy")
	case vault.Owner() == g.address():
		return cfg.Invalid("guard.keystore_file",
			"this is the vault owner's key, which the vault does not limit; %s", ownKey)
	}
	head, err := vault.Observe(ctx)
	if err != nil {
		return err
	}
	if g.sharedKey && head.Session.ExpiresAt == 0 {
		return g.agentsKey()
	}
	return g.checkSession(*head.Session)
}

// checkSession refuses a session that allows buys, which only an agent is given.
func (g *Guard) checkSession(session trade.Session) error {
	if session.PerTxLimit.IsZero() || session.DailyLimit.IsZero() {
		return nil
	}
	return g.app.Config.Invalid("guard.keystore_file",
		"the session of %s allows buys, so it is an agent's key; %s", g.address(), ownKey)
}

func (g *Guard) address() common.Address { return AddressOf(g.key) }
