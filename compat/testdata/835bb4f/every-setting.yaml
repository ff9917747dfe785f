# Every setting, at another value than its default. Recording a release copies this
# file, and fails until a new setting is added here. It is only ever loaded, never run.
network: mychain
rpc_url: [https://first.invalid, https://second.invalid]
rpc_calls_per_second: 25
public_exits: true
private_rpc_url: https://private.invalid
redis_url: redis://redis.invalid:6379/2
vault_address: "0x1111111111111111111111111111111111111111"
factory_address: "0x2222222222222222222222222222222222222222"
permission_manager_address: "0x3333333333333333333333333333333333333333"
swap_intent_address: "0x4444444444444444444444444444444444444444"
# private_key excludes keystore_file, so it is tried as a variable only.
keystore_file: /etc/zqagent/key.json
keystore_password: not-a-real-password
allow_owner_key: true
allow_forceenter: true
dry_run: false
dry_run_wallet: "25"
decision_max_mb: 50
strategy: pullback
strategy_params: fast=12
inputs:
  - {name: funding, preset: binance_funding, symbol: BTCUSDT, delay: 1h, max_age: 2d}
  - {name: own, description: My own series., file: /etc/zqagent/own.csv, column: score}
  - {name: web, url: "https://input.invalid/x", path: data.0.value, time_path: data.0.time, api_key: not-a-real-input-key, api_key_header: X-Key}
name: every
interval: 500ms
decision_retention: 7d
lease_ttl: 1m30s
log_level: debug
heartbeat_url: https://monitor.invalid/ping
trading:
  base: WETH
  tokens: [USDC, LINK]
  stake_amount: "0.3"
  timeframe: 4h
  min_confidence: 55
  slippage_bps: 50
  stop_loss_pct: 2.5
  take_profit_pct: 6
  trailing_stop_pct: 1.5
  max_hold: 36h
  max_open_trades: 2
  max_drift_bps: 75
  max_pool_gap_bps: 150
  deadline: 5m
  approval: true
  approval_timeout: 2h
market:
  source: geckoterminal
  url: https://mirror.invalid
  network: mynet
  oracle_requests_max: 100
  history: [{symbol: LINK, file: /etc/zqagent/link.csv}]
  pairs: [{symbol: LINK, pair: "0x5555555555555555555555555555555555555555"}]
llm:
  provider: openai
  base_url: https://model.invalid/v1
  api_key: not-a-real-model-key
  model: first
  temperature: 0.2
  timeout: 45s
  daily_budget_usd: 1.25
  daily_calls: 500
  input_usd_per_million_tokens: 0.15
  output_usd_per_million_tokens: 0.6
  max_tokens: 1000
  reasoning_effort: low
  response_format: json_object
  retries: 1
  repairs: 3
  max_steps: 6
  instructions_file: /etc/zqagent/strategy.txt
  notes_dir: /etc/zqagent/notes
  fallbacks:
    - model: second
      base_url: https://fallback.invalid/v1
      api_key: not-a-real-fallback-key
      input_usd_per_million_tokens: 1
      output_usd_per_million_tokens: 2
  role: confirm
  brief: {candles: 8, other_tokens: 2, trades: 3, patterns: 3, memories: 2, strategy_lines: 10, tool_tokens: 1000}
  mcp:
    - {name: news, tools: [headlines], url: "https://tools.invalid/mcp", api_key: not-a-real-tool-key, timeout: 5s}
  embedding:
    model: third
    base_url: https://embedding.invalid/v1
    api_key: not-a-real-embedding-key
    usd_per_million_tokens: 0.02
learning:
  enabled: false
  funding_gate: true
  veto: false
protections:
  cooldown_candles: 2
  stoploss_guard_trades: 4
  stoploss_guard_lock: 6h
  daily_loss_pct: 4
  max_drawdown_pct: 10
  max_drawdown_lock: 3d
  low_profit_trades: 5
  low_profit_lock: 8h
  max_cost_pct: 0.75
  open_positions: true
guard:
  address: "0x5656565656565656565656565656565656565656"
  grace: 5m
  # private_key excludes keystore_file here too.
  keystore_file: /etc/zqagent/guard.json
  keystore_password: not-a-real-guard-password
  dir: /var/lib/zqagent-guard
  heartbeat_url: https://monitor.invalid/guard
backtest:
  fee_pct: 0.3
  slippage_pct: 0.1
  gas_usd: 0.5
  pool_depth_usd: 5000000
  wallet_stakes: 20
  budget_usd: 3
  max_calls: 2000
  cache_dir: /var/cache/zqagent
gas:
  max_fee_gwei: 20
  exit_max_fee_gwei: 80.5
  reprice_after: 15s
  exit_max_cost_pct: 5
snapshots:
  interval: 5m
  dir: /var/lib/zqagent
api:
  listen: 127.0.0.1:0
  token: not-a-real-api-token
notify:
  telegram:
    token: "123456:not-a-real-bot-token"
    chat_id: -100123
    commands: false
    api_url: https://telegram.invalid
  discord_url: https://discord.invalid/hook
  slack_url: https://slack.invalid/hook
  webhook_url: https://webhook.invalid/hook
  fills: false
  daily_summary: false
  recover_after: 2m
  remind_after: 3h
chain:
  id: 31337
  rollup: optimism
  # confirm_after excludes confirmations, so it is tried as a variable only.
  confirmations: 4
  stall_after: 90s
  v2_router: "0x6666666666666666666666666666666666666666"
  v3_router: "0x7777777777777777777777777777777777777777"
  v3_quoter: "0x8888888888888888888888888888888888888888"
  sequencer_feed: "0x9999999999999999999999999999999999999999"
  tokens:
    - symbol: LINK
      address: "0x1212121212121212121212121212121212121212"
      feed: "0x3434343434343434343434343434343434343434"
      feed_max_age: 25h
      feed_deviation_bps: 100
      v3_fee_tier: 3000
