// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Reverts} from "../src/Reverts.sol";
import {Route} from "../src/Types.sol";
import {Vault} from "../src/Vault.sol";
import {ScriptedFixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

/// @notice With these deviations, a swap at the feeds' price is charged 0.75% of its value.
contract LossBudgetTest is ScriptedFixture {
    function setUp() public override {
        super.setUp();
        setDeviations(50, 25);
    }

    function test_ABuyIsChargedItsShortfallAndBothDeviations() public {
        router.script(1000e6, 0.495e18);
        vm.recordLogs();
        swap(token, true, 1000e6);
        vm.assertEq(spent(), 17.45e8); // 1000 * 1.0025 - 990 * 0.995
        vm.assertEq(lastEvent(Vault.Accounted.selector), abi.encode(0, 0, 17.45e8, false));
    }

    function test_ASaleIsChargedItsShortfallAndBothDeviations() public {
        give(token, 1e18);
        router.script(0.5e18, 990e6);
        swap(token, false, 1e18);
        vm.assertEq(spent(), 17.475e8); // 1000 * 1.005 - 990 * 0.9975
    }

    function test_AGainGivesNothingBack() public {
        buy(1000e6);
        router.script(1000e6, 1e18);
        swap(token, true, 1000e6);
        vm.assertEq(spent(), 7.5e8);
    }

    function test_AChargeRoundsUp() public {
        buy(1); // 0.75 of the budget's unit
        vm.assertEq(spent(), 1);
    }

    function test_ABuyMustFitWhatIsLeft() public {
        buy(1000e6);
        vault.setLossLimit(15e8 - 1);
        refuses(Reverts.LossBudgetExceeded.selector, abi.encode(8, 7));
        this.buy(1000e6);
        vault.setLossLimit(15e8);
        buy(1000e6);
    }

    function test_WithNothingLeftEvenAFreeBuyIsRefused() public {
        setDeviations(0, 0);
        vault.setLossLimit(0);
        refuses(Reverts.LossBudgetExceeded.selector, abi.encode(0, 0));
        this.buy(1000e6);
        vault.setLossLimit(1);
        buy(1000e6);
    }

    function test_ASaleIsNeverRefusedAndAllKeysShareTheBudget() public {
        vault.setLossLimit(8e8);
        buy(1000e6);
        grantTo(GUARD, 1 days, 0, 0, 0, 200);
        sell(GUARD, 0.25e18);
        sell(AGENT, 0.25e18);
        vm.assertEq(spent(), 15e8);
        refuses(Reverts.LossBudgetExceeded.selector, abi.encode(1, 0));
        this.buy(1);
    }

    function test_TheTotalStopsAtItsGreatestAndStillRefusesNoSale() public {
        push(feeds[token], 1e12 * 1e8, time());
        give(token, 2e38);
        router.script(1e38, 0.99e38);
        for (uint256 i = 0; i < 2; i++) {
            swap(token, false, 1e38);
        }
        vm.assertEq(spent(), type(uint128).max);
    }

    function test_TheOwnersSaleIsNotCharged() public {
        give(token, 1e18);
        router.script(1e18, 1);
        vault.sell(address(token), 1e18, 0, NEVER);
        vm.assertEq(spent(), 0);
    }

    function test_OnlyAGrantThatMayBuyStartsANewBudget() public {
        vault.setLossLimit(100e8);
        buy(1000e6);
        grantTo(GUARD, 1 days, 0, 1, 100, 200);
        grantTo(GUARD, 1 days, 1, 0, 100, 200);
        manager.revokeSession(AGENT);
        vm.warp(START + 400 days);
        vm.assertEq(abi.encode(vault.lossBudget()), abi.encode(1, true, 100e8, 7.5e8));
        grantTo(AGENT, 1 days, 1, 1, 100, 200);
        vm.assertEq(abi.encode(vault.lossBudget()), abi.encode(2, false, 0, 0));
    }

    function test_TheFirstBuySetsADefaultOfATwentieth() public {
        grantTo(AGENT, 1 days, 1e6, 1e6, 100, 200);
        give(token, 1e18);
        sell(AGENT, 0.5e18);
        buy(1000e6);
        vm.assertEq(abi.encode(vault.lossBudget()), abi.encode(2, true, 600e8, 15e8));
        base.mint(address(vault), 1e12);
        buy(1000e6);
        vm.assertEq(vault.lossBudget().limit, 600e8);
    }

    function test_EachVaultHasItsOwnBudgetFromWhenItIsFunded() public {
        buy(1000e6);
        vault = Vault(payable(factory.createAccount(address(this), 1)));
        refuses(Reverts.InsufficientBalance.selector, abi.encode(0, 100e6));
        this.buy(100e6);
        base.mint(address(vault), 200e6);
        buy(100e6);
        vm.assertEq(abi.encode(vault.lossBudget()), abi.encode(1, true, 10e8, 0.75e8));
    }

    function test_AnEtherBaseIsChargedInDollars() public {
        deploy(weth, 2000e8);
        list(token, 2000e8, Route.V2, address(router));
        setDeviations(50, 25);
        grantTo(AGENT, 1 days, 1e6, 1e6, 100, 200);
        vm.deal(address(vault), 5 ether);
        router.script(0.5 ether, 0.5e18);
        swap(token, true, 0.5 ether);
        vm.assertEq(abi.encode(vault.lossBudget()), abi.encode(2, true, 500e8, 7.5e8));
    }

    function spent() private view returns (uint256) {
        return vault.lossBudget().spent;
    }
}
