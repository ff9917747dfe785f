// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ILender} from "../../src/External.sol";
import {Route} from "../../src/Types.sol";
import {AnyVault} from "./AnyVault.sol";
import {AnyAnswer, AnyToken, any, anyNumber, both, cheats, either} from "./Anything.sol";

// What halmos proves of a vault, for every value of each argument and of each `any`.
// forge only compiles this file; contracts/prove.js runs it.

/// @notice Following a swap to its end is what costs time, so each such path is followed once, for all claims.
abstract contract SwapProofs is AnyVault {
    struct State {
        uint256 base;
        uint256 token;
        uint256 position;
        bytes32 lastBuy;
        bytes32 head;
    }

    /// @dev A call that reverts changes nothing, so only the others are followed.
    function _proveAgentsSwap(Entry entry) internal {
        address agent = any.createAddress("agent");
        (uint256 expiresAt, uint256 time) = (any.createUint(40, "expiresAt"), anyNumber(40, "time", START + 1));
        uint256 limit = _anyLimit();
        cheats.assume(both(agent != OWNER, time >= START));
        _anyHoldings();
        _grant(agent, expiresAt, limit);
        cheats.warp(time);
        (State memory before, Order memory order) = (_state(), _anyOrder(entry));

        cheats.assume(_try(agent, address(vault), _anySwap(order)));

        State memory then = _state();
        _claimOfEverySwap(before, then, order);
        bool sold = both(then.base >= before.base, then.token <= before.token);
        _claim("onlyALiveBuyingSessionBuys", either(sold, both(limit != 0, time < expiresAt)));
        _claim("noAgentSellsMoreThanThePosition", both(then.position <= then.token, _sameOwnersShare(before, then)));
    }

    function _proveOwnersSale() internal {
        _anyHoldings();
        (State memory before, Order memory order) = (_state(), _anyOrder(Entry.Sell));
        cheats.assume(_try(OWNER, address(vault), _anySwap(order)));
        _claimOfEverySwap(before, _state(), order);
    }

    function _claimOfEverySwap(State memory before, State memory then, Order memory order) private view {
        bool bought = both(then.token >= before.token, _fellAtMost(before.base, then.base, order.amountIn));
        uint256 offered = order.entry == Entry.Exit ? before.position : order.amountIn;
        bool sold = both(then.base >= before.base, _fellAtMost(before.token, then.token, offered));
        _claim("noSwapTakesMoreThanItsOrder", either(bought, sold));
        uint256 left =
            base.allowance(address(vault), address(router)) | token.allowance(address(vault), address(router));
        _claim("noSwapLeavesAnAllowance", left == 0);

        bool moved = then.head == _next(before.head, order.entry <= Entry.Exit ? order.id : bytes32(0));
        if (order.entry >= Entry.Execute) {
            moved = either(moved, then.head == _next(before.head, keccak256(abi.encode(token, before.head))));
        }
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

    function _next(bytes32 head, bytes32 id) private pure returns (bytes32) {
        return keccak256(abi.encode(head, id));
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

    function check_execute() public {
        _proveAgentsSwap(Entry.Execute);
    }

    function check_batch() public {
        _proveAgentsSwap(Entry.Batch);
    }

    /// Every swap reaches the router through one function, and nothing else reads the route. So this proof
    /// alone takes each kind.
    function check_ownersSale() public {
        if (any.createBool("V3")) _list(token, any.createBool("02") ? Route.V3SwapRouter02 : Route.V3SwapRouter);
        _proveOwnersSale();
    }

    /// For anyone but the owner and a session, every call that could move tokens reverts. The session may be
    /// another key's, or revoked, or have expired before the token was last bought.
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
            data = any.createBool("swaps") ? _anySwap(_anyOrder(_anyEntry())) : _anyTransfer();
        }
        cheats.assume(either(either(caller != agent, revoked), ended));

        _claim("onlyTheOwnerOrASessionMovesTokens", !_try(caller, address(vault), data));
    }

    /// Nobody else changes a setting, either directly or through the vault, even with a live session.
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
    function check_reentry(address caller, bytes32 id) public {
        _anyHoldings();
        _grant(caller, START + 1, 0);
        _grant(address(router), START + 1, 0);
        bytes32 head = vault.head(address(token));
        bytes memory sale = abi.encodeCall(vault.swap, (address(token), false, 1 ether, 0, START, id, head, 0));
        router.callBack(sale);

        cheats.assume(_try(caller, address(vault), sale));

        _claim("aRouterCannotSwapDuringASwap", !router.reentered());
    }

    /// The owner gets any amount of the base, of a token or of ether, whatever the positions and the savings
    /// are, and whatever another token, the lender, the feeds and the manager answer.
    function check_withdrawal() public {
        AnyToken broken = new AnyToken();
        _list(broken, Route.V2);
        _openPosition(token);
        _openPosition(broken);
        _anyHoldings();
        _anyPosition(broken);
        _anySavings();
        address[4] memory others = [address(broken), lender, feed, address(manager)];
        for (uint256 i = 0; i < others.length; i++) {
            cheats.etch(others[i], type(AnyAnswer).runtimeCode);
        }

        uint256 amount = any.createUint(128, "amount");
        bytes memory data;
        if (any.createBool("ether")) {
            cheats.assume(amount <= address(vault).balance);
            data = _execute(true, OWNER, amount, "");
        } else {
            bool ofBase = any.createBool("base");
            AnyToken wanted = ofBase ? base : token;
            cheats.assume(amount <= wanted.balanceOf(address(vault)));
            data = _execute(ofBase, address(wanted), 0, abi.encodeCall(wanted.transfer, (OWNER, amount)));
        }
        uint256 before = _total();

        bool ok = _try(OWNER, address(vault), data);

        unchecked {
            _claim("theOwnerCanAlwaysWithdraw", both(ok, before - _total() == amount));
        }
    }

    function _openPosition(AnyToken held) private {
        held.mint(address(vault), 1);
        cheats.prank(OWNER);
        vault.adopt(address(held), 1, 0, 0, 0, "id", 0);
        cheats.prank(address(vault));
        held.transfer(OWNER, 1);
    }

    function _total() private view returns (uint256) {
        unchecked {
            return _held(base) + _held(token) + address(vault).balance;
        }
    }

    /// @dev A call from the vault to a token, such as transfer or approve.
    function _anyTransfer() private view returns (bytes memory) {
        bytes4 selector = any.createBool("approve") ? AnyToken.approve.selector : AnyToken.transfer.selector;
        bytes memory data = abi.encodeWithSelector(selector, any.createAddress("to"), any.createUint(256, "amount"));
        address target = address(any.createBool("base") ? base : token);
        return _execute(any.createBool("alone"), target, any.createUint(256, "value"), data);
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
contract EtherBaseProofs is SwapProofs {
    function baseIsWeth() internal pure override returns (bool) {
        return true;
    }

    function check_executeWithEther() public {
        _proveAgentsSwap(Entry.Execute);
    }
}
