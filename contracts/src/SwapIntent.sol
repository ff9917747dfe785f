// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {Reverts} from "./Reverts.sol";
import {IWETH} from "./External.sol";
import {Listings} from "./Listings.sol";
import {Routing} from "./Routing.sol";
import {Listing} from "./Types.sol";

/// @notice Swaps the caller's own money along a listed route, and keeps nothing.
/// @dev It knows no sessions or oracles. An agent's call to our vault names it but never reaches it.
contract SwapIntent is ReentrancyGuardTransient {
    using SafeERC20 for IERC20;

    Listings private immutable listings;
    address private immutable base;
    address private immutable weth;

    constructor(Listings listings_, address base_, address weth_) {
        listings = listings_;
        base = base_;
        weth = weth_;
    }

    /// @dev Takes the ether of a refund as it is unwrapped.
    receive() external payable {
        if (msg.sender != weth) revert Reverts.BadValue(msg.value, 0);
    }

    /// @notice Takes amountIn by allowance, or as ether when the path starts at WETH. What a partial
    /// fill leaves goes back in the form in which it came.
    /// @return amounts What was spent and what `to` received.
    // The lock is held between the readings of each balance, and their difference is the point.
    // slither-disable-next-line reentrancy-balance
    function executeSwap(uint256 amountIn, uint256 amountOutMin, address[] memory path, address to, uint256 deadline)
        external
        payable
        nonReentrant
        returns (uint256[] memory amounts)
    {
        if (block.timestamp > deadline) revert Reverts.DeadlinePassed(deadline, block.timestamp);
        // The path itself gives the direction.
        // slither-disable-next-line unused-return
        (address token,) = Routing.side(path, base);
        Listing memory listing = listings.requireListing(token);
        uint256 stray = IERC20(path[0]).balanceOf(address(this));
        uint256 held = IERC20(path[1]).balanceOf(to);

        _collect(path[0], amountIn);
        Routing.swap(listing, path[0], path[1], IERC20(path[0]).balanceOf(address(this)) - stray, to);

        uint256 left = IERC20(path[0]).balanceOf(address(this)) - stray;
        amounts = new uint256[](2);
        amounts[0] = amountIn - left;
        amounts[1] = IERC20(path[1]).balanceOf(to) - held;
        if (amounts[1] < amountOutMin) revert Reverts.OutputTooLow(amounts[1], amountOutMin);
        if (left != 0) _refund(path[0], left);
    }

    function _collect(address tokenIn, uint256 amountIn) private {
        if (msg.value == 0) return IERC20(tokenIn).safeTransferFrom(msg.sender, address(this), amountIn);
        uint256 expected = tokenIn == weth ? amountIn : 0;
        if (msg.value != expected) revert Reverts.BadValue(msg.value, expected);
        IWETH(weth).deposit{value: msg.value}();
    }

    function _refund(address tokenIn, uint256 amount) private {
        if (msg.value == 0) return IERC20(tokenIn).safeTransfer(msg.sender, amount);
        IWETH(weth).withdraw(amount);
        Address.sendValue(payable(msg.sender), amount);
    }
}
