// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Feed} from "../../dev/Feed.sol";
import {IV2Factory, IV3Factory} from "../../dev/Mover.sol";
import {Token} from "../../dev/Tokens.sol";
import {Factory} from "../../src/Factory.sol";
import {PathAdapter} from "../../src/PathAdapter.sol";
import {PermissionManager} from "../../src/PermissionManager.sol";
import {SwapIntent} from "../../src/SwapIntent.sol";
import {Route, Settings} from "../../src/Types.sol";
import {Vault} from "../../src/Vault.sol";
import {Lender, NarrowMover, ScriptedRouter} from "./Doubles.sol";
import {Vm, vm} from "./Vm.sol";

/// @notice A deployment and the means to put markets around it. The test contract is its owner.
/// @dev Contracts come from their artifacts. That keeps compiling quick, and lets mutate.js
/// substitute a deployment without compiling the tests again.
abstract contract Fixture {
    address internal constant AGENT = address(0xA6E27);
    address internal constant GUARD = address(0x6A2D);
    address internal constant STRANGER = address(0x57A);
    uint256 internal constant START = 1_800_000_000;
    uint256 internal constant NEVER = type(uint256).max;
    uint32 internal constant MAX_AGE = 1 hours;
    uint32 internal constant BASE_MAX_AGE = 1 days;
    uint32 internal constant GRACE = 30 minutes;
    uint24 internal constant FEE = 500;

    Token internal weth;
    Token internal base;
    bool internal baseIsDollar;
    Feed internal baseFeed;
    Feed internal sequencer;
    Factory internal factory;
    PermissionManager internal manager;
    SwapIntent internal intent;
    Vault internal vault;

    NarrowMover internal mover;
    IV2Factory internal v2;
    IV3Factory internal v3;
    mapping(Route => address) internal routers;
    /// @dev True dollar prices, with 8 decimals.
    mapping(Token => uint256) internal usd;
    mapping(Token => Feed) internal feeds;

    constructor() {
        vm.warp(START);
        weth = Token(create("Tokens.sol:WETH", ""));
        vm.deal(address(weth), 1e30);
        sequencer = newFeed(0, 0);
        push(sequencer, 0, 1);
    }

    receive() external payable {}

    function create(string memory artifact, bytes memory arguments) internal returns (address) {
        return create(bytes.concat(vm.getCode(artifact), arguments));
    }

    function create(bytes memory code) private returns (address made) {
        assembly {
            made := create(0, add(code, 32), mload(code))
            if iszero(made) {
                returndatacopy(0, 0, returndatasize())
                revert(0, returndatasize())
            }
        }
    }

    function newToken(uint8 decimals) internal returns (Token) {
        return Token(create("Tokens.sol:Token", abi.encode("T", decimals)));
    }

    function newFeed(uint8 decimals, uint256 answer) internal returns (Feed feed) {
        feed = Feed(create("Feed.sol:Feed", abi.encode(decimals)));
        push(feed, int256(answer), time());
    }

    function push(Feed feed, int256 answer, uint256 updatedAt) internal {
        (int192[] memory answers, uint64[] memory times) = (new int192[](1), new uint64[](1));
        (answers[0], times[0]) = (int192(answer), uint64(updatedAt));
        feed.push(answers, times);
    }

    /// @dev The optimizer may assume that block.timestamp never changes within a call.
    function time() internal view returns (uint256) {
        return vm.getBlockTimestamp();
    }

    function settings() internal view returns (Settings memory chosen) {
        (chosen.owner, chosen.base, chosen.weth) = (address(this), address(base), address(weth));
        (chosen.baseFeed, chosen.baseMaxAge, chosen.baseIsDollar) = (address(baseFeed), BASE_MAX_AGE, baseIsDollar);
        (chosen.sequencerFeed, chosen.sequencerGrace) = (address(sequencer), GRACE);
    }

    /// @dev The first of a deployment's two transactions.
    function newFactory(Settings memory chosen) public returns (Factory) {
        bytes memory arguments = abi.encode(chosen, keccak256(vaultCode()));
        return Factory(create(vm.envOr("FACTORY_ARTIFACT", "Factory.sol:Factory"), arguments));
    }

    function vaultCode() internal view returns (bytes memory) {
        return vm.getCode(vm.envOr("VAULT_ARTIFACT", "Vault.sol:Vault"));
    }

    function newLender(uint256 feeBps) internal returns (Lender) {
        return Lender(create("Doubles.sol:Lender", abi.encode(base, feeBps)));
    }

    /// @dev Leaves the vault empty, and the agent with limits that never bind and a tolerance of 2%.
    function deploy(Token base_, uint256 price) internal {
        (base, usd[base_]) = (base_, price);
        feeds[base] = baseFeed = newFeed(8, price);
        open(newFactory(settings()));
    }

    function open(Factory factory_) internal {
        factory = factory_;
        factory.install(vaultCode());
        manager = factory.permissionManager();
        intent = SwapIntent(payable(factory.swapIntent()));
        vault = Vault(payable(factory.createAccount(address(this), 0)));
        grant(1e9, 1e9, 100, 200);
    }

    /// @dev Grants the agent 30 days, with a loss budget that never binds.
    function grant(uint256 daily, uint256 perTx, uint256 positionPct, uint256 slippageBps) internal {
        grantTo(AGENT, 30 days, daily, perTx, positionPct, slippageBps);
        vault.setLossLimit(type(uint96).max);
    }

    function grantTo(address key, uint256 span, uint256 daily, uint256 perTx, uint256 positionPct, uint256 slippageBps)
        internal
    {
        address[] memory protocols = one(address(intent));
        manager.createSession(key, time() + span, daily, perTx, positionPct, slippageBps, 1, operations(), protocols);
    }

    /// @dev Gives the vault tokens that are part of the position.
    function give(Token token, uint256 amount) internal {
        token.mint(address(vault), amount);
        vault.adopt(address(token), amount, 0, 0, 0, "adoption", 0);
    }

    function position(Token token) internal view returns (uint256 amount) {
        (amount,,) = vault.positions(address(token));
    }

    function lastBuy(Token token) internal view returns (bytes32 name) {
        (,, name) = vault.positions(address(token));
    }

    function withdraw(Token token, uint256 amount) public {
        vault.execute(address(token), 0, abi.encodeCall(token.transfer, (address(this), amount)));
    }

    function list(Token token, uint256 price, Route route, address router) internal {
        (usd[token], feeds[token]) = (price, newFeed(8, price));
        manager.listToken(address(token), address(feeds[token]), MAX_AGE, route, router, FEE);
    }

    function deployUniswap() internal {
        mover = NarrowMover(create("Doubles.sol:NarrowMover", ""));
        v2 = IV2Factory(uniswap("v2-core/build/UniswapV2Factory.json", abi.encode(0)));
        v3 = IV3Factory(uniswap("v3-core/artifacts/contracts/UniswapV3Factory.sol/UniswapV3Factory.json", ""));
        routers[Route.V2] = uniswap("v2-periphery/build/UniswapV2Router02.json", abi.encode(v2, weth));
        routers[Route.V3SwapRouter] =
            uniswap("v3-periphery/artifacts/contracts/SwapRouter.sol/SwapRouter.json", abi.encode(v3, weth));
        routers[Route.V3SwapRouter02] = uniswap(
            "swap-router-contracts/artifacts/contracts/SwapRouter02.sol/SwapRouter02.json", abi.encode(v2, v3, 0, weth)
        );
    }

    function uniswap(string memory artifact, bytes memory arguments) private returns (address) {
        string memory json = vm.readFile(string.concat("node_modules/@uniswap/", artifact));
        return create(bytes.concat(vm.parseBytes(vm.parseJsonString(json, ".bytecode")), arguments));
    }

    /// @dev Lists a token on one of Uniswap's pools, a billion dollars deep.
    function listDeep(Token token, uint256 price, Route route) internal {
        list(token, price, route, routers[route]);
        movePool(token, 10_000);
    }

    /// @dev Lists a token on a V3 pool that holds about $500 of each side.
    function listNarrow(Token token, uint256 price, Route route) internal {
        list(token, price, route, routers[route]);
        mover.narrow(v3, token, units(token, 500), base, units(base, 500));
    }

    /// @dev Puts the token's pool at so many ten-thousandths of the true price.
    function movePool(Token token, uint256 bps) internal {
        (uint256 tokens, uint256 bases) = (units(token, 1e9), units(base, 1e9) * bps / 10_000);
        if (manager.listing(address(token)).route == Route.V2) mover.setV2(v2, token, tokens, base, bases);
        else mover.setV3(v3, FEE, token, tokens, base, bases);
    }

    /// @dev Puts the V3 pool of any two tokens at so many ten-thousandths of b's true price.
    function moveHop(Token a, Token b, uint256 bps) internal {
        mover.setV3(v3, FEE, b, units(b, 1e9), a, units(a, 1e9) * bps / 10_000);
    }

    function hops(Token via, Token end) internal view returns (Token[] memory tokens) {
        tokens = new Token[](3);
        (tokens[0], tokens[1], tokens[2]) = (base, via, end);
    }

    function hops(Token via, Token then, Token end) internal view returns (Token[] memory tokens) {
        tokens = new Token[](4);
        (tokens[0], tokens[1], tokens[2], tokens[3]) = (base, via, then, end);
    }

    function newAdapter(Token[] memory tokens, uint256 pools) public returns (PathAdapter) {
        uint24[] memory fees = new uint24[](pools);
        for (uint256 i = 0; i < pools; i++) {
            fees[i] = FEE;
        }
        return
            PathAdapter(
                create(vm.envOr("ADAPTER_ARTIFACT", "PathAdapter.sol:PathAdapter"), abi.encode(v3, tokens, fees))
            );
    }

    /// @dev Lists the last of the tokens through an adapter. The pools that are missing are made deep.
    function listPath(Token[] memory tokens) internal returns (PathAdapter adapter) {
        uint256 pools = tokens.length - 1;
        for (uint256 i = 0; i < pools; i++) {
            if (address(v3.getPool(address(tokens[i]), address(tokens[i + 1]), FEE)) == address(0)) {
                moveHop(tokens[i], tokens[i + 1], 10_000);
            }
        }
        adapter = newAdapter(tokens, pools);
        list(tokens[pools], usd[tokens[pools]], Route.V3SwapRouter02, address(adapter));
    }

    function units(Token token, uint256 dollars) internal view returns (uint256) {
        return dollars * 1e8 * 10 ** token.decimals() / usd[token];
    }

    function swap(Token token, bool buy, uint256 amountIn) public returns (uint256 spent, uint256 received) {
        bytes32 head = vault.head(address(token));
        vm.prank(AGENT);
        return vault.swap(address(token), buy, amountIn, 0, NEVER, "decision", head, 0);
    }

    function exit(Token token, uint256 amountIn, uint256 minimum, bytes32 name) public {
        vm.prank(AGENT);
        vault.exit(address(token), amountIn, minimum, NEVER, "exit", name, 0);
    }

    function save(bool deposit, uint256 amount) public {
        uint256 moves = vault.moves();
        vm.prank(AGENT);
        vault.save(deposit, amount, moves, NEVER);
    }

    function execute(address target, uint256 value, bytes memory data) public returns (bytes memory) {
        vm.prank(AGENT);
        return vault.execute(target, value, data);
    }

    function swapCall(Token tokenIn, Token tokenOut, uint256 amountIn, address to)
        internal
        pure
        returns (bytes memory)
    {
        return abi.encodeCall(SwapIntent.executeSwap, (amountIn, 0, path(tokenIn, tokenOut), to, NEVER));
    }

    function path(Token tokenIn, Token tokenOut) internal pure returns (address[] memory both) {
        both = new address[](2);
        (both[0], both[1]) = (address(tokenIn), address(tokenOut));
    }

    function one(address only) internal pure returns (address[] memory all) {
        all = new address[](1);
        all[0] = only;
    }

    function operations() internal pure returns (bytes4[] memory all) {
        all = new bytes4[](1);
        all[0] = SwapIntent.executeSwap.selector;
    }

    function refuses(bytes4 reason, bytes memory numbers) internal {
        vm.expectRevert(bytes.concat(reason, numbers));
    }
}

/// @notice 10,000 of a 6-decimal base at $1, and an 18-decimal token at $2,000 whose fills are scripted.
abstract contract ScriptedFixture is Fixture {
    Token internal token;
    ScriptedRouter internal router;

    function setUp() public virtual {
        deploy(newToken(6), 1e8);
        base.mint(address(vault), 10_000e6);
        router = ScriptedRouter(create("Doubles.sol:ScriptedRouter", ""));
        token = newToken(18);
        list(token, 2000e8, Route.V2, address(router));
    }

    /// @dev Buys at exactly $2,000.
    function buy(uint256 amountIn) public {
        router.script(amountIn, amountIn * 1e12 / 2000);
        swap(token, true, amountIn);
    }

    /// @dev Sells at exactly $2,000.
    function sell(address key, uint256 amountIn) public {
        router.script(amountIn, amountIn * 2000 / 1e12);
        bytes32 head = vault.head(address(token));
        vm.prank(key);
        vault.swap(address(token), false, amountIn, 0, NEVER, "decision", head, 0);
    }

    function setDeviations(uint16 tokenBps, uint16 baseBps) internal {
        manager.setDeviation(address(token), tokenBps);
        manager.setDeviation(address(base), baseBps);
    }

    /// @dev Each way in which a view can fail: it reverts, burns its gas, answers too little, or far too much.
    function brokenCode() internal pure returns (bytes[4] memory) {
        return [bytes(hex"60205ffd"), hex"fe", hex"601f5ff3", hex"620400005ffd"];
    }

    /// @dev The data of the last event of a kind since vm.recordLogs.
    function lastEvent(bytes32 topic) internal returns (bytes memory data) {
        Vm.Log[] memory logs = vm.getRecordedLogs();
        for (uint256 i = 0; i < logs.length; i++) {
            if (logs[i].topics[0] == topic) data = logs[i].data;
        }
    }
}
