// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Reverts} from "./Reverts.sol";
import {IArbSys, IWETH} from "./External.sol";
import {PermissionManager} from "./PermissionManager.sol";

/// @notice What every part of a vault needs: who owns it, and what it holds.
/// @dev Vaults are clones of one copy. All that they share is immutable, so none needs initializing.
abstract contract Custody {
    address private constant ARB_SYS = address(100);
    /// @dev Enough for an honest view, and little enough that 64 broken ones fit in one transaction.
    uint256 private constant VIEW_GAS_MAX = 200_000;

    address public immutable owner;
    /// @notice The vault that this one replaces, or zero.
    /// @dev Safety: it makes calls only for the owner, as every vault of ours does.
    address public immutable predecessor;
    PermissionManager public immutable permissionManager;
    address public immutable base;
    address public immutable weth;
    /// @dev On Arbitrum block.number is an Ethereum height, useless for finding logs.
    bool private immutable onArbitrum;

    /// @dev The vault calls itself only within a batch of the owner's.
    modifier onlyOwner() {
        _requireOwner();
        _;
    }

    constructor(PermissionManager manager) {
        permissionManager = manager;
        owner = manager.owner();
        predecessor = manager.predecessor();
        base = manager.base();
        weth = manager.weth();
        onArbitrum = ARB_SYS.code.length != 0;
    }

    /// @dev With WETH as the base, the vault's ether counts as that.
    function _held(address token) internal view returns (uint256) {
        bool withEther = token == base && base == weth;
        return IERC20(token).balanceOf(address(this)) + (withEther ? address(this).balance : 0);
    }

    /// @dev Makes sure that an amount of the base is there to be spent, as the token and not as ether.
    function _readyBase(uint256 amount) internal returns (uint256 held) {
        held = _held(base);
        if (amount > held) revert Reverts.InsufficientBalance(held, amount);
        if (base != weth) return held;
        uint256 wrapped = held - address(this).balance;
        // WETH is fixed at deployment, and credits the vault.
        // slither-disable-next-line arbitrary-send-eth
        if (amount > wrapped) IWETH(weth).deposit{value: amount - wrapped}();
    }

    /// @dev Asks a view of one argument, and gives the fallback if that fails in any way.
    /// Only one word of the answer is copied, so a huge one costs the vault nothing.
    function _ask(address target, bytes4 selector, uint256 argument, uint256 otherwise)
        internal
        view
        returns (uint256 answer)
    {
        answer = otherwise;
        assembly ("memory-safe") {
            mstore(0, selector)
            mstore(4, argument)
            let ok := staticcall(VIEW_GAS_MAX, target, 0, 36, 0, 32)
            if and(ok, gt(returndatasize(), 31)) { answer := mload(0) }
        }
    }

    function _balanceOr(address token, uint256 otherwise) internal view returns (uint256) {
        return _ask(token, IERC20.balanceOf.selector, uint160(address(this)), otherwise);
    }

    function _blockNumber() internal view returns (uint48) {
        return uint48(onArbitrum ? IArbSys(ARB_SYS).arbBlockNumber() : block.number);
    }

    function _requireOwner() private view {
        bool byOwner = msg.sender == owner || msg.sender == address(this) || msg.sender == predecessor;
        if (!byOwner) revert Reverts.NotOwner(msg.sender);
    }
}
