// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

/// @notice Those of halmos's cheat codes that the proofs use. Each value stands for all of its type.
interface Svm {
    function createAddress(string calldata name) external pure returns (address);
    function createBool(string calldata name) external pure returns (bool);
    function createBytes32(string calldata name) external pure returns (bytes32);
    function createBytes4(string calldata name) external pure returns (bytes4);
    function createUint(uint256 bits, string calldata name) external pure returns (uint256);
}

interface Cheats {
    function assume(bool condition) external pure;
    function deal(address account, uint256 balance) external;
    function prank(address sender) external;
    function store(address account, bytes32 slot, bytes32 value) external;
    function warp(uint256 timestamp) external;
}

Svm constant any = Svm(address(uint160(uint256(keccak256("svm cheat code")))));
Cheats constant cheats = Cheats(address(uint160(uint256(keccak256("hevm cheat code")))));

/// @notice A token that tells its balances truly.
contract AnyToken {
    uint8 public constant decimals = 18;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    function mint(address to, uint256 amount) external {
        balanceOf[to] += amount;
    }

    function deposit() external payable {
        balanceOf[msg.sender] += msg.value;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }

    function transfer(address, uint256 amount) external returns (bool) {
        balanceOf[msg.sender] -= amount;
        return true;
    }

    /// @notice Stands for every transfer, fee and rebase that the caller could bring about: it leaves
    /// the account any balance, and the caller any part of its allowance.
    function upset(address account, uint256 balance) external {
        uint256 left = any.createUint(256, "allowance left");
        cheats.assume(left <= allowance[account][msg.sender]);
        (balanceOf[account], allowance[account][msg.sender]) = (balance, left);
    }
}

/// @notice A feed that is always fresh, at one price.
contract FreshFeed {
    uint8 public constant decimals = 8;
    int256 private immutable answer;

    constructor(int256 answer_) {
        answer = answer_;
    }

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        return (1, answer, block.timestamp, block.timestamp, 1);
    }
}

/// @notice A router that ignores what it is asked. It leaves the vault any balance of either token and
/// of ether, and may call back into it. One that reverts undoes the swap, so is left out.
contract AnyRouter {
    AnyToken private immutable base;
    AnyToken private immutable token;
    bytes private callback;
    /// @notice Whether a call back into the vault has succeeded.
    bool public reentered;

    constructor(AnyToken base_, AnyToken token_) {
        (base, token) = (base_, token_);
    }

    function callBack(bytes calldata data) external {
        callback = data;
    }

    fallback(bytes calldata) external returns (bytes memory) {
        base.upset(msg.sender, any.createUint(128, "base left"));
        token.upset(msg.sender, any.createUint(128, "token left"));
        cheats.deal(msg.sender, any.createUint(96, "ether left"));
        bytes memory data = callback;
        if (data.length != 0) {
            delete callback;
            (reentered,) = msg.sender.call(data);
        }
        return abi.encode(new uint256[](0)); // it reads as a number too
    }
}
