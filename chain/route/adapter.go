package route

import (
	"math/big"

	"github.com/ethereum/go-ethereum/common"

	"zqagent/chain/rpc"
	"zqagent/contracts"
	"zqagent/internal/lists"
)

var adapterABI = NewPathAdapter()

// AdapterCode returns the code that deploys an adapter for the route, given Uniswap V3's factory.
func (r Route) AdapterCode(factory common.Address) []byte {
	fees := lists.Map(r.Hops(), func(h Hop) *big.Int { return big.NewInt(int64(h.Tier)) })
	return append(common.FromHex(PathAdapterMetaData.Bin), adapterABI.PackConstructor(factory, r.Tokens(), fees)...)
}

// PathCall asks a contract for its path, which only an adapter has.
func PathCall(router common.Address) *rpc.Call {
	return rpc.Packed(router, adapterABI.PackPath())
}

// OfAdapter reads a PathCall's answer, and reports whether it is a path between the two tokens.
func OfAdapter(c *rpc.Call, base, token common.Address) (Route, bool) {
	packed, err := adapterABI.UnpackPath(c.Out)
	if err != nil || !c.OK {
		return Route{}, false
	}
	return Unpack(packed, base, token)
}

// OfListing returns a listing's route, unless its router is an adapter.
func OfListing(l contracts.Listing, base, token common.Address) Route {
	if l.Route == contracts.RouteV2 {
		return Direct(base, 0, token)
	}
	return Direct(base, uint32(l.Fee.Uint64()), token)
}
