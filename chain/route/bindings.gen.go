// Code generated via abigen V2 - DO NOT EDIT.
// This file is a generated binding and any manual changes will be lost.

package route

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

// ISwapRouter02Params is an auto generated low-level Go binding around an user-defined struct.
type ISwapRouter02Params struct {
	TokenIn           common.Address
	TokenOut          common.Address
	Fee               *big.Int
	Recipient         common.Address
	AmountIn          *big.Int
	AmountOutMinimum  *big.Int
	SqrtPriceLimitX96 *big.Int
}

// Loan is an auto generated low-level Go binding around an user-defined struct.
type Loan struct {
	Pool   common.Address
	V2     bool
	Token  common.Address
	Amount *big.Int
}

// PathAdapterMetaData contains all meta data concerning the PathAdapter contract.
var PathAdapterMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"factory\",\"type\":\"address\",\"internalType\":\"contractIPoolFactory\"},{\"name\":\"tokens\",\"type\":\"address[]\",\"internalType\":\"address[]\"},{\"name\":\"fees\",\"type\":\"uint24[]\",\"internalType\":\"uint24[]\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"exactInputSingle\",\"inputs\":[{\"name\":\"params\",\"type\":\"tuple\",\"internalType\":\"structISwapRouter02.Params\",\"components\":[{\"name\":\"tokenIn\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"tokenOut\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"fee\",\"type\":\"uint24\",\"internalType\":\"uint24\"},{\"name\":\"recipient\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amountIn\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"amountOutMinimum\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"sqrtPriceLimitX96\",\"type\":\"uint160\",\"internalType\":\"uint160\"}]}],\"outputs\":[{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"path\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"uniswapV3SwapCallback\",\"inputs\":[{\"name\":\"owed0\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"owed1\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"data\",\"type\":\"bytes\",\"internalType\":\"bytes\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"error\",\"name\":\"BadHopCount\",\"inputs\":[{\"name\":\"tokens\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"fees\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"HopFilledInPart\",\"inputs\":[{\"name\":\"pool\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"taken\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"offered\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"NotAPoolOfThePath\",\"inputs\":[{\"name\":\"caller\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"NotThisPath\",\"inputs\":[{\"name\":\"tokenIn\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"tokenOut\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"PathOutputTooLow\",\"inputs\":[{\"name\":\"received\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"minimum\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"PoolMissing\",\"inputs\":[{\"name\":\"a\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"b\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"fee\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"PriceLimitGiven\",\"inputs\":[]},{\"type\":\"error\",\"name\":\"SafeCastOverflowedIntToUint\",\"inputs\":[{\"name\":\"value\",\"type\":\"int256\",\"internalType\":\"int256\"}]},{\"type\":\"error\",\"name\":\"SafeCastOverflowedUintToInt\",\"inputs\":[{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"SafeERC20FailedOperation\",\"inputs\":[{\"name\":\"token\",\"type\":\"address\",\"internalType\":\"address\"}]}]",
	ID:  "PathAdapter",
	Bin: "0x6101c0604052348015610010575f5ffd5b5060405161160538038061160583398101604081905261002f91610415565b805160028110806100405750600381115b806100565750610051816001610500565b835114155b15610086578251604051631742815f60e11b81526004810191909152602481018290526044015b60405180910390fd5b825f8151811061009857610098610519565b6020026020010151836001815181106100b3576100b3610519565b6020026020010151846001846100c9919061052d565b815181106100d9576100d9610519565b60200260200101518584815181106100f3576100f3610519565b60209081029190910101516001600160a01b0390811660a081905291811660e05291821660c05291166080819052036101585760805160a051604051633b6dbd8960e21b81526001600160a01b0392831660048201529116602482015260440161007d565b815f8151811061016a5761016a610519565b60200260200101518260018151811061018557610185610519565b60200260200101518360018461019b919061052d565b815181106101ab576101ab610519565b602090810291909101015162ffffff9081166101a052908116610180521661016081905260805160c0516101e29287929190610251565b6001600160a01b031661010052600381146101fd575f610216565b6102168460c05160e0516101805161025160201b60201c565b6001600160a01b03166101205260e05160a0516101a05161023a9287929091610251565b6001600160a01b0316610140525061056292505050565b604051630b4c774160e11b81526001600160a01b038481166004830152838116602483015262ffffff831660448301525f9190861690631698ee8290606401602060405180830381865afa1580156102ab573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102cf9190610540565b90506001600160a01b0381166103165760405163f549eb3360e01b81526001600160a01b0380861660048301528416602482015262ffffff8316604482015260640161007d565b949350505050565b6001600160a01b0381168114610332575f5ffd5b50565b634e487b7160e01b5f52604160045260245ffd5b604051601f8201601f191681016001600160401b038111828210171561037157610371610335565b604052919050565b5f6001600160401b0382111561039157610391610335565b5060051b60200190565b5f82601f8301126103aa575f5ffd5b81516103bd6103b882610379565b610349565b8082825260208201915060208360051b8601019250858311156103de575f5ffd5b602085015b8381101561040b57805162ffffff811681146103fd575f5ffd5b8352602092830192016103e3565b5095945050505050565b5f5f5f60608486031215610427575f5ffd5b83516104328161031e565b60208501519093506001600160401b0381111561044d575f5ffd5b8401601f8101861361045d575f5ffd5b805161046b6103b882610379565b8082825260208201915060208360051b85010192508883111561048c575f5ffd5b6020840193505b828410156104b75783516104a68161031e565b825260209384019390910190610493565b6040880151909550925050506001600160401b038111156104d6575f5ffd5b6104e28682870161039b565b9150509250925092565b634e487b7160e01b5f52601160045260245ffd5b80820180821115610513576105136104ec565b92915050565b634e487b7160e01b5f52603260045260245ffd5b81810381811115610513576105136104ec565b5f60208284031215610550575f5ffd5b815161055b8161031e565b9392505050565b60805160a05160c05160e05161010051610120516101405161016051610180516101a051610fcb61063a5f395f6106a401525f6105a201525f61066101525f81816103070152818161036f01526107a601525f818161044b0152818161048a01528181610542015261076601525f81816103280152818161034e015261072701525f818161039c0152818161040401526105ed01525f81816103bd015281816103e3015261068201525f818161016b015281816101cd01526106c501525f81816101090152818161022f01526106400152610fcb5ff3fe608060405234801561000f575f5ffd5b506004361061003f575f3560e01c806304e45aaf146100435780633dc0635614610069578063fa461e331461007e575b5f5ffd5b610056610051366004610c7c565b610093565b6040519081526020015b60405180910390f35b61007161053d565b6040516100609190610ce1565b61009161008c366004610cfa565b61070e565b005b5f6100a460e0830160c08401610d9a565b73ffffffffffffffffffffffffffffffffffffffff16156100f1576040517f7ae23ca800000000000000000000000000000000000000000000000000000000815260040160405180910390fd5b5f73ffffffffffffffffffffffffffffffffffffffff7f0000000000000000000000000000000000000000000000000000000000000000166101366020850185610d9a565b73ffffffffffffffffffffffffffffffffffffffff161480156101b3575073ffffffffffffffffffffffffffffffffffffffff7f00000000000000000000000000000000000000000000000000000000000000001661019b6040850160208601610d9a565b73ffffffffffffffffffffffffffffffffffffffff16145b90505f73ffffffffffffffffffffffffffffffffffffffff7f0000000000000000000000000000000000000000000000000000000000000000166101fa6020860186610d9a565b73ffffffffffffffffffffffffffffffffffffffff16148015610277575073ffffffffffffffffffffffffffffffffffffffff7f00000000000000000000000000000000000000000000000000000000000000001661025f6040860160208701610d9a565b73ffffffffffffffffffffffffffffffffffffffff16145b905081158015610285575080155b156102fe576102976020850185610d9a565b6102a76040860160208701610d9a565b6040517fedb6f62400000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff9283166004820152911660248201526044015b60405180910390fd5b5f5f8361034c577f00000000000000000000000000000000000000000000000000000000000000007f000000000000000000000000000000000000000000000000000000000000000061038f565b7f00000000000000000000000000000000000000000000000000000000000000007f00000000000000000000000000000000000000000000000000000000000000005b915091505f5f856103e1577f00000000000000000000000000000000000000000000000000000000000000007f0000000000000000000000000000000000000000000000000000000000000000610424565b7f00000000000000000000000000000000000000000000000000000000000000007f00000000000000000000000000000000000000000000000000000000000000005b90925090506104478461043a60208b018b610d9a565b848b6080013533306108eb565b96507f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff16156104b6576104b37f000000000000000000000000000000000000000000000000000000000000000083838a30306108eb565b96505b6104e583826104cb60408c0160208d01610d9a565b8a308d60600160208101906104e09190610d9a565b6108eb565b96508760a00135871015610532576040517f229466690000000000000000000000000000000000000000000000000000000081526004810188905260a089013560248201526044016102f5565b505050505050919050565b60605f7f000000000000000000000000000000000000000000000000000000000000000073ffffffffffffffffffffffffffffffffffffffff161561062c576040517fffffff00000000000000000000000000000000000000000000000000000000007f000000000000000000000000000000000000000000000000000000000000000060e81b1660208201527fffffffffffffffffffffffffffffffffffffffff0000000000000000000000007f000000000000000000000000000000000000000000000000000000000000000060601b16602382015260370160405160208183030381529060405261063c565b60405180602001604052805f8152505b90507f00000000000000000000000000000000000000000000000000000000000000007f00000000000000000000000000000000000000000000000000000000000000007f0000000000000000000000000000000000000000000000000000000000000000837f00000000000000000000000000000000000000000000000000000000000000007f00000000000000000000000000000000000000000000000000000000000000006040516020016106f996959493929190610db5565b60405160208183030381529060405291505090565b5f3373ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016148061078857503373ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016145b806107c857503373ffffffffffffffffffffffffffffffffffffffff7f000000000000000000000000000000000000000000000000000000000000000016145b905080610803576040517fe008a5520000000000000000000000000000000000000000000000000000000081523360048201526024016102f5565b5f808061081285870187610ead565b9250925092505f610830888a1361082957886109ff565b895b6109ff565b905081811461087b576040517fca30e38f00000000000000000000000000000000000000000000000000000000815233600482015260248101829052604481018390526064016102f5565b3073ffffffffffffffffffffffffffffffffffffffff8416036108be576108b973ffffffffffffffffffffffffffffffffffffffff85163383610a41565b6108e0565b6108e073ffffffffffffffffffffffffffffffffffffffff8516843384610aa1565b505050505050505050565b6040805173ffffffffffffffffffffffffffffffffffffffff878116602083018190528582168385015260608084018890528451808503909101815260809093019093525f92878216119190839081908b1663128acb08878661094d8c610b03565b8861096c5773fffd8963efd1fc6a506488495d951d5263988d25610973565b6401000276a45b886040518663ffffffff1660e01b8152600401610994959493929190610eeb565b60408051808303815f875af11580156109af573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906109d39190610f4e565b915091506109f0846109e557826109e7565b815b61082b90610f70565b9b9a5050505050505050505050565b5f5f821215610a3d576040517fa8ce4432000000000000000000000000000000000000000000000000000000008152600481018390526024016102f5565b5090565b610a4e8383836001610b61565b610a9c576040517f5274afe700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff841660048201526024016102f5565b505050565b610aaf848484846001610be9565b610afd576040517f5274afe700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff851660048201526024016102f5565b50505050565b5f7f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff821115610a3d576040517f24775e06000000000000000000000000000000000000000000000000000000008152600481018390526024016102f5565b6040517fa9059cbb000000000000000000000000000000000000000000000000000000005f81815273ffffffffffffffffffffffffffffffffffffffff8616600452602485905291602083604481808b5af1925060015f51148316610bdd578383151615610bd1573d5f823e3d81fd5b5f873b113d1516831692505b60405250949350505050565b6040517f23b872dd000000000000000000000000000000000000000000000000000000005f81815273ffffffffffffffffffffffffffffffffffffffff8781166004528616602452604485905291602083606481808c5af1925060015f51148316610c6b578383151615610c5f573d5f823e3d81fd5b5f883b113d1516831692505b604052505f60605295945050505050565b5f60e0828403128015610c8d575f5ffd5b509092915050565b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b602081525f610cf36020830184610c95565b9392505050565b5f5f5f5f60608587031215610d0d575f5ffd5b8435935060208501359250604085013567ffffffffffffffff811115610d31575f5ffd5b8501601f81018713610d41575f5ffd5b803567ffffffffffffffff811115610d57575f5ffd5b876020828401011115610d68575f5ffd5b949793965060200194505050565b73ffffffffffffffffffffffffffffffffffffffff81168114610d97575f5ffd5b50565b5f60208284031215610daa575f5ffd5b8135610cf381610d76565b7fffffffffffffffffffffffffffffffffffffffff0000000000000000000000008760601b1681527fffffff00000000000000000000000000000000000000000000000000000000008660e81b1660148201527fffffffffffffffffffffffffffffffffffffffff0000000000000000000000008560601b1660178201525f84518060208701602b85015e80830190507fffffff00000000000000000000000000000000000000000000000000000000008560e81b16602b8201527fffffffffffffffffffffffffffffffffffffffff0000000000000000000000008460601b16602e82015260428101915050979650505050505050565b5f5f5f60608486031215610ebf575f5ffd5b8335610eca81610d76565b92506020840135610eda81610d76565b929592945050506040919091013590565b73ffffffffffffffffffffffffffffffffffffffff86168152841515602082015283604082015273ffffffffffffffffffffffffffffffffffffffff8316606082015260a060808201525f610f4360a0830184610c95565b979650505050505050565b5f5f60408385031215610f5f575f5ffd5b505080516020909101519092909150565b5f7f80000000000000000000000000000000000000000000000000000000000000008203610fc5577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b505f039056",
}

// PathAdapter is an auto generated Go binding around an Ethereum contract.
type PathAdapter struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *PathAdapter) GetABI() abi.ABI {
	return c.abi
}

// NewPathAdapter creates a new instance of PathAdapter.
func NewPathAdapter() *PathAdapter {
	parsed, err := PathAdapterMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &PathAdapter{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *PathAdapter) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(address factory, address[] tokens, uint24[] fees) returns()
func (pathAdapter *PathAdapter) PackConstructor(factory common.Address, tokens []common.Address, fees []*big.Int) []byte {
	enc, err := pathAdapter.abi.Pack("", factory, tokens, fees)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackExactInputSingle is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x04e45aaf.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function exactInputSingle((address,address,uint24,address,uint256,uint256,uint160) params) returns(uint256 amount)
func (pathAdapter *PathAdapter) PackExactInputSingle(params ISwapRouter02Params) []byte {
	enc, err := pathAdapter.abi.Pack("exactInputSingle", params)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackExactInputSingle is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x04e45aaf.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function exactInputSingle((address,address,uint24,address,uint256,uint256,uint160) params) returns(uint256 amount)
func (pathAdapter *PathAdapter) TryPackExactInputSingle(params ISwapRouter02Params) ([]byte, error) {
	return pathAdapter.abi.Pack("exactInputSingle", params)
}

// UnpackExactInputSingle is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x04e45aaf.
//
// Solidity: function exactInputSingle((address,address,uint24,address,uint256,uint256,uint160) params) returns(uint256 amount)
func (pathAdapter *PathAdapter) UnpackExactInputSingle(data []byte) (*big.Int, error) {
	out, err := pathAdapter.abi.Unpack("exactInputSingle", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PackPath is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x3dc06356.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function path() view returns(bytes)
func (pathAdapter *PathAdapter) PackPath() []byte {
	enc, err := pathAdapter.abi.Pack("path")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackPath is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x3dc06356.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function path() view returns(bytes)
func (pathAdapter *PathAdapter) TryPackPath() ([]byte, error) {
	return pathAdapter.abi.Pack("path")
}

// UnpackPath is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x3dc06356.
//
// Solidity: function path() view returns(bytes)
func (pathAdapter *PathAdapter) UnpackPath(data []byte) ([]byte, error) {
	out, err := pathAdapter.abi.Unpack("path", data)
	if err != nil {
		return *new([]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([]byte)).(*[]byte)
	return out0, nil
}

// PackUniswapV3SwapCallback is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xfa461e33.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function uniswapV3SwapCallback(int256 owed0, int256 owed1, bytes data) returns()
func (pathAdapter *PathAdapter) PackUniswapV3SwapCallback(owed0 *big.Int, owed1 *big.Int, data []byte) []byte {
	enc, err := pathAdapter.abi.Pack("uniswapV3SwapCallback", owed0, owed1, data)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackUniswapV3SwapCallback is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xfa461e33.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function uniswapV3SwapCallback(int256 owed0, int256 owed1, bytes data) returns()
func (pathAdapter *PathAdapter) TryPackUniswapV3SwapCallback(owed0 *big.Int, owed1 *big.Int, data []byte) ([]byte, error) {
	return pathAdapter.abi.Pack("uniswapV3SwapCallback", owed0, owed1, data)
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (pathAdapter *PathAdapter) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["BadHopCount"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackBadHopCountError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["HopFilledInPart"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackHopFilledInPartError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["NotAPoolOfThePath"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackNotAPoolOfThePathError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["NotThisPath"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackNotThisPathError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["PathOutputTooLow"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackPathOutputTooLowError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["PoolMissing"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackPoolMissingError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["PriceLimitGiven"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackPriceLimitGivenError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["SafeCastOverflowedIntToUint"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackSafeCastOverflowedIntToUintError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["SafeCastOverflowedUintToInt"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackSafeCastOverflowedUintToIntError(raw[4:])
	}
	if bytes.Equal(raw[:4], pathAdapter.abi.Errors["SafeERC20FailedOperation"].ID.Bytes()[:4]) {
		return pathAdapter.UnpackSafeERC20FailedOperationError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// PathAdapterBadHopCount represents a BadHopCount error raised by the PathAdapter contract.
type PathAdapterBadHopCount struct {
	Tokens *big.Int
	Fees   *big.Int
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error BadHopCount(uint256 tokens, uint256 fees)
func PathAdapterBadHopCountErrorID() common.Hash {
	return common.HexToHash("0x2e8502be34a78e036d1af24cee9b9643031e09b0378c664f5eae483c2cd5bebe")
}

// UnpackBadHopCountError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error BadHopCount(uint256 tokens, uint256 fees)
func (pathAdapter *PathAdapter) UnpackBadHopCountError(raw []byte) (*PathAdapterBadHopCount, error) {
	out := new(PathAdapterBadHopCount)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "BadHopCount", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterHopFilledInPart represents a HopFilledInPart error raised by the PathAdapter contract.
type PathAdapterHopFilledInPart struct {
	Pool    common.Address
	Taken   *big.Int
	Offered *big.Int
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error HopFilledInPart(address pool, uint256 taken, uint256 offered)
func PathAdapterHopFilledInPartErrorID() common.Hash {
	return common.HexToHash("0xca30e38fa0d58c2c82a49c9da5236f9b2303289f0826c795114ec4218b6cb428")
}

// UnpackHopFilledInPartError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error HopFilledInPart(address pool, uint256 taken, uint256 offered)
func (pathAdapter *PathAdapter) UnpackHopFilledInPartError(raw []byte) (*PathAdapterHopFilledInPart, error) {
	out := new(PathAdapterHopFilledInPart)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "HopFilledInPart", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterNotAPoolOfThePath represents a NotAPoolOfThePath error raised by the PathAdapter contract.
type PathAdapterNotAPoolOfThePath struct {
	Caller common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotAPoolOfThePath(address caller)
func PathAdapterNotAPoolOfThePathErrorID() common.Hash {
	return common.HexToHash("0xe008a552d3d1014c4440b9c30d0f7957a6b4147cbe34d550159caf80d3d53ce6")
}

// UnpackNotAPoolOfThePathError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotAPoolOfThePath(address caller)
func (pathAdapter *PathAdapter) UnpackNotAPoolOfThePathError(raw []byte) (*PathAdapterNotAPoolOfThePath, error) {
	out := new(PathAdapterNotAPoolOfThePath)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "NotAPoolOfThePath", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterNotThisPath represents a NotThisPath error raised by the PathAdapter contract.
type PathAdapterNotThisPath struct {
	TokenIn  common.Address
	TokenOut common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotThisPath(address tokenIn, address tokenOut)
func PathAdapterNotThisPathErrorID() common.Hash {
	return common.HexToHash("0xedb6f6245cbbd3d3bd96c9e025ac0d8c0e6cd5e8f49637f2cb495470d26c3783")
}

// UnpackNotThisPathError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotThisPath(address tokenIn, address tokenOut)
func (pathAdapter *PathAdapter) UnpackNotThisPathError(raw []byte) (*PathAdapterNotThisPath, error) {
	out := new(PathAdapterNotThisPath)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "NotThisPath", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterPathOutputTooLow represents a PathOutputTooLow error raised by the PathAdapter contract.
type PathAdapterPathOutputTooLow struct {
	Received *big.Int
	Minimum  *big.Int
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error PathOutputTooLow(uint256 received, uint256 minimum)
func PathAdapterPathOutputTooLowErrorID() common.Hash {
	return common.HexToHash("0x229466695c20ebcfeee91d1cc441d65008b14909a7d0589a3eca6e3d7b8125e6")
}

// UnpackPathOutputTooLowError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error PathOutputTooLow(uint256 received, uint256 minimum)
func (pathAdapter *PathAdapter) UnpackPathOutputTooLowError(raw []byte) (*PathAdapterPathOutputTooLow, error) {
	out := new(PathAdapterPathOutputTooLow)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "PathOutputTooLow", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterPoolMissing represents a PoolMissing error raised by the PathAdapter contract.
type PathAdapterPoolMissing struct {
	A   common.Address
	B   common.Address
	Fee *big.Int
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error PoolMissing(address a, address b, uint256 fee)
func PathAdapterPoolMissingErrorID() common.Hash {
	return common.HexToHash("0xf549eb33f7a9993e895d38e1a387a9961ab153e9f3ff31454460c79659d7559c")
}

// UnpackPoolMissingError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error PoolMissing(address a, address b, uint256 fee)
func (pathAdapter *PathAdapter) UnpackPoolMissingError(raw []byte) (*PathAdapterPoolMissing, error) {
	out := new(PathAdapterPoolMissing)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "PoolMissing", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterPriceLimitGiven represents a PriceLimitGiven error raised by the PathAdapter contract.
type PathAdapterPriceLimitGiven struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error PriceLimitGiven()
func PathAdapterPriceLimitGivenErrorID() common.Hash {
	return common.HexToHash("0x7ae23ca8c907e11c517c38459e8233a58db1589b58bf214f116c0d1b1ef8b3ae")
}

// UnpackPriceLimitGivenError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error PriceLimitGiven()
func (pathAdapter *PathAdapter) UnpackPriceLimitGivenError(raw []byte) (*PathAdapterPriceLimitGiven, error) {
	out := new(PathAdapterPriceLimitGiven)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "PriceLimitGiven", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterSafeCastOverflowedIntToUint represents a SafeCastOverflowedIntToUint error raised by the PathAdapter contract.
type PathAdapterSafeCastOverflowedIntToUint struct {
	Value *big.Int
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error SafeCastOverflowedIntToUint(int256 value)
func PathAdapterSafeCastOverflowedIntToUintErrorID() common.Hash {
	return common.HexToHash("0xa8ce4432b175c373e5f41aba830358e5361584f628450fd436c066323ad91ac2")
}

// UnpackSafeCastOverflowedIntToUintError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error SafeCastOverflowedIntToUint(int256 value)
func (pathAdapter *PathAdapter) UnpackSafeCastOverflowedIntToUintError(raw []byte) (*PathAdapterSafeCastOverflowedIntToUint, error) {
	out := new(PathAdapterSafeCastOverflowedIntToUint)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "SafeCastOverflowedIntToUint", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterSafeCastOverflowedUintToInt represents a SafeCastOverflowedUintToInt error raised by the PathAdapter contract.
type PathAdapterSafeCastOverflowedUintToInt struct {
	Value *big.Int
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error SafeCastOverflowedUintToInt(uint256 value)
func PathAdapterSafeCastOverflowedUintToIntErrorID() common.Hash {
	return common.HexToHash("0x24775e0629ae69d78c11bae050651b81820407f300ff750ff2be51e4ce75c37f")
}

// UnpackSafeCastOverflowedUintToIntError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error SafeCastOverflowedUintToInt(uint256 value)
func (pathAdapter *PathAdapter) UnpackSafeCastOverflowedUintToIntError(raw []byte) (*PathAdapterSafeCastOverflowedUintToInt, error) {
	out := new(PathAdapterSafeCastOverflowedUintToInt)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "SafeCastOverflowedUintToInt", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PathAdapterSafeERC20FailedOperation represents a SafeERC20FailedOperation error raised by the PathAdapter contract.
type PathAdapterSafeERC20FailedOperation struct {
	Token common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error SafeERC20FailedOperation(address token)
func PathAdapterSafeERC20FailedOperationErrorID() common.Hash {
	return common.HexToHash("0x5274afe73c98b4749fc91ffae6b7b574e7842cb2144a159e9377a5f20b32edf9")
}

// UnpackSafeERC20FailedOperationError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error SafeERC20FailedOperation(address token)
func (pathAdapter *PathAdapter) UnpackSafeERC20FailedOperationError(raw []byte) (*PathAdapterSafeERC20FailedOperation, error) {
	out := new(PathAdapterSafeERC20FailedOperation)
	if err := pathAdapter.abi.UnpackIntoInterface(out, "SafeERC20FailedOperation", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// TransferProbeMetaData contains all meta data concerning the TransferProbe contract.
var TransferProbeMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"loans\",\"type\":\"tuple[]\",\"internalType\":\"structLoan[]\",\"components\":[{\"name\":\"pool\",\"type\":\"address\",\"internalType\":\"contractILendingPool\"},{\"name\":\"v2\",\"type\":\"bool\",\"internalType\":\"bool\"},{\"name\":\"token\",\"type\":\"address\",\"internalType\":\"contractIERC20\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]}],\"stateMutability\":\"nonpayable\"}]",
	ID:  "TransferProbe",
	Bin: "0x608060405234801561000f575f5ffd5b50604051610bef380380610bef83398101604081905261002e91610244565b5f60405161003b906101b4565b604051809103905ff080158015610054573d5f5f3e3d5ffd5b5060408051602081019091525f808252919250905b83518110156101ab575f836001600160a01b0316621e848086848151811061009357610093610346565b6020908102919091018101516040805182516001600160a01b039081166024830152938301511515604482015290820151909216606483015260600151608482015260a40160408051601f198184030181529181526020820180516001600160e01b0316631eebe4cf60e31b1790525161010d9190610371565b5f604051808303815f8787f1925050503d805f8114610147576040519150601f19603f3d011682016040523d82523d5f602084013e61014c565b606091505b5091505082815160601461017d5760408051606080825260808201909252906020820181803683370190505061017f565b815b604051602001610190929190610383565b60408051601f19818403018152919052925050600101610069565b50805160208201f35b61084f806103a083390190565b634e487b7160e01b5f52604160045260245ffd5b604051608081016001600160401b03811182821017156101f7576101f76101c1565b60405290565b604051601f8201601f191681016001600160401b0381118282101715610225576102256101c1565b604052919050565b6001600160a01b0381168114610241575f5ffd5b50565b5f60208284031215610254575f5ffd5b81516001600160401b03811115610269575f5ffd5b8201601f81018413610279575f5ffd5b80516001600160401b03811115610292576102926101c1565b6102a160208260051b016101fd565b8082825260208201915060208360071b8501019250868311156102c2575f5ffd5b6020840193505b8284101561033c57608084880312156102e0575f5ffd5b6102e86101d5565b84516102f38161022d565b815260208501518015158114610307575f5ffd5b6020820152604085015161031a8161022d565b60408201526060858101519082015282526080909301926020909101906102c9565b9695505050505050565b634e487b7160e01b5f52603260045260245ffd5b5f81518060208401855e5f93019283525090919050565b5f61037c828461035a565b9392505050565b5f610397610391838661035a565b8461035a565b94935050505056fe6080604052348015600e575f5ffd5b506108338061001c5f395ff3fe608060405234801561000f575f5ffd5b506004361061003f575f3560e01c806310d1e85c14610043578063e9cbafb014610058578063f75f26781461006b575b5f5ffd5b6100566100513660046105eb565b61007e565b005b610056610066366004610650565b610099565b61005661007936600461069f565b6100ae565b61009261008d828401846106b8565b6102de565b5050505050565b6100a861008d828401846106b8565b50505050565b5f806100c060608401604085016106b8565b73ffffffffffffffffffffffffffffffffffffffff166100e360208501856106b8565b73ffffffffffffffffffffffffffffffffffffffff16630dfe16816040518163ffffffff1660e01b8152600401602060405180830381865afa15801561012b573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061014f91906106da565b73ffffffffffffffffffffffffffffffffffffffff1614610175575f836060013561017c565b82606001355f5b909250905061019160408401602085016106f5565b15610253576101a360208401846106b8565b73ffffffffffffffffffffffffffffffffffffffff1663022c0d9f8383306101d16060890160408a016106b8565b6040805173ffffffffffffffffffffffffffffffffffffffff9092166020830152016040516020818303038152906040526040518563ffffffff1660e01b81526004016102219493929190610760565b5f604051808303815f87803b158015610238575f5ffd5b505af115801561024a573d5f5f3e3d5ffd5b50505050505050565b61026060208401846106b8565b73ffffffffffffffffffffffffffffffffffffffff1663490e6cbc30848461028e6060890160408a016106b8565b6040805173ffffffffffffffffffffffffffffffffffffffff9092166020830152016040516020818303038152906040526040518563ffffffff1660e01b815260040161022194939291906107a4565b6040517f70a082310000000000000000000000000000000000000000000000000000000081523060048201525f90819073ffffffffffffffffffffffffffffffffffffffff8416906370a0823190602401602060405180830381865afa15801561034a573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061036e91906107de565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815233600482015273ffffffffffffffffffffffffffffffffffffffff8516906370a0823190602401602060405180830381865afa1580156103d6573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906103fa91906107de565b915091505f61040a8433856104e5565b610414575f6104ac565b6040517f70a08231000000000000000000000000000000000000000000000000000000008152336004820152829073ffffffffffffffffffffffffffffffffffffffff8616906370a0823190602401602060405180830381865afa15801561047e573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906104a291906107de565b6104ac91906107f5565b6040805160016020820152908101859052606081018290529091505f906080016040516020818303038152906040529050606060208201fd5b5f6104f28484845f6104fa565b949350505050565b6040517fa9059cbb000000000000000000000000000000000000000000000000000000005f81815273ffffffffffffffffffffffffffffffffffffffff8616600452602485905291602083604481808b5af1925060015f5114831661057657838315161561056a573d5f823e3d81fd5b5f873b113d1516831692505b60405250949350505050565b73ffffffffffffffffffffffffffffffffffffffff811681146105a3575f5ffd5b50565b5f5f83601f8401126105b6575f5ffd5b50813567ffffffffffffffff8111156105cd575f5ffd5b6020830191508360208285010111156105e4575f5ffd5b9250929050565b5f5f5f5f5f608086880312156105ff575f5ffd5b853561060a81610582565b94506020860135935060408601359250606086013567ffffffffffffffff811115610633575f5ffd5b61063f888289016105a6565b969995985093965092949392505050565b5f5f5f5f60608587031215610663575f5ffd5b8435935060208501359250604085013567ffffffffffffffff811115610687575f5ffd5b610693878288016105a6565b95989497509550505050565b5f60808284031280156106b0575f5ffd5b509092915050565b5f602082840312156106c8575f5ffd5b81356106d381610582565b9392505050565b5f602082840312156106ea575f5ffd5b81516106d381610582565b5f60208284031215610705575f5ffd5b813580151581146106d3575f5ffd5b5f81518084528060208401602086015e5f6020828601015260207fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f83011685010191505092915050565b84815283602082015273ffffffffffffffffffffffffffffffffffffffff83166040820152608060608201525f61079a6080830184610714565b9695505050505050565b73ffffffffffffffffffffffffffffffffffffffff85168152836020820152826040820152608060608201525f61079a6080830184610714565b5f602082840312156107ee575f5ffd5b5051919050565b8181038181111561082d577f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b9291505056",
}

// TransferProbe is an auto generated Go binding around an Ethereum contract.
type TransferProbe struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *TransferProbe) GetABI() abi.ABI {
	return c.abi
}

// NewTransferProbe creates a new instance of TransferProbe.
func NewTransferProbe() *TransferProbe {
	parsed, err := TransferProbeMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &TransferProbe{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *TransferProbe) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor((address,bool,address,uint256)[] loans) returns()
func (transferProbe *TransferProbe) PackConstructor(loans []Loan) []byte {
	enc, err := transferProbe.abi.Pack("", loans)
	if err != nil {
		panic(err)
	}
	return enc
}
