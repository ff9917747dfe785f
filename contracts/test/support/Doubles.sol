// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {IV3Factory, IV3Pool, Mover} from "../../dev/Mover.sol";
import {Token} from "../../dev/Tokens.sol";

/// @notice A V2 router that takes and pays what it is told to, and reports nonsense.
contract ScriptedRouter {
    uint256 private take;
    uint256 private pay;

    function script(uint256 take_, uint256 pay_) external {
        (take, pay) = (take_, pay_);
    }

    function swapExactTokensForTokens(uint256 amountIn, uint256, address[] calldata path, address to, uint256)
        external
        returns (uint256[] memory)
    {
        require(IERC20(path[0]).transferFrom(msg.sender, address(this), take < amountIn ? take : amountIn));
        Token(path[1]).mint(to, pay);
        return new uint256[](7);
    }
}

contract NarrowMover is Mover {
    /// @notice Makes a V3 pool with liquidity only within about 0.6% of its price, so that it can run dry.
    function narrow(IV3Factory factory, Token a, uint256 amountA, Token b, uint256 amountB) external {
        IV3Pool pool = factory.createPool(address(a), address(b), 500);
        pool.initialize(address(a) < address(b) ? sqrtPriceX96(amountA, amountB) : sqrtPriceX96(amountB, amountA));
        (, bytes memory slot0) = address(pool).staticcall(abi.encodeCall(pool.slot0, ()));
        (, int24 tick) = abi.decode(slot0, (uint160, int24));
        tick -= tick % 10;
        // 60 ticks hold about a 333rd of what the whole range would.
        pool.mint(address(this), tick - 60, tick + 60, uint128(333 * Math.sqrt(amountA * amountB)), "");
    }
}

/// @notice Like USDT: returns nothing, and refuses to change an allowance that is not zero.
contract SilentToken is Token("SILENT", 6) {
    function approve(address spender, uint256 amount) public override returns (bool) {
        require(amount == 0 || allowance(msg.sender, spender) == 0);
        super.approve(spender, amount);
        _returnNothing();
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        super.transfer(to, amount);
        _returnNothing();
    }

    function transferFrom(address from, address to, uint256 amount) public override returns (bool) {
        super.transferFrom(from, to, amount);
        _returnNothing();
    }

    function _returnNothing() private pure {
        assembly {
            return(0, 0)
        }
    }
}

/// @notice Like BNB: refuses an approval of zero.
contract NoZeroApprovalToken is Token("NOZERO", 18) {
    function approve(address spender, uint256 amount) public override returns (bool) {
        require(amount != 0);
        return super.approve(spender, amount);
    }
}

/// @notice Answers false in place of reverting.
contract FalseToken is Token("FALSE", 18) {
    function approve(address, uint256) public pure override returns (bool) {
        return false;
    }
}

/// @notice Takes one more unit from the sender of each transfer.
contract SurchargeToken is Token("SURCHARGE", 18) {
    function _update(address from, address to, uint256 amount) internal override {
        super._update(from, to, amount);
        if (from != address(0)) super._update(from, address(0), 1);
    }
}

/// @notice Makes one call during its next transfer, and keeps the answer.
contract CallbackToken is Token("CALLBACK", 18) {
    address private target;
    bytes private data;
    bytes public answer;

    function arm(address target_, bytes calldata data_) external {
        (target, data) = (target_, data_);
    }

    function _update(address from, address to, uint256 amount) internal override {
        super._update(from, to, amount);
        address callee = target;
        delete target;
        if (callee != address(0)) (, answer) = callee.call(data);
    }
}

/// @notice The part of ERC-4626 that a vault uses. It keeps a fee of what comes in and of what goes out.
contract Lender is Token("SHARE", 18) {
    Token public immutable asset;
    uint256 private immutable feeBps;
    /// @notice What a million shares are worth.
    uint256 public index = 1e6;
    uint256 public fees;
    /// @notice The most that a deposit takes or a withdrawal pays, whatever was asked.
    uint256 private cap = type(uint256).max;
    uint256 private previewGas;

    constructor(Token asset_, uint256 feeBps_) {
        (asset, feeBps) = (asset_, feeBps_);
    }

    function setIndex(uint256 index_) external {
        index = index_;
    }

    function setCap(uint256 cap_) external {
        cap = cap_;
    }

    /// @notice Makes previewRedeem as costly as that of a lender with many markets.
    function setPreviewGas(uint256 gas) external {
        previewGas = gas;
    }

    function deposit(uint256 assets, address receiver) external returns (uint256 shares) {
        assets = Math.min(assets, cap);
        require(asset.transferFrom(msg.sender, address(this), assets));
        shares = (assets - _fee(assets)) * 1e6 / index;
        _mint(receiver, shares);
    }

    function withdraw(uint256 assets, address receiver, address owner) external returns (uint256 shares) {
        require(owner == msg.sender);
        assets = Math.min(assets, cap);
        shares = Math.ceilDiv((assets + _fee(assets)) * 1e6, index);
        _burn(owner, shares);
        asset.mint(address(this), assets);
        require(asset.transfer(receiver, assets));
    }

    function previewRedeem(uint256 shares) public view returns (uint256) {
        uint256 start = gasleft();
        while (start - gasleft() < previewGas) {}
        return shares * index / 1e6;
    }

    function maxWithdraw(address) external view returns (uint256) {
        return cap;
    }

    function _fee(uint256 assets) private returns (uint256 fee) {
        fee = assets * feeBps / 10_000;
        fees += fee;
    }
}
