# It needs a pushed input named alert: see docs/guides/signals.md. Each buy spends trading.stake_amount.
description: Buys when a pushed signal says buy or long, and sells when one says sell, flat or short.
params:
  stop_pct: {value: 10, min: 2, max: 30, step: 2}   # in case the signal to sell never comes
enter: input("alert") > 0
exit: input("alert") <= 0
stop: entry * (1 - stop_pct / 100)
settings:
  protections: {cooldown_candles: 0}   # the sender says when to buy again
