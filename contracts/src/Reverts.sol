// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice Every reason for which these contracts refuse a call.
/// @dev Amounts are in a token's smallest unit, USD figures in whole dollars, times in Unix seconds.
interface Reverts {
    // Who may call.
    error NotOwner(address caller);
    error NotFactory(address caller);
    error NotVault(address caller);
    error ForeignOwner(address given, address owner);
    error NoSession(address agent);
    error SessionExpired(address agent, uint256 expiresAt);

    // What an agent may call.
    error TargetNotAllowed(address target);
    error OperationNotAllowed(bytes4 selector);
    error RecipientNotVault(address to);
    error BadPath();
    error BadValue(uint256 value, uint256 expected);
    error LengthMismatch();

    // The order.
    error ZeroAmount();
    error ZeroDecisionId();
    error HeadMoved(bytes32 head, bytes32 expected);
    error DeadlinePassed(uint256 deadline, uint256 timestamp);
    error TokenNotListed(address token);
    error InsufficientBalance(uint256 balance, uint256 needed);
    error NoPosition(address token);
    error PositionChanged(address token);

    // The fill.
    error NothingSwapped();
    error Overspent(uint256 spent, uint256 amountIn);
    error OutputTooLow(uint256 received, uint256 minimum);
    error BelowOracleFloor(uint256 received, uint256 floor);

    // The session's limits.
    error PerTxLimitExceeded(uint256 valueUSD, uint256 limitUSD);
    error DailyLimitExceeded(uint256 valueUSD, uint256 availableUSD);
    error PositionTooLarge(uint256 sharePct, uint256 limitPct);
    error LossBudgetExceeded(uint256 chargeUSD, uint256 leftUSD);

    // Savings.
    error SellOnlySession(address agent);
    error SavingsOff();
    error SavingsMoved(uint256 moves, uint256 expected);
    error RedemptionFailed(uint256 amount);

    // The oracles.
    error BadPrice(address feed, int256 answer);
    error StalePrice(address feed, uint256 age, uint256 maxAge);
    error FuturePrice(address feed, uint256 updatedAt, uint256 timestamp);
    error SequencerDown();
    error SequencerGrace(uint256 resumesAt);

    // The owner's settings.
    error ZeroAddress();
    error NotAContract(address account);
    error BadExpiry(uint256 expiresAt, uint256 timestamp);
    error LimitTooLarge(uint256 limitUSD, uint256 greatestUSD);
    error BadPositionSize(uint256 pct);
    error BadSlippage(uint256 bps);
    error BadLeverage(uint256 leverage);
    error SwapNotGranted(bytes4 operation, address protocol);
    error BaseNotListable(address token);
    error TooManyDecimals(address account, uint256 decimals);
    error ZeroMaxAge();
    error TooManyTokens(uint256 greatest);
    error BadDeviation(uint256 bps);
    error WrongLenderAsset(address asset, address base);
    error ForeignPredecessor(address vault, address owner);
    error PredecessorSwapped(uint256 swaps, uint256 expected);
    error AlreadyUpgraded();
    error WrongVaultCode();
    error NotInstalled();
}
