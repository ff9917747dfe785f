// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Feed} from "../dev/Feed.sol";
import {Reverts} from "../src/Reverts.sol";
import {Route, Settings} from "../src/Types.sol";
import {ScriptedFixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

contract OracleTest is ScriptedFixture {
    function test_TokensFeed() public {
        checkFeed(feeds[token], 2000e8, MAX_AGE);
    }

    function test_BasesFeed() public {
        checkFeed(baseFeed, 1e8, BASE_MAX_AGE);
    }

    function test_ReplacedBaseFeed() public {
        Feed feed = newFeed(18, 1e18);
        manager.setBaseFeed(address(feed), 60);
        checkFeed(feed, 1e18, 60);
    }

    function test_SmallestPrice() public {
        push(baseFeed, 1, time());
        buy(1e6);
    }

    function test_FeedWith18DecimalsKeepsThem() public {
        // With 8 decimals this price would be cut to 1e-8, a third too low.
        manager.listToken(address(token), address(newFeed(18, 1.5e10)), MAX_AGE, Route.V2, address(router), 0);
        give(token, 1e26);
        router.script(1e26, 1.47e6 - 1);
        refuses(Reverts.BelowOracleFloor.selector, abi.encode(1.47e6 - 1, 1.47e6));
        this.swap(token, false, 1e26);
        router.script(1e26, 1.47e6);
        swap(token, false, 1e26);
    }

    function test_SequencerDown() public {
        push(sequencer, 1, START - 1 days);
        refuses(Reverts.SequencerDown.selector, "");
        this.buy(1e6);
    }

    function test_SequencerFeedNotInitialized() public {
        vm.mockCall(address(sequencer), abi.encodeCall(sequencer.latestRoundData, ()), new bytes(5 * 32));
        refuses(Reverts.SequencerDown.selector, "");
        this.buy(1e6);
    }

    function test_SequencerJustBack() public {
        push(sequencer, 0, START - GRACE);
        refuses(Reverts.SequencerGrace.selector, abi.encode(START + 1));
        this.buy(1e6);
        vm.warp(START + 1);
        buy(1e6);
    }

    function test_ASaleSkipsTheGraceOnceBothFeedsHaveAnswered() public {
        buy(100e6);
        push(sequencer, 0, START - 60);
        for (uint256 late = 0; late < 2; late++) {
            push(feeds[token], 2000e8, START - 59 - late);
            push(baseFeed, 1e8, START - 60 + late);
            refuses(Reverts.SequencerGrace.selector, abi.encode(START - 59 + GRACE));
            this.sell(AGENT, 0.01e18);
        }
        push(feeds[token], 2000e8, START - 59);
        sell(AGENT, 0.01e18);
        refuses(Reverts.SequencerGrace.selector, abi.encode(START - 59 + GRACE));
        this.buy(1e6);
        push(sequencer, 1, START - 60);
        refuses(Reverts.SequencerDown.selector, "");
        this.sell(AGENT, 0.01e18);
    }

    function test_ASaleForDollarsNeedsOnlyTheTokensFeedAfterAnOutage() public {
        holdWithDollarBase();
        push(sequencer, 0, START - 60);
        push(baseFeed, 1e8, START - 61);
        push(feeds[token], 2000e8, START - 60);
        refuses(Reverts.SequencerGrace.selector, abi.encode(START - 59 + GRACE));
        this.sell(AGENT, 0.01e18);
        push(feeds[token], 2000e8, START - 59);
        sell(AGENT, 0.01e18);
    }

    function test_ASaleTakesADollarBaseAsOneDollarOnlyWithoutItsFeed() public {
        holdWithDollarBase();
        push(baseFeed, 0.8e8, START - BASE_MAX_AGE);
        saleHasFloor(2450e6);
        push(baseFeed, 0.8e8, START - BASE_MAX_AGE - 1);
        saleHasFloor(1960e6);
        refuses(Reverts.StalePrice.selector, abi.encode(baseFeed, BASE_MAX_AGE + 1, BASE_MAX_AGE));
        this.buy(1e6);
        vm.etch(address(baseFeed), brokenCode()[0]);
        saleHasFloor(1960e6);
        push(feeds[token], 2000e8, START - MAX_AGE - 1);
        refuses(Reverts.StalePrice.selector, abi.encode(feeds[token], MAX_AGE + 1, MAX_AGE));
        this.sell(AGENT, 1e18);
    }

    function test_NoGasLimitMakesASaleTakeTheDollar() public {
        holdWithDollarBase();
        push(baseFeed, 0.8e8, START);
        router.script(1e18, 2000e6);
        bytes32 head = vault.head(address(token));
        bytes memory sale = abi.encodeCall(vault.swap, (address(token), false, 1e18, 0, NEVER, "id", head, 0));
        bytes memory answer;
        for (uint256 gas = 5000; gas < 300_000; gas += 500) {
            vm.prank(AGENT);
            (, answer) = address(vault).call{gas: gas}(sale);
        }
        vm.assertEq(answer, abi.encodeWithSelector(Reverts.BelowOracleFloor.selector, 2000e6, 2450e6));
    }

    function test_ChainWithoutASequencer() public {
        Settings memory chosen = settings();
        chosen.sequencerFeed = address(0);
        open(newFactory(chosen));
        list(token, 2000e8, Route.V2, address(router));
        base.mint(address(vault), 1e6);
        push(sequencer, 1, time());
        buy(1e6);
    }

    function test_OwnerNeedsNoOracle() public {
        buy(100e6);
        vm.etch(address(baseFeed), hex"fe");
        vm.etch(address(feeds[token]), hex"fe");
        vm.etch(address(sequencer), hex"fe");
        router.script(0.05e18, 1e6);
        vault.sell(address(token), 0.05e18, 1e6, NEVER);
        vault.execute(address(base), 0, abi.encodeCall(base.transfer, (address(this), 9901e6)));
        manager.revokeSession(AGENT);
        vm.assertEq(base.balanceOf(address(this)), 9901e6);
        vm.assertTrue(!manager.hasActiveSession(AGENT));
    }

    function holdWithDollarBase() private {
        baseIsDollar = true;
        setUp();
        give(token, 10e18);
    }

    function saleHasFloor(uint256 floor) private {
        router.script(1e18, floor - 1);
        refuses(Reverts.BelowOracleFloor.selector, abi.encode(floor - 1, floor));
        this.swap(token, false, 1e18);
        router.script(1e18, floor);
        swap(token, false, 1e18);
    }

    function checkFeed(Feed feed, int256 price, uint256 maxAge) private {
        push(feed, price, START - maxAge - 1);
        refuses(Reverts.StalePrice.selector, abi.encode(feed, maxAge + 1, maxAge));
        this.buy(1e6);
        push(feed, price, START - maxAge);
        buy(1e6);

        push(feed, price, START + 1);
        refuses(Reverts.FuturePrice.selector, abi.encode(feed, START + 1, START));
        this.buy(1e6);
        push(feed, price, START);
        buy(1e6);

        for (int256 answer = 0; answer >= -1; answer--) {
            push(feed, answer, START);
            refuses(Reverts.BadPrice.selector, abi.encode(feed, answer));
            this.swap(token, true, 1e6);
            refuses(Reverts.BadPrice.selector, abi.encode(feed, answer));
            this.swap(token, false, 1e12);
        }
    }
}
