description: Buys at every candle, up to three times, and sells a quarter at its first profit of 2%.
timeframe: 1h
enter: close > 0
max_buys: 3
size: 200
reduce: 'profit_pct > 2 and sales == 0 ? 0.25 : 0'
stop: close * 0.9
