// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

uint256 constant BPS = 10_000;

/// @dev One dollar, in the scale of a unit value: an amount times its token's unit value is exact.
uint256 constant DOLLAR = 1e36;

/// @dev Spending, budgets and prices are kept in dollars with 8 decimals.
uint256 constant USD = 1e8;

/// @notice Which of Uniswap's routers a listing names.
enum Route {
    V2,
    V3SwapRouter,
    V3SwapRouter02
}

/// @notice How a token is priced and where it is traded against the base.
struct Listing {
    address feed; // zero when the token is not listed
    uint32 maxAge;
    uint8 feedDecimals;
    uint8 tokenDecimals;
    address router;
    Route route;
    uint24 fee; // V3's fee tier in millionths; unused on V2
    uint16 deviationBps; // how far the market may move before the feed updates
}

/// @notice What is fixed when a deployment is made. The base's feed can be changed later.
struct Settings {
    address owner;
    address base;
    address weth;
    address baseFeed;
    uint32 baseMaxAge;
    address sequencerFeed; // zero on a chain that has no sequencer
    uint32 sequencerGrace;
    bool baseIsDollar; // a sale then takes it as $1 while its feed gives no price
    address predecessor; // the owner's earlier vault, which may act as the owner; or zero
}

/// @notice A feed's answer.
struct Price {
    uint256 usd; // of a whole token, with 8 decimals
    uint256 unitValue; // of the token's smallest unit, scaled by DOLLAR
    uint256 deviationBps;
}

/// @notice The terms on which one swap of an agent's, or one move of savings, may go ahead.
struct Terms {
    Listing listing;
    Price token;
    Price base;
    uint256 maxSlippageBps;
    uint256 maxPositionSizePct;
    uint24 grant; // the number of the agent's grant, to which the loss budget belongs
}
