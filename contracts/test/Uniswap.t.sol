// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {Token} from "../dev/Tokens.sol";
import {Reverts} from "../src/Reverts.sol";
import {Route} from "../src/Types.sol";
import {CallbackToken} from "./support/Doubles.sol";
import {Fixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

abstract contract UniswapFixture is Fixture {
    function setUp() public {
        deployUniswap();
        deploy(weth, 2000e8);
        vm.deal(address(vault), 10 ether);
    }
}

/// @notice The vault on Uniswap's own bytecode.
contract RoutesTest is UniswapFixture {
    uint160 private copies;

    function test_DecimalsAndOrdersOnV2() public {
        everyPair(Route.V2, 3000);
    }

    function test_DecimalsAndOrdersOnSwapRouter() public {
        everyPair(Route.V3SwapRouter, FEE);
    }

    function test_DecimalsAndOrdersOnSwapRouter02() public {
        everyPair(Route.V3SwapRouter02, FEE);
    }

    function test_PartialFillsLeaveNoAllowance() public {
        for (uint256 kind = 1; kind <= 2; kind++) {
            Token token = newToken(8);
            listNarrow(token, 40_000e8, Route(kind));
            uint256 held = address(vault).balance + weth.balanceOf(address(vault));
            (uint256 spent, uint256 received) = swap(token, true, 1 ether);
            vm.assertApproxEqRel(spent, 0.25 ether, 0.2e18);
            vm.assertEq(address(vault).balance + weth.balanceOf(address(vault)), held - spent);
            vm.assertEq(token.balanceOf(address(vault)), received);
            vm.assertEq(weth.allowance(address(vault), routers[Route(kind)]), 0);

            give(token, 1e8);
            (spent,) = swap(token, false, 1e8);
            vm.assertEq(token.balanceOf(address(vault)), 1e8 + received - spent);
            vm.assertApproxEqRel(spent, 0.025e8, 0.1e18);
            vm.assertEq(token.allowance(address(vault), routers[Route(kind)]), 0);
        }
    }

    function test_AgentsBatchHoldsABuyAndASale() public {
        Token token = newToken(18);
        listDeep(token, 2000e8, Route.V2);
        bytes[] memory calls = new bytes[](2);
        calls[0] = swapCall(base, token, 1 ether, address(vault));
        calls[1] = swapCall(token, base, 0.5e18, address(vault));
        address[] memory targets = new address[](2);
        targets[0] = targets[1] = address(intent);
        vm.prank(AGENT);
        bytes[] memory results = vault.executeBatch(targets, new uint256[](2), calls);
        vm.assertEq(abi.decode(results[0], (uint256[]))[1], token.balanceOf(address(vault)) + 0.5e18);
        vm.assertEq(abi.decode(results[1], (uint256[]))[1], weth.balanceOf(address(vault)));
    }

    function test_TokensThatReturnNothingOrRefuseZeroApprovals() public {
        for (uint256 kind = 0; kind < 3; kind++) {
            roundTrip(odd("SilentToken", Route(kind)), kind == 0 ? 3000 : FEE);
            roundTrip(odd("NoZeroApprovalToken", Route(kind)), kind == 0 ? 3000 : FEE);
        }
    }

    function test_TokenThatReturnsFalse() public {
        Token token = odd("FalseToken", Route.V2);
        (, uint256 received) = swap(token, true, 0.1 ether);
        refuses(SafeERC20.SafeERC20FailedOperation.selector, abi.encode(token));
        this.swap(token, false, received);
    }

    function test_TaxedTokenIsBookedAsItArrivesAndCannotBeSold() public {
        Token token = Token(create("Tokens.sol:TaxToken", abi.encode("TAX", 18)));
        listDeep(token, 2000e8, Route.V2);
        (, uint256 received) = swap(token, true, 0.1 ether);
        vm.assertEq(received, token.balanceOf(address(vault)));
        vm.assertApproxEqRel(received, 0.1e18 * 0.997 * 0.99, 1e12);
        vm.expectRevert(bytes("UniswapV2: K"));
        this.swap(token, false, received);

        grant(1000, 1000, 100, 100);
        vm.expectPartialRevert(Reverts.BelowOracleFloor.selector);
        this.swap(token, true, 0.1 ether);
    }

    function test_TokenThatChargesTheSender() public {
        Token token = odd("SurchargeToken", Route.V2);
        give(token, 2e18);
        refuses(Reverts.Overspent.selector, abi.encode(1e18 + 1, 1e18));
        this.swap(token, false, 1e18);
    }

    function odd(string memory name, Route route) private returns (Token token) {
        token = Token(create(string.concat("Doubles.sol:", name), ""));
        listDeep(token, 20e8, route);
    }

    function everyPair(Route route, uint256 fee) private {
        uint8[3] memory decimals = [6, 8, 18];
        for (uint256 i = 0; i < 3; i++) {
            deploy(newToken(decimals[i]), 3e8);
            base.mint(address(vault), units(base, 10_000));
            for (uint256 j = 0; j < 6; j++) {
                copies++;
                Token token = Token(address(j < 3 ? uint160(address(base)) - copies : uint160(address(base)) + copies));
                vm.etch(address(token), address(newToken(decimals[j % 3])).code);
                listDeep(token, 70e8, route);
                roundTrip(token, fee);
            }
        }
    }

    /// @dev Also shows that the floor lies within a basis point of the pool's fee.
    function roundTrip(Token token, uint256 fee) private {
        uint256 stake = units(base, 100);
        grant(1000, 1000, 100, fee / 100);
        vm.expectPartialRevert(Reverts.BelowOracleFloor.selector);
        this.swap(token, true, stake);

        grant(1000, 1000, 100, fee / 100 + 1);
        (uint256 spent, uint256 bought) = swap(token, true, stake);
        vm.assertEq(spent, stake);
        vm.assertEq(token.balanceOf(address(vault)), bought);
        vm.assertApproxEqRel(bought, units(token, 100) * (1e6 - fee) / 1e6, 1e13);

        uint256 held = base.balanceOf(address(vault));
        (uint256 sold, uint256 back) = swap(token, false, bought);
        vm.assertEq(sold, bought);
        vm.assertEq(base.balanceOf(address(vault)), held + back);
        vm.assertApproxEqRel(back, stake * (1e6 - fee) ** 2 / 1e12, 1e13);
    }
}

/// @notice The swap intent, called as a plain forwarding vault calls it.
contract IntentTest is UniswapFixture {
    function test_BuysWithEtherAndSellsByAllowance() public {
        for (uint256 kind = 0; kind < 3; kind++) {
            Token token = newToken(6);
            listDeep(token, 1e8, Route(kind));
            uint256[] memory amounts =
                intent.executeSwap{value: 1 ether}(1 ether, 0, path(weth, token), address(this), START);
            vm.assertEq(abi.encodePacked(amounts), abi.encode(1 ether, token.balanceOf(address(this))));
            vm.assertApproxEqRel(amounts[1], 2000e6, 0.004e18);

            uint256 held = weth.balanceOf(STRANGER);
            token.approve(address(intent), 1000e6);
            amounts = intent.executeSwap(1000e6, 0, path(token, weth), STRANGER, START);
            vm.assertEq(abi.encodePacked(amounts), abi.encode(1000e6, weth.balanceOf(STRANGER) - held));
            vm.assertApproxEqRel(amounts[1], 0.5 ether, 0.004e18);
        }
    }

    function test_RefundsAPartialFillInKindAndLeavesStrayTokens() public {
        Token token = newToken(6);
        listNarrow(token, 1e8, Route.V3SwapRouter02);
        weth.mint(address(intent), 5);
        uint256 held = address(this).balance;
        uint256 spent = intent.executeSwap{value: 1 ether}(1 ether, 0, path(weth, token), STRANGER, START)[0];
        vm.assertApproxEqRel(spent, 0.25 ether, 0.2e18);
        vm.assertEq(address(this).balance, held - spent);
        vm.assertEq(weth.balanceOf(address(intent)), 5);

        token.mint(address(this), 5000e6);
        token.approve(address(intent), 5000e6);
        spent = intent.executeSwap(5000e6, 0, path(token, weth), STRANGER, START)[0];
        vm.assertApproxEqRel(spent, 1000e6, 0.1e18);
        vm.assertEq(token.balanceOf(address(this)), 5000e6 - spent);
    }

    function test_Refusals() public {
        Token token = newToken(6);
        listDeep(token, 1e8, Route.V2);
        address[] memory buying = path(weth, token);
        refuses(Reverts.DeadlinePassed.selector, abi.encode(START - 1, START));
        intent.executeSwap{value: 1 ether}(1 ether, 0, buying, STRANGER, START - 1);
        refuses(Reverts.BadValue.selector, abi.encode(1 ether + 1, 1 ether));
        intent.executeSwap{value: 1 ether + 1}(1 ether, 0, buying, STRANGER, START);
        refuses(Reverts.BadValue.selector, abi.encode(1, 0));
        intent.executeSwap{value: 1}(1, 0, path(token, weth), STRANGER, START);
        (bool taken,) = address(intent).call{value: 1}("");
        vm.assertTrue(!taken);

        uint256 id = vm.snapshotState();
        uint256 output = intent.executeSwap{value: 1 ether}(1 ether, 0, buying, STRANGER, START)[1];
        vm.revertToStateAndDelete(id);
        refuses(Reverts.OutputTooLow.selector, abi.encode(output, output + 1));
        intent.executeSwap{value: 1 ether}(1 ether, output + 1, buying, STRANGER, START);
        intent.executeSwap{value: 1 ether}(1 ether, output, buying, STRANGER, START);
    }

    function test_TokenThatCallsBack() public {
        CallbackToken token = CallbackToken(create("Doubles.sol:CallbackToken", ""));
        listDeep(token, 1e8, Route.V2);
        token.arm(address(intent), swapCall(token, weth, 1, STRANGER));
        intent.executeSwap{value: 1 ether}(1 ether, 0, path(weth, token), STRANGER, START);
        vm.assertEq(token.answer(), abi.encodePacked(ReentrancyGuardTransient.ReentrancyGuardReentrantCall.selector));
    }
}
