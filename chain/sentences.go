package chain

import "regexp"

const (
	regrant      = "the owner can grant other limits with `zqagent vault grant`"
	publishedUse = "an agent may only call executeSwap on the swap intent, paying the vault"
	awaitFeed    = "swaps resume when the feed does, and the owner can exit meanwhile with `zqagent vault sell`"
	checkToken   = "check that the token is not paused and has not blocked the vault"
)

// errorSentences says what each Solidity error means: the cause, then after a
// semicolon the remedy. {1:out} is argument 1 as an amount of the token received;
// the other kinds are in, ether, time and span.
var errorSentences = map[string]string{
	"NotOwner":   "only the owner may do this, and {0} is not the owner; use the owner's key",
	"NotFactory": "only the factory may register a vault, and {0} is not it; create vaults through the factory",
	"NotVault":   "{0} is not a vault of this deployment; check vault_address",
	"ForeignOwner": "this deployment makes vaults only for {1}, not for {0}; " +
		"make your own with `zqagent vault deploy`",
	"NoSession":      "the key {0} has no session; the owner can grant one with `zqagent vault grant`",
	"SessionExpired": "the session of {0} expired at {1:time}; the owner can renew it with `zqagent vault grant`",

	"TargetNotAllowed":    "the vault will not call {0} for an agent; " + publishedUse,
	"OperationNotAllowed": "the vault will not call the function {0} for an agent; " + publishedUse,
	"RecipientNotVault":   "the swap would pay {0}; " + publishedUse,
	"BadPath":             "the swap's path is not the base and one token; swap one listed token against the base",
	"BadValue": "the call carries {0:ether} where {1:ether} is expected; " +
		"send ether only to buy with WETH, and exactly the amount",
	"LengthMismatch": "the batch's lists differ in length; give one value and one calldata for each target",

	"ZeroAmount":     "the swap's amount is zero; give an amount above zero",
	"ZeroDecisionId": "the swap names no decision; give it a decision id that is not zero",
	"HeadMoved": "the token was swapped after this was decided, so its head is {0} and not {1}; " +
		"decide again from the present state",
	"DeadlinePassed": "the swap's deadline was {0:time} and the block is of {1:time}; quote and sign it again",
	"TokenNotListed": "the vault does not list {0}; the owner can list it with `zqagent vault token add`",
	"InsufficientBalance": "the vault holds {0:in} and {1:in} is needed; " +
		"deposit more with `zqagent vault deposit`, or use a smaller amount",
	"NoPosition": "agents have bought none of {0} that is still unsold; the rest is the owner's, " +
		"who can sell it with `zqagent vault sell`",
	"PositionChanged": "the position in {0} was sold or added to after this exit was decided; " +
		"decide again from the present state",

	"NothingSwapped": "the pool took nothing; check that it has liquidity near its price",
	"Overspent": "the swap took {0:in} from the vault where {1:in} was allowed; " +
		"the token or its router cannot be trusted, so delist it",
	"OutputTooLow": "the swap would return {0:out}, under its minimum of {1:out}; quote again, " +
		"or raise trading.slippage_bps",
	"BelowOracleFloor": "the swap would return {0:out}, under the {1:out} that the oracle's price " +
		"requires; wait for the pool and the feed to agree, or have the owner widen the tolerance or run " +
		"`zqagent vault sell`",

	"PerTxLimitExceeded": "the buy is worth ${0}, over the session's limit of ${1} a swap; " +
		"lower trading.stake_amount, or " + regrant,
	"DailyLimitExceeded": "the buy is worth ${0} and ${1} of the daily limit is left; " +
		"wait for it to refill, or " + regrant,
	"PositionTooLarge": "the token would be {0}% of the vault, over the session's limit of {1}%; " +
		"lower trading.stake_amount, or " + regrant,
	"LossBudgetExceeded": "this would take ${0} of the vault's loss budget, and ${1} is left; " +
		"the owner can start a new budget with `zqagent vault grant`",

	"SellOnlySession": "the key {0} may only sell; move savings with the agent's key",
	"SavingsOff":      "the vault has no lender; the owner can pin one with `zqagent vault savings on`",
	"SavingsMoved":    "savings have moved {0} times, and this was decided at {1}; decide again from the present state",
	"RedemptionFailed": "the lender did not pay out {0} units of the base; " +
		"it may be all lent out or paused, so spend only the plain base until it pays again",

	"BadPrice":       "the price feed {0} answers {1}, which is no price; " + awaitFeed,
	"StalePrice":     "the price feed {0} is {1:span} old, over its limit of {2:span}; " + awaitFeed,
	"FuturePrice":    "the price feed {0} is dated {1:time}, after the block's {2:time}; " + awaitFeed,
	"SequencerDown":  "the rollup's sequencer is reported down; swaps resume a while after it returns",
	"SequencerGrace": "the rollup's sequencer has only just come back; swaps resume at {0:time}",

	"ZeroAddress":  "an address is zero; give the owner's or the agent's address",
	"NotAContract": "{0} is no contract on this chain; check the address and the network",
	"BadExpiry": "a session cannot expire at {0:time} when the block is of {1:time}; " +
		"give a future time, in Unix seconds",
	"LimitTooLarge":   "a limit of ${0} is over the greatest, ${1}; give limits in whole dollars",
	"BadPositionSize": "a position cannot be {0}% of the vault; give at most 100",
	"BadSlippage":     "a tolerance of {0} basis points protects nothing; give less than 10000",
	"BadLeverage":     "a leverage of {0} is not offered; give 1",
	"SwapNotGranted":  "the session would allow no swap; include the operation {0} and the protocol {1}",
	"BaseNotListable": "{0} is the vault's base; list only the tokens to trade against it",
	"TooManyDecimals": "{0} has {1} decimals; use tokens and feeds with at most 18",
	"ZeroMaxAge":      "the feed's greatest age is zero; give one above its heartbeat",
	"TooManyTokens": "the vault already lists {0} tokens, which is the most; " +
		"remove one with `zqagent vault token remove`",
	"BadDeviation":       "a feed's deviation of {0} basis points is impossible; give less than 10000",
	"WrongLenderAsset":   "that lender takes {0}, and the vault's base is {1}; choose a lender of the base",
	"ForeignPredecessor": "the old vault {0} belongs to {1}; upgrade it as that owner",
	"PredecessorSwapped": "the old vault has made {0} swaps, and the upgrade was planned at {1}; " +
		"stop the agent and the guard, and run `zqagent vault upgrade` again",
	"AlreadyUpgraded": "the old vault's money has moved already; run `zqagent vault upgrade` again to finish",
	"WrongVaultCode":  "the factory was made for another vault; finish it with the zqagent that began it",
	"NotInstalled":    "the deployment is only half made; run `zqagent vault deploy` again",

	// The adapter's, for a route of several pools.
	"HopFilledInPart": "the pool {0} on the token's route ran out of liquidity after {1} of {2} units; " +
		"swap less, as `zqagent vault sell` can, or list another route with `zqagent vault token add`",
	"PathOutputTooLow": "the route would return {0:out}, under its minimum of {1:out}; quote again",
	"NotThisPath": "the adapter's path does not lead from {0} to {1}; " +
		"list the token again with `zqagent vault token add`",
	"PoolMissing":       "Uniswap V3 has no pool of {0} and {1} at the tier {2}; choose another path",
	"BadHopCount":       "a path of {0} tokens and {1} fees is not two or three pools; give one that is",
	"PriceLimitGiven":   "the adapter takes no price limit; give zero",
	"NotAPoolOfThePath": "{0} is no pool of the adapter's path, and asked it for money; do not trust that contract",

	// OpenZeppelin's, inside our contracts and in tokens.
	"SafeCastOverflowedIntToUint":    "a pool reported the impossible amount {0}; list another route",
	"SafeCastOverflowedUintDowncast": "{1} units is more than the vault can count in {0} bits; use a smaller amount",
	"SafeCastOverflowedIntDowncast":  "{1} units is more than the vault can count in {0} bits; use a smaller amount",
	"SafeCastOverflowedUintToInt":    "{0} units is more than a pool can swap; use a smaller amount",
	"ReentrancyGuardReentrantCall": "a token or a router called back into the vault during a swap; " +
		"it cannot be trusted, so delist it",
	"SafeERC20FailedOperation": "the token {0} refused a transfer or an approval; " + checkToken,
	"FailedCall":               "ether could not be paid out; check that the recipient accepts ether",
	"FailedDeployment":         "the vault could not be created; try again with more gas or another salt",
	"Create2EmptyBytecode":     "the vault's code is empty; finish the deployment with the zqagent that began it",
	"ERC20InsufficientBalance": "{0} holds {1} units of a token and {2} are needed; deposit more, " +
		"or use a smaller amount",
	"ERC20InsufficientAllowance": "{0} may spend {1} units of a token and {2} are needed; approve the whole amount",
	"ERC20InvalidSender":         "the token will not transfer from {0}; " + checkToken,
	"ERC20InvalidReceiver":       "the token will not transfer to {0}; " + checkToken,
	"ERC20InvalidApprover":       "the token takes no approval from {0}; " + checkToken,
	"ERC20InvalidSpender":        "the token takes no approval for {0}; " + checkToken,
	"EnforcedPause":              "the token is paused; wait for its issuer to resume it",
}

// textSentences covers contracts that revert with text. The first match wins.
var textSentences = []struct {
	pattern       *regexp.Regexp
	cause, remedy string
}{
	{regexp.MustCompile(`^UniswapV2Router: INSUFFICIENT_OUTPUT_AMOUNT$|^Too little received$`),
		"the pool would return less than the swap's minimum", "quote again, or raise trading.slippage_bps"},
	{regexp.MustCompile(`: EXPIRED$|^Transaction too old$`),
		"the swap's deadline has passed", "quote and sign it again"},
	{regexp.MustCompile(`INSUFFICIENT_LIQUIDITY$|^SPL$|^Unexpected error$`),
		"the pool is missing or has no liquidity for this swap", "choose another route or fee tier"},
	{regexp.MustCompile(`INSUFFICIENT_(INPUT|OUTPUT)_AMOUNT$|^AS$`),
		"the amount is too small for the pool", "use a larger amount"},
	{regexp.MustCompile(`^UniswapV2: K$|^IIA$`),
		"the pool received less than was sent, as happens when a token taxes transfers",
		"remove the token from trading.tokens"},
	{regexp.MustCompile(`TRANSFER(_FROM)?_FAILED$|^(STF|ST|TF|SA)$`),
		"Uniswap could not move a token", "check the vault's balance, and " + checkToken},
	{regexp.MustCompile(`^UniswapV2: LOCKED$|^LOK$`),
		"the pool is locked or not initialised", "choose another route or fee tier"},
	{regexp.MustCompile(`INVALID_PATH$|IDENTICAL_ADDRESSES$|ZERO_ADDRESS$`),
		"the swap's path is not two different tokens", "check trading.base and trading.tokens"},
	{regexp.MustCompile(`(?i)exceeds (balance|allowance)|insufficient.(balance|allowance)`),
		"the token's balance or allowance is too small", "deposit more, or use a smaller amount"},
	{regexp.MustCompile(`(?i)blacklist|blocklist|frozen|paused`),
		"the token is paused or has blocked an account in the swap", "ask its issuer"},
	{regexp.MustCompile(`(?i)not authori[sz]ed|unauthori[sz]ed|session`),
		"the vault does not let this key act", "the owner must grant it a session"},
}
