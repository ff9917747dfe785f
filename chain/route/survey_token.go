package route

import (
	"context"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/internal/plain"
)

const feedNameCharsMax = 40

// judgeAsset checks a token and its feed by what they say of themselves. That
// catches the feed of another token with a like price, which no pool would show.
func (s *surveyor) judgeAsset(f *Finding) {
	priced, unit, isPair := strings.Cut(f.feedName, "/")
	priced, unit = strings.ToUpper(strings.TrimSpace(priced)), strings.TrimSpace(unit)
	name := plain.Line(f.feedName, feedNameCharsMax)
	switch {
	case !f.answers:
		f.refuse(NoToken, "%s, %s, does not answer as a token does on %s; check the address and the network",
			f.Symbol, f.Address, s.network.Name)
	case f.USD.IsZero():
		f.refuse(BadFeed, "the feed of %s, %s, gives no price; "+
			"give the address of its Chainlink dollar feed on %s", f.Symbol, f.Feed.Address, s.network.Name)
	case !isPair || s.network.KnownPair(f.wish.Token):
	case !strings.HasPrefix(unit+" ", "USD "):
		f.refuse(BadFeed, "the feed of %s, %s, calls itself %q, which is not in dollars; "+
			"give the token's feed against USD", f.Symbol, f.Feed.Address, name)
	// WETH's feed is called ETH, and WBTC's may be BTC.
	case f.ownSymbol != "" && !strings.Contains(strings.ToUpper(f.ownSymbol), priced):
		f.refuse(BadFeed, "the feed of %s, %s, calls itself %q, and the token calls itself %s; "+
			"check the token's feed", f.Symbol, f.Feed.Address, name, f.ownSymbol)
	}
}

// tryTransfers borrows what a stake buys of each token from its pool, in a
// simulation, and sends it back.
func (s *surveyor) tryTransfers(ctx context.Context) error {
	var tried []*Finding
	var loans []Loan
	for _, f := range s.Findings {
		if lender, found := s.lastPool(f.Best.Route); found {
			tried = append(tried, f)
			loans = append(loans, Loan{
				Pool: lender.address, V2: f.Best.Route.V2(), Token: f.Address, Amount: f.Best.Bought.Units(),
			})
		}
	}
	if len(loans) == 0 {
		return nil
	}
	code := append(common.FromHex(TransferProbeMetaData.Bin), NewTransferProbe().PackConstructor(loans)...)
	probe, err := rpc.Construct(ctx, s.reader.Client, code, 0)
	if err != nil || !probe.Gave(3*len(loans)) {
		return err
	}
	for i, f := range tried {
		f.TransfersTried = probe.Int64(3*i) == 1
		if f.TransfersTried {
			f.judgeTransfers(loans[i].Amount, probe.Word(3*i+1), probe.Word(3*i+2))
		}
	}
	return nil
}

func (f *Finding) judgeTransfers(lent, received, returned *big.Int) {
	const remedy = "so a vault could buy it and never sell it; choose another token"
	switch {
	case received.Cmp(lent) < 0:
		f.refuse(Taxed, "%s taxes transfers: of %s sent from its pool, %s arrives, %s", f.Symbol,
			f.Units(lent), f.Units(received), remedy)
	case returned.Cmp(received) < 0:
		f.refuse(Taxed, "%s taxes transfers or forbids them: of %s sent to its pool, %s arrives, %s",
			f.Symbol, f.Units(received), f.Units(returned), remedy)
	}
}
