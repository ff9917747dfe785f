# The rule that llm.provider "rules" follows when no strategy is set. It is a yardstick, not advice.
description: Buys one stake in an uptrend that is not overbought, and leaves at -3%, at +4.5% or after a day.
params:
  fast: {value: 24, min: 6, max: 60, step: 6}
  slow: {value: 96, min: 72, max: 288, step: 24}
  rsi_max: {value: 60, min: 50, max: 70, step: 5}
enter: ema(close, fast) > ema(close, slow) and rsi(close, 14) < rsi_max
settings:
  trading: {stop_loss_pct: 3, take_profit_pct: 4.5, max_hold: 24h}
  protections: {open_positions: false}
