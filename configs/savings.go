package configs

import (
	"cmp"

	"github.com/ethereum/go-ethereum/common"
)

// aaveUSDC has Aave's ERC-4626 wrapper of native USDC, by chain id, as its address book gives them.
var aaveUSDC = map[uint64]common.Address{
	1:     common.HexToAddress("0xD4fa2D31b7968E448877f69A96DE69f5de8cD23E"),
	8453:  common.HexToAddress("0xC768c589647798a6EE01A91FdE98EF2ed046DBD6"),
	42161: common.HexToAddress("0x7F6501d3B98eE91f9b9535E4b0ac710Fb0f9e0bc"),
}

// LenderOn returns savings.lender, or else Aave's for the network's base. It is zero if there is neither.
func (s Savings) LenderOn(network Network) common.Address {
	if network.Base.Symbol != "USDC" {
		return s.Lender
	}
	return cmp.Or(s.Lender, aaveUSDC[network.ChainID])
}
