// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

// What a look-alike of a public network needs besides tokens and Uniswap.

/// @notice A price feed whose rounds follow from the time, so that it can have months of them
/// and is never stale. Before it was made its price waves by 1% a day; since, it stands where it is set.
contract SteadyFeed {
    struct Stretch {
        uint64 from;
        uint64 firstRound;
        int128 answer;
    }

    uint80 private constant PHASE = 1 << 64;
    uint8 public constant decimals = 8;

    string public description;
    uint256 private immutable spacing;
    uint256 private immutable madeAt;
    Stretch[] private stretches;

    constructor(string memory description_, int128 answer, uint256 spacing_, uint256 age) {
        (description, spacing, madeAt) = (description_, spacing_, block.timestamp);
        stretches.push(Stretch(uint64(block.timestamp - age), 1, answer));
    }

    /// @notice Adds a round now, at a price that the later ones keep.
    function set(int128 answer) external {
        stretches.push(Stretch(uint64(block.timestamp), uint64(_latest() + 1), answer));
    }

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        return getRoundData(PHASE + uint80(_latest()));
    }

    function getRoundData(uint80 id) public view returns (uint80, int256 answer, uint256, uint256 when, uint80) {
        require(id > PHASE && id - PHASE <= _latest(), "No data present");
        uint256 i = stretches.length - 1;
        while (stretches[i].firstRound > id - PHASE) i--;
        (answer, when) = (stretches[i].answer, stretches[i].from + (id - PHASE - stretches[i].firstRound) * spacing);
        if (when + spacing < madeAt) {
            uint256 phase = (madeAt - when) % 1 days;
            answer += answer * int256(phase < 12 hours ? phase : 1 days - phase) / 12 hours / 100;
        }
        return (id, answer, when, when, id);
    }

    function _latest() private view returns (uint256) {
        Stretch memory last = stretches[stretches.length - 1];
        return last.firstRound + (block.timestamp - last.from) / spacing;
    }
}

/// @notice Answers as the OP stack's gas price oracle and Arbitrum's ArbSys do.
contract RollupSystem {
    function getL1Fee(bytes calldata data) external pure returns (uint256) {
        return (data.length + 68) * 1e7;
    }

    function arbBlockNumber() external view returns (uint256) {
        return block.number;
    }
}
