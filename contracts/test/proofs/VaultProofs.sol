// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ILender} from "../../src/External.sol";
import {SwapIntent} from "../../src/SwapIntent.sol";
import {Route} from "../../src/Types.sol";
import {AnyVault} from "./AnyVault.sol";
import {AnyAnswer, AnyToken, any, anyNumber, both, cheats, either} from "./Anything.sol";

// What halmos proves of a vault, for every value of each argument and of each `any`.
// forge only compiles this file; contracts/prove.js runs it.

/// @notice Following a swap to its end is what costs time, so each such path is followed once, for all claims.
/// @dev Along those paths halmos gives up on a branch's condition at once, and follows both sides. The proofs
/// that end in a refusal have no hard arithmetic, and give it the time to rule a branch out.
abstract contract SwapProofs is AnyVault {
    struct State {
        uint256 base;
        uint256 token;
        uint256 position;
        bytes32 lastBuy;
        bytes32 head;
    }

    address internal constant AGENT = address(0xA6E27);

    /// @dev A call that reverts changes nothing, so only the others are followed.
    function _proveAgentsSwap(Entry entry) internal {
        (uint256 expiresAt, uint256 time) = (any.createUint(40, "expiresAt"), anyNumber(40, "time", START + 1));
        uint256 limit = _anyLimit();
        cheats.assume(time >= START);
        _anyHoldings();
        _grant(AGENT, expiresAt, limit);
        cheats.warp(time);
        (State memory before, Order memory order) = (_state(), _anyOrder(entry));

        cheats.assume(_try(AGENT, address(vault), _anySwap(order)));

        State memory then = _state();
        _claimOfEverySwap(before, then, order);
        if (order.buy) _claim("onlyALiveBuyingSessionBuys", both(limit != 0, time < expiresAt));
        _claim("noAgentSellsMoreThanThePosition", both(then.position <= then.token, _sameOwnersShare(before, then)));
    }

    function _proveOwnersSale() internal {
        _anyHoldings();
        (State memory before, Order memory order) = (_state(), _anyOrder(Entry.Sell));
        cheats.assume(_try(OWNER, address(vault), _anySwap(order)));
        _claimOfEverySwap(before, _state(), order);
        _claim("noSwapLeavesAnAllowance", token.allowance(address(vault), address(router)) == 0);
    }

    function _claimOfEverySwap(State memory before, State memory then, Order memory order) private view {
        uint256 offered = order.entry == Entry.Exit ? before.position : order.amountIn;
        bool bought = both(then.token >= before.token, _fellAtMost(before.base, then.base, offered));
        bool sold = both(then.base >= before.base, _fellAtMost(before.token, then.token, offered));
        _claim("noSwapTakesMoreThanItsOrder", order.buy ? bought : sold);

        bytes32 id = order.buy ? keccak256(abi.encode(token, before.head)) : bytes32(0);
        bool moved = then.head == keccak256(abi.encode(before.head, order.entry <= Entry.Exit ? order.id : id));
        _claim("aHeadIsUsedOnce", both(moved, either(order.entry != Entry.Swap, order.expected == before.head)));
        if (order.entry != Entry.Exit) return;
        _claim("anExitUsesUpItsBuy", both(order.expected == before.lastBuy, then.lastBuy == bytes11(then.head)));
    }

    /// @dev The owner's share is the balance beyond the position. That it never changes carries the claim
    /// over any number of swaps.
    function _sameOwnersShare(State memory before, State memory then) private pure returns (bool) {
        unchecked {
            uint256 share = then.token - then.position;
            return either(
                both(before.position <= before.token, share == before.token - before.position),
                both(before.position > before.token, share == 0)
            );
        }
    }

    function _fellAtMost(uint256 before, uint256 then, uint256 amount) private pure returns (bool) {
        unchecked {
            return both(then <= before, before - then <= amount);
        }
    }

    function _state() private view returns (State memory state) {
        (state.base, state.token, state.head) = (_held(base), _held(token), vault.head(address(token)));
        (state.position,, state.lastBuy) = vault.positions(address(token));
    }
}

contract DollarBaseProofs is SwapProofs {
    function baseIsWeth() internal pure override returns (bool) {
        return false;
    }

    function check_swap() public {
        _proveAgentsSwap(Entry.Swap);
    }

    function check_exit() public {
        _proveAgentsSwap(Entry.Exit);
    }

    /// Every swap reaches the router through one function, and nothing else reads the route or gives the router
    /// an allowance. So this proof alone takes each kind of route, and a router that leaves some allowance unused.
    function check_ownersSale() public {
        router.keepAllowance();
        if (any.createBool("V3")) _list(token, any.createBool("02") ? Route.V3SwapRouter02 : Route.V3SwapRouter);
        _proveOwnersSale();
    }

    /// Without a session no swap or move of savings goes through. The session may be another key's, or revoked,
    /// or have expired before the token was last bought.
    /// @custom:halmos --solver-timeout-branching 2s
    function check_strangers(address caller, address agent, uint40 expiresAt, bool revoked) public {
        (uint256 time, uint256 limit) = (anyNumber(40, "time", START + 1), _anyLimit());
        _anyHoldings();
        _grant(agent, expiresAt, limit);
        if (revoked) assert(_try(OWNER, address(manager), abi.encodeCall(manager.revokeSession, (agent))));
        cheats.assume(both(caller != OWNER, time >= START));
        cheats.warp(time);

        (, uint256 boughtAt,) = vault.positions(address(token));
        bool ended = both(time >= expiresAt, boughtAt >= expiresAt);
        bytes memory data;
        if (any.createBool("saves")) {
            ended = either(time >= expiresAt, limit == 0);
            data = abi.encodeCall(vault.save, (any.createBool("deposit"), anyNumber(256, "amount", 1), 0, time));
        } else {
            data = _anySwap(_anyOrder(_anyEntry()));
        }
        cheats.assume(either(either(caller != agent, revoked), ended));

        _claim("onlyASessionSwapsOrSaves", !_try(caller, address(vault), data));
    }

    /// Even with a live session, nobody but the owner makes any other call from the vault, or swaps another token.
    /// @custom:halmos --solver-timeout-branching 2s
    function check_otherCalls(address caller) public {
        cheats.assume(caller != OWNER);
        _anyHoldings();
        _grant(caller, START + 1, 100_000);
        Order memory order = _anyOrder(_anyEntry());
        order.token = any.createAddress("token");
        bool other = order.token != address(token);
        if (order.entry >= Entry.Execute) {
            (order.other, order.target) = (any.createAddress("other"), any.createAddress("target"));
            (order.selector, order.to) = (any.createBytes4("selector"), any.createAddress("to"));
            bool reversed = both(order.token == address(base), order.other == address(token));
            other = both(either(other, order.other != address(base)), !reversed);
            other = either(other, either(order.target != vault.swapIntent(), order.to != address(vault)));
            other = either(other, order.selector != SwapIntent.executeSwap.selector);
        }
        cheats.assume(other);

        _claim("onlyTheOwnerMakesOtherCalls", !_try(caller, address(vault), _anySwap(order)));
    }

    /// Nobody else changes a setting, either directly or through the vault, even with a live session.
    /// @custom:halmos --solver-timeout-branching 2s
    function check_settings(address caller) public {
        // The vault's own calls are the second case. No call comes from zero, which stands for no predecessor.
        cheats.assume(both(both(caller != OWNER, caller != address(vault)), caller != address(0)));
        token.mint(address(vault), 1);
        _grant(caller, START + 1, 1);
        (address target, bytes memory data) = _anySetting();
        if (any.createBool("through the vault")) {
            (target, data) = (address(vault), _execute(any.createBool("alone"), target, 0, data));
        }
        _claim("onlyTheOwnerChangesSettings", !_try(caller, target, data));
    }

    /// A router with a session of its own cannot swap while a swap is under way.
    function check_reentry(bytes32 id) public {
        _anyHoldings();
        _grant(AGENT, START + 1, 0);
        _grant(address(router), START + 1, 0);
        bytes32 head = vault.head(address(token));
        bytes memory sale = abi.encodeCall(vault.swap, (address(token), false, 1 ether, 0, START, id, head, 0));
        router.callBack(sale);

        cheats.assume(_try(AGENT, address(vault), sale));

        _claim("aRouterCannotSwapDuringASwap", !router.reentered());
    }

    /// The owner gets any amount of the base, of a token or of ether, whatever the positions are, and whatever
    /// another token, the feed and the manager answer.
    /// @custom:halmos --solver-timeout-branching 100ms
    function check_withdrawalBesideAnyToken() public {
        AnyToken broken = new AnyToken();
        _list(broken, Route.V2);
        _openPosition(token);
        _openPosition(broken);
        _anyHoldings();
        _anyPosition(broken);
        address[3] memory others = [address(broken), feed, address(manager)];
        for (uint256 i = 0; i < others.length; i++) {
            cheats.etch(others[i], type(AnyAnswer).runtimeCode);
        }

        uint256 amount = any.createUint(128, "amount");
        if (any.createBool("ether")) {
            cheats.assume(amount <= address(vault).balance);
            _proveWithdrawal(_execute(true, OWNER, amount, ""), amount);
        } else if (any.createBool("base")) {
            _proveWithdrawal(_execute(true, address(base), 0, _transfer(base, amount)), amount);
        } else {
            _proveWithdrawal(_execute(false, address(token), 0, _transfer(token, amount)), amount);
        }
    }

    /// The same, whatever the savings are and the lender answers. Counting the shares is the last step of an
    /// owner's call, and reads nothing that the others write. So one kind of withdrawal stands for all.
    /// @custom:halmos --solver-timeout-branching 100ms
    function check_withdrawalBesideAnyLender() public {
        _anyHoldings();
        _anySavings();
        cheats.etch(lender, type(AnyAnswer).runtimeCode);
        uint256 amount = any.createUint(128, "amount");
        _proveWithdrawal(_execute(true, address(base), 0, _transfer(base, amount)), amount);
    }

    function _proveWithdrawal(bytes memory data, uint256 amount) private {
        uint256[3] memory before = _balances();
        bool ok = _try(OWNER, address(vault), data);
        uint256[3] memory then = _balances();
        unchecked {
            uint256 paid = (before[0] - then[0]) | (before[1] - then[1]) | (before[2] - then[2]);
            _claim("theOwnerCanAlwaysWithdraw", both(ok, paid == amount));
        }
    }

    function _transfer(AnyToken wanted, uint256 amount) private view returns (bytes memory) {
        cheats.assume(amount <= wanted.balanceOf(address(vault)));
        return abi.encodeCall(wanted.transfer, (OWNER, amount));
    }

    function _openPosition(AnyToken held) private {
        held.mint(address(vault), 1);
        cheats.prank(OWNER);
        vault.adopt(address(held), 1, 0, 0, 0, "id", 0);
        cheats.prank(address(vault));
        held.transfer(OWNER, 1);
    }

    function _balances() private view returns (uint256[3] memory) {
        return [_held(base), _held(token), address(vault).balance];
    }

    function _anySetting() private view returns (address target, bytes memory data) {
        (address account, uint16 number) = (any.createAddress("account"), uint16(any.createUint(16, "number")));
        bytes[11] memory calls = [
            abi.encodeCall(vault.setLossLimit, (uint96(any.createUint(96, "loss limit")))),
            abi.encodeCall(vault.setLender, (ILender(account))),
            abi.encodeCall(vault.adopt, (account, any.createUint(256, "amount"), 0, 0, 0, "id", 0)),
            abi.encodeCall(vault.upgrade, (number)),
            _session(account, any.createUint(40, "expiresAt"), any.createUint(40, "limit")),
            abi.encodeCall(manager.revokeSession, (account)),
            abi.encodeCall(manager.listToken, (account, feed, number, Route.V2, address(router), 0)),
            abi.encodeCall(manager.delistToken, (account)),
            abi.encodeCall(manager.setBaseFeed, (account, number)),
            abi.encodeCall(manager.setDeviation, (account, number)),
            abi.encodeCall(manager.setBuyTolerance, (number))
        ];
        uint256 i = 0;
        while (i < calls.length - 1 && any.createBool("a later one")) i++;
        return (i < 4 ? address(vault) : address(manager), calls[i]);
    }
}

/// @notice The base matters only to the fill, which all ways to swap share, and to the value that execute takes.
/// So this one proof takes both ether and the published call. executeBatch is a loop around the same function.
contract EtherBaseProofs is SwapProofs {
    function baseIsWeth() internal pure override returns (bool) {
        return true;
    }

    function check_execute() public {
        _proveAgentsSwap(Entry.Execute);
    }
}
