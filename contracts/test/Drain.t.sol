// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Token} from "../dev/Tokens.sol";
import {Reverts} from "../src/Reverts.sol";
import {Route} from "../src/Types.sol";
import {Fixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

/// @notice A thief who takes all that the defaults allow from 100,000 USDC, on a real V3 pool, with the
/// deviations of Ethereum's feeds. No limit but the budget and the tolerance holds the key back.
contract DrainTest is Fixture {
    uint256 private constant FUNDS = 100_000e6;
    uint256 private constant BUDGET = FUNDS * 5 / 100;
    /// @dev The budget, and then the tolerance and both deviations on the rest.
    uint256 private constant BOUND = BUDGET + (FUNDS - BUDGET) * (300 + 50 + 25) / 10_000;

    Token private token;

    event log_named_decimal_uint(string name, uint256 value, uint256 decimals);

    function setUp() public {
        deployUniswap();
        baseIsDollar = true;
        deploy(newToken(6), 1e8);
        token = newToken(18);
        listDeep(token, 2000e8, Route.V3SwapRouter02);
        manager.setDeviation(address(token), 50);
        manager.setDeviation(address(base), 25);
        grantTo(AGENT, 90 days, 1e9, 1e9, 100, 300);
        grantTo(GUARD, 90 days, 0, 0, 0, 300);
        base.mint(address(vault), FUNDS);
    }

    /// @dev A round trip uses what the last buy, of everything, will not need of the budget.
    function test_TheAgentsKey() public {
        buyDear(17_500e6);
        sellCheap(AGENT);
        buyDear(base.balanceOf(address(vault)));
        sellCheap(AGENT);
        judge();
    }

    /// @dev The agent is honest and buys at the true price. The thief sells each position at once.
    function test_TheGuardsKey() public {
        buyFairly(FUNDS * 9 / 10);
        sellCheap(GUARD);
        buyFairly(base.balanceOf(address(vault)));
        sellCheap(GUARD);
        judge();
    }

    function judge() private {
        vm.expectPartialRevert(Reverts.LossBudgetExceeded.selector);
        this.buyFairly(1e6);
        uint256 loss = FUNDS - base.balanceOf(address(vault));
        emit log_named_decimal_uint("lost", loss, 6);
        emit log_named_decimal_uint("bound", BOUND, 6);
        vm.assertLe(loss, BOUND, "the loss is beyond the bound");
        vm.assertLe(BOUND * 4 / 5, loss, "the thief is too weak");
    }

    function buyFairly(uint256 amount) public {
        market(10_000, 10_000, 10_000);
        swap(token, true, amount);
    }

    function buyDear(uint256 amount) private {
        market(10_050, 9976, 10_379);
        swap(token, true, amount);
    }

    function sellCheap(address key) private {
        market(9951, 10_025, 9635);
        bytes32 name = lastBuy(token);
        vm.prank(key);
        vault.exit(address(token), 1, 0, NEVER, "exit", name, 0);
    }

    /// @dev Puts both feeds and the pool at so many ten-thousandths of the truth.
    function market(uint256 tokenFeedBps, uint256 baseFeedBps, uint256 poolBps) private {
        push(feeds[token], int256(usd[token] * tokenFeedBps / 10_000), time());
        push(baseFeed, int256(usd[base] * baseFeedBps / 10_000), time());
        movePool(token, poolBps);
    }
}
