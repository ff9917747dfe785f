// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {Reverts} from "./Reverts.sol";
import {PermissionManager} from "./PermissionManager.sol";
import {Settings} from "./Types.sol";
import {Vault} from "./Vault.sol";

/// @notice A whole deployment, made in one transaction and found from this one address.
contract Factory {
    address public immutable owner;
    PermissionManager public immutable permissionManager;
    address public immutable swapIntent;
    /// @notice The code that every vault runs. It is not itself a vault.
    address public immutable implementation;

    event AccountCreated(address indexed account, address indexed owner, uint256 salt);

    constructor(Settings memory settings) {
        owner = settings.owner;
        permissionManager = new PermissionManager(settings);
        swapIntent = permissionManager.swapIntent();
        implementation = address(new Vault(permissionManager));
    }

    /// @notice Makes the owner's vault for a salt, or returns it if it exists. Anyone may pay for this.
    function createAccount(address accountOwner, uint256 salt) external returns (address account) {
        account = getAccountAddress(accountOwner, salt);
        if (account.code.length != 0) return account;
        emit AccountCreated(account, accountOwner, salt);
        permissionManager.addVault(Clones.cloneDeterministic(implementation, bytes32(salt)));
    }

    /// @dev Reverts for any other owner, so that nobody funds a vault that can never exist.
    function getAccountAddress(address accountOwner, uint256 salt) public view returns (address) {
        if (accountOwner != owner) revert Reverts.ForeignOwner(accountOwner, owner);
        return Clones.predictDeterministicAddress(implementation, bytes32(salt));
    }
}
