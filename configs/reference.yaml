# A yardstick for comparing backtesters, not advice: it loses its costs.
#
#   zqagent backtest --config configs/reference.yaml --candles WETH=FILE
#
# On hourly candles, buy 100 dollars' worth whenever flat, EMA-24 is above EMA-96
# and RSI-14 is below 60. Leave at -3%, at +4.5% or after 24 hours.

llm:
  provider: rules

trading:
  base: USDC
  stake_amount: "100"
  timeframe: 1h
  stop_loss_pct: 3
  take_profit_pct: 4.5
  max_hold: 24h
  max_drift_bps: 10000     # buy at the next open, wherever it is

learning:
  enabled: false

protections:
  cooldown_candles: 0
  stoploss_guard_trades: 0
  daily_loss_pct: 0
  max_drawdown_pct: 0
  max_cost_pct: 0

backtest:
  fee_pct: 0.125
  slippage_pct: 0
  gas_usd: 0
  pool_depth_usd: 0
  wallet_stakes: 100       # so that losses never leave it short of a stake
