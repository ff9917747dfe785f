// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {IERC20Metadata} from "@openzeppelin/contracts/token/ERC20/extensions/IERC20Metadata.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {Reverts} from "./Reverts.sol";
import {Oracle} from "./Oracle.sol";
import {BPS, Listing, Price, Route, Settings} from "./Types.sol";

/// @notice The owner's list of what may be traded, where, and by which feeds it is judged.
abstract contract Listings {
    uint256 private constant TOKENS_MAX = 64;
    /// @dev A feed's deviation until the owner states it: the widest that Chainlink's usual feeds have.
    uint16 private constant DEVIATION_BPS_DEFAULT = 200;

    address public immutable owner;
    address public immutable predecessor;
    address public immutable base;
    address public immutable weth;
    address public immutable sequencerFeed;
    /// @notice For how many seconds after the sequencer returns its prices are still refused.
    uint32 public immutable sequencerGrace;
    bool public immutable baseIsDollar;
    uint8 private immutable baseDecimals;

    address public baseFeed;
    uint32 public baseMaxAge;
    uint8 private baseFeedDecimals;
    uint16 public baseDeviationBps;
    /// @notice The tolerance of every session's buys, where it is tighter than the session's own.
    uint16 public buyToleranceBps = uint16(BPS);
    /// @notice How many sessions that may buy have been granted. Each starts every vault's loss budget anew.
    uint24 public grants;

    mapping(address vault => bool) public isVault;
    mapping(address token => Listing) private listings;
    address[] private tokens;

    event BaseFeedSet(address feed, uint32 maxAge);
    event TokenListed(address indexed token, address feed, uint32 maxAge, Route route, address router, uint24 fee);
    event TokenDelisted(address indexed token);
    event DeviationSet(address indexed token, uint16 bps);

    modifier onlyOwner() {
        _requireOwner();
        _;
    }

    constructor(Settings memory settings) {
        if (settings.owner == address(0)) revert Reverts.ZeroAddress();
        _requireContract(settings.weth);
        if (settings.sequencerFeed != address(0)) _requireContract(settings.sequencerFeed);
        if (settings.predecessor != address(0)) _requireOwnedBy(settings.predecessor, settings.owner);
        owner = settings.owner;
        predecessor = settings.predecessor;
        baseIsDollar = settings.baseIsDollar;
        base = settings.base;
        weth = settings.weth;
        sequencerFeed = settings.sequencerFeed;
        sequencerGrace = settings.sequencerGrace;
        baseDecimals = _decimals(settings.base);
        _setBaseFeed(settings.baseFeed, settings.baseMaxAge);
    }

    /// @notice Replaces the base's dollar feed, or its greatest age in seconds. Set its deviation afterwards.
    function setBaseFeed(address feed, uint32 maxAge) external onlyOwner {
        _setBaseFeed(feed, maxAge);
    }

    /// @notice Lists a token, or replaces its listing. Set its feed's deviation afterwards.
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
        listings[token] = Listing(
            feed, maxAge, _feedDecimals(feed, maxAge), _decimals(token), router, route, fee, DEVIATION_BPS_DEFAULT
        );
        emit TokenListed(token, feed, maxAge, route, router, fee);
    }

    /// @notice States the deviation of the base's feed or a listed token's, which the loss budget pays for.
    function setDeviation(address token, uint16 bps) external onlyOwner {
        if (bps >= BPS) revert Reverts.BadDeviation(bps);
        if (token == base) {
            baseDeviationBps = bps;
        } else {
            requireListing(token);
            listings[token].deviationBps = bps;
        }
        emit DeviationSet(token, bps);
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

    /// @notice The base feed's answer, with 18 decimals, and its time. It reverts unless that is fresh.
    function baseAnswer() public view returns (uint256 usd18, uint256 updatedAt) {
        return Oracle.read(baseFeed, baseMaxAge, baseFeedDecimals);
    }

    /// @dev A sale asks less of the feeds than a buy, since being unable to sell is the greater danger.
    function _prices(Listing memory listed, bool buy) internal view returns (Price memory, Price memory) {
        (uint256 tokenUSD, uint256 answeredAt) = Oracle.read(listed.feed, listed.maxAge, listed.feedDecimals);
        uint256 baseUSD;
        if (baseIsDollar && !buy) {
            baseUSD = _answerOrDollar();
        } else {
            uint256 baseAnsweredAt;
            (baseUSD, baseAnsweredAt) = baseAnswer();
            answeredAt = buy ? 0 : Math.min(answeredAt, baseAnsweredAt);
        }
        Oracle.checkSequencer(sequencerFeed, sequencerGrace, answeredAt);
        return (Oracle.price(tokenUSD, listed.tokenDecimals, listed.deviationBps), _basePrice(baseUSD));
    }

    function _basePrice(uint256 usd18) internal view returns (Price memory) {
        return Oracle.price(usd18, baseDecimals, baseDeviationBps);
    }

    /// @dev A caller cannot force the dollar by starving this call: the rest of a swap needs more gas than it.
    function _answerOrDollar() private view returns (uint256) {
        // slither-disable-next-line unused-return
        try this.baseAnswer() returns (uint256 usd18, uint256) {
            return usd18;
        } catch {
            return 1e18;
        }
    }

    /// @dev A vault calls these functions only for its owner, who can so make many changes with one signature.
    function _requireOwner() private view {
        bool byOwner = msg.sender == owner || isVault[msg.sender] || msg.sender == predecessor;
        if (!byOwner) revert Reverts.NotOwner(msg.sender);
    }

    /// @dev A predecessor acts as the owner here, so anyone else's vault would have the money.
    function _requireOwnedBy(address vault, address wanted) private view {
        _requireContract(vault);
        address found = Listings(vault).owner();
        if (found != wanted) revert Reverts.ForeignPredecessor(vault, found);
    }

    function _setBaseFeed(address feed, uint32 maxAge) private {
        (baseFeed, baseMaxAge, baseFeedDecimals) = (feed, maxAge, _feedDecimals(feed, maxAge));
        baseDeviationBps = DEVIATION_BPS_DEFAULT;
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
