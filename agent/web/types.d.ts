// The parts of the API's answers that the page reads. static/openapi.yaml has them whole.

interface Health { name: string; dry_run: boolean; ready: boolean; state: string; reason: string }
interface Sample { time: number; profit: number; hold: number; prices: Record<string, number> }
interface Setup { name: string; status: string; score: number; outcomes: number; wins: number; mean_return_pct: number }
interface TokenStatus { token: string; price: number; setup: Setup | null; why: string[] }

interface Position {
  id: string; token: string; amount: string; entry_price: number; price: number; unrealized: number;
  stop_price: number; target_price: number; sell_by: string | null;
}

interface Status {
  key: string; chain_id: number; provider: string; base: string; block: number; value_usd: number;
  balances: Record<string, string>; positions: Position[]; tokens: TokenStatus[] | null;
  performance: { total_trades: number; wins: number; win_rate: number; profit: string };
  not_trading: string[]; next_decision: string | null; alerts: { key: string; message: string }[];
  session?: { active: boolean; expires_at: number; per_tx_limit: string; daily_limit: string; daily_spent: string };
  model_bill: { total_usd: string; today_usd: string; calls: number; calls_today: number; unpriced_calls: number };
}

interface Overview {
  status: Status; demo: string; stopped: boolean; selling: string[]; stake: number; fills: number; gas_money: string;
  model_budget: { daily_usd: number; daily_calls: number }; history: Sample[]; setups: Record<string, Setup[]>;
}

interface Fill {
  id?: string; time: string; action: string; token: string; amount: string; base?: string; value: string; price: number;
  gas_cost: string; setup?: string; exit_reason?: string; profit: string | null; block: number; tx_hash?: string; note?: string;
}

interface Decision {
  id: string; time: number; token: string; price: number; provider: string; action: string; confidence: number;
  reasoning: string; error?: string; gate?: string; detail?: string; cursor?: string;
}

interface Message { role: string; content: string; calls?: { name: string; arguments: string }[] }

interface Step {
  message?: Message; failure?: string; invalid?: string; results?: { output?: string; error?: string }[];
  attempts?: { model: string; input_tokens?: number; output_tokens?: number; cost?: string; error?: string }[];
}

interface Story extends Decision {
  setup_name: string; in_flight: string[]; transactions: Fill[]; outcome: Fill | null; opened_by?: string; open: boolean;
  order?: { amount_in: string; min_out: string; deadline: number };
  trace?: { rule?: { ema_24: number; ema_96: number; rsi_14: number }; prompt?: Message[]; steps?: Step[] };
}

/** What may go inside an element. Strings always become text. */
type Child = Node | string | false | null | undefined;
