// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {Custody} from "./Custody.sol";

/// @notice Counts what agents have bought and not sold. Any more of a token is the owner's, and no agent can sell it.
abstract contract Positions is Custody {
    struct Position {
        uint128 amount;
        uint40 boughtAt;
        bytes11 lastBuy; // the start of the head after it; an exit uses it up, and no other sale changes it
    }

    mapping(address token => Position) public positions;
    /// @dev Every token that has had a position, listed or not. Only the owner can make it longer.
    address[] private tokens;

    function _addToPosition(address token, uint256 amount, bytes32 head) internal {
        Position storage position = positions[token];
        // slither-disable-next-line incorrect-equality
        if (position.boughtAt == 0) tokens.push(token);
        positions[token] =
            Position(SafeCast.toUint128(position.amount + amount), uint40(block.timestamp), bytes11(head));
    }

    /// @dev The owner may sell more than the position. The rest was the owner's own.
    function _takeFromPosition(address token, uint256 amount) internal {
        positions[token].amount = uint128(Math.saturatingSub(positions[token].amount, amount));
    }

    /// @dev Cuts a position to its token's balance, and returns it.
    function _cutPosition(address token, uint256 balance) internal returns (uint256 amount) {
        amount = positions[token].amount;
        if (amount > balance) amount = positions[token].amount = uint128(balance);
    }

    /// @dev A withdrawal takes the owner's tokens first. What it takes of a position is gone for good,
    /// so a later deposit is the owner's again. A token that gives no balance is left as it is.
    function _cutPositions() internal {
        for (uint256 i = 0; i < tokens.length; i++) {
            address token = tokens[i];
            uint256 amount = positions[token].amount;
            if (amount != 0) _cutPosition(token, _balanceOr(token, amount));
        }
    }
}
