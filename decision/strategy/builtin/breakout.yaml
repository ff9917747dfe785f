description: Buys a 20-day high in an uptrend, risks 1% of equity, and trails by three ATRs.
timeframe: 1d
params:
  days: {value: 20, min: 10, max: 100, step: 5}
  exit_days: {value: 10, min: 5, max: 50, step: 5}
  atrs: {value: 3, min: 1.5, max: 5, step: 0.5}
  risk: 0.01                         # the share of equity that is lost if the first stop is met
values:
  top: highest(high, days)[1]        # [1] leaves out the candle that has just closed
  bottom: lowest(low, exit_days)[1]
  room: atrs * atr(14)
enter: close > top and close > sma(close, 200)
exit: close < bottom
size: equity * risk * close / room
stop: close - room
trail: close - room
