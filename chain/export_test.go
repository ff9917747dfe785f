package chain

import "github.com/ethereum/go-ethereum/common"

func (o *OracleCandles) RoundsKept(feed common.Address) int { return len(o.histories[feed].ticks) }
