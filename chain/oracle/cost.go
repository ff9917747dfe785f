package oracle

import (
	"context"
	"math"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/internal/lists"
)

// smallBatches is how many batches of a walk come before the first full one.
const smallBatches = 4

// WalkRequests estimates how many requests it takes to walk each feed back to its
// time. It makes two itself, which sample each feed's rounds at doubling distances.
func WalkRequests(ctx context.Context, reader rpc.Reader, backTo map[common.Address]int64) (requests int, err error) {
	var latest []*rpc.Call
	for feed := range backTo {
		latest = append(latest, rpc.NewCall(feed, "latestRoundData"))
	}
	if err := reader.Read(ctx, rpc.Latest, nil, latest); err != nil {
		return 0, err
	}
	samples := make([][]*rpc.Call, len(latest))
	for i, call := range latest {
		top := ReadRound(call).id
		for back := uint64(1); top.index > 1 && back/2 < min(top.index-1, 1<<phaseIndexBits); back *= 2 {
			id := roundID{top.phase, top.index - min(back, top.index-1)}
			samples[i] = append(samples[i], rpc.NewCall(call.To, "getRoundData", id.big()))
		}
	}
	if err := reader.Read(ctx, rpc.Latest, nil, samples...); err != nil {
		return 0, err
	}
	for i, call := range latest {
		rounds := roundsSince(backTo[call.To], ReadRound(call), lists.Map(samples[i], ReadRound))
		requests += smallBatches + int(math.Ceil(rounds/roundsBatchMax))
	}
	return requests, nil
}

// roundsSince estimates how many rounds lie between a time and the latest, from
// samples of the latest phase, newest first. Earlier phases are taken to have kept its pace.
func roundsSince(start int64, latest Round, samples []Round) float64 {
	behind := func(r Round) float64 { return float64(latest.id.index - r.id.index) }
	newer := latest
	for _, older := range samples {
		switch {
		case !older.exists() || newer.UpdatedAt <= start:
		case older.UpdatedAt <= start:
			share := float64(newer.UpdatedAt-start) / float64(newer.UpdatedAt-older.UpdatedAt)
			return behind(newer) + share*(behind(older)-behind(newer))
		default:
			newer = older
		}
	}
	if latest.id.phase <= 1 || newer.UpdatedAt >= latest.UpdatedAt {
		return behind(newer)
	}
	return behind(newer) * float64(latest.UpdatedAt-start) / float64(latest.UpdatedAt-newer.UpdatedAt)
}
