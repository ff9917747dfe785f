// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

interface ILendingPool {
    function token0() external view returns (address);
    function flash(address recipient, uint256 amount0, uint256 amount1, bytes calldata data) external;
    function swap(uint256 amount0, uint256 amount1, address recipient, bytes calldata data) external;
}

/// @notice An amount of a token to borrow from a Uniswap pool.
struct Loan {
    ILendingPool pool;
    bool v2;
    IERC20 token;
    uint256 amount;
}

/// @notice Finds out whether tokens arrive whole, without owning any. It is never deployed: an
/// eth_call runs its constructor, which returns three words for each loan. They are 1 if the pool
/// lent at all, what reached the borrower, and how much of that reached the pool again.
contract TransferProbe {
    constructor(Loan[] memory loans) {
        // A pool calls its borrower back, and a contract under construction has no code to call.
        Borrower borrower = new Borrower();
        bytes memory found = "";
        for (uint256 i = 0; i < loans.length; i++) {
            // A token that burns all the gas it is given must not spoil the others' answers.
            (, bytes memory words) = address(borrower).call{gas: 2_000_000}(abi.encodeCall(Borrower.borrow, loans[i]));
            found = bytes.concat(found, words.length == 96 ? words : new bytes(96));
        }
        assembly {
            return(add(found, 32), mload(found))
        }
    }
}

/// @notice Takes a loan, sends it back, and reverts with what it measured.
contract Borrower {
    function borrow(Loan calldata loan) external {
        (uint256 amount0, uint256 amount1) =
            loan.pool.token0() == address(loan.token) ? (loan.amount, uint256(0)) : (uint256(0), loan.amount);
        if (loan.v2) loan.pool.swap(amount0, amount1, address(this), abi.encode(loan.token));
        else loan.pool.flash(address(this), amount0, amount1, abi.encode(loan.token));
    }

    function uniswapV2Call(address, uint256, uint256, bytes calldata data) external {
        _measure(abi.decode(data, (IERC20)));
    }

    function uniswapV3FlashCallback(uint256, uint256, bytes calldata data) external {
        _measure(abi.decode(data, (IERC20)));
    }

    function _measure(IERC20 token) private {
        (uint256 received, uint256 held) = (token.balanceOf(address(this)), token.balanceOf(msg.sender));
        uint256 returned =
            SafeERC20.trySafeTransfer(token, msg.sender, received) ? token.balanceOf(msg.sender) - held : 0;
        bytes memory words = abi.encode(true, received, returned);
        assembly {
            revert(add(words, 32), 96)
        }
    }
}
