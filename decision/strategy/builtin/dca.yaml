# Dollar-cost averaging. Each buy spends trading.stake_amount, until the cash runs out.
description: Buys one stake every week, whatever the price, and never sells.
timeframe: 1d
params:
  buy_day: {value: 1, min: 1, max: 7, step: 1}   # 1 is Monday; it buys as that day begins, in UTC
enter: weekday == buy_day
max_buys: 1000000
settings:
  trading:
    max_open_trades: 1000            # no position ever closes to make room for another
    max_drift_bps: 10000             # a dropped buy would not be tried again for a week
  protections:                       # these two would stop the buys in a fall, which is when they are cheapest
    daily_loss_pct: 0
    max_drawdown_pct: 0
  learning: {veto: false}
