# A dry run: real quotes, a paper wallet, no key. Every value that is not
# commented out is the default. docs/configuration.md lists all the settings.
#
#   RPC_URL=https://… zqagent run --config configs/example.yaml
#
# Keep secrets out of this file: set RPC_URL, REDIS_URL, PRIVATE_KEY and
# OPENAI_API_KEY, or their _FILE forms.

# network: base            # by default from the node's chain id
# redis_url: redis://localhost:6379
# vault_address: "0x…"     # a live run needs a vault, a key and Redis
dry_run: true              # real swaps need an explicit false
interval: 60s              # exits are checked this often

trading:
  base: USDC               # what buys spend and profit is counted in
  tokens: [WETH]
  stake_amount: "100"      # of the base, for each buy
  timeframe: 1h            # one decision for each token and candle
  min_confidence: 70
  slippage_bps: 100        # 100 basis points are 1%
  stop_loss_pct: 3
  take_profit_pct: 4.5
  max_hold: 24h
  max_open_trades: 3

market:
  source: oracle           # or binance, coinbase, kraken, geckoterminal

llm:
  # Without a model, a dry run decides by a fixed rule.
  # model: the-name-on-your-server
  base_url: https://api.openai.com/v1
  temperature: 0
  daily_budget_usd: 2

learning:
  enabled: true
  funding_gate: false
