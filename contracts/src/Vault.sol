// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Reverts} from "./Reverts.sol";
import {Custody} from "./Custody.sol";
import {LossBudget} from "./LossBudget.sol";
import {PermissionManager} from "./PermissionManager.sol";
import {Positions} from "./Positions.sol";
import {Routing} from "./Routing.sol";
import {Savings} from "./Savings.sol";
import {SwapIntent} from "./SwapIntent.sol";
import {BPS, Listing, Price, Terms} from "./Types.sol";

/// @notice Holds the owner's money. The owner may do anything with it. An agent may only buy a listed token
/// with the base and sell what was so bought, near the oracle's price and within its session and the loss
/// budget, and move the base to and from the owner's lender.
/// @dev Safety: listed tokens report balances truthfully.
contract Vault is LossBudget, Positions, Savings, ReentrancyGuardTransient {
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
        uint256 positionBefore;
        uint256 charge;
        bool adopted;
    }

    struct History {
        uint64 swaps;
        uint64 lastBlock;
    }

    /// @dev The tag of a buy through the published interface: one that no strategy of ours made.
    uint8 private constant BY_HAND = 0x80;

    uint256 public constant version = 2;
    address public immutable swapIntent;

    /// @notice The hash of a token's previous head and its last swap's decision id.
    mapping(address token => bytes32) public head;
    /// @notice How many swaps there have been, and the block of the last.
    History public history;
    /// @notice Whether the predecessor's money has arrived.
    bool public upgraded;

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

    /// @notice Follows each Swapped, with the token's position before it, the savings' principal after it, and
    /// its charge to the loss budget. An adoption moved nothing: the owner stated its amounts and prices.
    event Accounted(uint64 indexed sequence, uint256 positionBefore, int256 principal, uint256 charge, bool adopted);

    /// @notice An agent moved savings. previousBlock leads to the move before.
    event Saved(
        address indexed caller, bool deposit, uint256 amount, uint256 charge, uint48 move, uint48 previousBlock
    );

    /// @notice The owner made a call from the vault.
    event OperationExecuted(address indexed target, uint256 value, bytes4 selector);

    constructor(PermissionManager manager) Custody(manager) {
        swapIntent = manager.swapIntent();
    }

    // State changes after calls throughout. Whatever makes such a call holds the lock, and of the functions
    // that write, only the owner's go without it.
    // slither-disable-start reentrancy-eth

    /// @dev Must stay empty: WETH pays out with only 2,300 gas.
    receive() external payable {}

    /// @notice Makes any call for the owner. For anyone else it must be an executeSwap that pays the vault.
    function execute(address target, uint256 value, bytes calldata data) external nonReentrant returns (bytes memory) {
        return _execute(target, value, data);
    }

    /// @notice Several of execute, all or none. It takes ether, which its calls can then pay out.
    function executeBatch(address[] calldata targets, uint256[] calldata values, bytes[] calldata calldatas)
        external
        payable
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

    /// @notice An agent's swap that can happen at most once, however often it is sent. A sale is cut to
    /// the position, with its minimum in proportion.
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
        if (head[token] != expectedHead) revert Reverts.HeadMoved(head[token], expectedHead);
        Trade memory trade = _decision(token, buy, decisionId, tag);
        _agentSwap(trade, amountIn, amountOutMin, deadline);
        return (trade.spent, trade.received);
    }

    /// @notice An agent's sale of the whole position, whatever other sales have left of it. It too happens once.
    /// @param amountIn The amount for which amountOutMin is meant.
    /// @param lastBuy The position's, padded on the right, when the decision was made.
    function exit(
        address token,
        uint256 amountIn,
        uint256 amountOutMin,
        uint256 deadline,
        bytes32 decisionId,
        bytes32 lastBuy,
        uint8 tag
    ) external nonReentrant {
        if (positions[token].lastBuy != lastBuy) revert Reverts.PositionChanged(token);
        if (amountIn == 0) revert Reverts.ZeroAmount();
        Trade memory trade = _decision(token, false, decisionId, tag);
        uint256 whole = trade.positionBefore;
        _agentSwap(trade, whole, Math.ceilDiv(amountOutMin * whole, amountIn), deadline);
        positions[token].lastBuy = bytes11(trade.head);
    }

    /// @notice An agent's deposit with the lender, or redemption. A buy redeems what it needs by itself.
    /// @param expectedMoves The count of moves when this was decided, so that it happens at most once.
    function save(bool deposit, uint256 amount, uint256 expectedMoves, uint256 deadline) external nonReentrant {
        Terms memory terms = permissionManager.authorizeSaving(msg.sender);
        if (moves != expectedMoves) revert Reverts.SavingsMoved(moves, expectedMoves);
        _checkDeadline(deadline);
        uint256 loss = _move(deposit, amount) * terms.base.unitValue * (BPS + terms.base.deviationBps);
        uint256 worth = (_held(base) + _worth(lent.shares)) * terms.base.unitValue;
        uint256 charge = _chargeLossWithinLimit(terms.grant, Math.ceilDiv(loss, BPS), worth);
        emit Saved(msg.sender, deposit, amount, charge, ++moves, lastMoveBlock);
        lastMoveBlock = _blockNumber();
    }

    /// @notice The owner's exit. It reads no oracle, so amountOutMin is its only protection.
    function sell(address token, uint256 amountIn, uint256 amountOutMin, uint256 deadline) external nonReentrant {
        if (msg.sender != owner) revert Reverts.NotOwner(msg.sender);
        Trade memory trade = _order(token, false);
        _fill(trade, permissionManager.requireListing(token), amountIn, amountOutMin, deadline);
        _record(trade);
    }

    /// @notice Hands some of the owner's tokens to the position, and records that as a buy at a stated cost.
    /// @param tokenPriceUSD With basePriceUSD, the entry price from which a stop-loss is measured.
    function adopt(
        address token,
        uint256 amount,
        uint256 cost,
        uint256 tokenPriceUSD,
        uint256 basePriceUSD,
        bytes32 decisionId,
        uint8 tag
    ) external onlyOwner {
        // slither-disable-next-line unused-return
        permissionManager.requireListing(token);
        if (amount == 0) revert Reverts.ZeroAmount();
        Trade memory trade = _decision(token, true, decisionId, tag);
        trade.baseBalance = _held(base);
        uint256 ownersShare = trade.tokenBalance - trade.positionBefore;
        if (amount > ownersShare) revert Reverts.InsufficientBalance(ownersShare, amount);
        (trade.spent, trade.received, trade.adopted) = (cost, amount, true);
        (trade.tokenPriceUSD, trade.basePriceUSD) = (tokenPriceUSD, basePriceUSD);
        _record(trade);
    }

    /// @notice Begins the batch that moves the predecessor's money and positions here. It lets that happen
    /// once, and only while the predecessor has made no swap that the batch does not know of.
    function upgrade(uint256 expectedSwaps) external onlyOwner {
        if (upgraded) revert Reverts.AlreadyUpgraded();
        // slither-disable-next-line unused-return
        (uint256 swaps,) = Vault(payable(predecessor)).history();
        if (swaps != expectedSwaps) revert Reverts.PredecessorSwapped(swaps, expectedSwaps);
        upgraded = true;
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
        _cutPositions();
        _noteShares();
        return result;
    }

    /// @dev The call is decoded and never forwarded, so no byte of an agent's reaches another contract.
    function _intentSwap(uint256 value, bytes calldata arguments) private returns (bytes memory) {
        (uint256 amountIn, uint256 amountOutMin, address[] memory path, address to, uint256 deadline) =
            abi.decode(arguments, (uint256, uint256, address[], address, uint256));
        if (to != address(this)) revert Reverts.RecipientNotVault(to);
        (address token, bool buy) = Routing.side(path, base);
        Trade memory trade = _order(token, buy);
        // Such a buy is part of the position like any other, and so needs a name.
        if (buy) (trade.decisionId, trade.tag) = (keccak256(abi.encode(token, head[token])), BY_HAND);
        // The value only says that the order is paid in ether; none is sent anywhere.
        uint256 inEther = buy && base == weth ? amountIn : 0;
        if (value != 0 && value != inEther) revert Reverts.BadValue(value, inEther);

        _agentSwap(trade, amountIn, amountOutMin, deadline);
        uint256[] memory amounts = new uint256[](2);
        (amounts[0], amounts[1]) = (trade.spent, trade.received);
        return abi.encode(amounts);
    }

    function _agentSwap(Trade memory trade, uint256 amountIn, uint256 amountOutMin, uint256 deadline) private {
        Terms memory terms =
            permissionManager.authorize(msg.sender, trade.token, trade.buy, amountIn, positions[trade.token].boughtAt);
        uint256 shortfall = 0;
        if (trade.buy) {
            shortfall = _redeemFor(amountIn);
        } else {
            // slither-disable-next-line incorrect-equality
            if (trade.positionBefore == 0) revert Reverts.NoPosition(trade.token);
            if (amountIn > trade.positionBefore) {
                amountOutMin = Math.ceilDiv(amountOutMin * trade.positionBefore, amountIn);
                amountIn = trade.positionBefore;
            }
        }
        _fill(trade, terms.listing, amountIn, amountOutMin, deadline);
        _checkLimits(trade, terms, shortfall);
        (trade.tokenPriceUSD, trade.basePriceUSD) = (terms.token.usd, terms.base.usd);
        _record(trade);
    }

    /// @dev Takes from the savings what the plain base lacks of a buy.
    function _redeemFor(uint256 amountIn) private returns (uint256 shortfall) {
        // slither-disable-next-line incorrect-equality
        if (lent.shares == 0) return 0;
        uint256 held = _held(base);
        if (amountIn > held) shortfall = _move(false, amountIn - held);
    }

    /// @dev Swaps, and notes in the trade what the vault's own balances say happened.
    // Every caller holds the lock, so between the readings a balance can only be given to.
    // slither-disable-next-line reentrancy-balance
    function _fill(Trade memory trade, Listing memory listing, uint256 amountIn, uint256 amountOutMin, uint256 deadline)
        private
    {
        _checkDeadline(deadline);
        (address tokenIn, address tokenOut) = trade.buy ? (base, trade.token) : (trade.token, base);
        (uint256 heldIn, uint256 heldOut) =
            trade.buy ? (_readyBase(amountIn), trade.tokenBalance) : (trade.tokenBalance, _held(base));
        if (amountIn > heldIn) revert Reverts.InsufficientBalance(heldIn, amountIn);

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

    function _record(Trade memory trade) private {
        trade.head = keccak256(abi.encode(head[trade.token], trade.decisionId));
        head[trade.token] = trade.head;
        (trade.sequence, trade.previousBlock) = (history.swaps + 1, history.lastBlock);
        history = History(trade.sequence, _blockNumber());
        if (trade.buy) _addToPosition(trade.token, trade.received, trade.head);
        else _takeFromPosition(trade.token, trade.spent);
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
        emit Accounted(trade.sequence, trade.positionBefore, lent.principal, trade.charge, trade.adopted);
    }

    /// @dev The position is cut here too, since a token's issuer can take from the balance.
    function _order(address token, bool buy) private returns (Trade memory trade) {
        (trade.token, trade.buy, trade.tokenBalance) = (token, buy, _held(token));
        trade.positionBefore = _cutPosition(token, trade.tokenBalance);
    }

    function _decision(address token, bool buy, bytes32 decisionId, uint8 tag) private returns (Trade memory trade) {
        if (decisionId == 0) revert Reverts.ZeroDecisionId();
        trade = _order(token, buy);
        (trade.decisionId, trade.tag) = (decisionId, tag);
    }

    function _checkDeadline(uint256 deadline) private view {
        if (block.timestamp > deadline) revert Reverts.DeadlinePassed(deadline, block.timestamp);
    }

    /// @dev Holds a fill to the oracle's floor and the position's share, and charges it to the loss budget.
    /// All follow what was spent, so a partial fill is held to the same price.
    /// @param shortfall What redeeming for it cost, in the base.
    function _checkLimits(Trade memory trade, Terms memory terms, uint256 shortfall) private {
        (Price memory sold, Price memory bought) = trade.buy ? (terms.base, terms.token) : (terms.token, terms.base);
        uint256 floor =
            Math.ceilDiv(trade.spent * sold.unitValue * (BPS - terms.maxSlippageBps), bought.unitValue * BPS);
        if (trade.received < floor) revert Reverts.BelowOracleFloor(trade.received, floor);

        // The most that can have been lost: each feed is taken to be off by its deviation, against the vault.
        uint256 given = (trade.spent + shortfall) * sold.unitValue * (BPS + sold.deviationBps);
        uint256 got = trade.received * bought.unitValue * (BPS - bought.deviationBps);
        uint256 loss = Math.ceilDiv(Math.saturatingSub(given, got), BPS);
        if (!trade.buy) {
            trade.charge = _chargeLoss(terms.grant, loss);
            return;
        }
        uint256 ofToken = trade.tokenBalance * bought.unitValue;
        uint256 worth = ofToken + (trade.baseBalance + _worth(lent.shares)) * sold.unitValue;
        uint256 sharePct = Math.ceilDiv(ofToken * 100, worth);
        if (sharePct > terms.maxPositionSizePct) revert Reverts.PositionTooLarge(sharePct, terms.maxPositionSizePct);
        trade.charge = _chargeLossWithinLimit(terms.grant, loss, worth);
    }

    // slither-disable-end reentrancy-eth
}
