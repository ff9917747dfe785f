// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {Reverts} from "./Reverts.sol";
import {Custody} from "./Custody.sol";
import {ILender} from "./External.sol";

/// @notice Keeps part of the base with one lender that the owner has pinned.
/// @dev Safety: the lender is solvent, and its previewRedeem is true.
/// @dev Liveness: a lender that fails can stop buys, and never a sale or a call of the owner's.
abstract contract Savings is Custody {
    struct Lent {
        uint128 shares;
        /// @dev The base that went to the lender, less what came back. Shares that the owner brings or takes
        /// count at their worth then. So the shares' worth less this is all the interest ever earned.
        int128 principal;
    }

    Lent public lent;
    ILender public lender;
    /// @notice How many moves agents have made, and the block of the last.
    uint48 public moves;
    uint48 public lastMoveBlock;

    event LenderSet(address lender);

    // Each equality here only skips work, so a gift of shares that upsets it does no harm.
    // slither-disable-start incorrect-equality

    /// @notice Pins a lender, or with zero none. Any shares of the one before become the owner's own tokens.
    function setLender(ILender chosen) external onlyOwner {
        if (address(chosen) != address(0)) _requireLendsBase(chosen);
        _countShares(0);
        lender = chosen;
        _noteShares();
        emit LenderSet(address(chosen));
    }

    /// @notice What the shares are worth in the base, and how much of that the lender says can be had now.
    /// It reverts if the lender does not answer.
    function savings() external view returns (uint256 worth, uint256 available) {
        if (lent.shares == 0) return (0, 0);
        worth = lender.previewRedeem(lent.shares);
        available = Math.min(worth, _ask(address(lender), ILender.maxWithdraw.selector, uint160(address(this)), 0));
    }

    /// @dev Deposits or redeems an amount of the base, and judges the outcome by the vault's own balances.
    /// @return shortfall How much less the base and the shares together are worth afterwards.
    // Every caller holds the lock.
    // slither-disable-next-line reentrancy-balance,reentrancy-eth
    function _move(bool deposit, uint256 amount) internal returns (uint256 shortfall) {
        if (address(lender) == address(0)) revert Reverts.SavingsOff();
        if (amount == 0) revert Reverts.ZeroAmount();
        _noteShares();
        // No estimate may stand in for this worth: one that was too low would hide a shortfall.
        (uint256 held, uint256 worth) = (_readyBase(deposit ? amount : 0), lender.previewRedeem(lent.shares));
        // slither-disable-start unused-return
        if (deposit) {
            SafeERC20.forceApprove(IERC20(base), address(lender), amount);
            lender.deposit(amount, address(this));
            SafeERC20.forceApprove(IERC20(base), address(lender), 0);
        } else {
            // A failure of any kind shows in the balance.
            try lender.withdraw(amount, address(this), address(this)) {} catch {}
        }
        // slither-disable-end unused-return
        uint256 heldNow = _held(base);
        if (!deposit && heldNow < held + amount) revert Reverts.RedemptionFailed(amount);
        uint128 shares = SafeCast.toUint128(_held(address(lender)));
        lent = Lent(shares, SafeCast.toInt128(lent.principal + int256(held) - int256(heldNow)));
        return Math.saturatingSub(held + worth, heldNow + lender.previewRedeem(shares));
    }

    /// @dev Takes any change in the shares that no move made as a transfer, and not as interest.
    function _noteShares() internal {
        if (address(lender) != address(0)) _countShares(_balanceOr(address(lender), lent.shares));
    }

    /// @dev Some of the shares' worth or, while the lender does not say, their part of the principal.
    function _worth(uint256 shares) internal view returns (uint256) {
        if (shares == 0) return 0;
        Lent memory all = lent;
        uint256 atCost = 0;
        // Both factors have at most 128 bits.
        unchecked {
            if (all.principal > 0 && shares <= all.shares) atCost = uint128(all.principal) * shares / all.shares;
        }
        return Math.min(_ask(address(lender), ILender.previewRedeem.selector, shares, atCost), type(uint120).max);
    }

    /// @dev It cannot revert, whatever the lender answers.
    function _countShares(uint256 shares) private {
        Lent memory before = lent;
        shares = Math.min(shares, type(uint128).max);
        if (shares == before.shares) return;
        int256 change =
            shares > before.shares ? int256(_worth(shares - before.shares)) : -int256(_worth(before.shares - shares));
        lent = Lent(uint128(shares), int128(before.principal + change));
    }

    function _requireLendsBase(ILender chosen) private view {
        address asset = chosen.asset();
        if (asset != base) revert Reverts.WrongLenderAsset(asset, base);
    }

    // slither-disable-end incorrect-equality
}
