// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {IArbSys, IWETH} from "../src/External.sol";
import {Reverts} from "../src/Reverts.sol";
import {Route} from "../src/Types.sol";
import {Vault} from "../src/Vault.sol";
import {CallbackToken} from "./support/Doubles.sol";
import {ScriptedFixture} from "./support/Fixture.sol";
import {Vm, vm} from "./support/Vm.sol";

/// @notice Who may make the vault do what, and what it records.
contract VaultTest is ScriptedFixture {
    function test_AgentMayCallOnlyExecuteSwap() public {
        bytes memory transfer = abi.encodeCall(base.transfer, (AGENT, 1));
        refuses(Reverts.TargetNotAllowed.selector, abi.encode(base));
        this.execute(address(base), 0, transfer);
        refuses(Reverts.OperationNotAllowed.selector, abi.encode(base.transfer.selector));
        this.execute(address(intent), 0, transfer);
        refuses(Reverts.OperationNotAllowed.selector, abi.encode(0));
        this.execute(address(intent), 0, "");
        refuses(Reverts.RecipientNotVault.selector, abi.encode(AGENT));
        this.execute(address(intent), 0, swapCall(base, token, 1e6, AGENT));
        refuses(Reverts.BadValue.selector, abi.encode(1e6, 0));
        this.execute(address(intent), 1e6, swapCall(base, token, 1e6, address(vault)));
        refuses(Reverts.NotOwner.selector, abi.encode(AGENT));
        vm.prank(AGENT);
        vault.sell(address(token), 1, 0, NEVER);
    }

    function test_PathJoinsTheBaseToOneListedToken() public {
        refuses(Reverts.BadPath.selector, "");
        this.execute(address(intent), 0, swapCall(base, base, 1e6, address(vault)));
        refuses(Reverts.BadPath.selector, "");
        this.execute(address(intent), 0, swapCall(token, weth, 1e6, address(vault)));
        refuses(Reverts.TokenNotListed.selector, abi.encode(weth));
        this.execute(address(intent), 0, swapCall(base, weth, 1e6, address(vault)));
        for (uint256 length = 1; length <= 3; length += 2) {
            address[] memory hops = new address[](length);
            hops[0] = address(base);
            refuses(Reverts.BadPath.selector, "");
            this.execute(address(intent), 0, abi.encodeCall(intent.executeSwap, (1e6, 0, hops, address(vault), NEVER)));
        }
    }

    function test_StrangerCannotSwap() public {
        refuses(Reverts.NoSession.selector, abi.encode(STRANGER));
        vm.prank(STRANGER);
        vault.execute(address(intent), 0, swapCall(base, token, 1e6, address(vault)));
    }

    function test_BatchListsMustMatch() public {
        refuses(Reverts.LengthMismatch.selector, "");
        vault.executeBatch(one(STRANGER), new uint256[](2), new bytes[](1));
        refuses(Reverts.LengthMismatch.selector, "");
        vault.executeBatch(one(STRANGER), new uint256[](1), new bytes[](2));
    }

    function test_ADecisionSwapsOnce() public {
        router.script(100e6, 0.05e18);
        refuses(Reverts.ZeroDecisionId.selector, "");
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0, NEVER, 0, 0, 0);
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0, NEVER, "id", 0, 0);
        refuses(Reverts.HeadMoved.selector, abi.encode(keccak256(abi.encode(0, bytes32("id"))), 0));
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0, NEVER, "id", 0, 0);
        vm.assertEq(vault.head(address(weth)), 0);
    }

    function test_EveryKindOfSwapIsChainedAndReported() public {
        vm.recordLogs();
        vm.roll(10);
        router.script(100e6, 0.05e18);
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0, NEVER, "id", 0, 7);
        bytes32 head = keccak256(abi.encode(0, bytes32("id")));
        swapped("id", AGENT, abi.encode(true, 7, 100e6, 0.05e18, 0.05e18, 9900e6, 2000e8, 1e8), abi.encode(head, 1, 0));

        vm.roll(20);
        router.script(0.01e18, 21e6);
        bytes memory result = execute(address(intent), 0, swapCall(token, base, 0.01e18, address(vault)));
        vm.assertEq(result, abi.encode(32, 2, 0.01e18, 21e6));
        head = keccak256(abi.encode(head, 0));
        swapped(0, AGENT, abi.encode(false, 0, 0.01e18, 21e6, 0.04e18, 9921e6, 2000e8, 1e8), abi.encode(head, 2, 10));

        vm.roll(30);
        vault.sell(address(token), 0.01e18, 21e6, NEVER);
        head = keccak256(abi.encode(head, 0));
        swapped(0, address(this), abi.encode(false, 0, 0.01e18, 21e6, 0.03e18, 9942e6, 0, 0), abi.encode(head, 3, 20));
        (uint64 swaps, uint64 lastBlock) = vault.history();
        vm.assertEq(abi.encode(vault.head(address(token)), swaps, lastBlock), abi.encode(head, 3, 30));
    }

    function test_OnArbitrumHistoryCountsItsOwnBlocks() public {
        vm.etch(address(100), hex"fe");
        vm.mockCall(address(100), abi.encodeCall(IArbSys.arbBlockNumber, ()), abi.encode(777));
        setUp();
        buy(1e6);
        (, uint64 lastBlock) = vault.history();
        vm.assertEq(lastBlock, 777);
    }

    function test_OwnersSaleKeepsItsMinimum() public {
        buy(100e6);
        router.script(0.05e18, 90e6);
        refuses(Reverts.OutputTooLow.selector, abi.encode(90e6, 90e6 + 1));
        vault.sell(address(token), 0.05e18, 90e6 + 1, NEVER);
        vault.sell(address(token), 0.05e18, 90e6, NEVER);
    }

    function test_OwnerWithdrawsEverythingInOneBatch() public {
        vm.deal(address(vault), 1 ether);
        weth.mint(address(vault), 2 ether);
        (address[] memory targets, uint256[] memory values, bytes[] memory data) =
            (new address[](3), new uint256[](3), new bytes[](3));
        (targets[0], data[0]) = (address(base), abi.encodeCall(base.transfer, (STRANGER, 10_000e6)));
        (targets[1], data[1]) = (address(weth), abi.encodeCall(IWETH.withdraw, (2 ether)));
        (targets[2], values[2]) = (STRANGER, 3 ether + 1);
        refuses(Reverts.InsufficientBalance.selector, abi.encode(3 ether, 3 ether + 1));
        vault.executeBatch(targets, values, data);
        values[2] = 3 ether;
        vault.executeBatch(targets, values, data);
        vm.assertEq(base.balanceOf(STRANGER), 10_000e6);
        vm.assertEq(STRANGER.balance, 3 ether);
    }

    function test_OwnersBatchPassesEtherOn() public {
        uint256[] memory values = new uint256[](1);
        values[0] = 1 ether;
        vault.executeBatch{value: 1 ether}(one(AGENT), values, new bytes[](1));
        vm.assertEq(AGENT.balance, 1 ether);
    }

    function test_ABuyThroughThePublishedCallHasANameAndATag() public {
        router.script(100e6, 0.05e18);
        vm.recordLogs();
        execute(address(intent), 0, swapCall(base, token, 100e6, address(vault)));
        bytes32 id = keccak256(abi.encode(token, 0));
        bytes memory chain = abi.encode(keccak256(abi.encode(0, id)), 1, 0);
        swapped(id, AGENT, abi.encode(true, 0x80, 100e6, 0.05e18, 0.05e18, 9900e6, 2000e8, 1e8), chain);
        vm.assertEq(position(token), 0.05e18);
    }

    function test_OwnersFailedCallKeepsItsReason() public {
        refuses(Reverts.TokenNotListed.selector, abi.encode(weth));
        vault.execute(address(manager), 0, abi.encodeCall(manager.delistToken, (address(weth))));
    }

    function test_TokenThatCallsBackFindsEveryDoorLocked() public {
        CallbackToken caller = CallbackToken(create("Doubles.sol:CallbackToken", ""));
        token = caller;
        list(token, 2000e8, Route.V2, address(router));
        bytes[6] memory calls = [
            abi.encodeCall(vault.exit, (address(token), 1, 0, NEVER, "id", 0, 0)),
            abi.encodeCall(vault.save, (true, 1, 0, NEVER)),
            abi.encodeCall(vault.swap, (address(token), true, 1e6, 0, NEVER, "id", 0, 0)),
            abi.encodeCall(vault.execute, (address(intent), 0, swapCall(base, token, 1e6, address(vault)))),
            abi.encodeCall(vault.executeBatch, (new address[](0), new uint256[](0), new bytes[](0))),
            abi.encodeCall(vault.sell, (address(token), 1, 0, NEVER))
        ];
        for (uint256 i = 0; i < calls.length; i++) {
            caller.arm(address(vault), calls[i]);
            buy(1e6);
            vm.assertEq(
                caller.answer(), abi.encodePacked(ReentrancyGuardTransient.ReentrancyGuardReentrantCall.selector)
            );
        }
    }

    function test_EtherIsBaseAndOnlyTheShortfallIsWrapped() public {
        deploy(weth, 2000e8);
        list(token, 2000e8, Route.V2, address(router));
        weth.mint(address(vault), 0.3 ether);
        vm.deal(address(vault), 1 ether);
        router.script(NEVER, 1e18);
        swap(token, true, 0.1 ether);
        vm.assertEq(address(vault).balance, 1 ether);

        bytes memory call = swapCall(base, token, 0.5 ether, address(vault));
        refuses(Reverts.BadValue.selector, abi.encode(0.5 ether - 1, 0.5 ether));
        this.execute(address(intent), 0.5 ether - 1, call);
        execute(address(intent), 0.5 ether, call);
        vm.assertEq(address(vault).balance, 0.7 ether);
        vm.assertEq(weth.balanceOf(address(vault)), 0);

        refuses(Reverts.BadValue.selector, abi.encode(1, 0));
        this.execute(address(intent), 1, swapCall(token, base, 1, address(vault)));
        refuses(Reverts.InsufficientBalance.selector, abi.encode(0.7 ether, 0.7 ether + 1));
        this.swap(token, true, 0.7 ether + 1);
        swap(token, true, 0.7 ether);
    }

    function test_EtherIsSafeWhenWethIsOnlyAToken() public {
        list(weth, 2000e8, Route.V2, address(router));
        vm.deal(address(vault), 1 ether);
        refuses(Reverts.InsufficientBalance.selector, abi.encode(0, 1));
        vault.sell(address(weth), 1, 0, NEVER);
    }

    function swapped(bytes32 id, address caller, bytes memory fill, bytes memory chain) private {
        Vm.Log[] memory logs = vm.getRecordedLogs();
        Vm.Log memory log = logs[logs.length - 2];
        vm.assertEq(log.emitter, address(vault));
        vm.assertEq(abi.encodePacked(log.topics), abi.encode(Vault.Swapped.selector, id, token, caller));
        vm.assertEq(log.data, bytes.concat(fill, chain));
    }
}
