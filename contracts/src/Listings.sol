// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20Metadata} from "@openzeppelin/contracts/token/ERC20/extensions/IERC20Metadata.sol";
import {Reverts} from "./Reverts.sol";
import {Oracle} from "./Oracle.sol";
import {Listing, Price, Route, Settings} from "./Types.sol";

/// @notice The owner's list of what may be traded, where, and by which feeds it is judged.
abstract contract Listings {
    uint256 private constant TOKENS_MAX = 64;

    address public immutable owner;
    address public immutable base;
    address public immutable weth;
    address public immutable sequencerFeed;
    /// @notice For how many seconds after the sequencer returns its prices are still refused.
    uint32 public immutable sequencerGrace;
    uint8 private immutable baseDecimals;

    address public baseFeed;
    uint32 public baseMaxAge;
    uint8 private baseFeedDecimals;

    mapping(address token => Listing) private listings;
    address[] private tokens;

    event BaseFeedSet(address feed, uint32 maxAge);
    event TokenListed(address indexed token, address feed, uint32 maxAge, Route route, address router, uint24 fee);
    event TokenDelisted(address indexed token);

    modifier onlyOwner() {
        if (msg.sender != owner) revert Reverts.NotOwner(msg.sender);
        _;
    }

    constructor(Settings memory settings) {
        if (settings.owner == address(0)) revert Reverts.ZeroAddress();
        _requireContract(settings.weth);
        if (settings.sequencerFeed != address(0)) _requireContract(settings.sequencerFeed);
        owner = settings.owner;
        base = settings.base;
        weth = settings.weth;
        sequencerFeed = settings.sequencerFeed;
        sequencerGrace = settings.sequencerGrace;
        baseDecimals = _decimals(settings.base);
        _setBaseFeed(settings.baseFeed, settings.baseMaxAge);
    }

    /// @notice Replaces the base's dollar feed, or its greatest age in seconds.
    function setBaseFeed(address feed, uint32 maxAge) external onlyOwner {
        _setBaseFeed(feed, maxAge);
    }

    /// @notice Lists a token, or replaces its listing.
    /// @dev Safety: the feed gives this token's price in dollars, and the router is Uniswap's.
    function listToken(address token, address feed, uint32 maxAge, Route route, address router, uint24 fee)
        external
        onlyOwner
    {
        if (token == base) revert Reverts.BaseNotListable(token);
        _requireContract(router);
        if (listings[token].feed == address(0)) {
            if (tokens.length == TOKENS_MAX) revert Reverts.TooManyTokens(TOKENS_MAX);
            tokens.push(token);
        }
        listings[token] = Listing(feed, maxAge, _feedDecimals(feed, maxAge), _decimals(token), router, route, fee);
        emit TokenListed(token, feed, maxAge, route, router, fee);
    }

    /// @notice Ends all swaps of a token, sales included. The owner can still withdraw it.
    function delistToken(address token) external onlyOwner {
        requireListing(token);
        delete listings[token];
        uint256 i = 0;
        while (tokens[i] != token) i++;
        tokens[i] = tokens[tokens.length - 1];
        tokens.pop();
        emit TokenDelisted(token);
    }

    /// @notice A token's listing; all zeros when it has none.
    function listing(address token) external view returns (Listing memory) {
        return listings[token];
    }

    function listedTokens() external view returns (address[] memory) {
        return tokens;
    }

    /// @notice A token's listing; reverts when it has none.
    function requireListing(address token) public view returns (Listing memory found) {
        found = listings[token];
        if (found.feed == address(0)) revert Reverts.TokenNotListed(token);
    }

    function _prices(Listing memory listed) internal view returns (Price memory ofToken, Price memory ofBase) {
        Oracle.checkSequencer(sequencerFeed, sequencerGrace);
        ofToken = Oracle.read(listed.feed, listed.maxAge, listed.feedDecimals, listed.tokenDecimals);
        ofBase = Oracle.read(baseFeed, baseMaxAge, baseFeedDecimals, baseDecimals);
    }

    function _setBaseFeed(address feed, uint32 maxAge) private {
        (baseFeed, baseMaxAge, baseFeedDecimals) = (feed, maxAge, _feedDecimals(feed, maxAge));
        emit BaseFeedSet(feed, maxAge);
    }

    function _feedDecimals(address feed, uint32 maxAge) private view returns (uint8) {
        if (maxAge == 0) revert Reverts.ZeroMaxAge();
        return _decimals(feed);
    }

    /// @dev Tokens and feeds share this function's signature.
    function _decimals(address account) private view returns (uint8 decimals) {
        _requireContract(account);
        decimals = IERC20Metadata(account).decimals();
        if (decimals > 18) revert Reverts.TooManyDecimals(account, decimals);
    }

    function _requireContract(address account) private view {
        if (account.code.length == 0) revert Reverts.NotAContract(account);
    }
}
