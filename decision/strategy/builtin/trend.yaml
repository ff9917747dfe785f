# The rule of Zarattini, Pagani and Barbon, "Catching Crypto Trends" (2025), without leverage.
description: Holds more of a token the more of nine breakouts are on, and less the more volatile it is.
timeframe: 1d
params:
  target_volatility: {value: 0.25, min: 0.1, max: 0.6, step: 0.05}   # a year's, so 0.25 is 25%
  volatility_days: {value: 90, min: 30, max: 180, step: 30}
values:
  # Each breakout is 1 from a close at the top of that many days, until its trailing stop is met.
  strength: >
    mean(breakout(5), breakout(10), breakout(20), breakout(30), breakout(60),
    breakout(90), breakout(150), breakout(250), breakout(360))
  yearly_volatility: volatility(volatility_days)
weight: strength * min(1, target_volatility / yearly_volatility)
