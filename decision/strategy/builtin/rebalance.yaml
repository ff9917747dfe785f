description: Keeps half of equity in tokens, in equal parts, by selling after rises and buying after falls.
timeframe: 1d
params:
  share: {value: 0.5, min: 0.1, max: 0.9, step: 0.1}
  band_pct: {value: 10, min: 5, max: 30, step: 5}   # how far a token may stray from its part before it is traded
weight: share
rebalance_pct: band_pct
settings:
  protections:                       # these two would stop the buys after a fall, and leave only the sales
    daily_loss_pct: 0
    max_drawdown_pct: 0
  learning: {veto: false}
