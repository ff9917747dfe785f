// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC4626} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";

/// @notice An ERC-4626 vault that pays no interest, and keeps a share of each withdrawal without saying so.
contract FeeLender is ERC4626 {
    uint256 private immutable feeBps;

    constructor(IERC20 asset_, uint256 feeBps_) ERC20("Share", "SHARE") ERC4626(asset_) {
        feeBps = feeBps_;
    }

    function _withdraw(address caller, address receiver, address holder, uint256 assets, uint256 shares)
        internal
        override
    {
        super._withdraw(caller, receiver, holder, assets - assets * feeBps / 10_000, shares);
    }
}
