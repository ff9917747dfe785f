// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Reverts} from "./Reverts.sol";
import {Custody} from "./Custody.sol";
import {BPS, DOLLAR, USD} from "./Types.sol";

/// @notice Adds up the most that agents' swaps can have cost the vault under one grant, and ends buying at a limit.
/// @dev So a stolen key can lose at most the limit, and then the tolerance of selling each position once.
abstract contract LossBudget is Custody {
    /// @dev Dollars have 8 decimals.
    struct Budget {
        uint24 grant;
        bool hasLimit; // until then, the first buy or move of savings sets the default
        uint96 limit;
        uint128 spent;
    }

    uint256 private constant DEFAULT_BPS = 500;

    Budget private budget;

    event LossLimitSet(uint256 limit);

    /// @notice Sets the limit of the present grant. What has been spent of it stays spent.
    function setLossLimit(uint96 limit) external onlyOwner {
        Budget memory changed = lossBudget();
        (changed.hasLimit, changed.limit) = (true, limit);
        budget = changed;
        emit LossLimitSet(limit);
    }

    function lossBudget() public view returns (Budget memory) {
        return _budgetOf(permissionManager.grants());
    }

    /// @dev Charges a sale, which is never refused. A loss is scaled by DOLLAR.
    function _chargeLoss(uint24 grant, uint256 loss) internal returns (uint256 charge) {
        return _spend(_budgetOf(grant), loss);
    }

    /// @dev Charges a buy or a move of savings, if what is left can pay for it.
    /// @param worth As much of the vault's value as the caller knows, for the default limit.
    function _chargeLossWithinLimit(uint24 grant, uint256 loss, uint256 worth) internal returns (uint256 charge) {
        Budget memory changed = _budgetOf(grant);
        if (!changed.hasLimit) {
            changed.hasLimit = true;
            // The division drops less than the budget's unit.
            // slither-disable-next-line divide-before-multiply
            changed.limit = uint96(Math.min(worth / (DOLLAR / USD) * DEFAULT_BPS / BPS, type(uint96).max));
            emit LossLimitSet(changed.limit);
        }
        uint256 left = Math.saturatingSub(changed.limit, changed.spent);
        charge = _spend(changed, loss);
        // slither-disable-next-line incorrect-equality
        if (left == 0 || charge > left) revert Reverts.LossBudgetExceeded(Math.ceilDiv(charge, USD), left / USD);
    }

    function _spend(Budget memory changed, uint256 loss) private returns (uint256 charge) {
        charge = Math.ceilDiv(loss, DOLLAR / USD);
        changed.spent = uint128(Math.min(changed.spent + charge, type(uint128).max));
        budget = changed;
    }

    function _budgetOf(uint24 grant) private view returns (Budget memory found) {
        // slither-disable-next-line incorrect-equality
        if (budget.grant == grant) return budget;
        found.grant = grant;
    }
}
