description: Buys a sharp fall within an uptrend, risks 2% of equity, and sells the first bounce.
timeframe: 1d
params:
  rsi_days: {value: 2, min: 2, max: 6, step: 1}
  oversold: {value: 10, min: 5, max: 30, step: 5}
  bounce_days: {value: 5, min: 3, max: 15, step: 1}
  risk: 0.02                         # the share of equity that is lost if the stop is met
values:
  uptrend: close > sma(close, 200)
  strength: rsi(close, rsi_days)
  room: 3 * atr(14)
enter: uptrend and strength < oversold
exit: close > sma(close, bounce_days) or held >= 10
size: equity * risk * close / room
stop: close - room
