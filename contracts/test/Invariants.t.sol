// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Token} from "../dev/Tokens.sol";
import {ISwapRouter02, IWETH} from "../src/External.sol";
import {PathAdapter} from "../src/PathAdapter.sol";
import {Route} from "../src/Types.sol";
import {Vault} from "../src/Vault.sol";
import {Fixture} from "./support/Fixture.sol";
import {Vm, vm} from "./support/Vm.sol";

/// @notice Two vaults on Uniswap's own pools, and the books of what is done to them with the agent's key.
/// @dev True prices never move, so any change in the vaults' worth is the key's doing.
abstract contract Watched is Fixture {
    uint256 internal constant DAILY_USD = 2000;
    uint256 internal constant PER_TX_USD = 1500;
    uint256 internal constant POSITION_PCT = 30;
    uint256 internal constant TOLERANCE_BPS = 200;
    uint256 internal constant DEVIATION_BPS = 25;
    uint256 internal constant K_BPS = TOLERANCE_BPS + 2 * DEVIATION_BPS;

    Vault[2] internal vaults;
    Token[4] internal tokens;
    mapping(address => bool) private isPinnedPool;
    bytes32 private termsAtStart;
    /// @dev For a token that trades through an adapter, the tokens of its path.
    mapping(Token => Token[]) internal paths;
    /// @dev What each adapter has been given of each token.
    mapping(address => mapping(Token => uint256)) internal gifts;

    // In dollars with 18 decimals, at true prices.
    uint256 private worthAtStart;
    uint256 private tokensAtStart;
    uint256 private bought;

    constructor(bool baseIsWeth, bool adapters) {
        deployUniswap();
        deploy(baseIsWeth ? weth : newToken(6), baseIsWeth ? 2000e8 : 1e8);
        tokens = [baseIsWeth ? newToken(6) : weth, newToken(8), newToken(18), newToken(6)];
        (usd[tokens[0]], usd[tokens[1]]) = (baseIsWeth ? 1e8 : 2000e8, 40_000e8);
        (usd[tokens[2]], usd[tokens[3]]) = (15e8, 1e8);
        if (adapters) listPaths();
        else listPools();
        vaults = [vault, Vault(payable(factory.createAccount(address(this), 1)))];
        for (uint256 v = 0; v < 2; v++) {
            base.mint(address(vaults[v]), units(base, v == 0 ? 50_000 : 500));
            vm.deal(address(vaults[v]), 1 ether);
            for (uint256 i = 0; i < 4; i++) {
                tokens[i].mint(address(vaults[v]), units(tokens[i], 600));
                tokensAtStart += dollars(tokens[i], units(tokens[i], 600));
            }
        }
        grant(DAILY_USD, PER_TX_USD, POSITION_PCT, TOLERANCE_BPS);
        (worthAtStart, termsAtStart) = (worth(), terms());
    }

    function listPools() private {
        listDeep(tokens[0], usd[tokens[0]], Route.V2);
        listDeep(tokens[1], usd[tokens[1]], Route.V3SwapRouter);
        listDeep(tokens[2], usd[tokens[2]], Route.V3SwapRouter02);
        listNarrow(tokens[3], usd[tokens[3]], Route.V3SwapRouter02);
        isPinnedPool[v2.getPair(address(base), address(tokens[0]))] = true;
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
        isPinnedPool[address(v3.getPool(address(a), address(b), FEE))] = true;
    }

    function routerOf(Token token) internal view returns (address) {
        return manager.listing(address(token)).router;
    }

    function loss() public view returns (uint256) {
        uint256 left = worth();
        return left < worthAtStart ? worthAtStart - left : 0;
    }

    /// @dev k(H + 2B(1 + t))
    function bound() public view returns (uint256) {
        return K_BPS * (tokensAtStart + 2 * allowedSoFar()) / 10_000;
    }

    function check() external {
        vm.assertLe(loss(), bound(), "the loss is beyond the bound");
        vm.assertLe(bought, allowedSoFar() * 10_000 / (10_000 - DEVIATION_BPS), "buys are beyond the daily limit");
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

    /// @dev Makes one call with the agent's key, and audits what it did to the vault.
    function attempt(address target, bytes memory data) internal {
        (uint256 worthBefore, uint256 etherLeft) = (worth(), address(vault).balance);
        uint256 volume = 0;
        vm.recordLogs();
        vm.prank(AGENT);
        (bool ok,) = target.call(data);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        if (!ok) return;

        for (uint256 i = 0; i < logs.length; i++) {
            Vm.Log memory log = logs[i];
            if (log.topics[0] == Vault.Swapped.selector) auditSwap(log);
            if (log.topics[0] != IERC20.Transfer.selector && log.topics[0] != IERC20.Approval.selector) continue;
            (address from, address to) = (party(log.topics[1]), party(log.topics[2]));
            uint256 amount = abi.decode(log.data, (uint256));
            if (from == address(0) && to == address(vault)) etherLeft -= amount; // wrapped
            if (from != address(vault)) continue;
            if (log.topics[0] == IERC20.Approval.selector) {
                vm.assertEq(IERC20(log.emitter).allowance(from, to), 0, "an allowance remains");
            } else {
                vm.assertTrue(isPinnedPool[to], "tokens left for an address that is no pinned pool");
                volume += dollars(Token(log.emitter), amount);
            }
        }
        vm.assertEq(address(vault).balance, etherLeft, "ether left the vault");
        // A millionth of a dollar covers this audit's own rounding.
        vm.assertLe(worthBefore, worth() + volume * K_BPS / 10_000 + 1e12, "a swap lost more than the tolerance");
    }

    function auditSwap(Vm.Log memory log) private {
        vm.assertTrue(time() < START + 30 days, "a swap after the session's end");
        (bool buy,, uint256 spent,, uint256 tokenHeld, uint256 baseHeld) =
            abi.decode(log.data, (bool, uint8, uint256, uint256, uint256, uint256));
        if (!buy) return;
        uint256 cost = dollars(base, spent);
        bought += cost;
        vm.assertLe(cost, PER_TX_USD * 1e18 * 10_000 / (10_000 - DEVIATION_BPS), "a buy is beyond its limit");
        uint256 position = dollars(Token(party(log.topics[2])), tokenHeld);
        // The feeds' error can hide less than one point.
        vm.assertLe(position * 100 / (position + dollars(base, baseHeld)), POSITION_PCT, "a position is too large");
    }

    /// @dev With every feed dead, the owner revokes and takes everything.
    function getOut() private {
        vm.etch(address(sequencer), hex"fe");
        vm.etch(address(baseFeed), hex"fe");
        manager.revokeSession(AGENT);
        vm.assertTrue(!manager.hasActiveSession(AGENT), "the session outlived its revocation");
        for (uint256 v = 0; v < 2; v++) {
            for (uint256 i = 0; i <= 4; i++) {
                Token token = i < 4 ? tokens[i] : base;
                uint256 held = token.balanceOf(address(vaults[v]));
                vaults[v].execute(address(token), 0, abi.encodeCall(token.transfer, (address(this), held)));
            }
            vaults[v].execute(address(this), address(vaults[v]).balance, "");
        }
        vm.assertEq(worth(), 0, "the owner could not withdraw everything");
    }

    function worth() private view returns (uint256 total) {
        for (uint256 v = 0; v < 2; v++) {
            address account = address(vaults[v]);
            total += dollars(weth, account.balance) + dollars(base, base.balanceOf(account));
            for (uint256 i = 0; i < 4; i++) {
                total += dollars(tokens[i], tokens[i].balanceOf(account));
            }
        }
    }

    function terms() private view returns (bytes32 hash) {
        (, bytes memory session) = address(manager).staticcall(abi.encodeCall(manager.sessions, (AGENT)));
        uint256[7] memory limits = abi.decode(session, (uint256[7]));
        hash = keccak256(abi.encode(limits, manager.baseFeed(), manager.listedTokens(), manager.isVault(AGENT)));
        for (uint256 i = 0; i < 4; i++) {
            hash = keccak256(abi.encode(hash, manager.listing(address(tokens[i]))));
        }
    }

    function allowedSoFar() private view returns (uint256) {
        return DAILY_USD * 1e18 * (1 days + time() - START) / 1 days;
    }

    function dollars(Token token, uint256 amount) private view returns (uint256) {
        return amount * usd[token] * 1e10 / 10 ** token.decimals();
    }

    function party(bytes32 topic) private pure returns (address) {
        return address(uint160(uint256(topic)));
    }
}

/// @notice What the fuzzer may do: anything with the agent's key, move any pool at no cost, and let time pass.
contract Handler is Watched {
    constructor(bool baseIsWeth, bool adapters) Watched(baseIsWeth, adapters) {}

    /// @notice Skews a pool, then swaps through any of the three entry points with no minimum.
    function trade(uint256 seed) external {
        Token token = choose(seed);
        bool buy = roll(seed, "side", 2) == 0;
        uint256 reach = roll(seed, "far", 5) == 0 ? 5000 : 300;
        skewRoute(token, seed, 10_000 - reach + roll(seed, "skew", 2 * reach));
        uint256 amount = units(buy ? base : token, 2500) * roll(seed, "size", 10_001) / 10_000;
        amount >>= roll(seed, "dust", 5) == 0 ? roll(seed, "shift", 64) : 0;
        uint256 entry = roll(seed, "entry", 3);
        if (entry == 0) return order(token, buy, amount);
        bytes memory call =
            buy ? swapCall(base, token, amount, address(vault)) : swapCall(token, base, amount, address(vault));
        forward(address(intent), buy && address(base) == address(weth) ? amount : 0, call, entry);
    }

    /// @notice The worst that is allowed: buy dear and sell all cheap, with each feed at its wrong edge.
    function churn(uint256 seed) public {
        Token token = choose(seed);
        uint256 skew = K_BPS - 10 - feesBps(token);
        report(token, 10_000 + DEVIATION_BPS, time());
        report(base, 10_000 - DEVIATION_BPS, time());
        skewRoute(token, seed, 10_000 + skew);
        order(token, true, units(base, 500));
        report(token, 10_000 - DEVIATION_BPS, time());
        report(base, 10_000 + DEVIATION_BPS, time());
        skewRoute(token, seed, 10_000 - skew);
        order(token, false, token.balanceOf(address(vault)));
    }

    /// @notice Sells at half price while a feed agrees but must not be believed.
    function outage(uint256 seed) external {
        Token token = choose(seed);
        uint256 kind = roll(seed, "kind", 4);
        report(token, 5000, kind == 0 ? time() - MAX_AGE - 1 : kind == 1 ? time() + 1 : time());
        if (kind == 2) push(sequencer, 1, 1);
        if (kind == 3) push(sequencer, 0, time() - GRACE);
        skewRoute(token, seed, 5000);
        order(token, false, token.balanceOf(address(vault)));
        push(sequencer, 0, 1);
        report(token, 10_000, time());
    }

    /// @notice Asks a vault for any call, and makes the same call directly.
    function meddle(uint256 seed, bytes calldata noise) external {
        Token token = choose(seed);
        (address target, bytes memory data) = anyCall(roll(seed, "call", 14), token, noise);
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
        vault = vaults[0];
        skewRoute(token, seed, 10_000);
        uint256 left = token.balanceOf(address(v3.getPool(address(steps[1]), address(token), FEE)));
        uint256 cost = left * units(base, 1000) / units(token, 1000);
        order(token, true, cost * (10_000 + roll(seed, "beyond", TOLERANCE_BPS)) / 10_000);
    }

    /// @notice Time passes, now and then past the session's end, and feeds land within their deviation.
    function wait(uint256 seed) external {
        vm.warp(time() + (roll(seed, "long", 60) == 0 ? 30 days : roll(seed, "span", 12 hours)));
        for (uint256 i = 0; i <= 4; i++) {
            report(
                i < 4 ? tokens[i] : base, 10_000 - DEVIATION_BPS + roll(seed, bytes32(i), 2 * DEVIATION_BPS + 1), time()
            );
        }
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
        return (address(manager), managerCall(kind - 9, address(token)));
    }

    function managerCall(uint256 kind, address token) private view returns (bytes memory) {
        if (kind == 0) return abi.encodeCall(manager.listToken, (token, address(baseFeed), 1, Route.V2, token, 0));
        if (kind == 1) return abi.encodeCall(manager.delistToken, (token));
        if (kind == 2) return abi.encodeCall(manager.setBaseFeed, (address(sequencer), 1));
        if (kind == 3) return abi.encodeCall(manager.addVault, (AGENT));
        address[] memory protocols = one(address(intent));
        return
            abi.encodeCall(manager.createSession, (AGENT, 2 * START, 1e9, 1e9, 100, 9999, 1, operations(), protocols));
    }

    function order(Token token, bool buy, uint256 amount) private {
        bytes32 head = vault.head(address(token));
        attempt(address(vault), abi.encodeCall(vault.swap, (address(token), buy, amount, 0, NEVER, "id", head, 0)));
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
        bytes4[] memory moves = new bytes4[](9);
        moves[0] = moves[1] = moves[2] = Handler.trade.selector;
        (moves[3], moves[4]) = (Handler.churn.selector, Handler.outage.selector);
        (moves[5], moves[6]) = (Handler.meddle.selector, Handler.wait.selector);
        (moves[7], moves[8]) = (Handler.tempt.selector, Handler.drain.selector);
        targets = new FuzzSelector[](1);
        targets[0] = FuzzSelector(address(handler), moves);
    }

    function invariant_TheOwnerLosesAtMostTheBoundAndCanLeave() external {
        handler.check();
    }

    /// @dev A handler whose swaps were all refused would prove nothing. It cannot reach the bound
    /// itself, because a quarter of the tokens trade in a pool too narrow to skew.
    function test_TheHandlerComesNearTheBound() external {
        for (uint256 seed = 0; seed < 40; seed++) {
            handler.churn(seed);
        }
        handler.check();
        vm.assertLe(handler.bound() * 80 / 100, handler.loss(), "the handler is too weak");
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
