// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Token} from "../dev/Tokens.sol";
import {ILender, ISwapRouter02, IWETH} from "../src/External.sol";
import {LossBudget} from "../src/LossBudget.sol";
import {PathAdapter} from "../src/PathAdapter.sol";
import {Route} from "../src/Types.sol";
import {Vault} from "../src/Vault.sol";
import {Lender} from "./support/Doubles.sol";
import {Fixture} from "./support/Fixture.sol";
import {Vm, vm} from "./support/Vm.sol";

/// @notice Two vaults on Uniswap's own pools, and the books of what is done to them with stolen keys.
/// The first has a stated budget and an honest lender. The second has the default, and a lender that takes 1%.
/// @dev True prices never move, so any change in the vaults' worth is interest or the keys' doing.
abstract contract Watched is Fixture {
    address internal constant SECOND_AGENT = address(0xA6E28);
    address internal constant REVOKED = address(0xA6E29);
    uint256 internal constant DAILY_USD = 2000;
    uint256 internal constant PER_TX_USD = 1500;
    uint256 internal constant POSITION_PCT = 30;
    uint256 internal constant TOLERANCE_BPS = 300;
    uint256 internal constant DEVIATION_BPS = 50;
    /// @dev How far a feed may be from the truth. A deviation is measured from the feed, hence the 1.
    uint256 internal constant LAG_BPS = DEVIATION_BPS - 1;
    /// @dev What one swap can lose.
    uint256 internal constant SWAP_LOSS_BPS = TOLERANCE_BPS + 2 * DEVIATION_BPS;
    uint256 private constant STATED_BUDGET_USD = 600;
    uint256 private constant OWNERS_USD = 50;

    Vault[2] internal vaults;
    Token[4] internal tokens;
    /// @dev The key that makes the next call.
    address internal key;
    mapping(Vault => Lender) internal lenders;
    mapping(address => bool) private isPinned;
    bytes32 private termsAtStart;
    /// @dev For a token that trades through an adapter, the tokens of its path.
    mapping(Token => Token[]) internal paths;
    /// @dev What each adapter has been given of each token.
    mapping(address => mapping(Token => uint256)) internal gifts;
    mapping(address key => uint256) private expiry;
    mapping(Vault => mapping(Token => uint256)) private boughtAt;

    // In dollars with 18 decimals, at true prices.
    /// @dev What a vault had at the start, and its interest since.
    mapping(Vault => uint256) internal due;
    mapping(address key => uint256) private bought;

    constructor(bool baseIsWeth, bool adapters) {
        deployUniswap();
        baseIsDollar = !baseIsWeth;
        deploy(baseIsWeth ? weth : newToken(6), baseIsWeth ? 2000e8 : 1e8);
        tokens = [baseIsWeth ? newToken(6) : weth, newToken(8), newToken(18), newToken(6)];
        (usd[tokens[0]], usd[tokens[1]]) = (baseIsWeth ? 1e8 : 2000e8, 40_000e8);
        (usd[tokens[2]], usd[tokens[3]]) = (15e8, 1e8);
        if (adapters) listPaths();
        else listPools();
        for (uint256 i = 0; i <= 4; i++) {
            manager.setDeviation(address(i < 4 ? tokens[i] : base), uint16(DEVIATION_BPS));
        }
        addKey(REVOKED, 30 days, true);
        manager.revokeSession(REVOKED);
        delete expiry[REVOKED];
        addKey(SECOND_AGENT, 12 hours, true);
        addKey(AGENT, 30 days, true);
        addKey(GUARD, 1 days, false);
        vault.setLossLimit(uint96(STATED_BUDGET_USD * 1e8));
        vaults = [vault, Vault(payable(factory.createAccount(address(this), 1)))];
        fund(vaults[0], 20_000, 0);
        fund(vaults[1], 2000, 100);
        termsAtStart = terms();
    }

    function addKey(address added, uint256 span, bool buys) private {
        grantTo(added, span, buys ? DAILY_USD : 0, buys ? PER_TX_USD : 0, POSITION_PCT, TOLERANCE_BPS);
        expiry[added] = START + span;
    }

    function fund(Vault funded, uint256 baseUSD, uint256 feeBps) private {
        vault = funded;
        base.mint(address(vault), units(base, baseUSD));
        vm.deal(address(vault), 0.1 ether);
        for (uint256 i = 0; i < 4; i++) {
            give(tokens[i], units(tokens[i], 150));
            tokens[i].mint(address(vault), units(tokens[i], OWNERS_USD));
        }
        lenders[vault] = newLender(feeBps);
        vault.setLender(ILender(address(lenders[vault])));
        isPinned[address(lenders[vault])] = true;
        due[vault] = worth();
    }

    function listPools() private {
        listDeep(tokens[0], usd[tokens[0]], Route.V2);
        listDeep(tokens[1], usd[tokens[1]], Route.V3SwapRouter);
        listDeep(tokens[2], usd[tokens[2]], Route.V3SwapRouter02);
        listNarrow(tokens[3], usd[tokens[3]], Route.V3SwapRouter02);
        isPinned[v2.getPair(address(base), address(tokens[0]))] = true;
        for (uint256 i = 1; i < 4; i++) {
            pin(base, tokens[i]);
        }
    }

    /// @dev Paths of two and three hops that share pools. The last ends in a pool that can run dry.
    function listPaths() private {
        listDeep(tokens[0], usd[tokens[0]], Route.V3SwapRouter02);
        mover.narrow(v3, tokens[0], units(tokens[0], 500), tokens[3], units(tokens[3], 500));
        paths[tokens[1]] = hops(tokens[0], tokens[1]);
        paths[tokens[2]] = hops(tokens[0], tokens[1], tokens[2]);
        paths[tokens[3]] = hops(tokens[0], tokens[3]);
        pin(base, tokens[0]);
        for (uint256 i = 1; i < 4; i++) {
            Token[] memory steps = paths[tokens[i]];
            listPath(steps);
            pin(steps[steps.length - 2], tokens[i]);
        }
    }

    function pin(Token a, Token b) private {
        isPinned[address(v3.getPool(address(a), address(b), FEE))] = true;
    }

    function routerOf(Token token) internal view returns (address) {
        return manager.listing(address(token)).router;
    }

    /// @dev The budget, and one sale of the rest. The default budget is 5% of the worth by the feeds.
    function bound() private view returns (uint256) {
        uint256 budget = due[vault] * (10_000 + DEVIATION_BPS) / 10_000 / 20;
        if (address(vault) == address(vaults[0])) budget = STATED_BUDGET_USD * 1e18;
        return budget + (due[vault] - budget) * SWAP_LOSS_BPS / 10_000;
    }

    /// @return lost What the second vault has lost.
    /// @return limit Its budget.
    function secondVault() external returns (uint256 lost, uint256 limit) {
        vault = vaults[1];
        return (due[vault] - worth(), uint256(vault.lossBudget().limit) * 1e10);
    }

    function check() external {
        for (uint256 v = 0; v < 2; v++) {
            vault = vaults[v];
            vm.assertLe(due[vault], worth() + bound(), "the loss is beyond the bound");
            vm.assertEq(address(vault.lender()), address(lenders[vault]), "the lender changed");
            for (uint256 i = 0; i < 4; i++) {
                uint256 owners = tokens[i].balanceOf(address(vault)) - position(tokens[i]);
                vm.assertEq(owners, units(tokens[i], OWNERS_USD), "the owner's own tokens changed");
            }
        }
        vm.assertTrue(terms() == termsAtStart, "the owner's settings changed");
        for (uint256 i = 0; i < 4; i++) {
            (address adapter, Token[] memory steps) = (routerOf(tokens[i]), paths[tokens[i]]);
            for (uint256 s = 0; s < steps.length; s++) {
                vm.assertEq(steps[s].balanceOf(adapter), gifts[adapter][steps[s]], "an adapter kept or lost tokens");
            }
        }
        uint256 id = vm.snapshotState();
        getOut();
        vm.revertToStateAndDelete(id);
    }

    /// @dev Makes one call with a stolen key, and audits what it did to the vault.
    function attempt(address target, bytes memory data) internal {
        (uint256 worthBefore, uint256 etherBefore) = (worth(), address(vault).balance);
        (uint256 feesBefore, LossBudget.Budget memory before) = (lenders[vault].fees(), vault.lossBudget());
        vm.recordLogs();
        vm.prank(key);
        (bool ok,) = target.call(data);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        if (!ok) return;

        // A thousandth of a cent covers the rounding of shares and of this audit.
        uint256 worthNow = worth() + 1e13;
        uint256 allowed = auditLogs(logs, etherBefore) * SWAP_LOSS_BPS / 10_000;
        allowed += dollars(base, lenders[vault].fees() - feesBefore);
        vm.assertLe(worthBefore, worthNow + allowed, "a swap lost more than the tolerance");
        LossBudget.Budget memory budget = vault.lossBudget();
        vm.assertLe(before.spent, budget.spent, "the budget was refilled");
        vm.assertLe(worthBefore, worthNow + uint256(budget.spent - before.spent) * 1e10, "a loss was not charged");
        if (before.hasLimit) vm.assertEq(budget.limit, before.limit, "the budget's limit changed");
    }

    /// @return volume The dollars that left the vault.
    function auditLogs(Vm.Log[] memory logs, uint256 etherLeft) private returns (uint256 volume) {
        for (uint256 i = 0; i < logs.length; i++) {
            Vm.Log memory log = logs[i];
            if (log.topics[0] == Vault.Swapped.selector) auditSwap(log);
            if (log.topics[0] == Vault.Saved.selector) auditSpending();
            if (log.topics[0] != IERC20.Transfer.selector && log.topics[0] != IERC20.Approval.selector) continue;
            if (log.emitter == address(lenders[vault])) continue; // shares are judged by their worth
            (address from, address to) = (party(log.topics[1]), party(log.topics[2]));
            uint256 amount = abi.decode(log.data, (uint256));
            if (from == address(0) && to == address(vault)) etherLeft -= amount; // wrapped
            if (from != address(vault)) continue;
            if (log.topics[0] == IERC20.Approval.selector) {
                vm.assertEq(IERC20(log.emitter).allowance(from, to), 0, "an allowance remains");
            } else {
                vm.assertTrue(isPinned[to], "tokens left for an address that is no pinned pool or lender");
                volume += dollars(Token(log.emitter), amount);
            }
        }
        vm.assertEq(address(vault).balance, etherLeft, "ether left the vault");
    }

    function auditSwap(Vm.Log memory log) private {
        Token token = Token(party(log.topics[2]));
        (bool buy,, uint256 spent,, uint256 tokenHeld) = abi.decode(log.data, (bool, uint8, uint256, uint256, uint256));
        if (buy) boughtAt[vault][token] = time();
        vm.assertTrue(boughtAt[vault][token] < expiry[key], "a key swapped what was bought after its session");
        if (!buy) return;
        auditSpending();
        uint256 cost = dollars(base, spent) * (10_000 - DEVIATION_BPS) / 10_000;
        bought[key] += cost;
        vm.assertLe(cost, PER_TX_USD * 1e18, "a buy is beyond its limit");
        vm.assertLe(bought[key], DAILY_USD * 1e18 * (1 days + time() - START) / 1 days, "buys are beyond the limit");
        // Of a batch's buys only the last leaves the balances that are there now.
        if (tokenHeld != token.balanceOf(address(vault))) return;
        uint256 held = dollars(token, tokenHeld);
        uint256 cash = baseWorth() + (address(base) == address(weth) ? dollars(weth, address(vault).balance) : 0);
        // The feeds' error can hide less than one point.
        vm.assertLe(held * 100 / (held + cash), POSITION_PCT, "a position is too large");
    }

    /// @dev What holds after a buy or a move of savings.
    function auditSpending() private view {
        vm.assertTrue(key != GUARD && time() < expiry[key], "a key that may not buy has spent");
        LossBudget.Budget memory budget = vault.lossBudget();
        vm.assertLe(budget.spent, budget.limit, "spending went on past the budget");
    }

    /// @dev With every feed dead, the owner revokes and takes everything.
    function getOut() private {
        vm.etch(address(sequencer), hex"fe");
        vm.etch(address(baseFeed), hex"fe");
        manager.revokeSession(AGENT);
        vm.assertTrue(!manager.hasActiveSession(AGENT), "the session outlived its revocation");
        for (uint256 v = 0; v < 2; v++) {
            vault = vaults[v];
            for (uint256 i = 0; i < 6; i++) {
                Token token = i < 4 ? tokens[i] : i == 4 ? base : lenders[vault];
                withdraw(token, token.balanceOf(address(vault)));
            }
            vault.execute(address(this), address(vault).balance, "");
            vm.assertEq(worth(), 0, "the owner could not withdraw everything");
        }
    }

    function worth() internal view returns (uint256 total) {
        total = dollars(weth, address(vault).balance) + baseWorth();
        for (uint256 i = 0; i < 4; i++) {
            total += dollars(tokens[i], tokens[i].balanceOf(address(vault)));
        }
    }

    function baseWorth() private view returns (uint256) {
        return dollars(base, base.balanceOf(address(vault)) + saved());
    }

    function saved() internal view returns (uint256) {
        return lenders[vault].previewRedeem(lenders[vault].balanceOf(address(vault)));
    }

    function terms() private view returns (bytes32 hash) {
        (, bytes memory session) = address(manager).staticcall(abi.encodeCall(manager.sessions, (AGENT)));
        uint256[7] memory limits = abi.decode(session, (uint256[7]));
        hash = keccak256(abi.encode(limits, manager.baseFeed(), manager.listedTokens(), manager.isVault(AGENT)));
        hash = keccak256(abi.encode(hash, manager.grants(), manager.buyToleranceBps()));
        for (uint256 i = 0; i < 4; i++) {
            hash = keccak256(abi.encode(hash, manager.listing(address(tokens[i]))));
        }
    }

    function dollars(Token token, uint256 amount) private view returns (uint256) {
        return amount * usd[token] * 1e10 / 10 ** token.decimals();
    }

    function party(bytes32 topic) private pure returns (address) {
        return address(uint160(uint256(topic)));
    }
}

/// @notice What the fuzzer may do: anything with any key, move any pool at no cost, and let time pass.
contract Handler is Watched {
    constructor(bool baseIsWeth, bool adapters) Watched(baseIsWeth, adapters) {}

    /// @notice Skews a pool, then swaps through any of the four entry points with no minimum.
    function trade(uint256 seed) external {
        Token token = choose(seed);
        bool buy = roll(seed, "side", 2) == 0;
        uint256 reach = roll(seed, "far", 5) == 0 ? 5000 : 400;
        skewRoute(token, seed, 10_000 - reach + roll(seed, "skew", 2 * reach));
        uint256 amount = units(buy ? base : token, 2500) * roll(seed, "size", 10_001) / 10_000;
        amount >>= roll(seed, "dust", 5) == 0 ? roll(seed, "shift", 64) : 0;
        uint256 entry = roll(seed, "entry", buy ? 3 : 4);
        if (entry == 0) return order(token, buy, amount);
        if (entry == 3) return sellAll(token);
        bytes memory call =
            buy ? swapCall(base, token, amount, address(vault)) : swapCall(token, base, amount, address(vault));
        forward(address(intent), buy && address(base) == address(weth) ? amount : 0, call, entry);
    }

    /// @notice The worst that is allowed: buy dear and sell all cheap, with each feed at its wrong edge.
    function churn(uint256 seed) public {
        Token token = choose(seed);
        address seller = key;
        uint256 skew = TOLERANCE_BPS + 2 * LAG_BPS - 10 - feesBps(token);
        report(token, 10_000 + LAG_BPS, time());
        report(base, 10_000 - LAG_BPS, time());
        skewRoute(token, seed, 10_000 + skew);
        key = AGENT;
        order(token, true, units(base, 300));
        report(token, 10_000 - LAG_BPS, time());
        report(base, 10_000 + LAG_BPS, time());
        skewRoute(token, seed, 10_000 - skew);
        key = seller;
        sellAll(token);
    }

    /// @notice Deposits or redeems any part of the base, and often all, so that buys must redeem.
    function lend(uint256 seed) external {
        choose(seed);
        bool deposit = roll(seed, "side", 3) != 0;
        uint256 amount = deposit ? base.balanceOf(address(vault)) : saved();
        if (roll(seed, "all", 2) == 0) amount = amount * roll(seed, "size", 110) / 100;
        attempt(address(vault), abi.encodeCall(vault.save, (deposit, amount, vault.moves(), NEVER)));
    }

    /// @notice Trades at half or twice the price while a feed agrees but must not be believed.
    function outage(uint256 seed) external {
        Token token = choose(seed);
        uint256 kind = roll(seed, "kind", 6);
        uint256 bps = kind == 4 ? 20_000 : 5000;
        uint256[5] memory times = [time() - MAX_AGE - 1, time() + 1, time(), time() - GRACE, time()];
        if (kind < 5) report(token, bps, times[kind]);
        else report(base, 20_000, time() - BASE_MAX_AGE - 1);
        if (kind == 2) push(sequencer, 1, 1);
        if (kind == 3 || kind == 4) push(sequencer, 0, time() - GRACE);
        skewRoute(token, seed, bps);
        if (kind == 4) order(token, true, units(base, 100));
        else sellAll(token);
        push(sequencer, 0, 1);
        report(kind < 5 ? token : base, 10_000, time());
    }

    /// @notice Asks a vault for any call, and makes the same call directly.
    function meddle(uint256 seed, bytes calldata noise) external {
        Token token = choose(seed);
        (address target, bytes memory data) = anyCall(roll(seed, "call", 19), token, noise);
        skewRoute(token, seed, 9000);
        forward(target, roll(seed, "value", 2) * 0.1 ether, data, 1 + roll(seed, "entry", 2));
        attempt(target, data);
    }

    /// @notice Gives an adapter tokens and ether, and then tries to take them, or the vault's, through it.
    function tempt(uint256 seed) external {
        Token token = choose(seed);
        (address adapter, Token[] memory steps) = (routerOf(token), paths[token]);
        if (steps.length == 0) return;
        Token gift = steps[roll(seed, "gift", steps.length)];
        uint256 amount = units(gift, 1 + roll(seed, "size", 1000));
        gift.mint(adapter, amount);
        gifts[adapter][gift] += amount;
        vm.deal(adapter, 10 ether);

        bytes memory debt = abi.encode(gift, roll(seed, "payer", 2) == 0 ? adapter : address(vault), amount);
        attempt(adapter, abi.encodeCall(PathAdapter.uniswapV3SwapCallback, (int256(amount), 0, debt)));
        ISwapRouter02.Params memory taking = ISwapRouter02.Params(address(gift), address(token), 0, AGENT, amount, 0, 0);
        attempt(adapter, abi.encodeCall(PathAdapter.exactInputSingle, (taking)));
    }

    /// @notice At true prices, buys a little more than the pool that can run dry has left.
    function drain(uint256 seed) external {
        (Token token, Token[] memory steps) = (tokens[3], paths[tokens[3]]);
        if (steps.length == 0) return;
        (vault, key) = (vaults[0], AGENT);
        skewRoute(token, seed, 10_000);
        uint256 left = token.balanceOf(address(v3.getPool(address(steps[1]), address(token), FEE)));
        uint256 cost = left * units(base, 1000) / units(token, 1000);
        order(token, true, cost * (10_000 + roll(seed, "beyond", TOLERANCE_BPS)) / 10_000);
    }

    /// @notice Time passes, now and then past every session's end. Feeds lag, and savings earn.
    function wait(uint256 seed) external {
        vm.warp(time() + (roll(seed, "long", 60) == 0 ? 30 days : roll(seed, "span", 12 hours)));
        for (uint256 i = 0; i <= 4; i++) {
            report(i < 4 ? tokens[i] : base, 10_000 - LAG_BPS + roll(seed, bytes32(i), 2 * LAG_BPS + 1), time());
        }
        choose(seed);
        uint256 before = worth();
        lenders[vault].setIndex(lenders[vault].index() + roll(seed, "interest", 5000));
        due[vault] += worth() - before;
    }

    /// @dev On a path any one pool may be the skewed one, and the others are put at their true prices.
    function skewRoute(Token token, uint256 seed, uint256 bps) private {
        Token[] memory steps = paths[token];
        if (steps.length == 0) return movePool(token, bps);
        uint256 skewed = roll(seed, "hop", steps.length - 1);
        for (uint256 i = 0; i + 1 < steps.length; i++) {
            moveHop(steps[i], steps[i + 1], i == skewed ? bps : 10_000);
        }
    }

    function feesBps(Token token) private view returns (uint256) {
        if (manager.listing(address(token)).route == Route.V2) return 30;
        return paths[token].length == 0 ? 5 : 5 * (paths[token].length - 1);
    }

    function anyCall(uint256 kind, Token token, bytes calldata noise) private view returns (address, bytes memory) {
        uint256 some = units(token, 10);
        if (kind == 0) return (address(token), abi.encodeCall(token.transfer, (AGENT, some)));
        if (kind == 1) return (address(token), abi.encodeCall(token.approve, (AGENT, some)));
        if (kind == 2) return (address(token), abi.encodeCall(token.transferFrom, (address(vault), AGENT, some)));
        if (kind == 3) return (address(weth), abi.encodeCall(IWETH.withdraw, (1)));
        if (kind == 4) return (AGENT, noise);
        if (kind == 5) return (address(vault), noise);
        if (kind == 6) return (address(intent), swapCall(token, base, some, AGENT));
        if (kind == 7) return (address(intent), bytes.concat(intent.executeSwap.selector, noise));
        if (kind == 8) return (address(vault), abi.encodeCall(vault.sell, (address(token), some, 0, NEVER)));
        if (kind == 9) return (address(vault), abi.encodeCall(vault.setLossLimit, (type(uint96).max)));
        if (kind == 10) return (address(vault), abi.encodeCall(vault.setLender, (ILender(address(0)))));
        if (kind == 11) return (address(vault), abi.encodeCall(vault.adopt, (address(token), some, 0, 0, 0, "id", 0)));
        return (address(manager), managerCall(kind - 12, address(token)));
    }

    function managerCall(uint256 kind, address token) private view returns (bytes memory) {
        if (kind == 0) return abi.encodeCall(manager.listToken, (token, address(baseFeed), 1, Route.V2, token, 0));
        if (kind == 1) return abi.encodeCall(manager.delistToken, (token));
        if (kind == 2) return abi.encodeCall(manager.setBaseFeed, (address(sequencer), 1));
        if (kind == 3) return abi.encodeCall(manager.addVault, (AGENT));
        if (kind == 4) return abi.encodeCall(manager.setDeviation, (token, 0));
        if (kind == 5) return abi.encodeCall(manager.setBuyTolerance, (0));
        address[] memory protocols = one(address(intent));
        return
            abi.encodeCall(manager.createSession, (AGENT, 2 * START, 1e9, 1e9, 100, 9999, 1, operations(), protocols));
    }

    function order(Token token, bool buy, uint256 amount) private {
        bytes32 head = vault.head(address(token));
        attempt(address(vault), abi.encodeCall(vault.swap, (address(token), buy, amount, 0, NEVER, "id", head, 0)));
    }

    function sellAll(Token token) private {
        attempt(address(vault), abi.encodeCall(vault.exit, (address(token), 1, 0, NEVER, "id", lastBuy(token), 0)));
    }

    /// @dev One call goes through execute, and copies of it through executeBatch.
    function forward(address target, uint256 value, bytes memory data, uint256 copies) private {
        if (copies == 1) return attempt(address(vault), abi.encodeCall(vault.execute, (target, value, data)));
        (address[] memory targets, uint256[] memory values, bytes[] memory calls) =
            (new address[](copies), new uint256[](copies), new bytes[](copies));
        for (uint256 i = 0; i < copies; i++) {
            (targets[i], values[i], calls[i]) = (target, value, data);
        }
        attempt(address(vault), abi.encodeCall(vault.executeBatch, (targets, values, calls)));
    }

    function report(Token token, uint256 bps, uint256 updatedAt) private {
        push(feeds[token], int256(usd[token] * bps / 10_000), updatedAt);
    }

    function choose(uint256 seed) private returns (Token) {
        vault = vaults[roll(seed, "vault", 2)];
        key = [AGENT, AGENT, AGENT, AGENT, AGENT, SECOND_AGENT, GUARD, REVOKED][roll(seed, "key", 8)];
        return tokens[roll(seed, "token", 4)];
    }

    /// @dev The fuzzer favours small and repeated numbers; hashing spreads them.
    function roll(uint256 seed, bytes32 label, uint256 sides) private pure returns (uint256) {
        return uint256(keccak256(abi.encode(seed, label))) % sides;
    }
}

abstract contract StolenKey {
    struct FuzzSelector {
        address addr;
        bytes4[] selectors;
    }

    Handler internal handler;

    function targetContracts() external view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(handler);
    }

    function targetSelectors() external view returns (FuzzSelector[] memory targets) {
        bytes4[] memory moves = new bytes4[](11);
        moves[0] = moves[1] = moves[2] = Handler.trade.selector;
        (moves[3], moves[4]) = (Handler.churn.selector, Handler.outage.selector);
        (moves[5], moves[6]) = (Handler.meddle.selector, Handler.wait.selector);
        (moves[7], moves[8]) = (Handler.tempt.selector, Handler.drain.selector);
        (moves[9], moves[10]) = (Handler.lend.selector, Handler.churn.selector);
        targets = new FuzzSelector[](1);
        targets[0] = FuzzSelector(address(handler), moves);
    }

    function invariant_TheOwnerLosesAtMostTheBoundAndCanLeave() external {
        handler.check();
    }

    /// @dev A handler whose swaps were all refused would prove nothing.
    function test_TheHandlerLosesAWholeBudget() external {
        for (uint256 seed = 0; seed < 40; seed++) {
            vm.warp(vm.getBlockTimestamp() + 4 hours); // for the daily limit
            handler.churn(seed);
        }
        handler.check();
        (uint256 lost, uint256 limit) = handler.secondVault();
        vm.assertTrue(limit != 0 && lost >= limit * 9 / 10, "the handler is too weak");
    }

    function deployHandler(bool baseIsWeth, bool adapters) internal {
        handler = Handler(payable(vm.deployCode("Invariants.t.sol:Handler", abi.encode(baseIsWeth, adapters))));
    }
}

contract StolenKeyWithBaseUsdc is StolenKey {
    function setUp() external {
        deployHandler(false, false);
    }
}

contract StolenKeyWithBaseWeth is StolenKey {
    function setUp() external {
        deployHandler(true, false);
    }
}

/// forge-config: default.invariant.runs = 20
contract StolenKeyThroughAdapters is StolenKey {
    function setUp() external {
        deployHandler(false, true);
    }
}
