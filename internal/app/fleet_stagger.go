package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"zqagent/internal/retry"
)

const (
	// Live vaults on one node cycle in groups, spread evenly over the interval. A
	// group shares its reads, so it costs about as many calls as one vault.
	groupSize = 10
	groupsMax = 30
	// They start in waves, because a vault's first cycle has calls that it cannot
	// share. A wave waits for the one before it, but never for long.
	waveSize    = 50
	waveWaitMax = 10 * time.Second
	wavePoll    = 50 * time.Millisecond
)

// liveByNode leaves dry runs out: those on one market share one read of the chain.
func (f *Fleet) liveByNode() map[string][]*Member {
	byNode := map[string][]*Member{}
	for _, m := range f.Members {
		if node := fmt.Sprint(m.App.Config.NodeURLs()); !m.App.Config.DryRun {
			byNode[node] = append(byNode[node], m)
		}
	}
	return byNode
}

func (f *Fleet) stagger() {
	for _, members := range f.liveByNode() {
		groups := min((len(members)+groupSize-1)/groupSize, groupsMax)
		for i, m := range members {
			m.App.Stagger = float64(i%groups) / float64(groups)
		}
	}
}

// startTurns returns, for each live member, a channel that closes when it may start.
func (f *Fleet) startTurns(ctx context.Context) map[*Member]<-chan struct{} {
	turns := map[*Member]<-chan struct{}{}
	for _, members := range f.liveByNode() {
		waves := slices.Collect(slices.Chunk(members, waveSize))
		opened := make([]chan struct{}, len(waves))
		for i, wave := range waves {
			opened[i] = make(chan struct{})
			for _, m := range wave {
				turns[m] = opened[i]
			}
		}
		go func() {
			for i := range waves {
				if i > 0 {
					awaitFirstCycles(ctx, waves[i-1])
				}
				close(opened[i])
			}
		}()
	}
	return turns
}

func awaitFirstCycles(ctx context.Context, wave []*Member) {
	ctx, cancel := context.WithTimeout(ctx, waveWaitMax)
	defer cancel()
	starting := func(m *Member) bool {
		health := m.Health()
		return health.CycledAt.IsZero() && health.Err == nil
	}
	for waiting := true; waiting; {
		waiting = slices.ContainsFunc(wave, starting) && retry.Sleep(ctx, wavePoll)
	}
}
