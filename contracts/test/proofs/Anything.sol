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
    function envOr(string calldata name, string calldata otherwise) external view returns (string memory);
    function envOr(string calldata name, bool otherwise) external view returns (bool);
    function etch(address account, bytes calldata code) external;
    function getCode(string calldata artifact) external view returns (bytes memory);
    function prank(address sender) external;
    function store(address account, bytes32 slot, bytes32 value) external;
    function warp(uint256 timestamp) external;
}

Svm constant any = Svm(address(uint160(uint256(keccak256("svm cheat code")))));
Cheats constant cheats = Cheats(address(uint160(uint256(keccak256("hevm cheat code")))));

/// @notice Whether a guard has been removed, and a counterexample is wanted.
/// @dev That is a swap that succeeds, and no solver finds one through the oracle floor's arithmetic in good
/// time. So it is looked for among a few amounts. What refutes a proof for some amounts refutes it for all.
function refuting() view returns (bool) {
    return cheats.envOr("REFUTING", false);
}

/// @notice Any number of so many bits or, while refuting, the example.
function anyNumber(uint256 bits, string memory name, uint256 example) view returns (uint256) {
    return refuting() ? example : any.createUint(bits, name);
}

/// @notice `a || b`, without the branch that would double the paths after it.
function either(bool a, bool b) pure returns (bool result) {
    assembly {
        result := or(a, b)
    }
}

function both(bool a, bool b) pure returns (bool result) {
    assembly {
        result := and(a, b)
    }
}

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
    /// the account any balance, and the caller none of its allowance, or any part.
    function upset(address account, bool keepsAllowance) external {
        uint256 allowed = allowance[account][msg.sender];
        uint256 left = keepsAllowance ? anyNumber(256, "allowance left", allowed / 2) : 0;
        cheats.assume(left <= allowed);
        balanceOf[account] = refuting() ? _example(account, allowed) : any.createUint(128, "balance left");
        allowance[account][msg.sender] = left;
    }

    /// @dev Much more or, if the caller may spend this token, less by part of the order or by twice the order.
    function _example(address account, uint256 allowed) private view returns (uint256) {
        if (allowed == 0) return balanceOf[account] + 1e25;
        return balanceOf[account] - (any.createBool("overspends") ? 2e18 : 4e17);
    }
}

/// @notice A lender that accepts every move, and does nothing.
contract IdleLender {
    address public immutable asset;

    constructor(address asset_) {
        asset = asset_;
    }

    fallback(bytes calldata) external returns (bytes memory) {
        return abi.encode(0);
    }
}

/// @notice Answers every call with a revert, with too little, or with any word.
contract AnyAnswer {
    fallback(bytes calldata) external returns (bytes memory) {
        require(any.createBool("succeeds"));
        return any.createBool("too little") ? new bytes(31) : abi.encode(any.createUint(256, "answer"));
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
    bool private keepsAllowance;
    /// @notice Whether a call back into the vault has succeeded.
    bool public reentered;

    constructor(AnyToken base_, AnyToken token_) {
        (base, token) = (base_, token_);
    }

    function keepAllowance() external {
        keepsAllowance = true;
    }

    function callBack(bytes calldata data) external {
        callback = data;
    }

    fallback(bytes calldata) external returns (bytes memory) {
        base.upset(msg.sender, keepsAllowance);
        token.upset(msg.sender, keepsAllowance);
        cheats.deal(msg.sender, anyNumber(96, "ether left", 0));
        bytes memory data = callback;
        if (data.length != 0) {
            delete callback;
            (reentered,) = msg.sender.call(data);
        }
        return abi.encode(new uint256[](0)); // it reads as a number too
    }
}
