// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {SafeCast} from "@openzeppelin/contracts/utils/math/SafeCast.sol";
import {Token} from "../dev/Tokens.sol";
import {Reverts} from "../src/Reverts.sol";
import {Route} from "../src/Types.sol";
import {Vault} from "../src/Vault.sol";
import {ScriptedFixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

/// @notice A vault with 3 tokens, of which the agent bought 1.
contract PositionsTest is ScriptedFixture {
    function setUp() public override {
        super.setUp();
        token.mint(address(vault), 2e18);
        buy(2000e6);
        router.script(NEVER, 2000e6);
    }

    function test_ASaleIsCutToThePosition() public {
        (uint256 spent,) = swap(token, false, 1e18 + 1);
        vm.assertEq(abi.encode(spent, position(token), token.balanceOf(address(vault))), abi.encode(1e18, 0, 2e18));
        refuses(Reverts.NoPosition.selector, abi.encode(token));
        this.swap(token, false, 1);
        refuses(Reverts.NoPosition.selector, abi.encode(token));
        this.exit(token, 1, 0, lastBuyAtStart());
    }

    function test_ASaleThroughThePublishedCallIsCutToo() public {
        bytes memory amounts = execute(address(intent), 0, swapCall(token, base, 3e18, address(vault)));
        vm.assertEq(amounts, abi.encode(32, 2, 1e18, 2000e6));
    }

    function test_ACutSaleHasItsMinimumInProportionRoundedUp() public {
        bytes32 head = vault.head(address(token));
        refuses(Reverts.OutputTooLow.selector, abi.encode(2000e6, 2000e6 + 1));
        vm.prank(AGENT);
        vault.swap(address(token), false, 3e18, 6000e6 + 1, NEVER, "id", head, 0);
        vm.prank(AGENT);
        vault.swap(address(token), false, 3e18, 6000e6, NEVER, "id", head, 0);
    }

    function test_BuysAddAndSalesTakeWhatReallyMoved() public {
        buy(1000e6);
        router.script(0.2e18, 400e6);
        swap(token, false, 1e18);
        vm.assertEq(position(token), 1.3e18);
    }

    function test_ThePositionIsCutToWhatItsIssuerLeft() public {
        token.burn(address(vault), 2.5e18);
        router.script(0.1e18, 200e6);
        swap(token, false, 1e18);
        token.mint(address(vault), 5e18);
        vm.assertEq(position(token), 0.4e18);
    }

    function test_AnExitSellsWhatOtherSalesLeft() public {
        sell(AGENT, 0.25e18);
        vault.sell(address(token), 0.25e18, 0, NEVER);
        router.script(NEVER, 1000e6);
        refuses(Reverts.OutputTooLow.selector, abi.encode(1000e6, 1000e6 + 1));
        this.exit(token, 1e18, 2000e6 + 1, lastBuyAtStart());
        exit(token, 1e18, 2000e6, lastBuyAtStart());
        vm.assertEq(abi.encode(position(token), token.balanceOf(address(vault))), abi.encode(0, 2e18));
    }

    function test_AnExitSellsMoreThanItNamesAtTheSamePrice() public {
        refuses(Reverts.ZeroAmount.selector, "");
        this.exit(token, 0, 0, lastBuyAtStart());
        refuses(Reverts.OutputTooLow.selector, abi.encode(2000e6, 2000e6 + 2));
        this.exit(token, 0.5e18, 1000e6 + 1, lastBuyAtStart());
        exit(token, 0.5e18, 1000e6, lastBuyAtStart());
        vm.assertEq(position(token), 0);
    }

    function test_ABuySpoilsAnExit() public {
        buy(1);
        refuses(Reverts.PositionChanged.selector, abi.encode(token));
        this.exit(token, 1e18, 0, lastBuyAtStart());
    }

    function test_AnExitHappensOnceEvenIfItFillsInPart() public {
        router.script(0.5e18, 1000e6);
        exit(token, 1e18, 0, lastBuyAtStart());
        refuses(Reverts.PositionChanged.selector, abi.encode(token));
        this.exit(token, 1e18, 0, lastBuyAtStart());
        exit(token, 1e18, 0, lastBuy(token));
        vm.assertEq(position(token), 0);
    }

    function test_TheOwnersSaleTakesThePositionFirst() public {
        vault.sell(address(token), 1e18 - 1, 0, NEVER);
        vm.assertEq(position(token), 1);
        vault.sell(address(token), 1e18, 0, NEVER);
        vm.assertEq(position(token), 0);
    }

    function test_AWithdrawalTakesTheOwnersFirstAndADepositIsTheOwners() public {
        withdraw(token, 2e18);
        vm.assertEq(position(token), 1e18);
        withdraw(token, 1);
        token.transfer(address(vault), 2e18 + 1);
        (uint256 spent,) = swap(token, false, 3e18);
        vm.assertEq(spent, 1e18 - 1);
    }

    function test_AWithdrawalCutsTheDelistedToo() public {
        manager.delistToken(address(token));
        withdraw(token, 3e18);
        vm.assertEq(position(token), 0);
    }

    function test_ABrokenTokenBlocksNoWithdrawalAndKeepsItsPosition() public {
        for (uint256 i = 0; i < 4; i++) {
            vm.etch(address(token), brokenCode()[i]);
            uint256 gas = gasleft();
            withdraw(base, 1);
            vm.assertLe(gas - gasleft(), 300_000, "a broken token cost too much gas");
            vm.assertEq(position(token), 1e18);
        }
    }

    function test_64TokensThatBurnTheirGasBlockNoWithdrawal() public {
        for (uint160 i = 1; i < 64; i++) {
            Token copy = Token(address(0x10000 + i));
            vm.etch(address(copy), address(token).code);
            manager.listToken(address(copy), address(baseFeed), 1, Route.V2, address(router), 0);
            give(copy, 1);
        }
        for (uint160 i = 0; i < 64; i++) {
            vm.etch(i == 0 ? address(token) : address(0x10000 + i), hex"fe");
        }
        // Ethereum lets a transaction use 2^24.
        this.withdraw{gas: 2 ** 24 - 1e6}(base, 8000e6);
        vm.assertEq(base.balanceOf(address(this)), 8000e6);
    }

    function test_AdoptionTakesAtMostTheOwnersShare() public {
        refuses(Reverts.InsufficientBalance.selector, abi.encode(2e18, 2e18 + 1));
        vault.adopt(address(token), 2e18 + 1, 0, 0, 0, "id", 0);
        refuses(Reverts.ZeroAmount.selector, "");
        vault.adopt(address(token), 0, 0, 0, 0, "id", 0);
        refuses(Reverts.TokenNotListed.selector, abi.encode(base));
        vault.adopt(address(base), 1, 0, 0, 0, "id", 0);
        vault.adopt(address(token), 2e18, 0, 0, 0, "id", 0);
        vm.assertEq(position(token), 3e18);
    }

    function test_AdoptionIsRecordedAsABuyThatCostsNoBudget() public {
        uint256 spent = vault.lossBudget().spent;
        vm.recordLogs();
        vault.adopt(address(token), 0.5e18, 900e6, 1800e8, 1e8, "id", 5);
        bytes memory fill = abi.encode(true, 5, 900e6, 0.5e18, 3e18, 8000e6, 1800e8, 1e8);
        bytes memory chain = abi.encode(vault.head(address(token)), 2, block.number);
        vm.assertEq(lastEvent(Vault.Swapped.selector), bytes.concat(fill, chain));
        vault.adopt(address(token), 1, 0, 0, 0, "id", 0);
        vm.assertEq(lastEvent(Vault.Accounted.selector), abi.encode(1.5e18, 0, 0, true));
        vm.assertEq(vault.lossBudget().spent, spent);
    }

    function test_APositionHoldsAtMost128Bits() public {
        give(token, type(uint128).max - 1e18);
        refuses(SafeCast.SafeCastOverflowedUintDowncast.selector, abi.encode(128, 2 ** 128));
        vault.adopt(address(token), 1, 0, 0, 0, "id", 0);
    }

    function lastBuyAtStart() private pure returns (bytes32) {
        return bytes11(keccak256(abi.encode(0, bytes32("decision"))));
    }
}
