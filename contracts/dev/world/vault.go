package world

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"errors"
	"math/big"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/contracts"
	"zqagent/contracts/dev"
)

// SequencerGrace is how long a deployment refuses prices after an outage.
const SequencerGrace = time.Hour

// FeedDeviationBps is the deviation with which every feed is listed.
const FeedDeviationBps = 50

// FirstFactoryCode is the creation code of the first vault's factory, in hex, as it was released.
// That source is gone, but such vaults still hold money, so tests must be able to make one.
//
//go:embed first_factory.hex
var FirstFactoryCode string

var (
	vault   = sync.OnceValue(contracts.NewVault)
	factory = sync.OnceValue(contracts.NewFactory)
	manager = sync.OnceValue(contracts.NewPermissionManager)
)

// Route is where a listed token trades.
type Route struct {
	Kind   uint8 // contracts.RouteV2 and so on
	Router common.Address
	Fee    int64
}

// Session is an agent's grant. Limits left at zero are generous.
type Session struct {
	ExpiresAt                    int64
	DailyLimitUSD, PerTxLimitUSD int64
	MaxPositionSizePct           int64
	MaxSlippageBps               int64
	LossLimitUSD                 int64
}

// Deployment describes the contracts and the vault to make.
type Deployment struct {
	Route   Route
	Session Session
	First   bool // the first version of our vault
	Plain   bool // a vault with the published interface only
	Native  bool // fund it with ether in place of WETH
	// Funds is how much of the base the vault gets: by default 10,000 USDC or 5 WETH.
	Funds float64
}

// Deploy deploys the contracts, lists every token but the base, grants the
// agent its session, and funds a freshly salted vault.
func (w *World) Deploy(d Deployment) error {
	info := &w.Info
	if d.Native && info.Base.Symbol != WETH {
		return errors.New("ether counts as the base only when that is WETH")
	}
	info.First, info.Plain = d.First, d.Plain
	if err := w.deployFactory(); err != nil {
		return err
	}
	if err := w.createVault(d.Plain); err != nil {
		return err
	}
	b := w.Batch()
	info.Router = d.Route.Router
	for _, token := range info.Tokens {
		if token != info.Base {
			b.List(token, d.Route)
		}
	}
	b.setDeviation(info.Base)
	b.Grant(d.Session)
	funds := info.Base.Units(map[string]float64{USDC: 10_000, WETH: 5}[info.Base.Symbol])
	if d.Funds > 0 {
		funds = info.Base.Units(d.Funds)
	}
	switch {
	case d.Native:
		b.Send(info.OwnerKey, info.Vault, funds, nil)
	case d.Funds > 0: // it may be more than the owner has
		b.Mint(info.Base, info.Vault, funds)
	default:
		b.Transfer(info.Base, info.Vault, funds)
	}
	return b.Seal(0)
}

func (w *World) deployFactory() (err error) {
	info := &w.Info
	b := w.Batch()
	code := contracts.FactoryCode(contracts.Settings{
		Owner: info.Owner, Base: info.Base.Address, Weth: info.Token(WETH).Address,
		BaseFeed: info.Base.Feed, BaseMaxAge: uint32(info.Base.MaxAge.Seconds()),
		SequencerFeed: info.SequencerFeed, SequencerGrace: uint32(SequencerGrace.Seconds()),
		BaseIsDollar: info.Base.Symbol == USDC,
	})
	if info.First {
		// Its settings are the first seven words of the second's.
		settings := code[len(common.FromHex(contracts.FactoryMetaData.Bin)):][:7*common.HashLength]
		info.Factory = b.Deploy(strings.TrimSpace(FirstFactoryCode), slices.Clone(settings))
	} else {
		info.Factory = b.Deploy("", code)
		b.Call(info.Factory, contracts.InstallCall())
	}
	if err = b.Seal(0); err != nil {
		return err
	}
	info.PermissionManager, err = read(w, info.Factory, factory().PackPermissionManager(),
		factory().UnpackPermissionManager)
	if err != nil {
		return err
	}
	info.SwapIntent, err = read(w, info.Factory, factory().PackSwapIntent(), factory().UnpackSwapIntent)
	return err
}

func (w *World) createVault(plain bool) error {
	info, b := &w.Info, w.Batch()
	if plain {
		info.Vault = b.Deploy(dev.PlainVaultMetaData.Bin,
			dev.NewPlainVault().PackConstructor(info.Owner, info.PermissionManager))
		return b.Seal(0)
	}
	salt, err := rand.Int(rand.Reader, new(big.Int).Lsh(common.Big1, 128))
	if err != nil {
		return err
	}
	b.Call(info.Factory, factory().PackCreateAccount(info.Owner, salt))
	info.Vault, err = read(w, info.Factory, factory().PackGetAccountAddress(info.Owner, salt),
		factory().UnpackGetAccountAddress)
	b.fail(err)
	return b.Seal(0)
}

// List has the owner list a token.
func (b *Batch) List(token Token, route Route) {
	b.asOwner(manager().PackListToken(token.Address, token.Feed, uint32(token.MaxAge.Seconds()),
		route.Kind, route.Router, big.NewInt(route.Fee)))
	b.setDeviation(token)
}

func (b *Batch) setDeviation(token Token) {
	if !b.world.Info.First {
		b.asOwner(manager().PackSetDeviation(token.Address, FeedDeviationBps))
	}
}

// Grant has the owner grant the agent a session.
func (b *Batch) Grant(s Session) {
	or := func(value, generous int64) *big.Int { return big.NewInt(cmp.Or(value, generous)) }
	info := b.world.Info
	executeSwap := [4]byte(contracts.NewSwapIntent().GetABI().Methods["executeSwap"].ID)
	b.asOwner(manager().PackCreateSession(info.Agent, big.NewInt(s.ExpiresAt),
		or(s.DailyLimitUSD, 10_000_000), or(s.PerTxLimitUSD, 1_000_000),
		or(s.MaxPositionSizePct, 100), or(s.MaxSlippageBps, contracts.DefaultToleranceBps),
		common.Big1, [][4]byte{executeSwap}, []common.Address{info.SwapIntent}))
	if !info.First && !info.Plain {
		limit := or(s.LossLimitUSD, 10_000_000)
		b.Send(info.OwnerKey, info.Vault, nil, vault().PackSetLossLimit(limit.Mul(limit, big.NewInt(1e8))))
	}
}

// Revoke has the owner end the agent's session.
func (b *Batch) Revoke() { b.asOwner(manager().PackRevokeSession(b.world.Info.Agent)) }

func (b *Batch) asOwner(data []byte) {
	b.Send(b.world.Info.OwnerKey, b.world.Info.PermissionManager, nil, data)
}
