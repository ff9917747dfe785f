// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Clones} from "@openzeppelin/contracts/proxy/Clones.sol";
import {Create2} from "@openzeppelin/contracts/utils/Create2.sol";
import {Reverts} from "./Reverts.sol";
import {PermissionManager} from "./PermissionManager.sol";
import {Settings} from "./Types.sol";

/// @notice A whole deployment, found from this one address.
/// @dev It is made in two transactions, the constructor and install. Under Glamsterdam all its code
/// together would cost more gas than a node lets one call use.
contract Factory {
    address public immutable owner;
    PermissionManager public immutable permissionManager;
    address public immutable swapIntent;
    /// @notice The hash of Vault's creation code, which is all that install accepts.
    bytes32 public immutable vaultCodeHash;
    /// @notice The code that every vault runs, or zero until it is installed. It is not itself a vault.
    address public implementation;

    event AccountCreated(address indexed account, address indexed owner, uint256 salt);

    constructor(Settings memory settings, bytes32 vaultCodeHash_) {
        owner = settings.owner;
        permissionManager = new PermissionManager(settings);
        swapIntent = permissionManager.swapIntent();
        vaultCodeHash = vaultCodeHash_;
    }

    /// @notice Completes the deployment, and makes the owner's vault of salt 0. Anyone may pay for this,
    /// and a second call changes nothing.
    function install(bytes calldata vaultCode) external {
        if (keccak256(vaultCode) != vaultCodeHash) revert Reverts.WrongVaultCode();
        if (implementation != address(0)) return;
        implementation = Create2.deploy(0, 0, bytes.concat(vaultCode, abi.encode(permissionManager)));
        createAccount(owner, 0);
    }

    /// @notice Makes the owner's vault for a salt, or returns it if it exists. Anyone may pay for this.
    function createAccount(address accountOwner, uint256 salt) public returns (address account) {
        account = getAccountAddress(accountOwner, salt);
        if (account.code.length != 0) return account;
        emit AccountCreated(account, accountOwner, salt);
        permissionManager.addVault(Clones.cloneDeterministic(implementation, bytes32(salt)));
    }

    /// @dev Reverts for any other owner, so that nobody funds a vault that can never exist.
    function getAccountAddress(address accountOwner, uint256 salt) public view returns (address) {
        if (accountOwner != owner) revert Reverts.ForeignOwner(accountOwner, owner);
        if (implementation == address(0)) revert Reverts.NotInstalled();
        return Clones.predictDeterministicAddress(implementation, bytes32(salt));
    }
}
