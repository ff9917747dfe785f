// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Reverts} from "../src/Reverts.sol";
import {Vault} from "../src/Vault.sol";
import {ScriptedFixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

/// @notice Each of a session's limits, from both sides, one unit apart.
contract LimitsTest is ScriptedFixture {
    function test_PerTxLimit() public {
        grant(1000, 100, 100, 200);
        refuses(Reverts.PerTxLimitExceeded.selector, abi.encode(101, 100));
        this.buy(100e6 + 1);
        buy(100e6);
    }

    function test_LimitsValueTheBaseByItsFeed() public {
        grant(1000, 100, 100, 9999);
        push(baseFeed, 1.25e8, time());
        refuses(Reverts.PerTxLimitExceeded.selector, abi.encode(101, 100));
        this.buy(80e6 + 1);
        buy(80e6);
    }

    function test_DailyLimit() public {
        grant(250, 200, 100, 200);
        buy(200e6);
        refuses(Reverts.DailyLimitExceeded.selector, abi.encode(51, 50));
        this.buy(50e6 + 1);
        buy(50e6);
    }

    function test_DailyLimitRefillsEvenly() public {
        grant(864, 864, 100, 200); // a cent a second
        buy(864e6);
        vm.warp(START + 1000);
        vm.assertEq(manager.spentUSD(AGENT), 854);
        vm.assertEq(storedSpend(), 864);
        refuses(Reverts.DailyLimitExceeded.selector, abi.encode(11, 10));
        this.buy(10e6 + 1);
        buy(10e6);
        refuses(Reverts.DailyLimitExceeded.selector, abi.encode(1, 0));
        this.buy(1);
    }

    function test_IdleDaysDoNotAddUp() public {
        grant(100, 1000, 100, 200);
        buy(100e6);
        vm.warp(START + 5 days);
        push(baseFeed, 1e8, time());
        push(feeds[token], 2000e8, time());
        refuses(Reverts.DailyLimitExceeded.selector, abi.encode(101, 100));
        this.buy(100e6 + 1);
        buy(100e6);
    }

    function test_VaultsShareOneDailyLimit() public {
        grant(100, 100, 100, 200);
        buy(60e6);
        vault = Vault(payable(factory.createAccount(address(this), 1)));
        base.mint(address(vault), 100e6);
        refuses(Reverts.DailyLimitExceeded.selector, abi.encode(41, 40));
        this.buy(40e6 + 1);
        buy(40e6);
    }

    function test_SpendRoundsUpAndANewGrantForgetsIt() public {
        push(baseFeed, 0.001e8, time()); // the base's unit is now worth less than the spend's
        grant(0, 100, 100, 200);
        refuses(Reverts.DailyLimitExceeded.selector, abi.encode(1, 0));
        this.buy(1);
        grant(100, 100, 100, 200);
        buy(1);
        vm.assertEq(storedSpend(), 1);
        grant(100, 100, 100, 200);
        vm.assertEq(storedSpend(), 0);
    }

    function test_PositionSize() public {
        grant(1e6, 1e6, 25, 200);
        buy(1000e6);
        refuses(Reverts.PositionTooLarge.selector, abi.encode(26, 25));
        this.buy(1500e6 + 1);
        buy(1500e6);
    }

    function test_SellsObeyNoSizeLimit() public {
        give(token, 100e18);
        grant(0, 0, 0, 200);
        router.script(50e18, 100_000e6);
        swap(token, false, 50e18);
        vm.assertEq(base.balanceOf(address(vault)), 110_000e6);
        vm.assertEq(manager.spentUSD(AGENT), 0);
    }

    function test_FloorOnABuy() public {
        router.script(100e6, 0.049e18 - 1);
        refuses(Reverts.BelowOracleFloor.selector, abi.encode(0.049e18 - 1, 0.049e18));
        this.swap(token, true, 100e6);
        router.script(100e6, 0.049e18);
        swap(token, true, 100e6);
    }

    function test_BuysCanHaveATighterTolerance() public {
        manager.setBuyTolerance(100);
        router.script(100e6, 0.0495e18 - 1);
        refuses(Reverts.BelowOracleFloor.selector, abi.encode(0.0495e18 - 1, 0.0495e18));
        this.swap(token, true, 100e6);
        router.script(100e6, 0.0495e18);
        swap(token, true, 100e6);
        router.script(0.01e18, 19.6e6);
        swap(token, false, 0.01e18);

        manager.setBuyTolerance(201);
        test_FloorOnABuy();
    }

    function test_FloorOnASaleRoundsUp() public {
        give(token, 1e18 + 1);
        router.script(1e18 + 1, 1960e6);
        refuses(Reverts.BelowOracleFloor.selector, abi.encode(1960e6, 1960e6 + 1));
        this.swap(token, false, 1e18 + 1);
        router.script(1e18 + 1, 1960e6 + 1);
        swap(token, false, 1e18 + 1);
    }

    function test_FloorFollowsAPartialFill() public {
        router.script(50e6, 0.0245e18 - 1);
        refuses(Reverts.BelowOracleFloor.selector, abi.encode(0.0245e18 - 1, 0.0245e18));
        this.swap(token, true, 100e6);
        router.script(50e6, 0.0245e18);
        (uint256 spent,) = swap(token, true, 100e6);
        vm.assertEq(spent, 50e6);
        vm.assertEq(manager.spentUSD(AGENT), 100);
    }

    function test_Minimum() public {
        router.script(100e6, 0.05e18);
        refuses(Reverts.OutputTooLow.selector, abi.encode(0.05e18, 0.05e18 + 1));
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0.05e18 + 1, NEVER, "id", 0, 0);
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0.05e18, NEVER, "id", 0, 0);
    }

    function test_Deadline() public {
        router.script(100e6, 0.05e18);
        refuses(Reverts.DeadlinePassed.selector, abi.encode(START - 1, START));
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0, START - 1, "id", 0, 0);
        vm.prank(AGENT);
        vault.swap(address(token), true, 100e6, 0, START, "id", 0, 0);
    }

    function test_Balance() public {
        refuses(Reverts.InsufficientBalance.selector, abi.encode(10_000e6, 10_000e6 + 1));
        this.buy(10_000e6 + 1);
        buy(10_000e6);
    }

    function test_ZeroAmount() public {
        refuses(Reverts.ZeroAmount.selector, "");
        this.buy(0);
        buy(1);
    }

    function test_AFillOfNothing() public {
        refuses(Reverts.NothingSwapped.selector, "");
        this.swap(token, true, 100e6);
        router.script(1, 1e9);
        swap(token, true, 100e6);
    }

    function test_Expiry() public {
        manager.createSession(AGENT, START + 60, 1000, 1000, 100, 200, 1, operations(), one(address(intent)));
        vm.warp(START + 59);
        vm.assertTrue(manager.hasActiveSession(AGENT));
        buy(1e6);
        vm.warp(START + 60);
        vm.assertTrue(!manager.hasActiveSession(AGENT));
        refuses(Reverts.SessionExpired.selector, abi.encode(AGENT, START + 60));
        this.buy(1e6);
    }

    function test_AnExpiredSessionSellsWhatWasBoughtBeforeItExpired() public {
        grantTo(GUARD, 60, 0, 0, 0, 200);
        vm.warp(START + 59);
        buy(100e6);
        vm.warp(START + 60);
        sell(GUARD, 0.01e18);
        vm.warp(START + 400 days);
        push(baseFeed, 1e8, time());
        push(feeds[token], 2000e8, time());
        sell(GUARD, 0.01e18);
        exit(token, 1, 0, lastBuy(token));
        manager.revokeSession(GUARD);
        refuses(Reverts.NoSession.selector, abi.encode(GUARD));
        this.sell(GUARD, 0.01e18);
    }

    function test_AnExpiredSessionSellsNothingOfATokenBoughtSince() public {
        grantTo(GUARD, 60, 0, 0, 0, 200);
        buy(100e6);
        vm.warp(START + 60);
        buy(1);
        refuses(Reverts.SessionExpired.selector, abi.encode(GUARD, START + 60));
        this.sell(GUARD, 0.01e18);
        sell(AGENT, 0.01e18);
    }

    function test_Revocation() public {
        buy(1e6);
        manager.revokeSession(AGENT);
        refuses(Reverts.NoSession.selector, abi.encode(AGENT));
        this.buy(1e6);
        (, bytes memory session) = address(manager).call(abi.encodeCall(manager.sessions, (AGENT)));
        vm.assertEq(session, new bytes(9 * 32));
    }

    function storedSpend() private view returns (uint256 spend) {
        (,,,,,,, spend,) = manager.sessions(AGENT);
    }
}
