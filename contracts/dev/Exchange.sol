// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

/// @notice A constant-product pool with a 0.3% fee and no liquidity shares.
contract Pool {
    address public immutable token0;
    address public immutable token1;
    uint112 private reserve0;
    uint112 private reserve1;

    constructor(address a, address b) {
        (token0, token1) = a < b ? (a, b) : (b, a);
    }

    /// @notice Pays out, provided that enough was sent in beforehand.
    function pay(address token, uint256 amount, address to) external {
        require(amount != 0, "UniswapV2: INSUFFICIENT_OUTPUT_AMOUNT");
        (uint256 inBefore, uint256 outBefore) = reservesFor(token);
        require(IERC20(token).transfer(to, amount));
        sync();
        (uint256 inAfter, uint256 outAfter) = reservesFor(token);
        require(
            (inBefore * 1000 + (inAfter - inBefore) * 997) * outAfter >= inBefore * outBefore * 1000, "UniswapV2: K"
        );
    }

    function sync() public {
        uint256 held0 = IERC20(token0).balanceOf(address(this));
        uint256 held1 = IERC20(token1).balanceOf(address(this));
        require(held0 <= type(uint112).max && held1 <= type(uint112).max, "UniswapV2: OVERFLOW");
        (reserve0, reserve1) = (uint112(held0), uint112(held1));
    }

    function getReserves() external view returns (uint112, uint112, uint32) {
        return (reserve0, reserve1, 0);
    }

    function reservesFor(address tokenOut) public view returns (uint256 reserveIn, uint256 reserveOut) {
        return tokenOut == token1 ? (reserve0, reserve1) : (reserve1, reserve0);
    }
}

/// @notice Answers as Uniswap's V2 router and factory do, for paths of one hop.
contract Router {
    mapping(address => mapping(address => Pool)) public getPair;

    function createPair(address a, address b) external returns (Pool pool) {
        require(address(getPair[a][b]) == address(0), "UniswapV2: PAIR_EXISTS");
        pool = new Pool(a, b);
        getPair[a][b] = pool;
        getPair[b][a] = pool;
    }

    function swapExactTokensForTokens(
        uint256 amountIn,
        uint256 amountOutMin,
        address[] calldata path,
        address to,
        uint256 deadline
    ) external returns (uint256[] memory amounts) {
        require(block.timestamp <= deadline, "UniswapV2Router: EXPIRED");
        amounts = getAmountsOut(amountIn, path);
        require(amounts[1] >= amountOutMin, "UniswapV2Router: INSUFFICIENT_OUTPUT_AMOUNT");
        Pool pool = getPair[path[0]][path[1]];
        try IERC20(path[0]).transferFrom(msg.sender, address(pool), amountIn) {}
        catch {
            revert("TransferHelper: TRANSFER_FROM_FAILED");
        }
        pool.pay(path[1], amounts[1], to);
    }

    function factory() external view returns (address) {
        return address(this);
    }

    function getAmountsOut(uint256 amountIn, address[] calldata path) public view returns (uint256[] memory amounts) {
        require(path.length == 2, "UniswapV2Library: INVALID_PATH");
        (uint256 reserveIn, uint256 reserveOut) = getPair[path[0]][path[1]].reservesFor(path[1]);
        require(amountIn != 0, "UniswapV2Library: INSUFFICIENT_INPUT_AMOUNT");
        require(reserveIn != 0 && reserveOut != 0, "UniswapV2Library: INSUFFICIENT_LIQUIDITY");
        amounts = new uint256[](2);
        amounts[0] = amountIn;
        amounts[1] = amountIn * 997 * reserveOut / (reserveIn * 1000 + amountIn * 997);
    }
}
