// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Token} from "./Tokens.sol";

interface IV2Factory {
    function getPair(address a, address b) external view returns (address);
    function createPair(address a, address b) external returns (address);
}

interface IV2Pool {
    function sync() external;
}

interface IV3Factory {
    function getPool(address a, address b, uint24 fee) external view returns (IV3Pool);
    function createPool(address a, address b, uint24 fee) external returns (IV3Pool);
}

interface IV3Pool {
    function token0() external view returns (Token);
    function token1() external view returns (Token);
    function tickSpacing() external view returns (int24);
    function slot0() external view returns (uint160 sqrtPriceX96);
    function initialize(uint160 sqrtPriceX96) external;
    function mint(address to, int24 lower, int24 upper, uint128 liquidity, bytes calldata data) external;
    function swap(address to, bool zeroForOne, int256 amount, uint160 limitX96, bytes calldata data) external;
}

/// @notice Plays the rest of the market: it makes pools of mintable tokens and sets their prices.
contract Mover {
    int24 private constant TICK_MAX = 887_272;

    /// @notice Gives a V2 pool exactly these reserves, making it first if need be.
    function setV2(IV2Factory factory, Token a, uint256 amountA, Token b, uint256 amountB) external {
        address pool = factory.getPair(address(a), address(b));
        if (pool == address(0)) pool = factory.createPair(address(a), address(b));
        _setBalance(a, pool, amountA);
        _setBalance(b, pool, amountB);
        IV2Pool(pool).sync();
    }

    /// @notice Trades a V3 pool to the price at which the amounts are worth the same.
    /// A missing pool is made, with about those amounts over the whole range.
    function setV3(IV3Factory factory, uint24 fee, Token a, uint256 amountA, Token b, uint256 amountB) external {
        uint160 target = address(a) < address(b) ? sqrtPriceX96(amountA, amountB) : sqrtPriceX96(amountB, amountA);
        IV3Pool pool = factory.getPool(address(a), address(b), fee);
        if (address(pool) == address(0)) {
            pool = factory.createPool(address(a), address(b), fee);
            pool.initialize(target);
            int24 edge = TICK_MAX - TICK_MAX % pool.tickSpacing();
            pool.mint(address(this), -edge, edge, uint128(Math.sqrt(amountA * amountB)), "");
        } else if (pool.slot0() != target) {
            pool.swap(address(this), target < pool.slot0(), type(int128).max, target, "");
        }
    }

    function uniswapV3MintCallback(uint256 owed0, uint256 owed1, bytes calldata) external {
        IV3Pool(msg.sender).token0().mint(msg.sender, owed0);
        IV3Pool(msg.sender).token1().mint(msg.sender, owed1);
    }

    function uniswapV3SwapCallback(int256 owed0, int256 owed1, bytes calldata) external {
        if (owed0 > 0) IV3Pool(msg.sender).token0().mint(msg.sender, uint256(owed0));
        if (owed1 > 0) IV3Pool(msg.sender).token1().mint(msg.sender, uint256(owed1));
    }

    function sqrtPriceX96(uint256 amount0, uint256 amount1) public pure returns (uint160) {
        return uint160(Math.sqrt(Math.mulDiv(amount1, 1 << 160, amount0)) << 16);
    }

    function _setBalance(Token token, address account, uint256 amount) private {
        uint256 held = token.balanceOf(account);
        if (held < amount) token.mint(account, amount - held);
        if (held > amount) token.burn(account, held - amount);
    }
}
