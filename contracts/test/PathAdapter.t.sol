// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Token} from "../dev/Tokens.sol";
import {ISwapRouter02} from "../src/External.sol";
import {PathAdapter} from "../src/PathAdapter.sol";
import {Reverts} from "../src/Reverts.sol";
import {Route} from "../src/Types.sol";
import {CallbackToken} from "./support/Doubles.sol";
import {Fixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

/// @notice The adapter between a released vault and Uniswap's own V3 pools.
contract PathAdapterTest is Fixture {
    Token private hub;
    Token private token;
    uint160 private copies;

    function setUp() public {
        deployUniswap();
        deploy(newToken(6), 1e8);
        base.mint(address(vault), 100_000e6);
        (hub, token) = (newToken(8), newToken(18));
        (usd[weth], usd[hub], usd[token]) = (2000e8, 40_000e8, 15e8);
    }

    function test_EveryOrderOfAddressesOverTwoAndThreeHops() public {
        for (uint256 bits = 0; bits < 8; bits++) {
            Token a = beside(base, bits & 1 != 0, 18);
            Token b = beside(a, bits & 2 != 0, 8);
            Token c = beside(b, bits & 4 != 0, 6);
            roundTrip(hops(a, b), b);
            roundTrip(hops(a, b, c), c);
        }
    }

    function test_TokensThatReturnNothingOrRefuseZeroApprovals() public {
        Token silent = Token(create("Doubles.sol:SilentToken", ""));
        Token choosy = Token(create("Doubles.sol:NoZeroApprovalToken", ""));
        (usd[silent], usd[choosy]) = (1e8, 300e8);
        roundTrip(hops(silent, choosy), choosy);
        roundTrip(hops(choosy, silent), silent);
    }

    function test_AnyHopThatFillsInPartRevertsBothWays() public {
        for (uint256 narrow = 0; narrow < 3; narrow++) {
            uint256 id = vm.snapshotState();
            Token[] memory tokens = hops(weth, hub, token);
            (Token a, Token b) = (tokens[narrow], tokens[narrow + 1]);
            mover.narrow(v3, a, units(a, 500), b, units(b, 500));
            PathAdapter adapter = listPath(tokens);
            give(token, units(token, 2000));
            // No floor, so that only the adapter stands between the vault and a partial fill.
            grant(1e9, 1e9, 100, 9999);
            for (uint256 side = 0; side < 2; side++) {
                uint256 amount = units(side == 0 ? base : token, 2000);
                vm.expectPartialRevert(PathAdapter.HopFilledInPart.selector);
                this.swap(token, side == 0, amount);
                swap(token, side == 0, amount / 20);
            }
            holdsNothing(adapter, tokens);
            vm.revertToStateAndDelete(id);
        }
    }

    function test_GiftsChangeNothingAndStayWhereTheyAre() public {
        Token[] memory tokens = hops(weth, hub, token);
        PathAdapter adapter = listPath(tokens);
        (, uint256 bought) = swap(token, true, 1000e6);
        uint256 id = vm.snapshotState();
        (, uint256 plain) = swap(token, false, bought);
        vm.revertToStateAndDelete(id);

        address[2] memory given = [address(adapter), routers[Route.V3SwapRouter02]];
        for (uint256 g = 0; g < 2; g++) {
            vm.deal(given[g], 100 ether);
            for (uint256 i = 0; i < 4; i++) {
                tokens[i].mint(given[g], 1e20);
            }
        }
        (uint256 sold, uint256 back) = swap(token, false, bought);
        vm.assertEq(abi.encode(sold, back), abi.encode(bought, plain));
        for (uint256 i = 0; i < 4; i++) {
            vm.assertEq(tokens[i].balanceOf(address(adapter)), 1e20);
        }
    }

    function test_ASkewedMiddlePoolMeetsTheVaultsFloor() public {
        listPath(hops(weth, hub, token));
        moveHop(weth, hub, 10_300);
        vm.expectPartialRevert(Reverts.BelowOracleFloor.selector);
        this.swap(token, true, 1000e6);
    }

    function test_TheOwnerSellsAndTheIntentSwapsThroughIt() public {
        Token[] memory tokens = hops(weth, token);
        PathAdapter adapter = listPath(tokens);
        token.mint(address(vault), 10e18);
        vault.sell(address(token), 10e18, 149e6, NEVER);

        base.mint(address(this), 150e6);
        base.approve(address(intent), 150e6);
        intent.executeSwap(150e6, 9.9e18, path(base, token), STRANGER, NEVER);
        vm.assertApproxEqRel(token.balanceOf(STRANGER), 9.99e18, 1e13);
        holdsNothing(adapter, tokens);
    }

    function test_NobodyButAPoolCanSpendAnAllowanceOrAGift() public {
        CallbackToken hostile = CallbackToken(create("Doubles.sol:CallbackToken", ""));
        usd[hostile] = 1e8;
        PathAdapter adapter = listPath(hops(hostile, token));
        base.mint(address(adapter), 1);
        refuses(PathAdapter.NotAPoolOfThePath.selector, abi.encode(this));
        adapter.uniswapV3SwapCallback(1, 0, abi.encode(base, adapter, 1));

        // The first pool pays out while the vault's allowance still stands.
        hostile.arm(address(adapter), abi.encodeCall(adapter.uniswapV3SwapCallback, (1, 0, abi.encode(base, vault, 1))));
        swap(token, true, 100e6);
        vm.assertEq(hostile.answer(), abi.encodeWithSelector(PathAdapter.NotAPoolOfThePath.selector, hostile));
    }

    function test_Refusals() public {
        PathAdapter adapter = listPath(hops(weth, token));
        base.mint(address(this), 100e6);
        base.approve(address(adapter), 100e6);
        Token[4] memory ins = [base, weth, token, base];
        Token[4] memory outs = [weth, token, weth, base];
        for (uint256 i = 0; i < 4; i++) {
            refuses(PathAdapter.NotThisPath.selector, abi.encode(ins[i], outs[i]));
            adapter.exactInputSingle(order(ins[i], outs[i], 0, 0));
        }
        refuses(PathAdapter.PriceLimitGiven.selector, "");
        adapter.exactInputSingle(order(base, token, 0, 1));

        uint256 id = vm.snapshotState();
        uint256 output = adapter.exactInputSingle(order(base, token, 0, 0));
        vm.assertEq(token.balanceOf(STRANGER), output);
        vm.revertToStateAndDelete(id);
        refuses(PathAdapter.PathOutputTooLow.selector, abi.encode(output, output + 1));
        adapter.exactInputSingle(order(base, token, output + 1, 0));
        adapter.exactInputSingle(order(base, token, output, 0));
    }

    function test_APathMustBeTwoOrThreePoolsThatExist() public {
        Token[] memory tokens = hops(weth, hub, token);
        for (uint256 i = 0; i < 3; i++) {
            refuses(PathAdapter.PoolMissing.selector, abi.encode(tokens[i], tokens[i + 1], FEE));
            this.newAdapter(tokens, 3);
            moveHop(tokens[i], tokens[i + 1], 10_000);
        }
        vm.assertEq(newAdapter(tokens, 3).path(), abi.encodePacked(base, FEE, weth, FEE, hub, FEE, token));
        vm.assertEq(newAdapter(hops(weth, hub), 2).path(), abi.encodePacked(base, FEE, weth, FEE, hub));

        uint8[3] memory counts = [2, 4, 5];
        uint8[3] memory fees = [1, 2, 4];
        for (uint256 i = 0; i < 3; i++) {
            refuses(PathAdapter.BadHopCount.selector, abi.encode(counts[i], fees[i]));
            this.newAdapter(new Token[](counts[i]), fees[i]);
        }
        refuses(PathAdapter.NotThisPath.selector, abi.encode(base, base));
        this.newAdapter(hops(weth, base), 2);
    }

    function order(Token tokenIn, Token tokenOut, uint256 minimum, uint160 limit)
        private
        pure
        returns (ISwapRouter02.Params memory)
    {
        return ISwapRouter02.Params(address(tokenIn), address(tokenOut), 0, STRANGER, 100e6, minimum, limit);
    }

    /// @dev Makes a token whose address is just below or above another's.
    function beside(Token other, bool below, uint8 decimals) private returns (Token made) {
        uint160 step = uint160(1) << (100 - ++copies);
        made = Token(address(below ? uint160(address(other)) - step : uint160(address(other)) + step));
        vm.etch(address(made), address(newToken(decimals)).code);
        usd[made] = 7e8 * uint256(decimals);
    }

    /// @dev Also shows that the floor lies within a basis point of the pools' fees together.
    function roundTrip(Token[] memory tokens, Token end) private {
        PathAdapter adapter = listPath(tokens);
        uint256 feesBps = (tokens.length - 1) * FEE / 100;
        grant(1000, 1000, 100, feesBps - 1);
        vm.expectPartialRevert(Reverts.BelowOracleFloor.selector);
        this.swap(end, true, 100e6);

        grant(1000, 1000, 100, feesBps + 1);
        (uint256 spent, uint256 bought) = swap(end, true, 100e6);
        (uint256 sold, uint256 back) = swap(end, false, bought);
        vm.assertEq(abi.encode(spent, sold), abi.encode(100e6, bought));
        vm.assertApproxEqRel(back, 100e6 * (10_000 - 2 * feesBps) / 10_000, 1e13);
        holdsNothing(adapter, tokens);
    }

    function holdsNothing(PathAdapter adapter, Token[] memory tokens) private view {
        for (uint256 i = 0; i < tokens.length; i++) {
            vm.assertEq(tokens[i].balanceOf(address(adapter)), 0, "tokens are stranded");
            vm.assertEq(tokens[i].allowance(address(vault), address(adapter)), 0, "an allowance remains");
        }
    }
}
