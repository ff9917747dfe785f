// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// @notice A token that anyone can mint and burn.
contract Token is ERC20 {
    uint8 private immutable places;

    constructor(string memory symbol_, uint8 decimals_) ERC20(symbol_, symbol_) {
        places = decimals_;
    }

    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }

    function burn(address from, uint256 amount) external {
        _burn(from, amount);
    }

    function decimals() public view override returns (uint8) {
        return places;
    }
}

/// @notice Wrapped ether. What is minted can be unwrapped only if the contract is given ether for it.
contract WETH is Token("WETH", 18) {
    event Deposit(address indexed to, uint256 amount);
    event Withdrawal(address indexed from, uint256 amount);

    receive() external payable {
        deposit();
    }

    function deposit() public payable {
        _mint(msg.sender, msg.value);
        emit Deposit(msg.sender, msg.value);
    }

    function withdraw(uint256 amount) external {
        _burn(msg.sender, amount);
        emit Withdrawal(msg.sender, amount);
        // The real one forwards no more gas than the stipend.
        (bool ok,) = msg.sender.call{value: amount, gas: 0}("");
        require(ok, "WETH: ether refused");
    }
}

/// @notice A token that keeps 1% of each transfer.
contract TaxToken is Token {
    constructor(string memory symbol_, uint8 decimals_) Token(symbol_, decimals_) {}

    function _update(address from, address to, uint256 amount) internal override {
        uint256 tax = from == address(0) || to == address(0) ? 0 : amount / 100;
        if (tax != 0) super._update(from, address(this), tax);
        super._update(from, to, amount - tax);
    }
}
