package owner

import (
	"context"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/internal/plain"
)

// Sweep plans sending all the ether of the sender's key, an agent's or a guard's, to the vault's
// owner. Without force it refuses while the key may need that to sell a position.
func (s *Sender) Sweep(ctx context.Context, force bool) (*Plan, error) {
	key, owners := s.Owner, *s.Desk
	owners.Owner = noAddress
	v, err := owners.open(ctx, key)
	if err != nil {
		return nil, err
	}
	if key == v.Owner {
		return nil, refusef("%s is the owner's own key, so there is nowhere to return its ether to", key)
	}
	p := s.newPlan()
	if err := v.checkIdle(ctx, p, key, force); err != nil {
		return nil, err
	}
	held, err := s.balance(ctx, ether, key)
	if err != nil {
		return nil, err
	}
	step := &Step{To: &v.Owner, What: "Send ether to the owner"}
	step.pay(held.Min(ether.Int(1)))
	gas, err := s.estimate(ctx, step)
	if err != nil {
		return nil, err
	}
	fees, err := s.goingFees(ctx)
	if err != nil {
		return nil, err
	}
	dataFee, err := s.dataFees(ctx, []*Step{step})
	if err != nil {
		return nil, err
	}
	// A rollup's data fee cannot be fixed in advance.
	rest := held.Sub(gasCost(fees.Cap, s.gasLimit(gas))).Sub(dataFee.MulBpsUp(3 * bpsWhole))
	if rest.Sign() <= 0 {
		p.note("The key %s has %s, which would not pay for sending it.", key, plain.Amount(held))
		return p, nil
	}
	step = p.add(&v.Owner, nil, "Send %s, all that is left after gas, from the key to the vault's owner %s",
		rest, v.Owner)
	step.pay(rest)
	step.fees = &fees
	return p, nil
}

func (v *vault) checkIdle(ctx context.Context, p *Plan, key common.Address, force bool) error {
	session, err := v.session(ctx, key)
	if err != nil || !session.CanSell() {
		return err
	}
	held, _, err := v.holdings(ctx)
	for _, h := range held {
		if !v.sellable(h).IsZero() && !force {
			return refusef("the key %s may have to sell %s, and could not without gas; "+
				"close the position or run `zqagent vault revoke` first, or add --force", key, v.sellable(h))
		}
	}
	p.note("The key still has a session, and can neither buy nor sell without gas.")
	return err
}
