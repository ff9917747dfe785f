// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Token} from "../dev/Tokens.sol";
import {Factory} from "../src/Factory.sol";
import {ILender} from "../src/External.sol";
import {Reverts} from "../src/Reverts.sol";
import {Listing, Route, Settings} from "../src/Types.sol";
import {Vault} from "../src/Vault.sol";
import {ScriptedFixture} from "./support/Fixture.sol";
import {vm} from "./support/Vm.sol";

/// @notice What the owner sets up: the deployment, vaults, listings and sessions.
contract SettingsTest is ScriptedFixture {
    uint256 private constant GREATEST = type(uint40).max;

    function test_PublishedSelectors() public view {
        vm.assertEq(
            abi.encodePacked(
                factory.createAccount.selector,
                factory.getAccountAddress.selector,
                vault.execute.selector,
                vault.executeBatch.selector,
                vault.owner.selector
            ),
            hex"5fbfb9cf0d253d76b61d27f647e1da2a8da5cb5b"
        );
        vm.assertEq(
            abi.encodePacked(
                intent.executeSwap.selector,
                manager.createSession.selector,
                manager.hasActiveSession.selector,
                manager.sessions.selector,
                manager.revokeSession.selector
            ),
            hex"6ef2b9c844d0783050609c7d431a1b971fa5d6a4"
        );
    }

    function test_VaultIsWherePredictedAndMadeOnce() public {
        address predicted = factory.getAccountAddress(address(this), 9);
        vm.recordLogs();
        vm.prank(STRANGER);
        vm.assertEq(factory.createAccount(address(this), 9), predicted);
        vm.assertEq(factory.createAccount(address(this), 9), predicted);
        vm.assertEq(vm.getRecordedLogs().length, 1);
        vm.assertEq(Vault(payable(predicted)).owner(), address(this));
    }

    function test_NoVaultForAnotherOwner() public {
        refuses(Reverts.ForeignOwner.selector, abi.encode(STRANGER, this));
        factory.createAccount(STRANGER, 0);
        refuses(Reverts.ForeignOwner.selector, abi.encode(STRANGER, this));
        factory.getAccountAddress(STRANGER, 0);
    }

    function test_BadDeployment() public {
        Settings memory chosen = settings();
        chosen.owner = address(0);
        refuses(Reverts.ZeroAddress.selector, "");
        this.newFactory(chosen);
        for (uint256 i = 0; i < 5; i++) {
            chosen = settings();
            if (i == 0) chosen.base = STRANGER;
            if (i == 1) chosen.weth = STRANGER;
            if (i == 2) chosen.baseFeed = STRANGER;
            if (i == 3) chosen.sequencerFeed = STRANGER;
            if (i == 4) chosen.predecessor = STRANGER;
            refuses(Reverts.NotAContract.selector, abi.encode(STRANGER));
            this.newFactory(chosen);
        }
    }

    function test_OnlyTheOwnerChangesAnything() public {
        bytes[7] memory calls = [
            abi.encodeCall(
                manager.createSession, (AGENT, START + 1, 1, 1, 1, 1, 1, operations(), one(address(intent)))
            ),
            abi.encodeCall(manager.revokeSession, (AGENT)),
            abi.encodeCall(manager.listToken, (address(token), address(baseFeed), 1, Route.V2, address(router), 0)),
            abi.encodeCall(manager.delistToken, (address(token))),
            abi.encodeCall(manager.setBaseFeed, (address(baseFeed), 1)),
            abi.encodeCall(manager.setDeviation, (address(token), 0)),
            abi.encodeCall(manager.setBuyTolerance, (0))
        ];
        for (uint256 i = 0; i < calls.length; i++) {
            vm.prank(AGENT);
            (, bytes memory answer) = address(manager).call(calls[i]);
            vm.assertEq(answer, abi.encodeWithSelector(Reverts.NotOwner.selector, AGENT));
        }
    }

    function test_OnlyTheOwnerChangesAVault() public {
        bytes[4] memory calls = [
            abi.encodeCall(vault.setLossLimit, (1)),
            abi.encodeCall(vault.setLender, (ILender(address(0)))),
            abi.encodeCall(vault.adopt, (address(token), 1, 1, 1, 1, "id", 0)),
            abi.encodeCall(vault.upgrade, (0))
        ];
        for (uint256 i = 0; i < calls.length; i++) {
            vm.prank(AGENT);
            (, bytes memory answer) = address(vault).call(calls[i]);
            vm.assertEq(answer, abi.encodeWithSelector(Reverts.NotOwner.selector, AGENT));
        }
    }

    function test_TheOwnerChangesSettingsThroughTheVault() public {
        vault.execute(address(manager), 0, abi.encodeCall(manager.revokeSession, (AGENT)));
        vault.execute(address(vault), 0, abi.encodeCall(vault.setLossLimit, (7)));
        vm.assertTrue(!manager.hasActiveSession(AGENT));
        vm.assertEq(vault.lossBudget().limit, 7);

        // The code that vaults share is no vault itself.
        Vault shared = Vault(payable(factory.implementation()));
        refuses(Reverts.NotOwner.selector, abi.encode(shared));
        shared.execute(address(manager), 0, abi.encodeCall(manager.revokeSession, (AGENT)));
    }

    function test_AnyoneInstallsOnlyTheVaultsCodeAndOnce() public {
        Factory half = newFactory(settings());
        bytes memory code = vaultCode();
        refuses(Reverts.NotInstalled.selector, "");
        half.createAccount(address(this), 0);
        refuses(Reverts.WrongVaultCode.selector, "");
        half.install(bytes.concat(code, hex"00"));
        vm.prank(STRANGER);
        half.install(code);
        address made = half.getAccountAddress(address(this), 0);
        vm.assertEq(Vault(payable(made)).owner(), address(this));
        half.install(code);
        vm.assertEq(half.getAccountAddress(address(this), 0), made);
    }

    function test_APredecessorMustBeTheOwners() public {
        Settings memory chosen = settings();
        (chosen.owner, chosen.predecessor) = (STRANGER, address(vault));
        refuses(Reverts.ForeignPredecessor.selector, abi.encode(vault, this));
        this.newFactory(chosen);
    }

    function test_AnUpgradeHappensOnceAndOnlyAsPlanned() public {
        buy(100e6);
        (Vault old, Settings memory chosen) = (vault, settings());
        chosen.predecessor = address(old);
        open(newFactory(chosen));
        list(token, 2000e8, Route.V2, address(router));

        (address[] memory targets, bytes[] memory calls) = (new address[](4), new bytes[](4));
        (targets[1], calls[1]) = (address(token), abi.encodeCall(token.transfer, (address(vault), 0.05e18)));
        targets[0] = targets[2] = address(vault);
        calls[2] = abi.encodeCall(vault.adopt, (address(token), 0.05e18, 100e6, 2000e8, 1e8, "id", 0));
        (targets[3], calls[3]) = (address(manager), abi.encodeCall(manager.setBuyTolerance, (50)));
        for (uint256 planned = 0; planned <= 2; planned += 2) {
            calls[0] = abi.encodeCall(vault.upgrade, (planned));
            refuses(Reverts.PredecessorSwapped.selector, abi.encode(1, planned));
            old.executeBatch(targets, new uint256[](4), calls);
        }
        calls[0] = abi.encodeCall(vault.upgrade, (1));
        old.executeBatch(targets, new uint256[](4), calls);
        vm.assertEq(abi.encode(position(token), manager.buyToleranceBps()), abi.encode(0.05e18, 50));
        refuses(Reverts.AlreadyUpgraded.selector, "");
        old.executeBatch(targets, new uint256[](4), calls);
    }

    function test_ADeviationIsBelowTheWholeAndANewFeedForgetsIt() public {
        refuses(Reverts.BadDeviation.selector, abi.encode(10_000));
        manager.setDeviation(address(token), 10_000);
        refuses(Reverts.TokenNotListed.selector, abi.encode(weth));
        manager.setDeviation(address(weth), 1);
        setDeviations(9999, 7);
        vm.assertEq(deviations(), abi.encode(9999, 7));
        list(token, 2000e8, Route.V2, address(router));
        manager.setBaseFeed(address(baseFeed), 1);
        vm.assertEq(deviations(), abi.encode(200, 200));
    }

    function test_OnlyVaultsSpendASession() public {
        refuses(Reverts.NotVault.selector, abi.encode(this));
        manager.authorize(AGENT, address(token), true, 1, 0);
        refuses(Reverts.NotFactory.selector, abi.encode(this));
        manager.addVault(address(this));
    }

    function test_SessionReadsBack() public {
        grant(1000, 100, 50, 75);
        vm.warp(START + 5);
        buy(20e6);
        (, bytes memory stored) = address(manager).call(abi.encodeCall(manager.sessions, (AGENT)));
        vm.assertEq(stored, abi.encode(AGENT, START + 30 days, 1000, 100, 50, 75, 1, 20, START + 5));
    }

    function test_SessionsNumbers() public {
        edge(0, START + 1, START, Reverts.BadExpiry.selector, abi.encode(START, START));
        edge(0, GREATEST, GREATEST + 1, Reverts.BadExpiry.selector, abi.encode(GREATEST + 1, START));
        edge(1, GREATEST, GREATEST + 1, Reverts.LimitTooLarge.selector, abi.encode(GREATEST + 1, GREATEST));
        edge(2, GREATEST, GREATEST + 1, Reverts.LimitTooLarge.selector, abi.encode(GREATEST + 1, GREATEST));
        edge(3, 100, 101, Reverts.BadPositionSize.selector, abi.encode(101));
        edge(4, 9999, 10_000, Reverts.BadSlippage.selector, abi.encode(10_000));
        edge(5, 1, 2, Reverts.BadLeverage.selector, abi.encode(2));
        edge(5, 1, 0, Reverts.BadLeverage.selector, abi.encode(0));
    }

    function test_SessionMustNameAnAgentAndTheSwap() public {
        address[] memory protocols = one(address(intent));
        refuses(Reverts.ZeroAddress.selector, "");
        manager.createSession(address(0), START + 1, 1, 1, 1, 1, 1, operations(), protocols);
        bytes memory wanted = abi.encode(intent.executeSwap.selector, intent);
        refuses(Reverts.SwapNotGranted.selector, wanted);
        manager.createSession(AGENT, START + 1, 1, 1, 1, 1, 1, new bytes4[](1), protocols);
        refuses(Reverts.SwapNotGranted.selector, wanted);
        manager.createSession(AGENT, START + 1, 1, 1, 1, 1, 1, operations(), one(address(router)));
    }

    function test_ListingIsReplacedThenRemoved() public {
        Token other = newToken(8);
        list(other, 1e8, Route.V2, address(router));
        manager.listToken(address(token), address(baseFeed), 7, Route.V3SwapRouter02, address(weth), 3000);
        vm.assertEq(
            abi.encode(manager.listing(address(token))),
            abi.encode(Listing(address(baseFeed), 7, 8, 18, address(weth), Route.V3SwapRouter02, 3000, 200))
        );
        vm.assertEq(abi.encode(manager.listedTokens()), abi.encode(path(token, other)));

        manager.delistToken(address(token));
        vm.assertEq(abi.encode(manager.listedTokens()), abi.encode(one(address(other))));
        refuses(Reverts.TokenNotListed.selector, abi.encode(token));
        this.buy(1e6);
        refuses(Reverts.TokenNotListed.selector, abi.encode(token));
        manager.delistToken(address(token));
    }

    function test_BadListing() public {
        address feed = address(baseFeed);
        refuses(Reverts.BaseNotListable.selector, abi.encode(base));
        manager.listToken(address(base), feed, 1, Route.V2, address(router), 0);
        refuses(Reverts.NotAContract.selector, abi.encode(STRANGER));
        manager.listToken(address(token), feed, 1, Route.V2, STRANGER, 0);
        refuses(Reverts.ZeroMaxAge.selector, "");
        manager.listToken(address(token), feed, 0, Route.V2, address(router), 0);
        address fine = address(newToken(19));
        refuses(Reverts.TooManyDecimals.selector, abi.encode(fine, 19));
        manager.listToken(fine, feed, 1, Route.V2, address(router), 0);
        refuses(Reverts.TooManyDecimals.selector, abi.encode(fine, 19));
        manager.listToken(address(token), fine, 1, Route.V2, address(router), 0);
    }

    function test_64TokensAtMost() public {
        for (uint160 i = 2; i <= 65; i++) {
            address copy = address(0x10000 + i);
            vm.etch(copy, address(token).code);
            if (i == 65) refuses(Reverts.TooManyTokens.selector, abi.encode(64));
            manager.listToken(copy, address(baseFeed), 1, Route.V2, address(router), 0);
        }
    }

    function deviations() private view returns (bytes memory) {
        return abi.encode(manager.listing(address(token)).deviationBps, manager.baseDeviationBps());
    }

    /// @dev Grants a session with one of its six numbers first good, then bad.
    function edge(uint256 index, uint256 good, uint256 bad, bytes4 reason, bytes memory numbers) private {
        uint256[6] memory n = [START + 1, 1, 1, 1, 1, 1];
        n[index] = good;
        session(n);
        n[index] = bad;
        refuses(reason, numbers);
        session(n);
    }

    function session(uint256[6] memory n) private {
        manager.createSession(AGENT, n[0], n[1], n[2], n[3], n[4], n[5], operations(), one(address(intent)));
    }
}
