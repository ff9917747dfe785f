// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Factory} from "../../src/Factory.sol";
import {Listings} from "../../src/Listings.sol";
import {PermissionManager} from "../../src/PermissionManager.sol";
import {SwapIntent} from "../../src/SwapIntent.sol";
import {Route, Settings} from "../../src/Types.sol";
import {Vault} from "../../src/Vault.sol";
import {AnyRouter, AnyToken, FreshFeed, any, cheats} from "./Anything.sol";

/// @notice What halmos proves of a vault, for every value of each argument and of each `any`.
/// forge only compiles this file; contracts/prove.js runs it.
abstract contract VaultProofs {
    address private constant OWNER = address(0xa11ce);
    uint256 private constant START = 1_800_000_000;

    AnyToken private base;
    AnyToken private token;
    AnyRouter private router;
    address private feed;
    PermissionManager private manager;
    Vault private vault;

    /// @dev With WETH as its base, a vault also spends its ether.
    function baseIsWeth() internal pure virtual returns (bool);

    function setUp() public {
        cheats.warp(START);
        (base, token) = (new AnyToken(), new AnyToken());
        (router, feed) = (new AnyRouter(base, token), address(new FreshFeed(2000e8)));
        address weth = address(baseIsWeth() ? base : token);
        Factory factory =
            new Factory(Settings(OWNER, address(base), weth, address(new FreshFeed(1e8)), 1 hours, address(0), 0));
        manager = factory.permissionManager();
        vault = Vault(payable(factory.createAccount(OWNER, 0)));
    }

    /// Only the owner or a live session moves tokens: for anyone else, every call that could reverts.
    /// The session may be another key's, expired or revoked.
    function check_onlyTheOwnerOrALiveSessionMovesTokens(
        address caller,
        address agent,
        uint40 expiresAt,
        uint40 time,
        bool revoked,
        uint8 entry
    ) public {
        _anyVault();
        _grant(agent, expiresAt, any.createUint(40, "limit"));
        if (revoked) {
            cheats.prank(OWNER);
            manager.revokeSession(agent);
        }
        cheats.assume(caller != OWNER && time >= START && (caller != agent || revoked || time >= expiresAt));
        cheats.warp(time);
        bytes memory data = entry == 0 ? _anyTransfer() : _anySwap(entry, any.createUint(256, "amountIn"));

        cheats.prank(caller);
        (bool ok,) = address(vault).call(data);

        assert(!ok);
    }

    /// Nobody else can make a session, or change where and by which feeds the vault trades.
    function check_onlyTheOwnerGrantsAndLists(address caller, address agent, uint40 expiresAt, uint8 entry) public {
        cheats.assume(caller != OWNER);
        bytes memory data = _session(agent, expiresAt, any.createUint(40, "limit"));
        if (entry == 1) {
            data = abi.encodeCall(Listings.listToken, (address(token), feed, 1 hours, Route.V2, address(router), 0));
        }
        if (entry == 2) data = abi.encodeCall(Listings.setBaseFeed, (feed, 1 hours));
        cheats.prank(caller);
        (bool ok,) = address(manager).call(data);
        assert(!ok);
    }

    /// A session whose two dollar limits are zero cannot buy, whatever its other terms.
    function check_aSellOnlySessionCannotBuy(address guard, uint40 expiresAt, uint40 time, uint8 entry) public {
        _anyVault();
        cheats.assume(guard != OWNER && time >= START);
        _grant(guard, expiresAt, 0);
        cheats.warp(time);
        (uint256 baseBefore, uint256 tokenBefore) = (_held(base), _held(token));

        _call(guard, _anySwap(entry, any.createUint(256, "amountIn")));

        assert(_held(base) >= baseBefore && _held(token) <= tokenBefore);
    }

    /// A swap takes at most its order, of one token, and leaves the router no allowance.
    function check_noSwapTakesMoreThanItsOrderOrLeavesAnAllowance(address caller, uint8 entry) public {
        _anyVault();
        uint256 amountIn = any.createUint(256, "amountIn");
        _grant(caller, START + 1, any.createUint(40, "limit"));
        cheats.assume(caller != OWNER || entry == 1 || entry == 2); // the owner's execute is any call, and no swap
        (uint256 baseBefore, uint256 tokenBefore) = (_held(base), _held(token));

        _call(caller, _anySwap(entry, amountIn));

        (uint256 baseAfter, uint256 tokenAfter) = (_held(base), _held(token));
        assert(baseAfter >= baseBefore || tokenAfter >= tokenBefore);
        assert(baseAfter >= baseBefore || baseBefore - baseAfter <= amountIn);
        assert(tokenAfter >= tokenBefore || tokenBefore - tokenAfter <= amountIn);
        assert(
            base.allowance(address(vault), address(router)) == 0
                && token.allowance(address(vault), address(router)) == 0
        );
    }

    /// Any swap of a token replaces its head with a hash of it, and no swap names the old one again.
    function check_aHeadIsUsedOnce(address caller, bytes32 head, uint8 entry) public {
        _anyVault();
        _grant(caller, START + 1, any.createUint(40, "limit"));
        cheats.assume(caller != OWNER || entry == 1 || entry == 2);
        cheats.store(address(vault), keccak256(abi.encode(token, 0)), head);
        assert(vault.head(address(token)) == head);
        bytes32 id = entry == 1 ? any.createBytes32("id") : bytes32(0);
        bytes32 next = keccak256(abi.encode(head, id));
        cheats.assume(next != head); // a hash is not its own input

        _call(
            caller,
            entry == 1 ? _swapAt(any.createBytes32("expected"), id) : _anySwap(entry, any.createUint(256, "amountIn"))
        );

        assert(vault.head(address(token)) == next);
        cheats.prank(caller);
        (bool again,) = address(vault).call(_swapAt(head, any.createBytes32("another id")));
        assert(!again);
    }

    /// Nor can a router with a session of its own use the head while the swap is under way.
    function check_aRouterCannotSwapDuringASwap(address caller, bytes32 id) public {
        _anyVault();
        _grant(caller, START + 1, 0);
        _grant(address(router), START + 1, 0);
        bytes memory sale = abi.encodeCall(Vault.swap, (address(token), false, 1 ether, 0, START, id, 0, 0));
        router.callBack(sale);

        _call(caller, sale);

        assert(!router.reentered());
    }

    /// @dev Any balances, and any of the three kinds of route.
    function _anyVault() private {
        base.mint(address(vault), any.createUint(128, "base held"));
        token.mint(address(vault), any.createUint(128, "token held"));
        cheats.deal(address(vault), any.createUint(96, "ether held"));
        // Branches keep the listing's slots concrete, and with them its prices.
        Route route = Route.V2;
        if (any.createBool("V3")) route = any.createBool("02") ? Route.V3SwapRouter02 : Route.V3SwapRouter;
        cheats.prank(OWNER);
        manager.listToken(address(token), feed, 1 hours, route, address(router), 500);
    }

    function _session(address agent, uint256 expiresAt, uint256 limitUSD) private view returns (bytes memory) {
        bytes4[] memory operations = new bytes4[](1);
        address[] memory protocols = new address[](1);
        (operations[0], protocols[0]) = (SwapIntent.executeSwap.selector, vault.swapIntent());
        (uint256 positionPct, uint256 slippageBps) = (any.createUint(8, "position"), any.createUint(16, "slippage"));
        return abi.encodeCall(
            PermissionManager.createSession,
            (agent, expiresAt, limitUSD, limitUSD, positionPct, slippageBps, 1, operations, protocols)
        );
    }

    function _grant(address agent, uint256 expiresAt, uint256 limitUSD) private {
        bytes memory data = _session(agent, expiresAt, limitUSD);
        cheats.prank(OWNER);
        (bool ok,) = address(manager).call(data);
        cheats.assume(ok);
    }

    /// @dev A call that reverts changes nothing, so only the others are followed.
    function _call(address caller, bytes memory data) private {
        cheats.prank(caller);
        (bool ok,) = address(vault).call(data);
        cheats.assume(ok);
    }

    /// @dev Each of the vault's four ways to swap, with any arguments.
    function _anySwap(uint8 entry, uint256 amountIn) private view returns (bytes memory) {
        (uint256 minOut, uint256 deadline) = (any.createUint(256, "minOut"), any.createUint(256, "deadline"));
        address which = _anyToken();
        if (entry == 1) {
            (bool buy, uint8 tag) = (any.createBool("buy"), uint8(any.createUint(8, "tag")));
            return abi.encodeCall(
                Vault.swap,
                (which, buy, amountIn, minOut, deadline, any.createBytes32("id"), any.createBytes32("head"), tag)
            );
        }
        if (entry == 2) return abi.encodeCall(Vault.sell, (which, amountIn, minOut, deadline));
        address[] memory path = new address[](2);
        (path[0], path[1]) = (which, _anyToken());
        bytes memory intent = abi.encodeWithSelector(
            any.createBytes4("selector"), amountIn, minOut, path, any.createAddress("to"), deadline
        );
        return _execute(entry == 3, any.createAddress("target"), intent);
    }

    /// @dev Any address. Naming the two tokens keeps what is read of them concrete.
    function _anyToken() private view returns (address which) {
        which = any.createAddress("token");
        if (which == address(token)) return address(token);
        if (which == address(base)) return address(base);
    }

    function _swapAt(bytes32 head, bytes32 id) private view returns (bytes memory) {
        (uint256 amountIn, uint256 minOut) = (any.createUint(256, "amountIn"), any.createUint(256, "minOut"));
        return abi.encodeCall(
            Vault.swap,
            (address(token), any.createBool("buy"), amountIn, minOut, any.createUint(256, "deadline"), id, head, 0)
        );
    }

    /// @dev A call from the vault to a token, such as transfer or approve.
    function _anyTransfer() private view returns (bytes memory) {
        bytes4 selector = any.createBool("approve") ? AnyToken.approve.selector : AnyToken.transfer.selector;
        bytes memory data = abi.encodeWithSelector(selector, any.createAddress("to"), any.createUint(256, "amount"));
        return _execute(any.createBool("alone"), address(any.createBool("base") ? base : token), data);
    }

    function _execute(bool alone, address target, bytes memory data) private pure returns (bytes memory) {
        uint256 value = any.createUint(256, "value");
        if (alone) return abi.encodeCall(Vault.execute, (target, value, data));
        address[] memory targets = new address[](1);
        uint256[] memory values = new uint256[](1);
        bytes[] memory calls = new bytes[](1);
        (targets[0], values[0], calls[0]) = (target, value, data);
        return abi.encodeCall(Vault.executeBatch, (targets, values, calls));
    }

    function _held(AnyToken which) private view returns (uint256) {
        return which.balanceOf(address(vault))
            + (address(which) == address(base) && baseIsWeth() ? address(vault).balance : 0);
    }
}

contract DollarBaseProofs is VaultProofs {
    function baseIsWeth() internal pure override returns (bool) {
        return false;
    }
}

contract EtherBaseProofs is VaultProofs {
    function baseIsWeth() internal pure override returns (bool) {
        return true;
    }
}
