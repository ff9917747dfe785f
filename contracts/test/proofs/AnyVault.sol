// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ILender} from "../../src/External.sol";
import {Factory} from "../../src/Factory.sol";
import {PermissionManager} from "../../src/PermissionManager.sol";
import {SwapIntent} from "../../src/SwapIntent.sol";
import {Route, Settings} from "../../src/Types.sol";
import {Vault} from "../../src/Vault.sol";
import {AnyRouter, AnyToken, FreshFeed, IdleLender, any, anyNumber, cheats, refuting} from "./Anything.sol";

/// @notice A deployment with one listed token, and the means to put it in any state and call it in any way.
/// @dev Contracts come from their artifacts, so that prove.js can remove a guard without compiling the proofs again.
abstract contract AnyVault {
    /// @dev The vault's ways to swap.
    enum Entry {
        Swap,
        Exit,
        Sell,
        Execute,
        Batch
    }

    /// @dev The arguments of a swap that the proofs speak of.
    struct Order {
        Entry entry;
        bool buy;
        address token;
        uint256 amountIn;
        bytes32 id;
        bytes32 expected; // the head, or for an exit the last buy
        // The rest are for execute and executeBatch.
        address other; // the token at the path's other end
        address target;
        bytes4 selector;
        address to;
    }

    address internal constant OWNER = address(0xa11ce);
    uint256 internal constant START = 1_800_000_000;
    // Slots of the vault's storage. Each store is read back through a getter.
    uint256 private constant POSITIONS_SLOT = 1;
    uint256 private constant LENT_SLOT = 3;
    uint256 private constant HEAD_SLOT = 5;

    AnyToken internal base;
    AnyToken internal token;
    AnyRouter internal router;
    address internal lender;
    address internal feed;
    PermissionManager internal manager;
    Vault internal vault;

    /// @dev With WETH as its base, a vault also spends its ether.
    function baseIsWeth() internal pure virtual returns (bool);

    function setUp() public {
        cheats.warp(START);
        (base, token) = (new AnyToken(), new AnyToken());
        (router, feed) = (new AnyRouter(base, token), address(new FreshFeed(2000e8)));
        lender = address(new IdleLender(address(base)));
        Settings memory settings;
        (settings.owner, settings.base, settings.weth) = (OWNER, address(base), address(baseIsWeth() ? base : token));
        (settings.baseFeed, settings.baseMaxAge) = (address(new FreshFeed(1e8)), 1 hours);
        settings.baseIsDollar = !baseIsWeth();

        bytes memory vaultCode = cheats.getCode(cheats.envOr("VAULT_ARTIFACT", "Vault.sol:Vault"));
        bytes memory code = cheats.getCode(cheats.envOr("FACTORY_ARTIFACT", "Factory.sol:Factory"));
        code = bytes.concat(code, abi.encode(settings, keccak256(vaultCode)));
        Factory factory;
        assembly {
            factory := create(0, add(code, 32), mload(code))
        }
        factory.install(vaultCode);
        manager = factory.permissionManager();
        vault = Vault(payable(factory.getAccountAddress(OWNER, 0)));
        _list(token, Route.V2);
        cheats.prank(OWNER);
        vault.setLender(ILender(lender));
    }

    /// @dev While refuting, only the claim that rests on the removed guard is made.
    function _claim(string memory name, bool holds) internal view {
        if (!refuting() || bytes32(bytes(cheats.envOr("CLAIM", name))) == bytes32(bytes(name))) assert(holds);
    }

    function _list(AnyToken listed, Route route) internal {
        cheats.prank(OWNER);
        manager.listToken(address(listed), feed, 1 hours, route, address(router), 500);
    }

    /// @dev Any balances, head and position, even one that is more than the balance.
    function _anyHoldings() internal {
        base.mint(address(vault), anyNumber(128, "base held", 1e21));
        token.mint(address(vault), anyNumber(128, "token held", 1e21));
        cheats.deal(address(vault), anyNumber(96, "ether held", 0));
        _anyPosition(token);
        bytes32 head = any.createBytes32("head");
        cheats.store(address(vault), keccak256(abi.encode(token, HEAD_SLOT)), head);
        assert(vault.head(address(token)) == head);
    }

    function _anyPosition(AnyToken held) internal {
        uint256 amount = anyNumber(128, "position", 1e18);
        if (refuting() && any.createBool("small position")) amount = 3e17;
        uint256 slot = any.createUint(128, "last buy and its time") << 128 | amount;
        cheats.store(address(vault), keccak256(abi.encode(held, POSITIONS_SLOT)), bytes32(slot));
        (uint256 stored,,) = vault.positions(address(held));
        assert(stored == amount);
    }

    function _anySavings() internal {
        uint256 slot = anyNumber(256, "shares and principal", 1e18 << 128 | 1e18);
        cheats.store(address(vault), bytes32(LENT_SLOT), bytes32(slot));
        (uint128 shares,) = vault.lent();
        assert(shares == uint128(slot));
    }

    function _session(address agent, uint256 expiresAt, uint256 limitUSD) internal view returns (bytes memory) {
        bytes4[] memory operations = new bytes4[](1);
        address[] memory protocols = new address[](1);
        (operations[0], protocols[0]) = (SwapIntent.executeSwap.selector, vault.swapIntent());
        (uint256 positionPct, uint256 slippageBps) = (anyNumber(8, "share", 100), anyNumber(16, "slippage", 100));
        return abi.encodeCall(
            PermissionManager.createSession,
            (agent, expiresAt, limitUSD, limitUSD, positionPct, slippageBps, 1, operations, protocols)
        );
    }

    /// @dev A budget can only refuse, so the greatest leaves the most to prove.
    function _grant(address agent, uint256 expiresAt, uint256 limitUSD) internal {
        cheats.assume(_try(OWNER, address(manager), _session(agent, expiresAt, limitUSD)));
        cheats.prank(OWNER);
        vault.setLossLimit(type(uint96).max);
    }

    function _anyLimit() internal view returns (uint256) {
        return refuting() && any.createBool("sells only") ? 0 : anyNumber(40, "limit", 100_000);
    }

    function _try(address caller, address target, bytes memory data) internal returns (bool ok) {
        cheats.prank(caller);
        (ok,) = target.call(data);
    }

    /// @dev Any order of the listed token that pays the vault. check_otherCalls takes all the rest.
    function _anyOrder(Entry entry) internal view returns (Order memory order) {
        (order.entry, order.token, order.other) = (entry, address(token), address(base));
        if (entry != Entry.Exit && entry != Entry.Sell && any.createBool("buy")) order.buy = true;
        order.amountIn = anyNumber(256, "amountIn", 1e18);
        (order.id, order.expected) = (any.createBytes32("id"), any.createBytes32("expected"));
        (order.target, order.selector, order.to) = (vault.swapIntent(), SwapIntent.executeSwap.selector, address(vault));
    }

    /// @dev The order's call, with any other arguments.
    function _anySwap(Order memory o) internal view returns (bytes memory) {
        (uint256 minOut, uint256 deadline) = (anyNumber(256, "minOut", 0), any.createUint(256, "deadline"));
        uint8 tag = uint8(any.createUint(8, "tag"));
        if (o.entry == Entry.Swap) {
            return abi.encodeCall(Vault.swap, (o.token, o.buy, o.amountIn, minOut, deadline, o.id, o.expected, tag));
        }
        if (o.entry == Entry.Exit) {
            return abi.encodeCall(Vault.exit, (o.token, o.amountIn, minOut, deadline, o.id, o.expected, tag));
        }
        if (o.entry == Entry.Sell) return abi.encodeCall(Vault.sell, (o.token, o.amountIn, minOut, deadline));
        address[] memory path = new address[](2);
        (path[0], path[1]) = o.buy ? (o.other, o.token) : (o.token, o.other);
        bytes memory intent = abi.encodeWithSelector(o.selector, o.amountIn, minOut, path, o.to, deadline);
        return _execute(o.entry == Entry.Execute, o.target, any.createUint(256, "value"), intent);
    }

    /// @dev Branches keep the entry concrete.
    function _anyEntry() internal pure returns (Entry) {
        for (uint256 i = 0; i < uint256(type(Entry).max); i++) {
            if (any.createBool("entry")) return Entry(i);
        }
        return type(Entry).max;
    }

    function _execute(bool alone, address target, uint256 value, bytes memory data)
        internal
        pure
        returns (bytes memory)
    {
        if (alone) return abi.encodeCall(Vault.execute, (target, value, data));
        address[] memory targets = new address[](1);
        uint256[] memory values = new uint256[](1);
        bytes[] memory calls = new bytes[](1);
        (targets[0], values[0], calls[0]) = (target, value, data);
        return abi.encodeCall(Vault.executeBatch, (targets, values, calls));
    }

    function _held(AnyToken which) internal view returns (uint256) {
        return which.balanceOf(address(vault))
            + (address(which) == address(base) && baseIsWeth() ? address(vault).balance : 0);
    }
}
