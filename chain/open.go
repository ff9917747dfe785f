package chain

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/crypto"

	"zqagent/chain/oracle"
	"zqagent/chain/route"
	"zqagent/chain/rpc"
	"zqagent/contracts"
	"zqagent/internal/lists"
	"zqagent/trade"
)

const tokensMax = 64

// opener reads, at one block, what a configuration leaves to the chain.
type opener struct {
	*Venue
	cfg   Config
	block any
	// routers are those of the V3 listings, any of which may be an adapter.
	routers map[*asset]common.Address
	// pinnedLender is the second vault's, or zero.
	pinnedLender common.Address
}

// Open checks the configuration against the chain and returns its Venue. Errors
// that are the configuration's fault match ErrSetting. Listings are read once,
// here.
func Open(ctx context.Context, client *rpc.Client, cfg Config) (v *Venue, err error) {
	if err := cfg.check(); err != nil {
		return nil, err
	}
	err = rpc.AtHead(ctx, client.Head, func(head rpc.Header) error {
		v, err = openAt(ctx, client, cfg, head)
		return err
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

func openAt(ctx context.Context, client *rpc.Client, cfg Config, head rpc.Header) (*Venue, error) {
	if head.BaseFee == nil {
		return nil, rpc.SettingErrorf("the chain behind rpc_url has no EIP-1559 fees; choose a network that has")
	}
	v := &Venue{
		client: client, sender: cmp.Or(cfg.Private, client), reader: rpc.Reader{Client: client},
		rollup: cfg.Rollup, weth: cfg.WETH.Address, sequencerFeed: cfg.SequencerFeed,
		sequencerGrace: oracle.SequencerGrace,
		vault:          cfg.Vault, manager: cfg.PermissionManager, intent: cfg.SwapIntent, key: cfg.Key,
		paperLender: cfg.PaperLender,
	}
	if cfg.Key != nil {
		v.agent = crypto.PubkeyToAddress(cfg.Key.PublicKey)
	}
	v.base = cfg.newAsset(cfg.Base)
	for _, token := range cfg.Tokens {
		v.tokens = append(v.tokens, cfg.newAsset(token))
	}
	v.etherFeed = oracle.Feed{Symbol: "ETH", Address: cfg.WETH.Feed}

	o := &opener{Venue: v, cfg: cfg, block: rpc.Pinned(head.Hash), routers: map[*asset]common.Address{}}
	for _, step := range []func(context.Context) error{
		o.checkChain, o.findMulticall, o.readVault, o.readListings, o.readMarkets, o.measureSlotGas,
		o.readLender,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	v.feeds.Reader, v.feeds.Addresses = v.reader, []common.Address{v.etherFeed.Address, v.sequencerFeed}
	for _, a := range v.assets() {
		v.feeds.Addresses = append(v.feeds.Addresses, a.feed.Address)
	}
	var err error
	if v.stake, err = v.base.Parse(cfg.Stake); err != nil {
		return nil, rpc.SettingErrorf("trading.stake_amount: %w", err)
	}
	if v.stake.Sign() <= 0 || v.stake.Units().BitLen() > 128 {
		return nil, rpc.SettingErrorf("trading.stake_amount is %s; set it to what one buy may spend, "+
			"above zero", v.stake)
	}
	return v, nil
}

func (cfg Config) newAsset(a Asset) *asset {
	way, isPath := route.Unpack(cfg.Paths[a.Address], cfg.Base.Address, a.Address)
	if !isPath {
		way = route.Direct(cfg.Base.Address, a.V3FeeTier, a.Address)
	}
	quoter := cfg.V3Quoter
	if way.V2() {
		quoter = cfg.V2Router
	}
	return &asset{
		Token: trade.Token{Currency: trade.Currency{Symbol: a.Symbol}, Address: a.Address},
		feed:  oracle.Feed{Symbol: a.Symbol, Address: a.Feed, MaxAge: a.FeedMaxAge}, quoter: quoter, route: way,
	}
}

func (cfg Config) check() error {
	if cfg.Rollup != "" && cfg.Rollup != RollupOP && cfg.Rollup != RollupArbitrum {
		return rpc.SettingErrorf("network: the rollup kind %.40q is unknown; use %q, %q or none",
			cfg.Rollup, RollupOP, RollupArbitrum)
	}
	if len(cfg.Tokens) == 0 || len(cfg.Tokens) > tokensMax {
		return rpc.SettingErrorf("trading.tokens has %d tokens; list between 1 and %d", len(cfg.Tokens), tokensMax)
	}
	seen := map[any]bool{cfg.Base.Address: true, cfg.Base.Symbol: true}
	for _, token := range cfg.Tokens {
		if seen[token.Address] || seen[token.Symbol] {
			return rpc.SettingErrorf("trading.tokens: %s repeats the base or another token; "+
				"list each once, and not trading.base", token.Symbol)
		}
		if token.V3FeeTier >= feeTierWhole {
			return rpc.SettingErrorf("trading.tokens: %s has the fee tier %d; use one of Uniswap's, "+
				"such as 500 or 3000", token.Symbol, token.V3FeeTier)
		}
		_, ok := route.Unpack(cfg.Paths[token.Address], cfg.Base.Address, token.Address)
		if !ok && cfg.Paths[token.Address] != nil {
			return rpc.SettingErrorf("chain.tokens: the path of %s is not up to %d V3 pools between it and "+
				"the base; correct it", token.Symbol, route.HopsMax)
		}
		seen[token.Address], seen[token.Symbol] = true, true
	}
	return nil
}

func (o *opener) checkChain(ctx context.Context) error {
	want := o.cfg.ChainID
	clients := []*rpc.Client{o.client}
	if !o.cfg.Lenient {
		clients = append(clients, o.sender)
	}
	for _, client := range clients {
		id, err := client.ChainID(ctx)
		if err != nil {
			return err
		}
		want = cmp.Or(want, id)
		if id != want {
			return rpc.SettingErrorf("%w: %s serves chain %d, but network is chain %d; change one of them",
				rpc.ErrWrongChain, client.Options().Setting, id, want)
		}
	}
	o.chainID = new(big.Int).SetUint64(want)
	return nil
}

func (o *opener) findMulticall(ctx context.Context) (err error) {
	o.reader.Multicall, err = rpc.Once(ctx, o.client, "multicall", func(ctx context.Context) (bool, error) {
		var code hexutil.Bytes
		err := o.client.Do(ctx, o.codeRequest(rpc.Multicall, &code))
		return len(code) > 0, err
	})
	return err
}

func (o *opener) codeRequest(address common.Address, into *hexutil.Bytes) *rpc.Request {
	return &rpc.Request{Method: "eth_getCode", Args: []any{address, o.block}, Into: into}
}

// contract is an address that must hold code, and the setting that named it.
type contract struct {
	address       common.Address
	setting, what string
	// question is a call whose answer shows that there is code.
	question *rpc.Call
	decimals *uint8 // where the answer goes, if it is the contract's decimals
	feed     *oracle.Feed
}

func withDecimals(address common.Address, setting, what string, into *uint8) contract {
	return contract{address, setting, what, rpc.NewCall(address, "decimals"), into, nil}
}

func ofFeed(feed *oracle.Feed, setting, priced string) contract {
	c := withDecimals(feed.Address, setting, "the price feed of "+priced, &feed.Decimals)
	c.feed = feed
	return c
}

func ofNetwork(what string, question *rpc.Call) contract {
	return contract{address: question.To, setting: "network", what: what, question: question}
}

func (o *opener) requireCode(ctx context.Context, wanted ...contract) error {
	if len(wanted) == 0 {
		return nil
	}
	codes := make([]hexutil.Bytes, len(wanted))
	requests := make([]*rpc.Request, len(wanted))
	for i, c := range wanted {
		if c.address == (common.Address{}) {
			return rpc.SettingErrorf("%s: no address is set for %s; set one", c.setting, c.what)
		}
		requests[i] = o.codeRequest(c.address, &codes[i])
	}
	if err := o.client.Do(ctx, requests...); err != nil {
		return err
	}
	for i, c := range wanted {
		if len(codes[i]) == 0 {
			return rpc.SettingErrorf("%s: %s, %s, is no contract on chain %s; check the address, "+
				"and that rpc_url is a synced node of the right network",
				c.setting, c.what, c.address, o.chainID)
		}
	}
	return nil
}

// readVault tells our vault from a plain one. Only the EVM's own refusal, at a
// block where the vault answers owner(), counts as a missing function.
func (o *opener) readVault(ctx context.Context) error {
	if !o.hasVault() {
		return nil
	}
	ask := func(data []byte) *rpc.Call { return rpc.Packed(o.vault, data) }
	owner, head := ask(vaultABI().PackOwner()), ask(vaultABI().PackHead(o.base.Address))
	history := ask(vaultABI().PackHistory())
	manager, intent := ask(vaultABI().PackPermissionManager()), ask(vaultABI().PackSwapIntent())
	base, weth := ask(vaultABI().PackBase()), ask(vaultABI().PackWeth())
	version := ask(vaultABI().PackVersion())
	err := o.reader.Read(ctx, o.block, nil, []*rpc.Call{owner, head, history, manager, intent, base, weth, version})
	if err != nil {
		return err
	}
	o.ours = head.Gave(1) && history.Gave(2) && manager.Gave(1) && intent.Gave(1) && base.Gave(1) && weth.Gave(1)
	if !owner.Gave(1) || !o.ours && (head.Gave(1) || history.Gave(2)) {
		return cmp.Or(o.requireCode(ctx,
			contract{address: o.vault, setting: "vault_address", what: "the vault"}), o.notAVault())
	}
	o.owner = owner.Address()
	if !o.ours {
		return o.checkPlain(ctx)
	}
	if o.second = version.Gave(1); o.second && version.Int64(0) != 2 {
		return rpc.SettingErrorf("vault_address: the vault is of version %d, which is newer than this zqagent; "+
			"run the release that deployed it", version.Int64(0))
	}
	if base.Address() != o.base.Address {
		return rpc.SettingErrorf("trading.base is %s (%s), but the vault's base is %s; set that one, "+
			"or deploy a vault for %[1]s",
			o.base.Symbol, o.base.Address, base.Address())
	}
	o.manager, o.intent, o.weth = manager.Address(), intent.Address(), weth.Address()
	if err := checkAgrees("permission_manager_address", o.cfg.PermissionManager, o.manager); err != nil {
		return err
	}
	return checkAgrees("swap_intent_address", o.cfg.SwapIntent, o.intent)
}

func (o *opener) notAVault() error {
	return rpc.SettingErrorf("vault_address: the contract at %s is not a vault; "+
		"use the address that `zqagent vault deploy` printed", o.vault)
}

func checkAgrees(setting string, given, actual common.Address) error {
	if given == (common.Address{}) || given == actual {
		return nil
	}
	return rpc.SettingErrorf("%s is %s, but the vault uses %s; remove the setting, or check vault_address",
		setting, given, actual)
}

func (o *opener) checkPlain(ctx context.Context) error {
	own := rpc.Packed(o.vault, managerABI().PackSessions(o.agent))
	account := rpc.Packed(o.vault, contracts.NewFactory().PackGetAccountAddress(o.owner, new(big.Int)))
	sessions := rpc.Packed(o.manager, managerABI().PackSessions(o.agent))
	if err := o.reader.Read(ctx, o.block, nil, []*rpc.Call{own, account, sessions}); err != nil {
		return err
	}
	// A permission manager and a factory have an owner too.
	if own.Gave(sessionWords) || account.Gave(1) {
		return o.notAVault()
	}
	const why = ", which a vault with only ZeroQuant's published interface does not name"
	err := o.requireCode(ctx,
		contract{address: o.manager, setting: "permission_manager_address", what: "the permission manager" + why},
		contract{address: o.intent, setting: "swap_intent_address", what: "the swap intent" + why})
	if err == nil && !sessions.Gave(sessionWords) {
		return rpc.SettingErrorf("permission_manager_address: the contract at %s keeps no sessions; "+
			"check the address", o.manager)
	}
	return err
}

// readListings takes feeds, ages and routes from our vault, which judges every
// swap by them.
func (o *opener) readListings(ctx context.Context) error {
	if !o.ours {
		return nil
	}
	ask := func(data []byte) *rpc.Call { return rpc.Packed(o.manager, data) }
	known, ether := ask(managerABI().PackIsVault(o.vault)), ask(managerABI().PackListing(o.weth))
	baseFeed, baseAge := ask(managerABI().PackBaseFeed()), ask(managerABI().PackBaseMaxAge())
	sequencer, grace := ask(managerABI().PackSequencerFeed()), ask(managerABI().PackSequencerGrace())
	settings := []*rpc.Call{known, ether, baseFeed, baseAge, sequencer, grace}
	dollar, deviation := ask(managerABI().PackBaseIsDollar()), ask(managerABI().PackBaseDeviationBps())
	lender := rpc.Packed(o.vault, vaultABI().PackLender())
	if o.second {
		settings = append(settings, dollar, deviation, lender)
	}
	listings := lists.Map(o.tokens, func(a *asset) *rpc.Call { return ask(managerABI().PackListing(a.Address)) })
	if err := o.reader.Read(ctx, o.block, nil, settings, listings); err != nil {
		return err
	}
	if slices.ContainsFunc(settings, func(c *rpc.Call) bool { return !c.Gave(1) }) || known.Int64(0) != 1 {
		return o.notAVault()
	}
	o.base.feed.Address, o.base.feed.MaxAge = baseFeed.Address(), rpc.Seconds(baseAge.Int64(0))
	o.sequencerFeed, o.sequencerGrace = sequencer.Address(), rpc.Seconds(grace.Int64(0))
	if o.second {
		o.baseIsDollar, o.base.deviation = dollar.Int64(0) != 0, float64(deviation.Int64(0))/bpsWhole
		o.pinnedLender = lender.Address()
	}
	o.etherFeed.Address = cmp.Or(ether.Address(), o.etherFeed.Address)
	wanted := o.tokens
	o.tokens = nil
	for i, a := range wanted {
		listing, err := managerABI().DecodeListing(listings[i].Out)
		unlisted := err != nil || listing.Feed == (common.Address{})
		if unlisted && o.cfg.Lenient {
			continue
		}
		if unlisted {
			return rpc.SettingErrorf("trading.tokens: the vault does not list %s (%s); remove it, "+
				"or have the owner run `zqagent vault token add`", a.Symbol, a.Address)
		}
		o.tokens = append(o.tokens, a)
		a.feed.Address, a.feed.MaxAge = listing.Feed, rpc.Seconds(int64(listing.MaxAge))
		a.deviation = float64(listing.DeviationBps) / bpsWhole
		a.route, a.quoter = route.OfListing(listing, o.base.Address, a.Address), listing.Router
		if listing.Route != contracts.RouteV2 {
			a.quoter, o.routers[a] = o.cfg.V3Quoter, listing.Router
		}
	}
	return nil
}

// readMarkets checks every contract that a cycle reads, and takes the decimals of
// the tokens and feeds.
func (o *opener) readMarkets(ctx context.Context) error {
	var wanted []contract
	for _, a := range o.assets() {
		setting := "trading.tokens"
		if a == o.base {
			setting = "trading.base"
		}
		wanted = append(wanted, withDecimals(a.Address, setting, a.Symbol, &a.Decimals),
			ofFeed(&a.feed, setting, a.Symbol))
		if a.feed.MaxAge <= 0 {
			return rpc.SettingErrorf("%s: the price feed of %s has no greatest age; "+
				"set one above the feed's heartbeat", setting, a.Symbol)
		}
		if a.Address == o.weth {
			o.etherFeed.Address = a.feed.Address
		}
	}
	for _, a := range o.tokens {
		what := "the Uniswap V3 quoter"
		if a.route.V2() {
			what = "the Uniswap V2 router"
		}
		wanted = append(wanted, ofNetwork(what, rpc.NewCall(a.quoter, "factory")))
	}
	wanted = append(wanted, ofFeed(&o.etherFeed, "network", "ether"))
	if o.sequencerFeed != (common.Address{}) {
		wanted = append(wanted, ofNetwork("the sequencer's uptime feed",
			rpc.NewCall(o.sequencerFeed, "latestRoundData")))
	}
	if o.rollup == RollupOP {
		wanted = append(wanted, ofNetwork("the rollup's gas price oracle", rpc.SwapDataFee()))
	}
	calls := lists.Map(wanted, func(c contract) *rpc.Call { return c.question })
	paths := map[*asset]*rpc.Call{}
	for _, a := range o.tokens {
		if router, isV3 := o.routers[a]; isV3 {
			paths[a] = route.PathCall(router)
			calls = append(calls, paths[a])
		}
	}
	if err := o.reader.Read(ctx, o.block, nil, calls); err != nil {
		return err
	}
	for a, path := range paths {
		if way, isAdapter := route.OfAdapter(path, o.base.Address, a.Address); isAdapter {
			a.route = way
		}
	}
	silent := slices.DeleteFunc(slices.Clone(wanted), func(c contract) bool { return c.question.Gave(1) })
	return cmp.Or(o.requireCode(ctx, silent...), o.keepDecimals(wanted))
}

func (o *opener) keepDecimals(wanted []contract) error {
	for _, c := range wanted {
		if c.decimals == nil {
			continue
		}
		decimals, ok := c.question.Decimals()
		if !ok && c.feed != nil && o.cfg.Lenient {
			// A retired feed must not stop the exits that do without it. Should it answer again, its
			// scale would be unknown, so it is not asked.
			c.feed.Address = common.Address{}
			continue
		}
		if !ok {
			return rpc.SettingErrorf("%s: %s, %s, does not give its decimals; check the address, "+
				"and replace a feed that has been retired",
				c.setting, c.what, c.address)
		}
		*c.decimals = decimals
	}
	return nil
}
