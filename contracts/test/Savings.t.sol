// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ILender} from "../src/External.sol";
import {Reverts} from "../src/Reverts.sol";
import {Vault} from "../src/Vault.sol";
import {Lender} from "./support/Doubles.sol";
import {ScriptedFixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

/// @notice The feeds have no deviation here, so all that is charged is the lender's doing.
contract SavingsTest is ScriptedFixture {
    Lender private lender;

    function setUp() public override {
        super.setUp();
        setDeviations(0, 0);
        pin(0);
    }

    function test_OffUntilALenderOfTheBaseIsPinned() public {
        vault.setLender(ILender(address(0)));
        refuses(Reverts.SavingsOff.selector, "");
        this.save(true, 1);
        expectSavings(0, 0);
        address other = create("Doubles.sol:Lender", abi.encode(token, 0));
        refuses(Reverts.WrongLenderAsset.selector, abi.encode(token, base));
        vault.setLender(ILender(other));
    }

    function test_MovesAreChainedAndHappenOnce() public {
        vm.roll(10);
        save(true, 6000e6);
        vm.roll(20);
        vm.recordLogs();
        save(false, 1000e6);
        vm.assertEq(lastEvent(Vault.Saved.selector), abi.encode(false, 1000e6, 0, 2, 10));
        vm.assertEq(abi.encode(base.balanceOf(address(vault)), vault.lastMoveBlock()), abi.encode(5000e6, 20));
        expectLent(5000e6, 5000e6);
        refuses(Reverts.SavingsMoved.selector, abi.encode(2, 1));
        vm.prank(AGENT);
        vault.save(false, 1000e6, 1, NEVER);
    }

    function test_AMovesAmountAndDeadline() public {
        refuses(Reverts.ZeroAmount.selector, "");
        this.save(false, 0);
        refuses(Reverts.InsufficientBalance.selector, abi.encode(10_000e6, 10_000e6 + 1));
        this.save(true, 10_000e6 + 1);
        refuses(Reverts.DeadlinePassed.selector, abi.encode(START - 1, START));
        vm.prank(AGENT);
        vault.save(true, 10_000e6, 0, START - 1);
        vm.prank(AGENT);
        vault.save(true, 10_000e6, 0, START);
    }

    function test_OnlyALiveSessionThatMayBuyMovesSavings() public {
        grantTo(AGENT, 60, 0, 0, 100, 200);
        refuses(Reverts.SellOnlySession.selector, abi.encode(AGENT));
        this.save(true, 1);
        grantTo(AGENT, 60, 1, 1, 100, 200);
        vm.warp(START + 59);
        save(true, 1000e6);
        vm.warp(START + 60);
        refuses(Reverts.SessionExpired.selector, abi.encode(AGENT, START + 60));
        this.save(false, 1);
        manager.revokeSession(AGENT);
        refuses(Reverts.NoSession.selector, abi.encode(AGENT));
        this.save(false, 1);
    }

    function test_ADepositLeavesNoAllowance() public {
        lender.setCap(400e6);
        save(true, 1000e6);
        vm.assertEq(base.allowance(address(vault), address(lender)), 0);
        expectLent(400e6, 400e6);
    }

    function test_EtherIsWrappedToBeLent() public {
        deploy(weth, 2000e8);
        pin(0);
        vm.deal(address(vault), 3 ether);
        save(true, 2 ether);
        save(false, 0.5 ether);
        vm.assertEq(abi.encode(address(vault).balance, weth.balanceOf(address(vault))), abi.encode(1 ether, 0.5 ether));
        vm.assertEq(vault.lossBudget().spent, 0);
    }

    function test_AFeeIsChargedEitherWayAndMustFitTheBudget() public {
        pin(100);
        setDeviations(0, 25);
        save(true, 1000e6);
        vm.assertEq(vault.lossBudget().spent, 10.025e8);
        vault.setLossLimit(11.0275e8 - 1);
        refuses(Reverts.LossBudgetExceeded.selector, abi.encode(2, 1));
        this.save(false, 100e6);
        vault.setLossLimit(11.0275e8);
        save(false, 100e6);
    }

    function test_InterestHidesNoFeeEvenWhenThePreviewIsCostly() public {
        pin(100);
        save(true, 1000e6);
        lender.setIndex(2e6);
        lender.setPreviewGas(400_000);
        save(true, 1000e6);
        vm.assertEq(vault.lossBudget().spent, 20e8);
    }

    function test_TheDefaultBudgetCountsTheShares() public {
        save(true, 9000e6);
        lender.setIndex(2e6);
        grantTo(AGENT, 60, 1e6, 1e6, 100, 200);
        save(true, 100e6);
        vm.assertEq(vault.lossBudget().limit, 950e8);
    }

    function test_ABuyRedeemsWhatItLacksAndPaysItsFee() public {
        pin(100);
        save(true, 9000e6);
        buy(1000e6);
        expectLent(8910e6, 9000e6);
        vm.recordLogs();
        buy(500e6);
        expectLent(8405e6, 8500e6);
        vm.assertEq(lastEvent(Vault.Accounted.selector), abi.encode(0.5e18, 8500e6, 5e8, false));
    }

    function test_ARedemptionThatPaysTooLittleStopsTheBuy() public {
        save(true, 9000e6);
        lender.setCap(500e6);
        expectSavings(9000e6, 500e6);
        refuses(Reverts.RedemptionFailed.selector, abi.encode(500e6 + 1));
        this.buy(1500e6 + 1);
        buy(1500e6);
        vm.mockCallRevert(address(lender), abi.encodePacked(lender.withdraw.selector), "paused");
        refuses(Reverts.RedemptionFailed.selector, abi.encode(1));
        this.save(false, 1);
    }

    function test_ThePositionsLimitCountsSharesAtTheirWorth() public {
        save(true, 5000e6);
        lender.setIndex(3e6);
        grant(1e6, 1e6, 10, 200);
        refuses(Reverts.PositionTooLarge.selector, abi.encode(11, 10));
        this.buy(2000e6 + 1);
        buy(2000e6);
    }

    function test_SharesCountAtCostWhileTheLenderIsSilent() public {
        save(true, 5000e6);
        vm.etch(address(lender), brokenCode()[0]);
        grant(1e6, 1e6, 10, 200);
        refuses(Reverts.PositionTooLarge.selector, abi.encode(11, 10));
        this.buy(1000e6 + 1);
        buy(1000e6);
    }

    function test_ABrokenLenderBlocksNoSaleAndNothingOfTheOwners() public {
        buy(2000e6);
        save(true, 5000e6);
        for (uint256 i = 0; i < 4; i++) {
            vm.etch(address(lender), brokenCode()[i]);
            sell(AGENT, 0.1e18);
            vault.sell(address(token), 0.1e18, 0, NEVER);
            withdraw(base, 1);
            expectLent(5000e6, 5000e6);
        }
        vault.setLender(ILender(address(0)));
        expectLent(0, 0);
    }

    function test_ALenderThatAnswersNonsenseBlocksNoWithdrawal() public {
        save(true, 5000e6);
        vm.mockCall(address(lender), abi.encodePacked(lender.previewRedeem.selector), abi.encode(2 ** 255));
        withdraw(lender, 1);
        vm.mockCall(address(lender), abi.encodePacked(lender.balanceOf.selector), abi.encode(2 ** 255));
        withdraw(base, 5000e6);
        (uint256 shares,) = vault.lent();
        vm.assertEq(shares, type(uint128).max);
    }

    function test_TheOwnerTakesSharesInKindFromALenderThatCannotPay() public {
        save(true, 5000e6);
        vm.mockCallRevert(address(lender), abi.encodePacked(lender.previewRedeem.selector), "");
        withdraw(lender, 2000e6);
        expectLent(3000e6, 3000e6);
    }

    /// @dev Interest is the shares' worth less the principal.
    function test_TransfersOfSharesAreNotInterest() public {
        save(true, 1000e6);
        lender.setIndex(1.1e6);
        expectSavings(1100e6, 1100e6);
        withdraw(lender, 500e6);
        expectLent(500e6, 450e6);
        lender.transfer(address(vault), 200e6);
        save(false, 110e6);
        expectLent(600e6, 560e6);

        Lender before = lender;
        pin(0);
        expectLent(0, -100e6);
        vault.setLender(ILender(address(before)));
        expectLent(600e6, 560e6);
    }

    function pin(uint256 feeBps) private {
        lender = newLender(feeBps);
        vault.setLender(ILender(address(lender)));
    }

    function expectLent(uint256 shares, int256 principal) private view {
        (uint128 foundShares, int128 foundPrincipal) = vault.lent();
        vm.assertEq(abi.encode(foundShares, foundPrincipal), abi.encode(shares, principal));
    }

    function expectSavings(uint256 worth, uint256 available) private view {
        (uint256 foundWorth, uint256 foundAvailable) = vault.savings();
        vm.assertEq(abi.encode(foundWorth, foundAvailable), abi.encode(worth, available));
    }
}
