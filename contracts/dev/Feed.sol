// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";

/// @notice Answers as a Chainlink proxy does. Anyone can write to it.
/// @dev A round's id is its phase times 2^64 plus its number in that phase, counted from 1.
/// It serves as a sequencer feed too: push 0 for up or 1 for down, with the time of the change.
contract Feed {
    struct Round {
        int192 answer;
        uint64 updatedAt;
    }

    uint8 public immutable decimals;
    uint80 public latestRound = 1 << 64;
    mapping(uint80 id => Round) private rounds;

    constructor(uint8 decimals_) {
        decimals = decimals_;
    }

    /// @notice Adds rounds, oldest first. A time of zero stands for the block's.
    function push(int192[] calldata answers, uint64[] calldata updatedAts) external {
        uint80 id = latestRound;
        for (uint256 i = 0; i < answers.length; i++) {
            rounds[++id] = Round(answers[i], updatedAts[i] == 0 ? uint64(block.timestamp) : updatedAts[i]);
        }
        latestRound = id;
    }

    /// @notice Starts the next phase, whose first round repeats the latest, as a new aggregator would.
    function nextPhase() external {
        Round memory last = rounds[latestRound];
        latestRound = (uint80(phaseId() + 1) << 64) + 1;
        rounds[latestRound] = last;
    }

    function latestRoundData()
        external
        view
        returns (uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredInRound)
    {
        return getRoundData(latestRound);
    }

    function getRoundData(uint80 id)
        public
        view
        returns (uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredInRound)
    {
        Round memory round = rounds[id];
        require(round.updatedAt != 0, "No data present");
        return (id, round.answer, round.updatedAt, round.updatedAt, id);
    }

    function phaseId() public view returns (uint16) {
        return uint16(latestRound >> 64);
    }
}

/// @notice Stands before a feed as Chainlink's proxy does, so that a read costs about as much gas.
contract FeedProxy {
    address private aggregator;

    constructor(address aggregator_) {
        aggregator = aggregator_;
    }

    fallback(bytes calldata data) external returns (bytes memory) {
        (bool ok, bytes memory result) = aggregator.call(data);
        if (!ok) LowLevelCall.bubbleRevert(result);
        return result;
    }
}
