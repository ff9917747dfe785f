// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Reverts} from "./Reverts.sol";
import {Listings} from "./Listings.sol";
import {SwapIntent} from "./SwapIntent.sol";
import {BPS, DOLLAR, Settings, Terms, USD} from "./Types.sol";

/// @notice Agents' sessions and their dollar limits, shared by all of a deployment's vaults.
contract PermissionManager is Listings {
    /// @dev One storage slot, since every buy reads and writes it.
    struct Session {
        uint40 expiresAt; // zero when there is no session
        uint40 dailyLimitUSD;
        uint40 perTxLimitUSD;
        uint8 maxPositionSizePct;
        uint16 maxSlippageBps;
        uint72 spent; // with 8 decimals, or small buys would each cost a dollar; as of spentAt
        uint40 spentAt;
    }

    uint256 private constant LIMIT_USD_MAX = type(uint40).max;

    address public immutable factory;
    address public immutable swapIntent;

    mapping(address agent => Session) private granted;

    event SessionCreated(address indexed agent, uint256 expiresAt);
    event SessionRevoked(address indexed agent);
    event BuyToleranceSet(uint16 bps);

    constructor(Settings memory settings) Listings(settings) {
        factory = msg.sender;
        swapIntent = address(new SwapIntent(this, settings.base, settings.weth));
    }

    /// @notice Grants a session, replacing the agent's present one and forgetting its spend. One that may
    /// buy also starts the loss budget anew. One whose dollar limits are zero may only sell, and does not.
    /// @dev The lists must name executeSwap and the swap intent. Other entries grant nothing.
    function createSession(
        address agent,
        uint256 expiresAt,
        uint256 dailyLimitUSD,
        uint256 perTxLimitUSD,
        uint256 maxPositionSizePct,
        uint256 maxSlippageBps,
        uint256 maxLeverage,
        bytes4[] memory allowedOperations,
        address[] memory allowedProtocols
    ) external onlyOwner {
        if (agent == address(0)) revert Reverts.ZeroAddress();
        if (expiresAt <= block.timestamp) revert Reverts.BadExpiry(expiresAt, block.timestamp);
        if (expiresAt > type(uint40).max) revert Reverts.BadExpiry(expiresAt, block.timestamp);
        if (dailyLimitUSD > LIMIT_USD_MAX) revert Reverts.LimitTooLarge(dailyLimitUSD, LIMIT_USD_MAX);
        if (perTxLimitUSD > LIMIT_USD_MAX) revert Reverts.LimitTooLarge(perTxLimitUSD, LIMIT_USD_MAX);
        if (maxPositionSizePct > 100) revert Reverts.BadPositionSize(maxPositionSizePct);
        if (maxSlippageBps >= BPS) revert Reverts.BadSlippage(maxSlippageBps);
        if (maxLeverage != 1) revert Reverts.BadLeverage(maxLeverage);
        _requireSwapGranted(allowedOperations, allowedProtocols);

        granted[agent] = Session({
            expiresAt: uint40(expiresAt),
            dailyLimitUSD: uint40(dailyLimitUSD),
            perTxLimitUSD: uint40(perTxLimitUSD),
            maxPositionSizePct: uint8(maxPositionSizePct),
            maxSlippageBps: uint16(maxSlippageBps),
            spent: 0,
            spentAt: uint40(block.timestamp)
        });
        if (_mayBuy(granted[agent])) grants++;
        emit SessionCreated(agent, expiresAt);
    }

    function setBuyTolerance(uint16 bps) external onlyOwner {
        buyToleranceBps = bps;
        emit BuyToleranceSet(bps);
    }

    /// @notice Ends a session at once. Revoking one that does not exist succeeds too.
    function revokeSession(address agent) external onlyOwner {
        delete granted[agent];
        emit SessionRevoked(agent);
    }

    function addVault(address vault) external {
        if (msg.sender != factory) revert Reverts.NotFactory(msg.sender);
        isVault[vault] = true;
    }

    /// @notice Called by a vault before an agent's swap. A buy is charged its whole amountIn.
    /// @param boughtAt When the vault last bought the token. A session may sell what was bought before it
    /// expired until it is revoked, so that a stop-loss outlasts it.
    /// @return terms What the vault must hold the fill to.
    function authorize(address agent, address token, bool buy, uint256 amountIn, uint256 boughtAt)
        external
        returns (Terms memory terms)
    {
        if (!isVault[msg.sender]) revert Reverts.NotVault(msg.sender);
        Session memory session = _sessionAt(agent, buy ? block.timestamp : boughtAt);
        terms.listing = requireListing(token);
        (terms.token, terms.base) = _prices(terms.listing, buy);
        terms.maxSlippageBps = buy ? Math.min(session.maxSlippageBps, buyToleranceBps) : session.maxSlippageBps;
        (terms.maxPositionSizePct, terms.grant) = (session.maxPositionSizePct, grants);
        if (buy) _charge(agent, session, Math.ceilDiv(amountIn * terms.base.unitValue, DOLLAR / USD));
    }

    /// @notice Called by a vault before an agent moves savings, which takes a live session that may buy.
    function authorizeSaving(address agent) external view returns (Terms memory terms) {
        if (!_mayBuy(_sessionAt(agent, block.timestamp))) revert Reverts.SellOnlySession(agent);
        (uint256 usd18,) = baseAnswer();
        (terms.base, terms.grant) = (_basePrice(usd18), grants);
    }

    function hasActiveSession(address agent) external view returns (bool) {
        return block.timestamp < granted[agent].expiresAt;
    }

    /// @notice A session as last stored; all zeros when there is none. Its spend is rounded up.
    function sessions(address account)
        external
        view
        returns (
            address agent,
            uint256 expiresAt,
            uint256 dailyLimitUSD,
            uint256 perTxLimitUSD,
            uint256 maxPositionSizePct,
            uint256 maxSlippageBps,
            uint256 maxLeverage,
            uint256 dailySpentUSD,
            uint256 lastResetTimestamp
        )
    {
        Session memory session = granted[account];
        if (session.expiresAt != 0) (agent, maxLeverage) = (account, 1);
        expiresAt = session.expiresAt;
        dailyLimitUSD = session.dailyLimitUSD;
        perTxLimitUSD = session.perTxLimitUSD;
        maxPositionSizePct = session.maxPositionSizePct;
        maxSlippageBps = session.maxSlippageBps;
        dailySpentUSD = _usdUp(session.spent);
        lastResetTimestamp = session.spentAt;
    }

    /// @notice The spend that counts against the daily limit now, in whole dollars, rounded up.
    function spentUSD(address agent) external view returns (uint256) {
        return _usdUp(_spentNow(granted[agent]));
    }

    function _sessionAt(address agent, uint256 time) private view returns (Session memory session) {
        session = granted[agent];
        // Zero marks an absent session, and only the owner writes it.
        // slither-disable-next-line incorrect-equality
        if (session.expiresAt == 0) revert Reverts.NoSession(agent);
        if (time >= session.expiresAt) revert Reverts.SessionExpired(agent, session.expiresAt);
    }

    function _mayBuy(Session memory session) private pure returns (bool) {
        return session.dailyLimitUSD != 0 && session.perTxLimitUSD != 0;
    }

    function _charge(address agent, Session memory session, uint256 cost) private {
        uint256 perTx = session.perTxLimitUSD;
        if (cost > perTx * USD) revert Reverts.PerTxLimitExceeded(_usdUp(cost), perTx);
        uint256 spent = _spentNow(session);
        uint256 available = session.dailyLimitUSD * USD - spent;
        if (cost > available) revert Reverts.DailyLimitExceeded(_usdUp(cost), available / USD);
        // The sum is at most LIMIT_USD_MAX * USD, which is below 2^67.
        Session storage stored = granted[agent];
        (stored.spent, stored.spentAt) = (uint72(spent + cost), uint40(block.timestamp));
    }

    /// @dev The limit refills evenly over a day, so no moment lets it be spent twice.
    function _spentNow(Session memory session) private view returns (uint256) {
        uint256 refill = (block.timestamp - session.spentAt) * session.dailyLimitUSD * USD / 1 days;
        return Math.saturatingSub(session.spent, refill);
    }

    function _usdUp(uint256 spend) private pure returns (uint256) {
        return Math.ceilDiv(spend, USD);
    }

    function _requireSwapGranted(bytes4[] memory operations, address[] memory protocols) private view {
        bytes4 operation = SwapIntent.executeSwap.selector;
        uint256 i = 0;
        while (i < operations.length && operations[i] != operation) i++;
        if (i == operations.length) revert Reverts.SwapNotGranted(operation, swapIntent);
        i = 0;
        while (i < protocols.length && protocols[i] != swapIntent) i++;
        if (i == protocols.length) revert Reverts.SwapNotGranted(operation, swapIntent);
    }
}
