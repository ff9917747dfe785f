package rpc

// SlotGas is what a chain charges to fill an empty storage slot. It stands for the
// chain's price of state, which forks change: Glamsterdam raises it fivefold.
// Gas that cannot be estimated by running the transaction is reckoned from it.
type SlotGas uint64

// SlotGasUsual is the price from Berlin to Osaka.
const SlotGasUsual SlotGas = 22_100

const (
	// A swap through the vault costs about swapGasFixed and two new slots, which
	// are the router's allowance and the balance that it buys.
	swapGasFixed = 205_800
	// hopGasPct is what each further pool adds.
	hopGasPct = 30
	// A listing fills four slots, and a new vault costs less.
	setupGasFixed = 161_600
)

// Swap is about what a swap through so many pools burns.
func (slot SlotGas) Swap(pools int) uint64 {
	one := swapGasFixed + 2*uint64(slot)
	return one + one*hopGasPct/100*uint64(max(pools, 1)-1)
}

// Setup is the most that creating a vault or listing a token burns.
func (slot SlotGas) Setup() uint64 { return setupGasFixed + 4*uint64(slot) }
