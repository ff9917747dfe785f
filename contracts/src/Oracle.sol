// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {Reverts} from "./Reverts.sol";
import {IFeed} from "./External.sol";
import {Price} from "./Types.sol";

/// @notice Reads Chainlink feeds, and refuses an answer that cannot be trusted.
/// @dev Safety: a fresh answer is within the feed's deviation of the market.
/// @dev Liveness: a refusal stops an agent's swaps, never the owner.
library Oracle {
    /// @return usd18 The dollars of a whole token, with 18 decimals. A feed has at most that many.
    function read(address feed, uint256 maxAge, uint256 feedDecimals)
        internal
        view
        returns (uint256 usd18, uint256 updatedAt)
    {
        int256 answer;
        // The round's ids are deprecated as a sign of freshness; its time is what counts.
        // slither-disable-next-line unused-return
        (, answer,, updatedAt,) = IFeed(feed).latestRoundData();
        if (answer <= 0) revert Reverts.BadPrice(feed, answer);
        if (updatedAt > block.timestamp) revert Reverts.FuturePrice(feed, updatedAt, block.timestamp);
        uint256 age = block.timestamp - updatedAt;
        if (age > maxAge) revert Reverts.StalePrice(feed, age, maxAge);
        usd18 = uint256(answer) * _scale(feedDecimals);
    }

    /// @dev A token has at most 18 decimals, so scaling loses nothing.
    function price(uint256 usd18, uint256 tokenDecimals, uint256 deviationBps) internal pure returns (Price memory) {
        return Price(usd18 / 1e10, usd18 * _scale(tokenDecimals), deviationBps);
    }

    /// @notice Passes while the sequencer is up and past its grace, or has been up since before answeredAt.
    /// @dev This feed changes only with the sequencer's status, so its age means nothing.
    function checkSequencer(address feed, uint256 grace, uint256 answeredAt) internal view {
        if (feed == address(0)) return;
        // slither-disable-next-line unused-return
        (, int256 answer, uint256 since,,) = IFeed(feed).latestRoundData();
        if (answer != 0) revert Reverts.SequencerDown();
        // Arbitrum's feed reads "up since 0" until it is initialized.
        if (since == 0) revert Reverts.SequencerDown();
        if (answeredAt > since) return;
        if (block.timestamp <= since + grace) revert Reverts.SequencerGrace(since + grace + 1);
    }

    /// @dev Listings refuses more than 18 decimals, and a checked power is dear.
    function _scale(uint256 decimals) private pure returns (uint256) {
        unchecked {
            return 10 ** (18 - decimals);
        }
    }
}
