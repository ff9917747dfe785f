// Code generated via abigen V2 - DO NOT EDIT.
// This file is a generated binding and any manual changes will be lost.

package dev

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

var (
	_ = bytes.Equal
	_ = errors.New
	_ = big.NewInt
	_ = common.Big1
	_ = types.BloomLookup
	_ = abi.ConvertType
)

type MulticallCall struct {
	Target       common.Address
	AllowFailure bool
	CallData     []byte
}

type MulticallResult struct {
	Success    bool
	ReturnData []byte
}

var FeedMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"decimals_\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getRoundData\",\"inputs\":[{\"name\":\"id\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"outputs\":[{\"name\":\"roundId\",\"type\":\"uint80\",\"internalType\":\"uint80\"},{\"name\":\"answer\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"startedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"updatedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"answeredInRound\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"latestRound\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"latestRoundData\",\"inputs\":[],\"outputs\":[{\"name\":\"roundId\",\"type\":\"uint80\",\"internalType\":\"uint80\"},{\"name\":\"answer\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"startedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"updatedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"answeredInRound\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"nextPhase\",\"inputs\":[],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"phaseId\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint16\",\"internalType\":\"uint16\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"push\",\"inputs\":[{\"name\":\"answers\",\"type\":\"int192[]\",\"internalType\":\"int192[]\"},{\"name\":\"updatedAts\",\"type\":\"uint64[]\",\"internalType\":\"uint64[]\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"}]",
	ID:  "Feed",
	Bin: "0x60a06040525f80546001600160501b031916680100000000000000001790553480156028575f5ffd5b506040516107ca3803806107ca833981016040819052604591604f565b60ff166080526074565b5f60208284031215605e575f5ffd5b815160ff81168114606d575f5ffd5b9392505050565b60805161073f61008b5f395f6098015261073f5ff3fe608060405234801561000f575f5ffd5b506004361061007a575f3560e01c806358303b101161005857806358303b10146100d9578063668a0f02146100f55780639a6fc8f514610125578063feaf968c1461016f575f5ffd5b806321f710ad1461007e578063313ce567146100935780633eadb6db146100d1575b5f5ffd5b61009161008c366004610590565b610177565b005b6100ba7f000000000000000000000000000000000000000000000000000000000000000081565b60405160ff90911681526020015b60405180910390f35b6100916102fe565b5f5460401c61ffff1660405161ffff90911681526020016100c8565b5f5461010a9069ffffffffffffffffffff1681565b60405169ffffffffffffffffffff90911681526020016100c8565b6101386101333660046105fc565b610421565b6040805169ffffffffffffffffffff968716815260208101959095528401929092526060830152909116608082015260a0016100c8565b610138610517565b5f805469ffffffffffffffffffff16905b848110156102bd5760405180604001604052808787848181106101ad576101ad61062c565b90506020020160208101906101c29190610659565b60170b81526020018585848181106101dc576101dc61062c565b90506020020160208101906101f19190610679565b67ffffffffffffffff161561022c578585848181106102125761021261062c565b90506020020160208101906102279190610679565b61022e565b425b67ffffffffffffffff16905260015f610246856106cd565b69ffffffffffffffffffff8116825260208083019390935260409091015f208351939092015167ffffffffffffffff1678010000000000000000000000000000000000000000000000000277ffffffffffffffffffffffffffffffffffffffffffffffff9093169290921790559150600101610188565b505f80547fffffffffffffffffffffffffffffffffffffffffffff000000000000000000001669ffffffffffffffffffff9290921691909117905550505050565b5f805469ffffffffffffffffffff8116825260016020908152604092839020835180850185529054601781900b82527801000000000000000000000000000000000000000000000000900467ffffffffffffffff16918101919091529190811c61ffff1661036d9060016106fd565b61ffff1669ffffffffffffffffffff16901b600161038b919061071d565b5f805469ffffffffffffffffffff929092167fffffffffffffffffffffffffffffffffffffffffffff00000000000000000000909216821781559081526001602090815260409091208251919092015167ffffffffffffffff1678010000000000000000000000000000000000000000000000000277ffffffffffffffffffffffffffffffffffffffffffffffff909116179055565b69ffffffffffffffffffff81165f908152600160209081526040808320815180830190925254601781900b82527801000000000000000000000000000000000000000000000000900467ffffffffffffffff1691810182905282918291829182919082036104ef576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152600f60248201527f4e6f20646174612070726573656e740000000000000000000000000000000000604482015260640160405180910390fd5b8051602090910151969760179190910b9667ffffffffffffffff169550859450879350915050565b5f805481908190819081906105379069ffffffffffffffffffff16610421565b945094509450945094509091929394565b5f5f83601f840112610558575f5ffd5b50813567ffffffffffffffff81111561056f575f5ffd5b6020830191508360208260051b8501011115610589575f5ffd5b9250929050565b5f5f5f5f604085870312156105a3575f5ffd5b843567ffffffffffffffff8111156105b9575f5ffd5b6105c587828801610548565b909550935050602085013567ffffffffffffffff8111156105e4575f5ffd5b6105f087828801610548565b95989497509550505050565b5f6020828403121561060c575f5ffd5b813569ffffffffffffffffffff81168114610625575f5ffd5b9392505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f60208284031215610669575f5ffd5b81358060170b8114610625575f5ffd5b5f60208284031215610689575f5ffd5b813567ffffffffffffffff81168114610625575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b5f69ffffffffffffffffffff821669ffffffffffffffffffff81036106f4576106f46106a0565b60010192915050565b61ffff8181168382160190811115610717576107176106a0565b92915050565b69ffffffffffffffffffff8181168382160190811115610717576107176106a056",
}

type Feed struct {
	abi abi.ABI
}

func (c *Feed) GetABI() abi.ABI {
	return c.abi
}

func NewFeed() *Feed {
	parsed, err := FeedMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Feed{abi: *parsed}
}

func (c *Feed) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// constructor(uint8 decimals_) returns()
func (feed *Feed) PackConstructor(decimals_ uint8) []byte {
	enc, err := feed.abi.Pack("", decimals_)
	if err != nil {
		panic(err)
	}
	return enc
}

// function latestRoundData() view returns(uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredInRound)
func (feed *Feed) PackLatestRoundData() []byte {
	enc, err := feed.abi.Pack("latestRoundData")
	if err != nil {
		panic(err)
	}
	return enc
}

type LatestRoundDataOutput struct {
	RoundId         *big.Int
	Answer          *big.Int
	StartedAt       *big.Int
	UpdatedAt       *big.Int
	AnsweredInRound *big.Int
}

// function latestRoundData() view returns(uint80 roundId, int256 answer, uint256 startedAt, uint256 updatedAt, uint80 answeredInRound)
func (feed *Feed) UnpackLatestRoundData(data []byte) (LatestRoundDataOutput, error) {
	out, err := feed.abi.Unpack("latestRoundData", data)
	outstruct := new(LatestRoundDataOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.RoundId = abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	outstruct.Answer = abi.ConvertType(out[1], new(big.Int)).(*big.Int)
	outstruct.StartedAt = abi.ConvertType(out[2], new(big.Int)).(*big.Int)
	outstruct.UpdatedAt = abi.ConvertType(out[3], new(big.Int)).(*big.Int)
	outstruct.AnsweredInRound = abi.ConvertType(out[4], new(big.Int)).(*big.Int)
	return *outstruct, nil
}

// function push(int192[] answers, uint64[] updatedAts) returns()
func (feed *Feed) PackPush(answers []*big.Int, updatedAts []uint64) []byte {
	enc, err := feed.abi.Pack("push", answers, updatedAts)
	if err != nil {
		panic(err)
	}
	return enc
}

var FeedProxyMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"aggregator_\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"fallback\",\"stateMutability\":\"nonpayable\"}]",
	ID:  "FeedProxy",
	Bin: "0x6080604052348015600e575f5ffd5b50604051610137380380610137833981016040819052602b91604e565b5f80546001600160a01b0319166001600160a01b03929092169190911790556079565b5f60208284031215605d575f5ffd5b81516001600160a01b03811681146072575f5ffd5b9392505050565b60b2806100855f395ff3fe6080604052348015600e575f5ffd5b505f805460405136916060918491829173ffffffffffffffffffffffffffffffffffffffff909116906042908390879060a3565b5f604051808303815f865af19150503d805f81146079576040519150601f19603f3d011682016040523d82523d5f602084013e607e565b606091505b509150915081608e57608e81609b565b8051945060200192505050f35b805160208201fd5b818382375f910190815291905056",
}

type FeedProxy struct {
	abi abi.ABI
}

func (c *FeedProxy) GetABI() abi.ABI {
	return c.abi
}

func NewFeedProxy() *FeedProxy {
	parsed, err := FeedProxyMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &FeedProxy{abi: *parsed}
}

func (c *FeedProxy) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// constructor(address aggregator_) returns()
func (feedProxy *FeedProxy) PackConstructor(aggregator_ common.Address) []byte {
	enc, err := feedProxy.abi.Pack("", aggregator_)
	if err != nil {
		panic(err)
	}
	return enc
}

var MoverMetaData = bind.MetaData{
	ABI: "[{\"type\":\"function\",\"name\":\"setV2\",\"inputs\":[{\"name\":\"factory\",\"type\":\"address\",\"internalType\":\"contractIV2Factory\"},{\"name\":\"a\",\"type\":\"address\",\"internalType\":\"contractToken\"},{\"name\":\"amountA\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"b\",\"type\":\"address\",\"internalType\":\"contractToken\"},{\"name\":\"amountB\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"setV3\",\"inputs\":[{\"name\":\"factory\",\"type\":\"address\",\"internalType\":\"contractIV3Factory\"},{\"name\":\"fee\",\"type\":\"uint24\",\"internalType\":\"uint24\"},{\"name\":\"a\",\"type\":\"address\",\"internalType\":\"contractToken\"},{\"name\":\"amountA\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"b\",\"type\":\"address\",\"internalType\":\"contractToken\"},{\"name\":\"amountB\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"sqrtPriceX96\",\"inputs\":[{\"name\":\"amount0\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"amount1\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint160\",\"internalType\":\"uint160\"}],\"stateMutability\":\"pure\"},{\"type\":\"function\",\"name\":\"uniswapV3MintCallback\",\"inputs\":[{\"name\":\"owed0\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"owed1\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"uniswapV3SwapCallback\",\"inputs\":[{\"name\":\"owed0\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"owed1\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"}]",
	ID:  "Mover",
	Bin: "0x6080604052348015600e575f5ffd5b506113148061001c5f395ff3fe608060405234801561000f575f5ffd5b5060043610610064575f3560e01c8063f155c19d1161004d578063f155c19d146100b9578063fa461e33146100cc578063fbbd1ce8146100df575f5ffd5b8063c46b156f14610068578063d3487997146100a4575b5f5ffd5b61007b610076366004610fd9565b6100f2565b60405173ffffffffffffffffffffffffffffffffffffffff909116815260200160405180910390f35b6100b76100b236600461103e565b610128565b005b6100b76100c73660046110b1565b61030f565b6100b76100da36600461103e565b6104d8565b6100b76100ed366004611108565b610628565b5f601061011d610118847401000000000000000000000000000000000000000087610bb1565b610c62565b901b90505b92915050565b3373ffffffffffffffffffffffffffffffffffffffff16630dfe16816040518163ffffffff1660e01b8152600401602060405180830381865afa158015610171573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610195919061117b565b6040517f40c10f190000000000000000000000000000000000000000000000000000000081523360048201526024810186905273ffffffffffffffffffffffffffffffffffffffff91909116906340c10f19906044015f604051808303815f87803b158015610202575f5ffd5b505af1158015610214573d5f5f3e3d5ffd5b505050503373ffffffffffffffffffffffffffffffffffffffff1663d21220a76040518163ffffffff1660e01b8152600401602060405180830381865afa158015610261573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610285919061117b565b6040517f40c10f190000000000000000000000000000000000000000000000000000000081523360048201526024810185905273ffffffffffffffffffffffffffffffffffffffff91909116906340c10f19906044015b5f604051808303815f87803b1580156102f3575f5ffd5b505af1158015610305573d5f5f3e3d5ffd5b5050505050505050565b6040517fe6a4390500000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff858116600483015283811660248301525f919087169063e6a4390590604401602060405180830381865afa158015610384573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906103a8919061117b565b905073ffffffffffffffffffffffffffffffffffffffff811661045f576040517fc9c6539600000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8681166004830152848116602483015287169063c9c65396906044016020604051808303815f875af1158015610438573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061045c919061117b565b90505b61046a858286610dc7565b610475838284610dc7565b8073ffffffffffffffffffffffffffffffffffffffff1663fff6cae96040518163ffffffff1660e01b81526004015f604051808303815f87803b1580156104ba575f5ffd5b505af11580156104cc573d5f5f3e3d5ffd5b50505050505050505050565b5f8413156105d1573373ffffffffffffffffffffffffffffffffffffffff16630dfe16816040518163ffffffff1660e01b8152600401602060405180830381865afa158015610529573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061054d919061117b565b6040517f40c10f190000000000000000000000000000000000000000000000000000000081523360048201526024810186905273ffffffffffffffffffffffffffffffffffffffff91909116906340c10f19906044015f604051808303815f87803b1580156105ba575f5ffd5b505af11580156105cc573d5f5f3e3d5ffd5b505050505b5f831315610622573373ffffffffffffffffffffffffffffffffffffffff1663d21220a76040518163ffffffff1660e01b8152600401602060405180830381865afa158015610261573d5f5f3e3d5ffd5b50505050565b5f8273ffffffffffffffffffffffffffffffffffffffff168573ffffffffffffffffffffffffffffffffffffffff161061066b5761066682856100f2565b610675565b61067584836100f2565b6040517f1698ee8200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8781166004830152858116602483015262ffffff891660448301529192505f91891690631698ee8290606401602060405180830381865afa1580156106f7573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061071b919061117b565b905073ffffffffffffffffffffffffffffffffffffffff81166109cc576040517fa167129500000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8781166004830152858116602483015262ffffff8916604483015289169063a1671295906064016020604051808303815f875af11580156107b6573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906107da919061117b565b6040517ff637731d00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff84811660048301529192509082169063f637731d906024015f604051808303815f87803b158015610844575f5ffd5b505af1158015610856573d5f5f3e3d5ffd5b505050505f8173ffffffffffffffffffffffffffffffffffffffff1663d0c93a7c6040518163ffffffff1660e01b8152600401602060405180830381865afa1580156108a4573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906108c89190611196565b6108d590620d89e86111e3565b6108e290620d89e8611256565b905073ffffffffffffffffffffffffffffffffffffffff8216633c8a7d8d3061090a84611297565b846109186101188a8d6112d3565b6040517fffffffff0000000000000000000000000000000000000000000000000000000060e087901b16815273ffffffffffffffffffffffffffffffffffffffff9094166004850152600292830b6024850152910b60448301526fffffffffffffffffffffffffffffffff16606482015260a060848201525f60a482015260c4015f604051808303815f87803b1580156109b0575f5ffd5b505af11580156109c2573d5f5f3e3d5ffd5b5050505050610305565b8173ffffffffffffffffffffffffffffffffffffffff168173ffffffffffffffffffffffffffffffffffffffff16633850c7bd6040518163ffffffff1660e01b8152600401602060405180830381865afa158015610a2c573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610a50919061117b565b73ffffffffffffffffffffffffffffffffffffffff1614610305578073ffffffffffffffffffffffffffffffffffffffff1663128acb08308373ffffffffffffffffffffffffffffffffffffffff16633850c7bd6040518163ffffffff1660e01b8152600401602060405180830381865afa158015610ad1573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610af5919061117b565b6040517fffffffff0000000000000000000000000000000000000000000000000000000060e085901b16815273ffffffffffffffffffffffffffffffffffffffff928316600482015290821691861691821060248201526f7fffffffffffffffffffffffffffffff6044820152606481019190915260a060848201525f60a482015260c4015f604051808303815f87803b158015610b91575f5ffd5b505af1158015610ba3573d5f5f3e3d5ffd5b505050505050505050505050565b5f5f5f610bbe8686610f8d565b91509150815f03610be257838181610bd857610bd86111b6565b0492505050610c5b565b818411610bf957610bf96003851502601118610fc8565b5f848688095f868103871696879004966002600389028118808a02820302808a02820302808a02820302808a02820302808a02820302808a02909103029181900381900460010185841190960395909502919093039390930492909217029150505b9392505050565b5f60018211610c6f575090565b8160017001000000000000000000000000000000008210610c955760809190911c9060401b5b680100000000000000008210610cb05760409190911c9060201b5b6401000000008210610cc75760209190911c9060101b5b620100008210610cdc5760109190911c9060081b5b6101008210610cf05760089190911c9060041b5b60108210610d035760049190911c9060021b5b60048210610d0f5760011b5b600302600190811c90818581610d2757610d276111b6565b048201901c90506001818581610d3f57610d3f6111b6565b048201901c90506001818581610d5757610d576111b6565b048201901c90506001818581610d6f57610d6f6111b6565b048201901c90506001818581610d8757610d876111b6565b048201901c90506001818581610d9f57610d9f6111b6565b048201901c9050610dbe818581610db857610db86111b6565b04821190565b90039392505050565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff83811660048301525f91908516906370a0823190602401602060405180830381865afa158015610e34573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610e5891906112ea565b905081811015610f085773ffffffffffffffffffffffffffffffffffffffff84166340c10f1984610e898486611301565b6040517fffffffff0000000000000000000000000000000000000000000000000000000060e085901b16815273ffffffffffffffffffffffffffffffffffffffff909216600483015260248201526044015f604051808303815f87803b158015610ef1575f5ffd5b505af1158015610f03573d5f5f3e3d5ffd5b505050505b818111156106225773ffffffffffffffffffffffffffffffffffffffff8416639dc29fac84610f378585611301565b6040517fffffffff0000000000000000000000000000000000000000000000000000000060e085901b16815273ffffffffffffffffffffffffffffffffffffffff909216600483015260248201526044016102dc565b5f807fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff83850993909202808410938190039390930393915050565b634e487b715f52806020526024601cfd5b5f5f60408385031215610fea575f5ffd5b50508035926020909101359150565b5f5f83601f840112611009575f5ffd5b50813567ffffffffffffffff811115611020575f5ffd5b602083019150836020828501011115611037575f5ffd5b9250929050565b5f5f5f5f60608587031215611051575f5ffd5b8435935060208501359250604085013567ffffffffffffffff811115611075575f5ffd5b61108187828801610ff9565b95989497509550505050565b73ffffffffffffffffffffffffffffffffffffffff811681146110ae575f5ffd5b50565b5f5f5f5f5f60a086880312156110c5575f5ffd5b85356110d08161108d565b945060208601356110e08161108d565b93506040860135925060608601356110f78161108d565b949793965091946080013592915050565b5f5f5f5f5f5f60c0878903121561111d575f5ffd5b86356111288161108d565b9550602087013562ffffff8116811461113f575f5ffd5b9450604087013561114f8161108d565b93506060870135925060808701356111668161108d565b9598949750929591949360a090920135925050565b5f6020828403121561118b575f5ffd5b8151610c5b8161108d565b5f602082840312156111a6575f5ffd5b81518060020b8114610c5b575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b5f8260020b8061121a577f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b808360020b0791505092915050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b600282810b9082900b037fffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8000008112627fffff8213171561012257610122611229565b5f8160020b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffff80000081036112cb576112cb611229565b5f0392915050565b808202811582820484141761012257610122611229565b5f602082840312156112fa575f5ffd5b5051919050565b818103818111156101225761012261122956",
}

type Mover struct {
	abi abi.ABI
}

func (c *Mover) GetABI() abi.ABI {
	return c.abi
}

func NewMover() *Mover {
	parsed, err := MoverMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Mover{abi: *parsed}
}

func (c *Mover) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// function setV2(address factory, address a, uint256 amountA, address b, uint256 amountB) returns()
func (mover *Mover) PackSetV2(factory common.Address, a common.Address, amountA *big.Int, b common.Address, amountB *big.Int) []byte {
	enc, err := mover.abi.Pack("setV2", factory, a, amountA, b, amountB)
	if err != nil {
		panic(err)
	}
	return enc
}

// function setV3(address factory, uint24 fee, address a, uint256 amountA, address b, uint256 amountB) returns()
func (mover *Mover) PackSetV3(factory common.Address, fee *big.Int, a common.Address, amountA *big.Int, b common.Address, amountB *big.Int) []byte {
	enc, err := mover.abi.Pack("setV3", factory, fee, a, amountA, b, amountB)
	if err != nil {
		panic(err)
	}
	return enc
}

var MulticallMetaData = bind.MetaData{
	ABI: "[{\"type\":\"function\",\"name\":\"aggregate3\",\"inputs\":[{\"name\":\"calls\",\"type\":\"tuple[]\",\"internalType\":\"structMulticall.Call[]\",\"components\":[{\"name\":\"target\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"allowFailure\",\"type\":\"bool\",\"internalType\":\"bool\"},{\"name\":\"callData\",\"type\":\"bytes\",\"internalType\":\"bytes\"}]}],\"outputs\":[{\"name\":\"results\",\"type\":\"tuple[]\",\"internalType\":\"structMulticall.Result[]\",\"components\":[{\"name\":\"success\",\"type\":\"bool\",\"internalType\":\"bool\"},{\"name\":\"returnData\",\"type\":\"bytes\",\"internalType\":\"bytes\"}]}],\"stateMutability\":\"payable\"},{\"type\":\"function\",\"name\":\"getBasefee\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getBlockNumber\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getChainId\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getCurrentBlockTimestamp\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getEthBalance\",\"inputs\":[{\"name\":\"account\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"}]",
	ID:  "Multicall",
	Bin: "0x6080604052348015600e575f5ffd5b506105e58061001c5f395ff3fe608060405260043610610063575f3560e01c806342cbb15c1161004157806342cbb15c146100ac5780634d2301cc146100be57806382ad56cb146100f2575f5ffd5b80630f28c97d146100675780633408e470146100885780633e64a6961461009a575b5f5ffd5b348015610072575f5ffd5b50425b6040519081526020015b60405180910390f35b348015610093575f5ffd5b5046610075565b3480156100a5575f5ffd5b5048610075565b3480156100b7575f5ffd5b5043610075565b3480156100c9575f5ffd5b506100756100d8366004610337565b73ffffffffffffffffffffffffffffffffffffffff163190565b610105610100366004610371565b610112565b60405161007f91906103e2565b60608167ffffffffffffffff81111561012d5761012d6104b9565b60405190808252806020026020018201604052801561017257816020015b604080518082019091525f81526060602082015281526020019060019003908161014b5790505b5090505f5b82811015610330575f5f858584818110610193576101936104e6565b90506020028101906101a59190610513565b6101b3906020810190610337565b73ffffffffffffffffffffffffffffffffffffffff168686858181106101db576101db6104e6565b90506020028101906101ed9190610513565b6101fb90604081019061054f565b6040516102099291906105b7565b5f604051808303815f865af19150503d805f8114610242576040519150601f19603f3d011682016040523d82523d5f602084013e610247565b606091505b509150915081806102885750858584818110610265576102656104e6565b90506020028101906102779190610513565b6102889060408101906020016105c6565b6102f2576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152601760248201527f4d756c746963616c6c333a2063616c6c206661696c6564000000000000000000604482015260640160405180910390fd5b604051806040016040528083151581526020018281525084848151811061031b5761031b6104e6565b60209081029190910101525050600101610177565b5092915050565b5f60208284031215610347575f5ffd5b813573ffffffffffffffffffffffffffffffffffffffff8116811461036a575f5ffd5b9392505050565b5f5f60208385031215610382575f5ffd5b823567ffffffffffffffff811115610398575f5ffd5b8301601f810185136103a8575f5ffd5b803567ffffffffffffffff8111156103be575f5ffd5b8560208260051b84010111156103d2575f5ffd5b6020919091019590945092505050565b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b828110156104ad577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc08786030184528151805115158652602081015190506040602087015280518060408801528060208301606089015e5f6060828901015260607fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011688010196505050602082019150602084019350600181019050610408565b50929695505050505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f82357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffa1833603018112610545575f5ffd5b9190910192915050565b5f5f83357fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe1843603018112610582575f5ffd5b83018035915067ffffffffffffffff82111561059c575f5ffd5b6020019150368190038213156105b0575f5ffd5b9250929050565b818382375f9101908152919050565b5f602082840312156105d6575f5ffd5b8135801515811461036a575f5ffd",
}

type Multicall struct {
	abi abi.ABI
}

func (c *Multicall) GetABI() abi.ABI {
	return c.abi
}

func NewMulticall() *Multicall {
	parsed, err := MulticallMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Multicall{abi: *parsed}
}

func (c *Multicall) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// function aggregate3((address,bool,bytes)[] calls) payable returns((bool,bytes)[] results)
func (multicall *Multicall) PackAggregate3(calls []MulticallCall) []byte {
	enc, err := multicall.abi.Pack("aggregate3", calls)
	if err != nil {
		panic(err)
	}
	return enc
}

var PlainVaultMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"owner_\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"manager_\",\"type\":\"address\",\"internalType\":\"contractISessions\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"receive\",\"stateMutability\":\"payable\"},{\"type\":\"function\",\"name\":\"execute\",\"inputs\":[{\"name\":\"target\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"executeBatch\",\"inputs\":[{\"name\":\"targets\",\"type\":\"address[]\",\"internalType\":\"address[]\"},{\"name\":\"values\",\"type\":\"uint256[]\",\"internalType\":\"uint256[]\"},{\"name\":\"calldatas\",\"type\":\"bytes[]\",\"internalType\":\"bytes[]\"}],\"outputs\":[{\"name\":\"results\",\"type\":\"bytes[]\",\"internalType\":\"bytes[]\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"owner\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"}]",
	ID:  "PlainVault",
	Bin: "0x60c060405234801561000f575f5ffd5b5060405161092e38038061092e83398101604081905261002e9161005c565b6001600160a01b039182166080521660a052610094565b6001600160a01b0381168114610059575f5ffd5b50565b5f5f6040838503121561006d575f5ffd5b825161007881610045565b602084015190925061008981610045565b809150509250929050565b60805160a0516108736100bb5f395f61024901525f8181608701526101f401526108735ff3fe608060405260043610610036575f3560e01c806347e1da2a146100415780638da5cb5b14610076578063b61d27f6146100ce575f5ffd5b3661003d57005b5f5ffd5b34801561004c575f5ffd5b5061006061005b3660046105f6565b6100fa565b60405161006d919061072e565b60405180910390f35b348015610081575f5ffd5b506100a97f000000000000000000000000000000000000000000000000000000000000000081565b60405173ffffffffffffffffffffffffffffffffffffffff909116815260200161006d565b3480156100d9575f5ffd5b506100ed6100e83660046107af565b6101da565b60405161006d91906107f8565b6060835167ffffffffffffffff811115610116576101166103bc565b60405190808252806020026020018201604052801561014957816020015b60608152602001906001900390816101345790505b5090505f5b84518110156101d2576101ad85828151811061016c5761016c610811565b602002602001015185838151811061018657610186610811565b60200260200101518584815181106101a0576101a0610811565b60200260200101516101da565b8282815181106101bf576101bf610811565b602090810291909101015260010161014e565b509392505050565b60603373ffffffffffffffffffffffffffffffffffffffff7f00000000000000000000000000000000000000000000000000000000000000001614806102c757506040517f50609c7d0000000000000000000000000000000000000000000000000000000081523360048201527f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff16906350609c7d90602401602060405180830381865afa1580156102a3573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102c7919061083e565b610331576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152600e60248201527f6e6f7420617574686f72697a6564000000000000000000000000000000000000604482015260640160405180910390fd5b5f5f8573ffffffffffffffffffffffffffffffffffffffff168585604051610359919061085d565b5f6040518083038185875af1925050503d805f8114610393576040519150601f19603f3d011682016040523d82523d5f602084013e610398565b606091505b5091509150816103ab576103ab816103b4565b95945050505050565b805160208201fd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b604051601f82017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe016810167ffffffffffffffff81118282101715610430576104306103bc565b604052919050565b5f67ffffffffffffffff821115610451576104516103bc565b5060051b60200190565b803573ffffffffffffffffffffffffffffffffffffffff8116811461047e575f5ffd5b919050565b5f82601f830112610492575f5ffd5b81356104a56104a082610438565b6103e9565b8082825260208201915060208360051b8601019250858311156104c6575f5ffd5b602085015b838110156104e35780358352602092830192016104cb565b5095945050505050565b5f82601f8301126104fc575f5ffd5b813567ffffffffffffffff811115610516576105166103bc565b61054760207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f840116016103e9565b81815284602083860101111561055b575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f82601f830112610586575f5ffd5b81356105946104a082610438565b8082825260208201915060208360051b8601019250858311156105b5575f5ffd5b602085015b838110156104e357803567ffffffffffffffff8111156105d8575f5ffd5b6105e7886020838a01016104ed565b845250602092830192016105ba565b5f5f5f60608486031215610608575f5ffd5b833567ffffffffffffffff81111561061e575f5ffd5b8401601f8101861361062e575f5ffd5b803561063c6104a082610438565b8082825260208201915060208360051b85010192508883111561065d575f5ffd5b6020840193505b82841015610686576106758461045b565b825260209384019390910190610664565b9550505050602084013567ffffffffffffffff8111156106a4575f5ffd5b6106b086828701610483565b925050604084013567ffffffffffffffff8111156106cc575f5ffd5b6106d886828701610577565b9150509250925092565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b828110156107a3577fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc087860301845261078e8583516106e2565b94506020938401939190910190600101610754565b50929695505050505050565b5f5f5f606084860312156107c1575f5ffd5b6107ca8461045b565b925060208401359150604084013567ffffffffffffffff8111156107ec575f5ffd5b6106d8868287016104ed565b602081525f61080a60208301846106e2565b9392505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f6020828403121561084e575f5ffd5b8151801515811461080a575f5ffd5b5f82518060208501845e5f92019182525091905056",
}

type PlainVault struct {
	abi abi.ABI
}

func (c *PlainVault) GetABI() abi.ABI {
	return c.abi
}

func NewPlainVault() *PlainVault {
	parsed, err := PlainVaultMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &PlainVault{abi: *parsed}
}

func (c *PlainVault) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// constructor(address owner_, address manager_) returns()
func (plainVault *PlainVault) PackConstructor(owner_ common.Address, manager_ common.Address) []byte {
	enc, err := plainVault.abi.Pack("", owner_, manager_)
	if err != nil {
		panic(err)
	}
	return enc
}

// function execute(address target, uint256 value, bytes data) returns(bytes)
func (plainVault *PlainVault) PackExecute(target common.Address, value *big.Int, data []byte) []byte {
	enc, err := plainVault.abi.Pack("execute", target, value, data)
	if err != nil {
		panic(err)
	}
	return enc
}

// function executeBatch(address[] targets, uint256[] values, bytes[] calldatas) returns(bytes[] results)
func (plainVault *PlainVault) PackExecuteBatch(targets []common.Address, values []*big.Int, calldatas [][]byte) []byte {
	enc, err := plainVault.abi.Pack("executeBatch", targets, values, calldatas)
	if err != nil {
		panic(err)
	}
	return enc
}

// function executeBatch(address[] targets, uint256[] values, bytes[] calldatas) returns(bytes[] results)
func (plainVault *PlainVault) UnpackExecuteBatch(data []byte) ([][]byte, error) {
	out, err := plainVault.abi.Unpack("executeBatch", data)
	if err != nil {
		return *new([][]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([][]byte)).(*[][]byte)
	return out0, nil
}

// function owner() view returns(address)
func (plainVault *PlainVault) PackOwner() []byte {
	enc, err := plainVault.abi.Pack("owner")
	if err != nil {
		panic(err)
	}
	return enc
}

var PoolMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"a\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"b\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"getReserves\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint112\",\"internalType\":\"uint112\"},{\"name\":\"\",\"type\":\"uint112\",\"internalType\":\"uint112\"},{\"name\":\"\",\"type\":\"uint32\",\"internalType\":\"uint32\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"pay\",\"inputs\":[{\"name\":\"token\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"reservesFor\",\"inputs\":[{\"name\":\"tokenOut\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"reserveIn\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"reserveOut\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"sync\",\"inputs\":[],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"token0\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"token1\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"}]",
	ID:  "Pool",
}

var RouterMetaData = bind.MetaData{
	ABI: "[{\"type\":\"function\",\"name\":\"createPair\",\"inputs\":[{\"name\":\"a\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"b\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"pool\",\"type\":\"address\",\"internalType\":\"contractPool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"factory\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getAmountsOut\",\"inputs\":[{\"name\":\"amountIn\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"path\",\"type\":\"address[]\",\"internalType\":\"address[]\"}],\"outputs\":[{\"name\":\"amounts\",\"type\":\"uint256[]\",\"internalType\":\"uint256[]\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getPair\",\"inputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"contractPool\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"swapExactTokensForTokens\",\"inputs\":[{\"name\":\"amountIn\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"amountOutMin\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"path\",\"type\":\"address[]\",\"internalType\":\"address[]\"},{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"deadline\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"amounts\",\"type\":\"uint256[]\",\"internalType\":\"uint256[]\"}],\"stateMutability\":\"nonpayable\"}]",
	ID:  "Router",
	Bin: "0x6080604052348015600e575f5ffd5b5061160b8061001c5f395ff3fe608060405234801561000f575f5ffd5b5060043610610064575f3560e01c8063c9c653961161004d578063c9c65396146100b8578063d06ca61f146100cb578063e6a43905146100de575f5ffd5b806338ed173914610068578063c45a015514610091575b5f5ffd5b61007b610076366004610aee565b61011b565b6040516100889190610b5b565b60405180910390f35b305b60405173ffffffffffffffffffffffffffffffffffffffff9091168152602001610088565b6100936100c6366004610b9d565b61055c565b61007b6100d9366004610bce565b6106c2565b6100936100ec366004610b9d565b5f60208181529281526040808220909352908152205473ffffffffffffffffffffffffffffffffffffffff1681565b60608142111561018c576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152601860248201527f556e69737761705632526f757465723a2045585049524544000000000000000060448201526064015b60405180910390fd5b6101978786866106c2565b905085816001815181106101ad576101ad610c16565b60200260200101511015610243576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152602b60248201527f556e69737761705632526f757465723a20494e53554646494349454e545f4f5560448201527f545055545f414d4f554e540000000000000000000000000000000000000000006064820152608401610183565b5f5f5f87875f81811061025857610258610c16565b905060200201602081019061026d9190610c43565b73ffffffffffffffffffffffffffffffffffffffff1673ffffffffffffffffffffffffffffffffffffffff1681526020019081526020015f205f878760018181106102ba576102ba610c16565b90506020020160208101906102cf9190610c43565b73ffffffffffffffffffffffffffffffffffffffff908116825260208201929092526040015f908120549091169150869086908161030f5761030f610c16565b90506020020160208101906103249190610c43565b6040517f23b872dd00000000000000000000000000000000000000000000000000000000815233600482015273ffffffffffffffffffffffffffffffffffffffff8381166024830152604482018b905291909116906323b872dd906064016020604051808303815f875af19250505080156103da575060408051601f3d9081017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe01682019092526103d791810190610c63565b60015b610465576040517f08c379a0000000000000000000000000000000000000000000000000000000008152602060048201526024808201527f5472616e7366657248656c7065723a205452414e534645525f46524f4d5f464160448201527f494c4544000000000000000000000000000000000000000000000000000000006064820152608401610183565b508073ffffffffffffffffffffffffffffffffffffffff1663f0fcc6bb8787600181811061049557610495610c16565b90506020020160208101906104aa9190610c43565b846001815181106104bd576104bd610c16565b60209081029190910101516040517fffffffff0000000000000000000000000000000000000000000000000000000060e085901b16815273ffffffffffffffffffffffffffffffffffffffff9283166004820152602481019190915290871660448201526064015f604051808303815f87803b15801561053b575f5ffd5b505af115801561054d573d5f5f3e3d5ffd5b50505050509695505050505050565b73ffffffffffffffffffffffffffffffffffffffff8281165f908152602081815260408083208585168452909152812054909116156105f7576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152601660248201527f556e697377617056323a20504149525f455849535453000000000000000000006044820152606401610183565b828260405161060590610a71565b73ffffffffffffffffffffffffffffffffffffffff928316815291166020820152604001604051809103905ff080158015610642573d5f5f3e3d5ffd5b5073ffffffffffffffffffffffffffffffffffffffff9384165f81815260208181526040808320968816835295815285822080549785167fffffffffffffffffffffffff00000000000000000000000000000000000000009889168117909155828252868320938352929052939093208054909416909217909255919050565b60606002821461072e576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152601e60248201527f556e697377617056324c6962726172793a20494e56414c49445f5041544800006044820152606401610183565b5f5f5f5f86865f81811061074457610744610c16565b90506020020160208101906107599190610c43565b73ffffffffffffffffffffffffffffffffffffffff1673ffffffffffffffffffffffffffffffffffffffff1681526020019081526020015f205f868660018181106107a6576107a6610c16565b90506020020160208101906107bb9190610c43565b73ffffffffffffffffffffffffffffffffffffffff908116825260208201929092526040015f205416630a30d8c7868660018181106107fc576107fc610c16565b90506020020160208101906108119190610c43565b6040517fffffffff0000000000000000000000000000000000000000000000000000000060e084901b16815273ffffffffffffffffffffffffffffffffffffffff90911660048201526024016040805180830381865afa158015610877573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061089b9190610c82565b91509150855f0361092e576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152602b60248201527f556e697377617056324c6962726172793a20494e53554646494349454e545f4960448201527f4e5055545f414d4f554e540000000000000000000000000000000000000000006064820152608401610183565b811580159061093c57508015155b6109c8576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152602860248201527f556e697377617056324c6962726172793a20494e53554646494349454e545f4c60448201527f49515549444954590000000000000000000000000000000000000000000000006064820152608401610183565b604080516002808252606082018352909160208301908036833701905050925085835f815181106109fb576109fb610c16565b6020908102919091010152610a12866103e5610cd1565b610a1e836103e8610cd1565b610a289190610cee565b81610a35886103e5610cd1565b610a3f9190610cd1565b610a499190610d01565b83600181518110610a5c57610a5c610c16565b60200260200101818152505050509392505050565b6108d180610d3a83390190565b5f5f83601f840112610a8e575f5ffd5b50813567ffffffffffffffff811115610aa5575f5ffd5b6020830191508360208260051b8501011115610abf575f5ffd5b9250929050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610ae9575f5ffd5b919050565b5f5f5f5f5f5f60a08789031215610b03575f5ffd5b8635955060208701359450604087013567ffffffffffffffff811115610b27575f5ffd5b610b3389828a01610a7e565b9095509350610b46905060608801610ac6565b95989497509295919493608090920135925050565b602080825282518282018190525f918401906040840190835b81811015610b92578351835260209384019390920191600101610b74565b509095945050505050565b5f5f60408385031215610bae575f5ffd5b610bb783610ac6565b9150610bc560208401610ac6565b90509250929050565b5f5f5f60408486031215610be0575f5ffd5b83359250602084013567ffffffffffffffff811115610bfd575f5ffd5b610c0986828701610a7e565b9497909650939450505050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b5f60208284031215610c53575f5ffd5b610c5c82610ac6565b9392505050565b5f60208284031215610c73575f5ffd5b81518015158114610c5c575f5ffd5b5f5f60408385031215610c93575f5ffd5b505080516020909101519092909150565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b8082028115828204841417610ce857610ce8610ca4565b92915050565b80820180821115610ce857610ce8610ca4565b5f82610d34577f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b50049056fe60c060405234801561000f575f5ffd5b506040516108d13803806108d183398101604081905261002e91610086565b806001600160a01b0316826001600160a01b03161061004e578082610051565b81815b6001600160a01b0390811660a05216608052506100b79050565b80516001600160a01b0381168114610081575f5ffd5b919050565b5f5f60408385031215610097575f5ffd5b6100a08361006b565b91506100ae6020840161006b565b90509250929050565b60805160a0516107e56100ec5f395f818161013501528181610178015261054a01525f818160e9015261048401526107e55ff3fe608060405234801561000f575f5ffd5b506004361061006f575f3560e01c8063d21220a71161004d578063d21220a714610130578063f0fcc6bb14610157578063fff6cae91461016c575f5ffd5b80630902f1ac146100735780630a30d8c7146100bc5780630dfe1681146100e4575b5f5ffd5b5f8054604080516dffffffffffffffffffffffffffff80841682526e01000000000000000000000000000090930490921660208301528101919091526060015b60405180910390f35b6100cf6100ca3660046106e6565b610174565b604080519283526020830191909152016100b3565b61010b7f000000000000000000000000000000000000000000000000000000000000000081565b60405173ffffffffffffffffffffffffffffffffffffffff90911681526020016100b3565b61010b7f000000000000000000000000000000000000000000000000000000000000000081565b61016a610165366004610706565b61023a565b005b61016a610454565b5f5f7f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff168373ffffffffffffffffffffffffffffffffffffffff16146101f5575f546dffffffffffffffffffffffffffff6e01000000000000000000000000000082048116911661021e565b5f546dffffffffffffffffffffffffffff808216916e0100000000000000000000000000009004165b6dffffffffffffffffffffffffffff9182169591169350915050565b815f036102ce576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152602560248201527f556e697377617056323a20494e53554646494349454e545f4f55545055545f4160448201527f4d4f554e5400000000000000000000000000000000000000000000000000000060648201526084015b60405180910390fd5b5f5f6102d985610174565b6040517fa9059cbb00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8681166004830152602482018890529294509092509086169063a9059cbb906044016020604051808303815f875af1158015610352573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610376919061073f565b61037e575f5ffd5b610386610454565b5f5f61039187610174565b90925090506103a0838561078b565b6103ac906103e861078b565b816103b786856107a8565b6103c3906103e561078b565b6103cf876103e861078b565b6103d991906107bb565b6103e3919061078b565b101561044b576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152600c60248201527f556e697377617056323a204b000000000000000000000000000000000000000060448201526064016102c5565b50505050505050565b6040517f70a082310000000000000000000000000000000000000000000000000000000081523060048201525f907f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff16906370a0823190602401602060405180830381865afa1580156104de573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061050291906107ce565b6040517f70a082310000000000000000000000000000000000000000000000000000000081523060048201529091505f9073ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016906370a0823190602401602060405180830381865afa15801561058f573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906105b391906107ce565b90506dffffffffffffffffffffffffffff82118015906105e157506dffffffffffffffffffffffffffff8111155b610647576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152601360248201527f556e697377617056323a204f564552464c4f570000000000000000000000000060448201526064016102c5565b5f80547fffffffff00000000000000000000000000000000000000000000000000000000166e0100000000000000000000000000006dffffffffffffffffffffffffffff938416027fffffffffffffffffffffffffffffffffffff0000000000000000000000000000161792909116919091179055565b803573ffffffffffffffffffffffffffffffffffffffff811681146106e1575f5ffd5b919050565b5f602082840312156106f6575f5ffd5b6106ff826106be565b9392505050565b5f5f5f60608486031215610718575f5ffd5b610721846106be565b925060208401359150610736604085016106be565b90509250925092565b5f6020828403121561074f575f5ffd5b815180151581146106ff575f5ffd5b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b80820281158282048414176107a2576107a261075e565b92915050565b818103818111156107a2576107a261075e565b808201808211156107a2576107a261075e565b5f602082840312156107de575f5ffd5b505191905056",
}

type Router struct {
	abi abi.ABI
}

func (c *Router) GetABI() abi.ABI {
	return c.abi
}

func NewRouter() *Router {
	parsed, err := RouterMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Router{abi: *parsed}
}

func (c *Router) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// function factory() view returns(address)
func (router *Router) PackFactory() []byte {
	enc, err := router.abi.Pack("factory")
	if err != nil {
		panic(err)
	}
	return enc
}

// function getAmountsOut(uint256 amountIn, address[] path) view returns(uint256[] amounts)
func (router *Router) PackGetAmountsOut(amountIn *big.Int, path []common.Address) []byte {
	enc, err := router.abi.Pack("getAmountsOut", amountIn, path)
	if err != nil {
		panic(err)
	}
	return enc
}

// function getAmountsOut(uint256 amountIn, address[] path) view returns(uint256[] amounts)
func (router *Router) UnpackGetAmountsOut(data []byte) ([]*big.Int, error) {
	out, err := router.abi.Unpack("getAmountsOut", data)
	if err != nil {
		return *new([]*big.Int), err
	}
	out0 := *abi.ConvertType(out[0], new([]*big.Int)).(*[]*big.Int)
	return out0, nil
}

// function swapExactTokensForTokens(uint256 amountIn, uint256 amountOutMin, address[] path, address to, uint256 deadline) returns(uint256[] amounts)
func (router *Router) PackSwapExactTokensForTokens(amountIn *big.Int, amountOutMin *big.Int, path []common.Address, to common.Address, deadline *big.Int) []byte {
	enc, err := router.abi.Pack("swapExactTokensForTokens", amountIn, amountOutMin, path, to, deadline)
	if err != nil {
		panic(err)
	}
	return enc
}

var TaxTokenMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"symbol_\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"decimals_\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"allowance\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"approve\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"balanceOf\",\"inputs\":[{\"name\":\"account\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"burn\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"mint\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"name\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"symbol\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"totalSupply\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"transfer\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"transferFrom\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"event\",\"name\":\"Approval\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Transfer\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"error\",\"name\":\"ERC20InsufficientAllowance\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"allowance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InsufficientBalance\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"balance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidApprover\",\"inputs\":[{\"name\":\"approver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidReceiver\",\"inputs\":[{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSender\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSpender\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}]}]",
	ID:  "TaxToken",
	Bin: "0x60a060405234801561000f575f5ffd5b50604051610d70380380610d7083398101604081905261002e91610086565b81818180600361003e82826101d6565b50600461004b82826101d6565b50505060ff1660805250610294915050565b634e487b7160e01b5f52604160045260245ffd5b805160ff81168114610081575f5ffd5b919050565b5f5f60408385031215610097575f5ffd5b82516001600160401b038111156100ac575f5ffd5b8301601f810185136100bc575f5ffd5b80516001600160401b038111156100d5576100d561005d565b604051601f8201601f19908116603f011681016001600160401b03811182821017156101035761010361005d565b60405281815282820160200187101561011a575f5ffd5b8160208401602083015e5f6020838301015280945050505061013e60208401610071565b90509250929050565b600181811c9082168061015b57607f821691505b60208210810361017957634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156101d157828211156101d157805f5260205f20601f840160051c60208510156101aa57505f5b90810190601f840160051c035f5b818110156101cd575f838201556001016101b8565b5050505b505050565b81516001600160401b038111156101ef576101ef61005d565b610203816101fd8454610147565b8461017f565b6020601f821160018114610235575f831561021e5750848201515b5f19600385901b1c1916600184901b17845561028d565b5f84815260208120601f198516915b828110156102645787850151825560209485019460019092019101610244565b508482101561028157868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b608051610ac46102ac5f395f6101350152610ac45ff3fe608060405234801561000f575f5ffd5b50600436106100c4575f3560e01c806340c10f191161007d5780639dc29fac116100585780639dc29fac146101b1578063a9059cbb146101c4578063dd62ed3e146101d7575f5ffd5b806340c10f191461015f57806370a082311461017457806395d89b41146101a9575f5ffd5b806318160ddd116100ad57806318160ddd1461010957806323b872dd1461011b578063313ce5671461012e575f5ffd5b806306fdde03146100c8578063095ea7b3146100e6575b5f5ffd5b6100d061021c565b6040516100dd91906108ba565b60405180910390f35b6100f96100f4366004610935565b6102ac565b60405190151581526020016100dd565b6002545b6040519081526020016100dd565b6100f961012936600461095d565b6102c5565b60405160ff7f00000000000000000000000000000000000000000000000000000000000000001681526020016100dd565b61017261016d366004610935565b6102e8565b005b61010d610182366004610997565b73ffffffffffffffffffffffffffffffffffffffff165f9081526020819052604090205490565b6100d06102f6565b6101726101bf366004610935565b610305565b6100f96101d2366004610935565b61030f565b61010d6101e53660046109b7565b73ffffffffffffffffffffffffffffffffffffffff9182165f90815260016020908152604080832093909416825291909152205490565b60606003805461022b906109e8565b80601f0160208091040260200160405190810160405280929190818152602001828054610257906109e8565b80156102a25780601f10610279576101008083540402835291602001916102a2565b820191905f5260205f20905b81548152906001019060200180831161028557829003601f168201915b5050505050905090565b5f336102b981858561031c565b60019150505b92915050565b5f336102d285828561032e565b6102dd858585610401565b506001949350505050565b6102f282826104aa565b5050565b60606004805461022b906109e8565b6102f28282610504565b5f336102b9818585610401565b610329838383600161055e565b505050565b73ffffffffffffffffffffffffffffffffffffffff8381165f908152600160209081526040808320938616835292905220547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8110156103fb57818110156103ed576040517ffb8f41b200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8416600482015260248101829052604481018390526064015b60405180910390fd5b6103fb84848484035f61055e565b50505050565b73ffffffffffffffffffffffffffffffffffffffff8316610450576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b73ffffffffffffffffffffffffffffffffffffffff821661049f576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b6103298383836106a3565b73ffffffffffffffffffffffffffffffffffffffff82166104f9576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b6102f25f83836106a3565b73ffffffffffffffffffffffffffffffffffffffff8216610553576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b6102f2825f836106a3565b73ffffffffffffffffffffffffffffffffffffffff84166105ad576040517fe602df050000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b73ffffffffffffffffffffffffffffffffffffffff83166105fc576040517f94280d620000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b73ffffffffffffffffffffffffffffffffffffffff8085165f90815260016020908152604080832093871683529290522082905580156103fb578273ffffffffffffffffffffffffffffffffffffffff168473ffffffffffffffffffffffffffffffffffffffff167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b9258460405161069591815260200190565b60405180910390a350505050565b5f73ffffffffffffffffffffffffffffffffffffffff841615806106db575073ffffffffffffffffffffffffffffffffffffffff8316155b6106ef576106ea606483610a66565b6106f1565b5f5b9050801561070457610704843083610713565b6103fb84846107138486610a9e565b73ffffffffffffffffffffffffffffffffffffffff831661074a578060025f82825461073f9190610ab1565b909155506107fa9050565b73ffffffffffffffffffffffffffffffffffffffff83165f90815260208190526040902054818110156107cf576040517fe450d38c00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8516600482015260248101829052604481018390526064016103e4565b73ffffffffffffffffffffffffffffffffffffffff84165f9081526020819052604090209082900390555b73ffffffffffffffffffffffffffffffffffffffff82166108235760028054829003905561084e565b73ffffffffffffffffffffffffffffffffffffffff82165f9081526020819052604090208054820190555b8173ffffffffffffffffffffffffffffffffffffffff168373ffffffffffffffffffffffffffffffffffffffff167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef836040516108ad91815260200190565b60405180910390a3505050565b602081525f82518060208401528060208501604085015e5f6040828501015260407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011684010191505092915050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610930575f5ffd5b919050565b5f5f60408385031215610946575f5ffd5b61094f8361090d565b946020939093013593505050565b5f5f5f6060848603121561096f575f5ffd5b6109788461090d565b92506109866020850161090d565b929592945050506040919091013590565b5f602082840312156109a7575f5ffd5b6109b08261090d565b9392505050565b5f5f604083850312156109c8575f5ffd5b6109d18361090d565b91506109df6020840161090d565b90509250929050565b600181811c908216806109fc57607f821691505b602082108103610a33577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b5f82610a99577f4e487b71000000000000000000000000000000000000000000000000000000005f52601260045260245ffd5b500490565b818103818111156102bf576102bf610a39565b808201808211156102bf576102bf610a3956",
}

var TokenMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"symbol_\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"decimals_\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"allowance\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"approve\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"balanceOf\",\"inputs\":[{\"name\":\"account\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"burn\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"mint\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"name\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"symbol\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"totalSupply\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"transfer\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"transferFrom\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"event\",\"name\":\"Approval\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Transfer\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"error\",\"name\":\"ERC20InsufficientAllowance\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"allowance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InsufficientBalance\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"balance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidApprover\",\"inputs\":[{\"name\":\"approver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidReceiver\",\"inputs\":[{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSender\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSpender\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}]}]",
	ID:  "Token",
	Bin: "0x60a060405234801561000f575f5ffd5b50604051610ca8380380610ca883398101604081905261002e91610081565b8180600361003c82826101d1565b50600461004982826101d1565b50505060ff166080525061028f565b634e487b7160e01b5f52604160045260245ffd5b805160ff8116811461007c575f5ffd5b919050565b5f5f60408385031215610092575f5ffd5b82516001600160401b038111156100a7575f5ffd5b8301601f810185136100b7575f5ffd5b80516001600160401b038111156100d0576100d0610058565b604051601f8201601f19908116603f011681016001600160401b03811182821017156100fe576100fe610058565b604052818152828201602001871015610115575f5ffd5b8160208401602083015e5f602083830101528094505050506101396020840161006c565b90509250929050565b600181811c9082168061015657607f821691505b60208210810361017457634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156101cc57828211156101cc57805f5260205f20601f840160051c60208510156101a557505f5b90810190601f840160051c035f5b818110156101c8575f838201556001016101b3565b5050505b505050565b81516001600160401b038111156101ea576101ea610058565b6101fe816101f88454610142565b8461017a565b6020601f821160018114610230575f83156102195750848201515b5f19600385901b1c1916600184901b178455610288565b5f84815260208120601f198516915b8281101561025f578785015182556020948501946001909201910161023f565b508482101561027c57868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b608051610a016102a75f395f6101350152610a015ff3fe608060405234801561000f575f5ffd5b50600436106100c4575f3560e01c806340c10f191161007d5780639dc29fac116100585780639dc29fac146101b1578063a9059cbb146101c4578063dd62ed3e146101d7575f5ffd5b806340c10f191461015f57806370a082311461017457806395d89b41146101a9575f5ffd5b806318160ddd116100ad57806318160ddd1461010957806323b872dd1461011b578063313ce5671461012e575f5ffd5b806306fdde03146100c8578063095ea7b3146100e6575b5f5ffd5b6100d061021c565b6040516100dd919061084a565b60405180910390f35b6100f96100f43660046108c5565b6102ac565b60405190151581526020016100dd565b6002545b6040519081526020016100dd565b6100f96101293660046108ed565b6102c5565b60405160ff7f00000000000000000000000000000000000000000000000000000000000000001681526020016100dd565b61017261016d3660046108c5565b6102e8565b005b61010d610182366004610927565b73ffffffffffffffffffffffffffffffffffffffff165f9081526020819052604090205490565b6100d06102f6565b6101726101bf3660046108c5565b610305565b6100f96101d23660046108c5565b61030f565b61010d6101e5366004610947565b73ffffffffffffffffffffffffffffffffffffffff9182165f90815260016020908152604080832093909416825291909152205490565b60606003805461022b90610978565b80601f016020809104026020016040519081016040528092919081815260200182805461025790610978565b80156102a25780601f10610279576101008083540402835291602001916102a2565b820191905f5260205f20905b81548152906001019060200180831161028557829003601f168201915b5050505050905090565b5f336102b981858561031c565b60019150505b92915050565b5f336102d285828561032e565b6102dd858585610401565b506001949350505050565b6102f282826104aa565b5050565b60606004805461022b90610978565b6102f28282610504565b5f336102b9818585610401565b610329838383600161055e565b505050565b73ffffffffffffffffffffffffffffffffffffffff8381165f908152600160209081526040808320938616835292905220547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8110156103fb57818110156103ed576040517ffb8f41b200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8416600482015260248101829052604481018390526064015b60405180910390fd5b6103fb84848484035f61055e565b50505050565b73ffffffffffffffffffffffffffffffffffffffff8316610450576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b73ffffffffffffffffffffffffffffffffffffffff821661049f576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b6103298383836106a3565b73ffffffffffffffffffffffffffffffffffffffff82166104f9576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b6102f25f83836106a3565b73ffffffffffffffffffffffffffffffffffffffff8216610553576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b6102f2825f836106a3565b73ffffffffffffffffffffffffffffffffffffffff84166105ad576040517fe602df050000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b73ffffffffffffffffffffffffffffffffffffffff83166105fc576040517f94280d620000000000000000000000000000000000000000000000000000000081525f60048201526024016103e4565b73ffffffffffffffffffffffffffffffffffffffff8085165f90815260016020908152604080832093871683529290522082905580156103fb578273ffffffffffffffffffffffffffffffffffffffff168473ffffffffffffffffffffffffffffffffffffffff167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b9258460405161069591815260200190565b60405180910390a350505050565b73ffffffffffffffffffffffffffffffffffffffff83166106da578060025f8282546106cf91906109c9565b9091555061078a9050565b73ffffffffffffffffffffffffffffffffffffffff83165f908152602081905260409020548181101561075f576040517fe450d38c00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8516600482015260248101829052604481018390526064016103e4565b73ffffffffffffffffffffffffffffffffffffffff84165f9081526020819052604090209082900390555b73ffffffffffffffffffffffffffffffffffffffff82166107b3576002805482900390556107de565b73ffffffffffffffffffffffffffffffffffffffff82165f9081526020819052604090208054820190555b8173ffffffffffffffffffffffffffffffffffffffff168373ffffffffffffffffffffffffffffffffffffffff167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8360405161083d91815260200190565b60405180910390a3505050565b602081525f82518060208401528060208501604085015e5f6040828501015260407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011684010191505092915050565b803573ffffffffffffffffffffffffffffffffffffffff811681146108c0575f5ffd5b919050565b5f5f604083850312156108d6575f5ffd5b6108df8361089d565b946020939093013593505050565b5f5f5f606084860312156108ff575f5ffd5b6109088461089d565b92506109166020850161089d565b929592945050506040919091013590565b5f60208284031215610937575f5ffd5b6109408261089d565b9392505050565b5f5f60408385031215610958575f5ffd5b6109618361089d565b915061096f6020840161089d565b90509250929050565b600181811c9082168061098c57607f821691505b6020821081036109c3577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b808201808211156102bf577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd",
}

type Token struct {
	abi abi.ABI
}

func (c *Token) GetABI() abi.ABI {
	return c.abi
}

func NewToken() *Token {
	parsed, err := TokenMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Token{abi: *parsed}
}

func (c *Token) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// constructor(string symbol_, uint8 decimals_) returns()
func (token *Token) PackConstructor(symbol_ string, decimals_ uint8) []byte {
	enc, err := token.abi.Pack("", symbol_, decimals_)
	if err != nil {
		panic(err)
	}
	return enc
}

// function approve(address spender, uint256 value) returns(bool)
func (token *Token) PackApprove(spender common.Address, value *big.Int) []byte {
	enc, err := token.abi.Pack("approve", spender, value)
	if err != nil {
		panic(err)
	}
	return enc
}

// function balanceOf(address account) view returns(uint256)
func (token *Token) PackBalanceOf(account common.Address) []byte {
	enc, err := token.abi.Pack("balanceOf", account)
	if err != nil {
		panic(err)
	}
	return enc
}

// function balanceOf(address account) view returns(uint256)
func (token *Token) UnpackBalanceOf(data []byte) (*big.Int, error) {
	out, err := token.abi.Unpack("balanceOf", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// function mint(address to, uint256 amount) returns()
func (token *Token) PackMint(to common.Address, amount *big.Int) []byte {
	enc, err := token.abi.Pack("mint", to, amount)
	if err != nil {
		panic(err)
	}
	return enc
}

// function transfer(address to, uint256 value) returns(bool)
func (token *Token) PackTransfer(to common.Address, value *big.Int) []byte {
	enc, err := token.abi.Pack("transfer", to, value)
	if err != nil {
		panic(err)
	}
	return enc
}

var WETHMetaData = bind.MetaData{
	ABI: "[{\"type\":\"receive\",\"stateMutability\":\"payable\"},{\"type\":\"function\",\"name\":\"allowance\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"approve\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"balanceOf\",\"inputs\":[{\"name\":\"account\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"burn\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"deposit\",\"inputs\":[],\"outputs\":[],\"stateMutability\":\"payable\"},{\"type\":\"function\",\"name\":\"mint\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"name\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"symbol\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"totalSupply\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"transfer\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"transferFrom\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"withdraw\",\"inputs\":[{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"event\",\"name\":\"Approval\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Deposit\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Transfer\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Withdrawal\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"error\",\"name\":\"ERC20InsufficientAllowance\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"allowance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InsufficientBalance\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"balance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidApprover\",\"inputs\":[{\"name\":\"approver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidReceiver\",\"inputs\":[{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSender\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSpender\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}]}]",
	ID:  "WETH",
	Bin: "0x60a060405234801561000f575f5ffd5b506040805180820190915260048152630ae8aa8960e31b602082015260128180600361003b82826100fa565b50600461004882826100fa565b50505060ff16608052506101b8565b634e487b7160e01b5f52604160045260245ffd5b600181811c9082168061007f57607f821691505b60208210810361009d57634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156100f557828211156100f557805f5260205f20601f840160051c60208510156100ce57505f5b90810190601f840160051c035f5b818110156100f1575f838201556001016100dc565b5050505b505050565b81516001600160401b0381111561011357610113610057565b61012781610121845461006b565b846100a3565b6020601f821160018114610159575f83156101425750848201515b5f19600385901b1c1916600184901b1784556101b1565b5f84815260208120601f198516915b828110156101885787850151825560209485019460019092019101610168565b50848210156101a557868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b608051610c0b6101d05f395f6101ac0152610c0b5ff3fe6080604052600436106100d1575f3560e01c806340c10f191161007c5780639dc29fac116100575780639dc29fac1461024a578063a9059cbb14610269578063d0e30db014610288578063dd62ed3e14610290575f5ffd5b806340c10f19146101d657806370a08231146101f557806395d89b4114610236575f5ffd5b806323b872dd116100ac57806323b872dd1461015b5780632e1a7d4d1461017a578063313ce56714610199575f5ffd5b806306fdde03146100e4578063095ea7b31461010e57806318160ddd1461013d575f5ffd5b366100e0576100de6102e1565b005b5f5ffd5b3480156100ef575f5ffd5b506100f8610322565b6040516101059190610a3d565b60405180910390f35b348015610119575f5ffd5b5061012d610128366004610ab8565b6103b2565b6040519015158152602001610105565b348015610148575f5ffd5b506002545b604051908152602001610105565b348015610166575f5ffd5b5061012d610175366004610ae0565b6103cb565b348015610185575f5ffd5b506100de610194366004610b1a565b6103ee565b3480156101a4575f5ffd5b5060405160ff7f0000000000000000000000000000000000000000000000000000000000000000168152602001610105565b3480156101e1575f5ffd5b506100de6101f0366004610ab8565b6104e8565b348015610200575f5ffd5b5061014d61020f366004610b31565b73ffffffffffffffffffffffffffffffffffffffff165f9081526020819052604090205490565b348015610241575f5ffd5b506100f86104f2565b348015610255575f5ffd5b506100de610264366004610ab8565b610501565b348015610274575f5ffd5b5061012d610283366004610ab8565b61050b565b6100de6102e1565b34801561029b575f5ffd5b5061014d6102aa366004610b51565b73ffffffffffffffffffffffffffffffffffffffff9182165f90815260016020908152604080832093909416825291909152205490565b6102eb3334610518565b60405134815233907fe1fffcc4923d04b559f4d29a8bfc6cda04eb5b0d3c460751c2402c5c5cc9109c9060200160405180910390a2565b60606003805461033190610b82565b80601f016020809104026020016040519081016040528092919081815260200182805461035d90610b82565b80156103a85780601f1061037f576101008083540402835291602001916103a8565b820191905f5260205f20905b81548152906001019060200180831161038b57829003601f168201915b5050505050905090565b5f336103bf818585610572565b60019150505b92915050565b5f336103d8858285610584565b6103e3858585610652565b506001949350505050565b6103f833826106fb565b60405181815233907f7fcf532c15f0a6db0bd6d0e038bea71d30d808c7d98cb3bf7268a95bf5081b659060200160405180910390a26040515f9033908290849082818181858883f193505050503d805f811461046f576040519150601f19603f3d011682016040523d82523d5f602084013e610474565b606091505b50509050806104e4576040517f08c379a000000000000000000000000000000000000000000000000000000000815260206004820152601360248201527f574554483a20657468657220726566757365640000000000000000000000000060448201526064015b60405180910390fd5b5050565b6104e48282610518565b60606004805461033190610b82565b6104e482826106fb565b5f336103bf818585610652565b73ffffffffffffffffffffffffffffffffffffffff8216610567576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016104db565b6104e45f8383610751565b61057f83838360016108f8565b505050565b73ffffffffffffffffffffffffffffffffffffffff8381165f908152600160209081526040808320938616835292905220547fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff81101561064c578181101561063e576040517ffb8f41b200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8416600482015260248101829052604481018390526064016104db565b61064c84848484035f6108f8565b50505050565b73ffffffffffffffffffffffffffffffffffffffff83166106a1576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016104db565b73ffffffffffffffffffffffffffffffffffffffff82166106f0576040517fec442f050000000000000000000000000000000000000000000000000000000081525f60048201526024016104db565b61057f838383610751565b73ffffffffffffffffffffffffffffffffffffffff821661074a576040517f96c6fd1e0000000000000000000000000000000000000000000000000000000081525f60048201526024016104db565b6104e4825f835b73ffffffffffffffffffffffffffffffffffffffff8316610788578060025f82825461077d9190610bd3565b909155506108389050565b73ffffffffffffffffffffffffffffffffffffffff83165f908152602081905260409020548181101561080d576040517fe450d38c00000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff8516600482015260248101829052604481018390526064016104db565b73ffffffffffffffffffffffffffffffffffffffff84165f9081526020819052604090209082900390555b73ffffffffffffffffffffffffffffffffffffffff82166108615760028054829003905561088c565b73ffffffffffffffffffffffffffffffffffffffff82165f9081526020819052604090208054820190555b8173ffffffffffffffffffffffffffffffffffffffff168373ffffffffffffffffffffffffffffffffffffffff167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef836040516108eb91815260200190565b60405180910390a3505050565b73ffffffffffffffffffffffffffffffffffffffff8416610947576040517fe602df050000000000000000000000000000000000000000000000000000000081525f60048201526024016104db565b73ffffffffffffffffffffffffffffffffffffffff8316610996576040517f94280d620000000000000000000000000000000000000000000000000000000081525f60048201526024016104db565b73ffffffffffffffffffffffffffffffffffffffff8085165f908152600160209081526040808320938716835292905220829055801561064c578273ffffffffffffffffffffffffffffffffffffffff168473ffffffffffffffffffffffffffffffffffffffff167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b92584604051610a2f91815260200190565b60405180910390a350505050565b602081525f82518060208401528060208501604085015e5f6040828501015260407fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011684010191505092915050565b803573ffffffffffffffffffffffffffffffffffffffff81168114610ab3575f5ffd5b919050565b5f5f60408385031215610ac9575f5ffd5b610ad283610a90565b946020939093013593505050565b5f5f5f60608486031215610af2575f5ffd5b610afb84610a90565b9250610b0960208501610a90565b929592945050506040919091013590565b5f60208284031215610b2a575f5ffd5b5035919050565b5f60208284031215610b41575f5ffd5b610b4a82610a90565b9392505050565b5f5f60408385031215610b62575f5ffd5b610b6b83610a90565b9150610b7960208401610a90565b90509250929050565b600181811c90821680610b9657607f821691505b602082108103610bcd577f4e487b71000000000000000000000000000000000000000000000000000000005f52602260045260245ffd5b50919050565b808201808211156103c5577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd",
}
