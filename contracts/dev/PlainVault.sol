// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";

interface ISessions {
    function hasActiveSession(address agent) external view returns (bool);
}

/// @notice A vault with ZeroQuant's published interface and nothing more. It forwards any call
/// for the owner or for an agent with a session, so it protects nothing.
contract PlainVault {
    address public immutable owner;
    ISessions private immutable manager;

    constructor(address owner_, ISessions manager_) {
        owner = owner_;
        manager = manager_;
    }

    receive() external payable {}

    function executeBatch(address[] memory targets, uint256[] memory values, bytes[] memory calldatas)
        external
        returns (bytes[] memory results)
    {
        results = new bytes[](targets.length);
        for (uint256 i = 0; i < targets.length; i++) {
            results[i] = execute(targets[i], values[i], calldatas[i]);
        }
    }

    function execute(address target, uint256 value, bytes memory data) public returns (bytes memory) {
        require(msg.sender == owner || manager.hasActiveSession(msg.sender), "not authorized");
        (bool ok, bytes memory result) = target.call{value: value}(data);
        if (!ok) LowLevelCall.bubbleRevert(result);
        return result;
    }
}
