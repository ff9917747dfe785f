// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Reverts} from "./Reverts.sol";
import {IArbSys, IWETH} from "./External.sol";
import {PermissionManager} from "./PermissionManager.sol";
import {Routing} from "./Routing.sol";
import {SwapIntent} from "./SwapIntent.sol";
import {BPS, Listing, Price, Terms} from "./Types.sol";

/// @notice Holds the owner's money. The owner may do anything with it; an agent may only swap it
/// between the base and a listed token, near the oracle's price and within its session.
/// @dev Vaults are clones of one copy. All that they share is immutable, so none needs initializing.
/// @dev Safety: listed tokens report balances truthfully.
contract Vault is ReentrancyGuardTransient {
    /// @dev An order, then its outcome as that becomes known.
    struct Trade {
        bytes32 decisionId;
        address token;
        bool buy;
        uint8 tag;
        uint256 spent;
        uint256 received;
        uint256 tokenBalance;
        uint256 baseBalance;
        uint256 tokenPriceUSD;
        uint256 basePriceUSD;
        bytes32 head;
        uint64 sequence;
        uint64 previousBlock;
    }

    struct History {
        uint64 swaps;
        uint64 lastBlock;
    }

    address private constant ARB_SYS = address(100);

    address public immutable owner;
    PermissionManager public immutable permissionManager;
    address public immutable swapIntent;
    address public immutable base;
    address public immutable weth;
    /// @dev On Arbitrum block.number is an Ethereum height, useless for finding logs.
    bool private immutable onArbitrum;

    /// @notice The hash of a token's previous head and its last swap's decision id.
    mapping(address token => bytes32) public head;
    /// @notice How many swaps there have been, and the block of the last.
    History public history;

    /// @notice Amounts are changes in the vault's balances, and balances are those after the swap.
    /// Prices have 8 decimals, and are zero for the owner's sale. previousBlock leads to the swap before.
    event Swapped(
        bytes32 indexed decisionId,
        address indexed token,
        address indexed caller,
        bool buy,
        uint8 tag,
        uint256 amountIn,
        uint256 amountOut,
        uint256 tokenBalance,
        uint256 baseBalance,
        uint256 tokenPriceUSD,
        uint256 basePriceUSD,
        bytes32 head,
        uint64 sequence,
        uint64 previousBlock
    );

    /// @notice The owner made a call from the vault.
    event OperationExecuted(address indexed target, uint256 value, bytes4 selector);

    constructor(PermissionManager manager) {
        permissionManager = manager;
        owner = manager.owner();
        swapIntent = manager.swapIntent();
        base = manager.base();
        weth = manager.weth();
        onArbitrum = ARB_SYS.code.length != 0;
    }

    /// @dev Must stay empty: WETH pays out with only 2,300 gas.
    receive() external payable {}

    /// @notice Makes any call for the owner. For anyone else it must be an executeSwap that pays the vault.
    function execute(address target, uint256 value, bytes calldata data) external nonReentrant returns (bytes memory) {
        return _execute(target, value, data);
    }

    /// @notice Several of execute, all or none.
    function executeBatch(address[] memory targets, uint256[] memory values, bytes[] calldata calldatas)
        external
        nonReentrant
        returns (bytes[] memory results)
    {
        if (targets.length != values.length) revert Reverts.LengthMismatch();
        if (targets.length != calldatas.length) revert Reverts.LengthMismatch();
        results = new bytes[](targets.length);
        for (uint256 i = 0; i < targets.length; i++) {
            results[i] = _execute(targets[i], values[i], calldatas[i]);
        }
    }

    /// @notice An agent's swap that can happen at most once, however often it is sent.
    /// @param expectedHead The token's head when the decision was made.
    /// @param tag The setup or exit reason. The vault only reports it.
    function swap(
        address token,
        bool buy,
        uint256 amountIn,
        uint256 amountOutMin,
        uint256 deadline,
        bytes32 decisionId,
        bytes32 expectedHead,
        uint8 tag
    ) external nonReentrant returns (uint256 spent, uint256 received) {
        if (decisionId == 0) revert Reverts.ZeroDecisionId();
        if (head[token] != expectedHead) revert Reverts.HeadMoved(head[token], expectedHead);
        Trade memory trade = _order(token, buy);
        (trade.decisionId, trade.tag) = (decisionId, tag);
        _agentSwap(trade, amountIn, amountOutMin, deadline);
        return (trade.spent, trade.received);
    }

    /// @notice The owner's exit. It reads no oracle, so amountOutMin is its only protection.
    function sell(address token, uint256 amountIn, uint256 amountOutMin, uint256 deadline) external nonReentrant {
        if (msg.sender != owner) revert Reverts.NotOwner(msg.sender);
        Trade memory trade = _order(token, false);
        _fill(trade, permissionManager.requireListing(token), amountIn, amountOutMin, deadline);
        _record(trade);
    }

    function _execute(address target, uint256 value, bytes calldata data) private returns (bytes memory) {
        if (msg.sender == owner) return _ownerCall(target, value, data);
        if (target != swapIntent) revert Reverts.TargetNotAllowed(target);
        if (bytes4(data) != SwapIntent.executeSwap.selector) revert Reverts.OperationNotAllowed(bytes4(data));
        return _intentSwap(value, data[4:]);
    }

    function _ownerCall(address target, uint256 value, bytes calldata data) private returns (bytes memory) {
        if (value > address(this).balance) revert Reverts.InsufficientBalance(address(this).balance, value);
        emit OperationExecuted(target, value, bytes4(data));
        // Only the owner gets here.
        // slither-disable-next-line arbitrary-send-eth
        (bool ok, bytes memory result) = target.call{value: value}(data);
        if (!ok) LowLevelCall.bubbleRevert(result);
        return result;
    }

    /// @dev The call is decoded and never forwarded, so no byte of an agent's reaches another contract.
    function _intentSwap(uint256 value, bytes calldata arguments) private returns (bytes memory) {
        (uint256 amountIn, uint256 amountOutMin, address[] memory path, address to, uint256 deadline) =
            abi.decode(arguments, (uint256, uint256, address[], address, uint256));
        if (to != address(this)) revert Reverts.RecipientNotVault(to);
        (address token, bool buy) = Routing.side(path, base);
        Trade memory trade = _order(token, buy);
        // The value only says that the order is paid in ether; none is sent anywhere.
        uint256 inEther = buy && base == weth ? amountIn : 0;
        if (value != 0 && value != inEther) revert Reverts.BadValue(value, inEther);

        _agentSwap(trade, amountIn, amountOutMin, deadline);
        uint256[] memory amounts = new uint256[](2);
        (amounts[0], amounts[1]) = (trade.spent, trade.received);
        return abi.encode(amounts);
    }

    function _agentSwap(Trade memory trade, uint256 amountIn, uint256 amountOutMin, uint256 deadline) private {
        Terms memory terms = permissionManager.authorize(msg.sender, trade.token, trade.buy, amountIn);
        _fill(trade, terms.listing, amountIn, amountOutMin, deadline);
        _checkFloor(trade, terms);
        if (trade.buy) _checkPosition(trade, terms);
        (trade.tokenPriceUSD, trade.basePriceUSD) = (terms.token.usd, terms.base.usd);
        _record(trade);
    }

    /// @dev Swaps, and notes in the trade what the vault's own balances say happened.
    // Every caller holds the lock, so between the readings a balance can only be given to.
    // slither-disable-next-line reentrancy-balance
    function _fill(Trade memory trade, Listing memory listing, uint256 amountIn, uint256 amountOutMin, uint256 deadline)
        private
    {
        if (block.timestamp > deadline) revert Reverts.DeadlinePassed(deadline, block.timestamp);
        (address tokenIn, address tokenOut) = trade.buy ? (base, trade.token) : (trade.token, base);
        (uint256 heldIn, uint256 heldOut) = (_held(tokenIn), _held(tokenOut));
        if (amountIn > heldIn) revert Reverts.InsufficientBalance(heldIn, amountIn);
        if (_includesEther(tokenIn)) _wrap(Math.saturatingSub(amountIn, heldIn - address(this).balance));

        Routing.swap(listing, tokenIn, tokenOut, amountIn, address(this));

        (uint256 leftIn, uint256 nowOut) = (_held(tokenIn), _held(tokenOut));
        trade.spent = Math.saturatingSub(heldIn, leftIn);
        trade.received = nowOut - heldOut;
        (trade.baseBalance, trade.tokenBalance) = trade.buy ? (leftIn, nowOut) : (nowOut, leftIn);
        // A gift that hides the spend can only make this swap revert.
        // slither-disable-next-line incorrect-equality
        if (trade.spent == 0) revert Reverts.NothingSwapped();
        if (trade.spent > amountIn) revert Reverts.Overspent(trade.spent, amountIn);
        if (trade.received < amountOutMin) revert Reverts.OutputTooLow(trade.received, amountOutMin);
    }

    function _wrap(uint256 shortfall) private {
        // WETH is fixed at deployment, and credits the vault.
        // slither-disable-next-line arbitrary-send-eth
        if (shortfall != 0) IWETH(weth).deposit{value: shortfall}();
    }

    function _record(Trade memory trade) private {
        trade.head = keccak256(abi.encode(head[trade.token], trade.decisionId));
        head[trade.token] = trade.head;
        (trade.sequence, trade.previousBlock) = (history.swaps + 1, history.lastBlock);
        history = History(trade.sequence, uint64(onArbitrum ? IArbSys(ARB_SYS).arbBlockNumber() : block.number));
        emit Swapped(
            trade.decisionId,
            trade.token,
            msg.sender,
            trade.buy,
            trade.tag,
            trade.spent,
            trade.received,
            trade.tokenBalance,
            trade.baseBalance,
            trade.tokenPriceUSD,
            trade.basePriceUSD,
            trade.head,
            trade.sequence,
            trade.previousBlock
        );
    }

    function _held(address token) private view returns (uint256) {
        return IERC20(token).balanceOf(address(this)) + (_includesEther(token) ? address(this).balance : 0);
    }

    function _includesEther(address token) private view returns (bool) {
        return token == base && base == weth;
    }

    function _order(address token, bool buy) private pure returns (Trade memory trade) {
        (trade.token, trade.buy) = (token, buy);
    }

    /// @dev The floor follows what was spent, so a partial fill is held to the same price.
    function _checkFloor(Trade memory trade, Terms memory terms) private pure {
        (Price memory sold, Price memory bought) = trade.buy ? (terms.base, terms.token) : (terms.token, terms.base);
        uint256 floor =
            Math.ceilDiv(trade.spent * sold.unitValue * (BPS - terms.maxSlippageBps), bought.unitValue * BPS);
        if (trade.received < floor) revert Reverts.BelowOracleFloor(trade.received, floor);
    }

    function _checkPosition(Trade memory trade, Terms memory terms) private pure {
        uint256 position = trade.tokenBalance * terms.token.unitValue;
        uint256 sharePct = Math.ceilDiv(position * 100, position + trade.baseBalance * terms.base.unitValue);
        if (sharePct > terms.maxPositionSizePct) revert Reverts.PositionTooLarge(sharePct, terms.maxPositionSizePct);
    }
}
