// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {ISwapRouter02} from "./External.sol";

interface IPoolFactory {
    function getPool(address a, address b, uint24 fee) external view returns (address);
}

interface IPool {
    function swap(address recipient, bool zeroForOne, int256 amount, uint160 priceLimitX96, bytes calldata data)
        external
        returns (int256 amount0, int256 amount1);
}

/// @notice Swaps along one fixed path of two or three Uniswap V3 pools, in either direction.
/// A vault lists it in place of a router, as if the path were a single pool.
/// @dev It has no owner and no storage, and reads no balance, so a gift cannot change a swap.
/// It calls the pools itself: Uniswap's router pays a WETH hop from any ether that it has been
/// given and then keeps the WETH, which looks exactly like a hop that filled in part.
/// @dev Safety: the factory is Uniswap's, whose pools call back only the account that called them.
contract PathAdapter {
    using SafeERC20 for IERC20;

    // One step inside the prices that a pool can reach.
    uint160 private constant PRICE_MIN_X96 = 4295128740;
    uint160 private constant PRICE_MAX_X96 = 1461446703485210103287273052203988822378723970341;

    address private immutable first;
    address private immutable last;
    // With two pools, the tokens next to the ends are the same and there is no middle pool.
    address private immutable afterFirst;
    address private immutable beforeLast;
    address private immutable firstPool;
    address private immutable middlePool;
    address private immutable lastPool;
    uint24 private immutable firstFee;
    uint24 private immutable middleFee;
    uint24 private immutable lastFee;

    error BadHopCount(uint256 tokens, uint256 fees);
    error PoolMissing(address a, address b, uint256 fee);
    error NotThisPath(address tokenIn, address tokenOut);
    error PriceLimitGiven();
    error NotAPoolOfThePath(address caller);
    error HopFilledInPart(address pool, uint256 taken, uint256 offered);
    error PathOutputTooLow(uint256 received, uint256 minimum);

    /// @param fees The tier of the pool between each token and the next.
    constructor(IPoolFactory factory, address[] memory tokens, uint24[] memory fees) {
        uint256 hops = fees.length;
        if (hops < 2 || hops > 3 || tokens.length != hops + 1) revert BadHopCount(tokens.length, hops);
        (first, afterFirst, beforeLast, last) = (tokens[0], tokens[1], tokens[hops - 1], tokens[hops]);
        if (first == last) revert NotThisPath(first, last);
        (firstFee, middleFee, lastFee) = (fees[0], fees[1], fees[hops - 1]);
        firstPool = _findPool(factory, first, afterFirst, firstFee);
        middlePool = hops == 3 ? _findPool(factory, afterFirst, beforeLast, middleFee) : address(0);
        lastPool = _findPool(factory, beforeLast, last, lastFee);
    }

    /// @notice Swaps all of amountIn from one end of the path to the other, or reverts.
    /// @dev The path fixes the pools, so the fee among the parameters means nothing.
    function exactInputSingle(ISwapRouter02.Params calldata params) external returns (uint256 amount) {
        if (params.sqrtPriceLimitX96 != 0) revert PriceLimitGiven();
        bool forward = params.tokenIn == first && params.tokenOut == last;
        bool backward = params.tokenIn == last && params.tokenOut == first;
        if (!forward && !backward) revert NotThisPath(params.tokenIn, params.tokenOut);
        (address entry, address exit) = forward ? (firstPool, lastPool) : (lastPool, firstPool);
        (address near, address far) = forward ? (afterFirst, beforeLast) : (beforeLast, afterFirst);

        amount = _hop(entry, params.tokenIn, near, params.amountIn, msg.sender, address(this));
        if (middlePool != address(0)) amount = _hop(middlePool, near, far, amount, address(this), address(this));
        amount = _hop(exit, far, params.tokenOut, amount, address(this), params.recipient);
        if (amount < params.amountOutMinimum) revert PathOutputTooLow(amount, params.amountOutMinimum);
    }

    /// @notice Pays a pool for a hop, provided that it takes all that it was offered.
    // The payer is the account that called exactInputSingle: only a pool gets here, with _hop's own data.
    // slither-disable-next-line arbitrary-send-erc20
    function uniswapV3SwapCallback(int256 owed0, int256 owed1, bytes calldata data) external {
        bool ours = msg.sender == firstPool || msg.sender == middlePool || msg.sender == lastPool;
        if (!ours) revert NotAPoolOfThePath(msg.sender);
        (IERC20 token, address payer, uint256 offered) = abi.decode(data, (IERC20, address, uint256));
        uint256 taken = SafeCast.toUint256(owed0 > owed1 ? owed0 : owed1);
        if (taken != offered) revert HopFilledInPart(msg.sender, taken, offered);
        if (payer == address(this)) token.safeTransfer(msg.sender, taken);
        else token.safeTransferFrom(payer, msg.sender, taken);
    }

    /// @notice The path as Uniswap's quoter takes it: a token, a fee of three bytes, a token, and so on.
    function path() external view returns (bytes memory) {
        bytes memory middle = middlePool == address(0) ? bytes("") : abi.encodePacked(middleFee, beforeLast);
        return abi.encodePacked(first, firstFee, afterFirst, middle, lastFee, last);
    }

    function _hop(address pool, address tokenIn, address tokenOut, uint256 amountIn, address payer, address recipient)
        private
        returns (uint256)
    {
        bool zeroForOne = tokenIn < tokenOut;
        bytes memory data = abi.encode(tokenIn, payer, amountIn);
        (int256 amount0, int256 amount1) = IPool(pool)
            .swap(recipient, zeroForOne, SafeCast.toInt256(amountIn), zeroForOne ? PRICE_MIN_X96 : PRICE_MAX_X96, data);
        return SafeCast.toUint256(-(zeroForOne ? amount1 : amount0));
    }

    function _findPool(IPoolFactory factory, address a, address b, uint24 fee) private view returns (address pool) {
        pool = factory.getPool(a, b, fee);
        if (pool == address(0)) revert PoolMissing(a, b, fee);
    }
}
