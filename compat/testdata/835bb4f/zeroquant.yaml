# The settings of ZeroQuant's reference agent: it spends ether, 0.1 a trade, and
# decides every minute. That is 1,440 model calls a day for each token, so mind
# llm.daily_budget_usd.
#
# A live run also takes RPC_URL, REDIS_URL, PRIVATE_KEY, VAULT_ADDRESS,
# FACTORY_ADDRESS, PERMISSION_MANAGER_ADDRESS, SWAP_INTENT_ADDRESS,
# OPENAI_API_KEY and ZQ_LLM_MODEL from the environment.

dry_run: true              # real swaps need an explicit false
interval: 60s

trading:
  base: WETH               # idle money rides ether, and profit is counted in it
  tokens: [USDC]           # on every preset; add others under chain.tokens
  stake_amount: "0.1"
  timeframe: 1m
  min_confidence: 70
  slippage_bps: 100
