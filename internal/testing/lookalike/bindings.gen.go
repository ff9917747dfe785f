// Code generated via abigen V2 - DO NOT EDIT.
// This file is a generated binding and any manual changes will be lost.

package lookalike

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

// Reference imports to suppress errors if they are not otherwise used.
var (
	_ = bytes.Equal
	_ = errors.New
	_ = big.NewInt
	_ = common.Big1
	_ = types.BloomLookup
	_ = abi.ConvertType
)

// RollupSystemMetaData contains all meta data concerning the RollupSystem contract.
var RollupSystemMetaData = bind.MetaData{
	ABI: "[{\"type\":\"function\",\"name\":\"arbBlockNumber\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getL1Fee\",\"inputs\":[{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"pure\"}]",
	ID:  "RollupSystem",
	Bin: "0x6080604052348015600e575f5ffd5b5061014a8061001c5f395ff3fe608060405234801561000f575f5ffd5b5060043610610034575f3560e01c806349948e0e14610038578063a3b1b31d1461005d575b5f5ffd5b61004b610046366004610085565b610063565b60405190815260200160405180910390f35b4361004b565b5f61006f826044610120565b61007c9062989680610133565b90505b92915050565b5f5f60208385031215610096575f5ffd5b823567ffffffffffffffff8111156100ac575f5ffd5b8301601f810185136100bc575f5ffd5b803567ffffffffffffffff8111156100d2575f5ffd5b8560208284010111156100e3575f5ffd5b6020919091019590945092505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b8082018082111561007f5761007f6100f3565b808202811582820484141761007f5761007f6100f356",
}

// RollupSystem is an auto generated Go binding around an Ethereum contract.
type RollupSystem struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *RollupSystem) GetABI() abi.ABI {
	return c.abi
}

// NewRollupSystem creates a new instance of RollupSystem.
func NewRollupSystem() *RollupSystem {
	parsed, err := RollupSystemMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &RollupSystem{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *RollupSystem) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackArbBlockNumber is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa3b1b31d.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function arbBlockNumber() view returns(uint256)
func (rollupSystem *RollupSystem) PackArbBlockNumber() []byte {
	enc, err := rollupSystem.abi.Pack("arbBlockNumber")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackArbBlockNumber is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xa3b1b31d.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function arbBlockNumber() view returns(uint256)
func (rollupSystem *RollupSystem) TryPackArbBlockNumber() ([]byte, error) {
	return rollupSystem.abi.Pack("arbBlockNumber")
}

// UnpackArbBlockNumber is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xa3b1b31d.
//
// Solidity: function arbBlockNumber() view returns(uint256)
func (rollupSystem *RollupSystem) UnpackArbBlockNumber(data []byte) (*big.Int, error) {
	out, err := rollupSystem.abi.Unpack("arbBlockNumber", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PackGetL1Fee is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x49948e0e.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getL1Fee(bytes data) pure returns(uint256)
func (rollupSystem *RollupSystem) PackGetL1Fee(data []byte) []byte {
	enc, err := rollupSystem.abi.Pack("getL1Fee", data)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetL1Fee is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x49948e0e.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getL1Fee(bytes data) pure returns(uint256)
func (rollupSystem *RollupSystem) TryPackGetL1Fee(data []byte) ([]byte, error) {
	return rollupSystem.abi.Pack("getL1Fee", data)
}

// UnpackGetL1Fee is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x49948e0e.
//
// Solidity: function getL1Fee(bytes data) pure returns(uint256)
func (rollupSystem *RollupSystem) UnpackGetL1Fee(data []byte) (*big.Int, error) {
	out, err := rollupSystem.abi.Unpack("getL1Fee", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// SteadyFeedMetaData contains all meta data concerning the SteadyFeed contract.
var SteadyFeedMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"description_\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"answer\",\"type\":\"int128\",\"internalType\":\"int128\"},{\"name\":\"spacing_\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"age\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"description\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getRoundData\",\"inputs\":[{\"name\":\"id\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint80\",\"internalType\":\"uint80\"},{\"name\":\"answer\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"when\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"latestRoundData\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint80\",\"internalType\":\"uint80\"},{\"name\":\"\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"set\",\"inputs\":[{\"name\":\"answer\",\"type\":\"int128\",\"internalType\":\"int128\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"}]",
	ID:  "SteadyFeed",
	Bin: "0x60c060405234801561000f575f5ffd5b50604051610d37380380610d3783398101604081905261002e91610118565b4260a08190526080839052849083905f6100488482610277565b505050506001604051806060016040528083426100659190610335565b6001600160401b03908116825260016020808401829052600f9890980b604093840152845490810185555f948552938790208351940180549784015193909201516001600160801b03908116600160801b0293821668010000000000000000026001600160801b031990981694909116939093179590951791909116179092555061035a915050565b634e487b7160e01b5f52604160045260245ffd5b8051600f81900b8114610113575f5ffd5b919050565b5f5f5f5f6080858703121561012b575f5ffd5b84516001600160401b03811115610140575f5ffd5b8501601f81018713610150575f5ffd5b80516001600160401b03811115610169576101696100ee565b604051601f8201601f19908116603f011681016001600160401b0381118282101715610197576101976100ee565b6040528181528282016020018910156101ae575f5ffd5b8160208401602083015e5f602083830101528096505050506101d260208601610102565b6040860151606090960151949790965092505050565b600181811c908216806101fc57607f821691505b60208210810361021a57634e487b7160e01b5f52602260045260245ffd5b50919050565b601f821115610272578282111561027257805f5260205f20601f840160051c602085101561024b57505f5b90810190601f840160051c035f5b8181101561026e575f83820155600101610259565b5050505b505050565b81516001600160401b03811115610290576102906100ee565b6102a48161029e84546101e8565b84610220565b6020601f8211600181146102d6575f83156102bf5750848201515b5f19600385901b1c1916600184901b17845561032e565b5f84815260208120601f198516915b8281101561030557878501518255602094850194600190920191016102e5565b508482101561032257868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b8181038181111561035457634e487b7160e01b5f52601160045260245ffd5b92915050565b60805160a0516109a76103905f395f818161048601526104e001525f81816103c8015281816104aa015261061f01526109a75ff3fe608060405234801561000f575f5ffd5b5060043610610064575f3560e01c8063795313b01161004d578063795313b01461009c5780639a6fc8f5146100b1578063feaf968c146100fb575f5ffd5b8063313ce567146100685780637284e41614610087575b5f5ffd5b610070600881565b60405160ff90911681526020015b60405180910390f35b61008f610103565b60405161007e9190610672565b6100af6100aa3660046106c5565b61018e565b005b6100c46100bf3660046106ec565b610266565b6040805169ffffffffffffffffffff968716815260208101959095528401929092526060830152909116608082015260a00161007e565b6100c461056b565b5f805461010f90610715565b80601f016020809104026020016040519081016040528092919081815260200182805461013b90610715565b80156101865780601f1061015d57610100808354040283529160200191610186565b820191905f5260205f20905b81548152906001019060200180831161016957829003601f168201915b505050505081565b600160405180606001604052804267ffffffffffffffff1681526020016101b361059f565b6101be906001610793565b67ffffffffffffffff9081168252600f9490940b60209182015282546001810184555f93845292819020825193018054918301516040909301516fffffffffffffffffffffffffffffffff9081167001000000000000000000000000000000000293861668010000000000000000027fffffffffffffffffffffffffffffffff0000000000000000000000000000000090931694909516939093171792909216919091179055565b5f808080806801000000000000000069ffffffffffffffffffff87161180156102b4575061029261059f565b6102a568010000000000000000886107ac565b69ffffffffffffffffffff1611155b61031e576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152600f60248201527f4e6f20646174612070726573656e740000000000000000000000000000000000604482015260640160405180910390fd5b600180545f9161032d916107ce565b90505b61034368010000000000000000886107ac565b69ffffffffffffffffffff1660018281548110610362576103626107e1565b5f9182526020909120015468010000000000000000900467ffffffffffffffff16111561039b57806103938161080e565b915050610330565b600181815481106103ae576103ae6107e1565b905f5260205f20015f0160109054906101000a9004600f0b7f0000000000000000000000000000000000000000000000000000000000000000600183815481106103fa576103fa6107e1565b5f9182526020909120015467ffffffffffffffff68010000000000000000918290041690610428908b6107ac565b61043291906107ac565b69ffffffffffffffffffff166104489190610842565b6001838154811061045b5761045b6107e1565b5f9182526020909120015461047a919067ffffffffffffffff16610793565b600f9190910b955092507f00000000000000000000000000000000000000000000000000000000000000006104cf7f000000000000000000000000000000000000000000000000000000000000000085610793565b101561055c575f62015180610504857f00000000000000000000000000000000000000000000000000000000000000006107ce565b61050e9190610886565b9050606461a8c080831061052e5761052983620151806107ce565b610530565b825b61053a9089610899565b61054491906108e4565b61054e91906108e4565b610558908761094b565b9550505b50949592945092508291859150565b5f5f5f5f5f61058e61057b61059f565b6100bf9068010000000000000000610972565b945094509450945094509091929394565b600180545f9182916105b29082906107ce565b815481106105c2576105c26107e1565b5f91825260209182902060408051606081018252929091015467ffffffffffffffff808216808552680100000000000000008304909116948401949094527001000000000000000000000000000000009004600f0b9082015291507f00000000000000000000000000000000000000000000000000000000000000009061064990426107ce565b6106539190610994565b816020015167ffffffffffffffff1661066c9190610793565b91505090565b602081525f82518060208401528060208501604085015e5f6040828501015260407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011684010191505092915050565b5f602082840312156106d5575f5ffd5b813580600f0b81146106e5575f5ffd5b9392505050565b5f602082840312156106fc575f5ffd5b813569ffffffffffffffffffff811681146106e5575f5ffd5b600181811c9082168061072957607f821691505b602082108103610760577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b808201808211156107a6576107a6610766565b92915050565b69ffffffffffffffffffff82811682821603908111156107a6576107a6610766565b818103818111156107a6576107a6610766565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f8161081c5761081c610766565b507fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff0190565b80820281158282048414176107a6576107a6610766565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b5f8261089457610894610859565b500690565b8082025f82127f8000000000000000000000000000000000000000000000000000000000000000841416156108d0576108d0610766565b81810583148215176107a6576107a6610766565b5f826108f2576108f2610859565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff83147f80000000000000000000000000000000000000000000000000000000000000008314161561094657610946610766565b500590565b8082018281125f83128015821682158216171561096a5761096a610766565b505092915050565b69ffffffffffffffffffff81811683821601908111156107a6576107a6610766565b5f826109a2576109a2610859565b50049056",
}

// SteadyFeed is an auto generated Go binding around an Ethereum contract.
type SteadyFeed struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *SteadyFeed) GetABI() abi.ABI {
	return c.abi
}

// NewSteadyFeed creates a new instance of SteadyFeed.
func NewSteadyFeed() *SteadyFeed {
	parsed, err := SteadyFeedMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &SteadyFeed{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *SteadyFeed) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(string description_, int128 answer, uint256 spacing_, uint256 age) returns()
func (steadyFeed *SteadyFeed) PackConstructor(description_ string, answer *big.Int, spacing_ *big.Int, age *big.Int) []byte {
	enc, err := steadyFeed.abi.Pack("", description_, answer, spacing_, age)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackDecimals is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x313ce567.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function decimals() view returns(uint8)
func (steadyFeed *SteadyFeed) PackDecimals() []byte {
	enc, err := steadyFeed.abi.Pack("decimals")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackDecimals is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x313ce567.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function decimals() view returns(uint8)
func (steadyFeed *SteadyFeed) TryPackDecimals() ([]byte, error) {
	return steadyFeed.abi.Pack("decimals")
}

// UnpackDecimals is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x313ce567.
//
// Solidity: function decimals() view returns(uint8)
func (steadyFeed *SteadyFeed) UnpackDecimals(data []byte) (uint8, error) {
	out, err := steadyFeed.abi.Unpack("decimals", data)
	if err != nil {
		return *new(uint8), err
	}
	out0 := *abi.ConvertType(out[0], new(uint8)).(*uint8)
	return out0, nil
}

// PackDescription is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x7284e416.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function description() view returns(string)
func (steadyFeed *SteadyFeed) PackDescription() []byte {
	enc, err := steadyFeed.abi.Pack("description")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackDescription is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x7284e416.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function description() view returns(string)
func (steadyFeed *SteadyFeed) TryPackDescription() ([]byte, error) {
	return steadyFeed.abi.Pack("description")
}

// UnpackDescription is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x7284e416.
//
// Solidity: function description() view returns(string)
func (steadyFeed *SteadyFeed) UnpackDescription(data []byte) (string, error) {
	out, err := steadyFeed.abi.Unpack("description", data)
	if err != nil {
		return *new(string), err
	}
	out0 := *abi.ConvertType(out[0], new(string)).(*string)
	return out0, nil
}

// PackGetRoundData is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9a6fc8f5.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getRoundData(uint80 id) view returns(uint80, int256 answer, uint256, uint256 when, uint80)
func (steadyFeed *SteadyFeed) PackGetRoundData(id *big.Int) []byte {
	enc, err := steadyFeed.abi.Pack("getRoundData", id)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetRoundData is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x9a6fc8f5.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getRoundData(uint80 id) view returns(uint80, int256 answer, uint256, uint256 when, uint80)
func (steadyFeed *SteadyFeed) TryPackGetRoundData(id *big.Int) ([]byte, error) {
	return steadyFeed.abi.Pack("getRoundData", id)
}

// GetRoundDataOutput serves as a container for the return parameters of contract
// method GetRoundData.
type GetRoundDataOutput struct {
	Arg0   *big.Int
	Answer *big.Int
	Arg2   *big.Int
	When   *big.Int
	Arg4   *big.Int
}

// UnpackGetRoundData is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x9a6fc8f5.
//
// Solidity: function getRoundData(uint80 id) view returns(uint80, int256 answer, uint256, uint256 when, uint80)
func (steadyFeed *SteadyFeed) UnpackGetRoundData(data []byte) (GetRoundDataOutput, error) {
	out, err := steadyFeed.abi.Unpack("getRoundData", data)
	outstruct := new(GetRoundDataOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Arg0 = abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	outstruct.Answer = abi.ConvertType(out[1], new(big.Int)).(*big.Int)
	outstruct.Arg2 = abi.ConvertType(out[2], new(big.Int)).(*big.Int)
	outstruct.When = abi.ConvertType(out[3], new(big.Int)).(*big.Int)
	outstruct.Arg4 = abi.ConvertType(out[4], new(big.Int)).(*big.Int)
	return *outstruct, nil
}

// PackLatestRoundData is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xfeaf968c.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function latestRoundData() view returns(uint80, int256, uint256, uint256, uint80)
func (steadyFeed *SteadyFeed) PackLatestRoundData() []byte {
	enc, err := steadyFeed.abi.Pack("latestRoundData")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackLatestRoundData is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xfeaf968c.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function latestRoundData() view returns(uint80, int256, uint256, uint256, uint80)
func (steadyFeed *SteadyFeed) TryPackLatestRoundData() ([]byte, error) {
	return steadyFeed.abi.Pack("latestRoundData")
}

// LatestRoundDataOutput serves as a container for the return parameters of contract
// method LatestRoundData.
type LatestRoundDataOutput struct {
	Arg0 *big.Int
	Arg1 *big.Int
	Arg2 *big.Int
	Arg3 *big.Int
	Arg4 *big.Int
}

// UnpackLatestRoundData is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xfeaf968c.
//
// Solidity: function latestRoundData() view returns(uint80, int256, uint256, uint256, uint80)
func (steadyFeed *SteadyFeed) UnpackLatestRoundData(data []byte) (LatestRoundDataOutput, error) {
	out, err := steadyFeed.abi.Unpack("latestRoundData", data)
	outstruct := new(LatestRoundDataOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Arg0 = abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	outstruct.Arg1 = abi.ConvertType(out[1], new(big.Int)).(*big.Int)
	outstruct.Arg2 = abi.ConvertType(out[2], new(big.Int)).(*big.Int)
	outstruct.Arg3 = abi.ConvertType(out[3], new(big.Int)).(*big.Int)
	outstruct.Arg4 = abi.ConvertType(out[4], new(big.Int)).(*big.Int)
	return *outstruct, nil
}

// PackSet is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x795313b0.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function set(int128 answer) returns()
func (steadyFeed *SteadyFeed) PackSet(answer *big.Int) []byte {
	enc, err := steadyFeed.abi.Pack("set", answer)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSet is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x795313b0.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function set(int128 answer) returns()
func (steadyFeed *SteadyFeed) TryPackSet(answer *big.Int) ([]byte, error) {
	return steadyFeed.abi.Pack("set", answer)
}
