// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Reverts} from "./Reverts.sol";
import {ISwapRouter, ISwapRouter02, IV2Router} from "./External.sol";
import {Listing, Route} from "./Types.sol";

/// @notice Sends a swap along a listing's route.
library Routing {
    using SafeERC20 for IERC20;

    /// @notice Reads a path as a buy or a sale of one token against the base.
    function side(address[] memory path, address base) internal pure returns (address token, bool buy) {
        if (path.length != 2) revert Reverts.BadPath();
        buy = path[0] == base;
        if (buy == (path[1] == base)) revert Reverts.BadPath();
        token = buy ? path[1] : path[0];
    }

    /// @notice Swaps up to amountIn, and leaves the router no allowance.
    /// @dev The router gets no minimum and its answer is ignored: the caller must judge by balances.
    function swap(Listing memory listing, address tokenIn, address tokenOut, uint256 amountIn, address to) internal {
        // SwapRouter02 would read zero as "all that the router holds".
        if (amountIn == 0) revert Reverts.ZeroAmount();
        address router = listing.router;
        IERC20(tokenIn).forceApprove(router, amountIn);

        // slither-disable-start unused-return
        if (listing.route == Route.V2) {
            address[] memory path = new address[](2);
            (path[0], path[1]) = (tokenIn, tokenOut);
            IV2Router(router).swapExactTokensForTokens(amountIn, 0, path, to, block.timestamp);
        } else if (listing.route == Route.V3SwapRouter) {
            ISwapRouter(router)
                .exactInputSingle(
                    ISwapRouter.Params(tokenIn, tokenOut, listing.fee, to, block.timestamp, amountIn, 0, 0)
                );
        } else {
            ISwapRouter02(router)
                .exactInputSingle(ISwapRouter02.Params(tokenIn, tokenOut, listing.fee, to, amountIn, 0, 0));
        }
        // slither-disable-end unused-return

        // Only a partial fill leaves any, and some tokens refuse a needless approval of zero.
        if (IERC20(tokenIn).allowance(address(this), router) != 0) IERC20(tokenIn).forceApprove(router, 0);
    }
}
