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

var FeeLenderMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"asset_\",\"type\":\"address\",\"internalType\":\"contractIERC20\"},{\"name\":\"feeBps_\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"allowance\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"approve\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"asset\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"balanceOf\",\"inputs\":[{\"name\":\"account\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"convertToAssets\",\"inputs\":[{\"name\":\"shares\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"convertToShares\",\"inputs\":[{\"name\":\"assets\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"deposit\",\"inputs\":[{\"name\":\"assets\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"maxDeposit\",\"inputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"maxMint\",\"inputs\":[{\"name\":\"\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"maxRedeem\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"maxWithdraw\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"mint\",\"inputs\":[{\"name\":\"shares\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"name\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"previewDeposit\",\"inputs\":[{\"name\":\"assets\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"previewMint\",\"inputs\":[{\"name\":\"shares\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"previewRedeem\",\"inputs\":[{\"name\":\"shares\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"previewWithdraw\",\"inputs\":[{\"name\":\"assets\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"redeem\",\"inputs\":[{\"name\":\"shares\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"symbol\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"totalAssets\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"totalSupply\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"transfer\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"transferFrom\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"withdraw\",\"inputs\":[{\"name\":\"assets\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"event\",\"name\":\"Approval\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Deposit\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"assets\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"},{\"name\":\"shares\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Transfer\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Withdraw\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"receiver\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"assets\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"},{\"name\":\"shares\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"error\",\"name\":\"ERC20InsufficientAllowance\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"allowance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InsufficientBalance\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"balance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidApprover\",\"inputs\":[{\"name\":\"approver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidReceiver\",\"inputs\":[{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSender\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSpender\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC4626ExceededMaxDeposit\",\"inputs\":[{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"assets\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"max\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC4626ExceededMaxMint\",\"inputs\":[{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"shares\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"max\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC4626ExceededMaxRedeem\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"shares\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"max\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC4626ExceededMaxWithdraw\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"assets\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"max\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"SafeERC20FailedOperation\",\"inputs\":[{\"name\":\"token\",\"type\":\"address\",\"internalType\":\"address\"}]}]",
	ID:  "FeeLender",
	Bin: "0x60e060405234801561000f575f5ffd5b5060405161149138038061149183398101604081905261002e916100fd565b8160405180604001604052806005815260200164536861726560d81b81525060405180604001604052806005815260200164534841524560d81b815250816003908161007a91906101d7565b50600461008782826101d7565b5050505f5f61009b836100ca60201b60201c565b91509150816100ab5760126100ad565b805b60ff1660a05250506001600160a01b031660805260c05250610295565b63313ce56760e01b5f818152908190602082600481875afa5f51601f3d1190911661010082101695908602945092505050565b5f5f6040838503121561010e575f5ffd5b82516001600160a01b0381168114610124575f5ffd5b6020939093015192949293505050565b634e487b7160e01b5f52604160045260245ffd5b600181811c9082168061015c57607f821691505b60208210810361017a57634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156101d257828211156101d257805f5260205f20601f840160051c60208510156101ab57505f5b90810190601f840160051c035f5b818110156101ce575f838201556001016101b9565b5050505b505050565b81516001600160401b038111156101f0576101f0610134565b610204816101fe8454610148565b84610180565b6020601f821160018114610236575f831561021f5750848201515b5f19600385901b1c1916600184901b17845561028e565b5f84815260208120601f198516915b828110156102655787850151825560209485019460019092019101610245565b508482101561028257868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b60805160a05160c0516111bd6102d45f395f61082501525f6104fc01525f818161022c0152818161038001528181610a890152610cd201526111bd5ff3fe608060405234801561000f575f5ffd5b506004361061016d575f3560e01c806370a08231116100d9578063ba08765211610093578063ce96cb771161006e578063ce96cb771461031f578063d905777e14610332578063dd62ed3e14610345578063ef8b30f71461030c575f5ffd5b8063ba087652146102f9578063c63d75b614610256578063c6e6f5921461030c575f5ffd5b806370a082311461027d57806394bf804d146102a557806395d89b41146102b8578063a9059cbb146102c0578063b3d7f6b9146102d3578063b460af94146102e6575f5ffd5b806323b872dd1161012a57806323b872dd146101f2578063313ce5671461020557806338d52e0f1461021f578063402d267d146102565780634cdad506146101a15780636e553f651461026a575f5ffd5b806301e1d1141461017157806306fdde031461018c57806307a2d13a146101a1578063095ea7b3146101b45780630a28a477146101d757806318160ddd146101ea575b5f5ffd5b61017961037d565b6040519081526020015b60405180910390f35b61019461040c565b6040516101839190610e29565b6101796101af366004610e5e565b61049c565b6101c76101c2366004610e90565b6104ad565b6040519015158152602001610183565b6101796101e5366004610e5e565b6104c4565b600254610179565b6101c7610200366004610eb8565b6104d0565b61020d6104f5565b60405160ff9091168152602001610183565b6040516001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000168152602001610183565b610179610264366004610ef2565b505f1990565b610179610278366004610f0b565b610520565b61017961028b366004610ef2565b6001600160a01b03165f9081526020819052604090205490565b6101796102b3366004610f0b565b610551565b61019461056c565b6101c76102ce366004610e90565b61057b565b6101796102e1366004610e5e565b610588565b6101796102f4366004610f35565b610594565b610179610307366004610f35565b6105ea565b61017961031a366004610e5e565b610637565b61017961032d366004610ef2565b610642565b610179610340366004610ef2565b61064b565b610179610353366004610f6e565b6001600160a01b039182165f90815260016020908152604080832093909416825291909152205490565b5f7f00000000000000000000000000000000000000000000000000000000000000006040516370a0823160e01b81523060048201526001600160a01b0391909116906370a0823190602401602060405180830381865afa1580156103e3573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906104079190610f96565b905090565b60606003805461041b90610fad565b80601f016020809104026020016040519081016040528092919081815260200182805461044790610fad565b80156104925780601f1061046957610100808354040283529160200191610492565b820191905f5260205f20905b81548152906001019060200180831161047557829003601f168201915b5050505050905090565b5f6104a7825f610668565b92915050565b5f336104ba8185856106a0565b5060019392505050565b5f6104a78260016106b2565b5f336104dd8582856106e1565b6104e885858561074a565b60019150505b9392505050565b5f610407817f0000000000000000000000000000000000000000000000000000000000000000610ff9565b5f5f19610531565b60405180910390fd5b5f61053b85610637565b9050610549338587846107a7565b949350505050565b5f5f195f61055e85610588565b9050610549338583886107a7565b60606004805461041b90610fad565b5f336104ba81858561074a565b5f6104a7826001610668565b5f5f61059f83610642565b9050808511156105c857828582604051633fa733bb60e21b815260040161052893929190611012565b5f6105d2866104c4565b90506105e13386868985610817565b95945050505050565b5f5f6105f58361064b565b90508085111561061e57828582604051632e52afbb60e21b815260040161052893929190611012565b5f6106288661049c565b90506105e1338686848a610817565b5f6104a7825f6106b2565b5f6104a76101af835b6001600160a01b0381165f908152602081905260408120546104a7565b5f6104ee61067461037d565b61067f906001611033565b61068a5f600a611129565b6002546106979190611033565b8591908561086b565b6106ad83838360016108ad565b505050565b5f6104ee6106c182600a611129565b6002546106ce9190611033565b6106d661037d565b610697906001611033565b6001600160a01b038381165f908152600160209081526040808320938616835292905220545f19811015610744578181101561073657828183604051637dc7a0d960e11b815260040161052893929190611012565b61074484848484035f6108ad565b50505050565b6001600160a01b03831661077357604051634b637e8f60e11b81525f6004820152602401610528565b6001600160a01b03821661079c5760405163ec442f0560e01b81525f6004820152602401610528565b6106ad838383610971565b6107b18483610a84565b6107bb8382610ab4565b826001600160a01b0316846001600160a01b03167fdcbc1c05240f31ff3ad067ef1ee35ce4997762752e3a095284754544f4c709d78484604051610809929190918252602082015260400190565b60405180910390a350505050565b61086485858561271061084a7f000000000000000000000000000000000000000000000000000000000000000088611137565b6108549190611162565b61085e9087611175565b85610ae8565b5050505050565b5f61089861087883610b87565b801561089357505f848061088e5761088e61114e565b868809115b151590565b6108a3868686610bb3565b6105e19190611033565b6001600160a01b0384166108d65760405163e602df0560e01b81525f6004820152602401610528565b6001600160a01b0383166108ff57604051634a1406b160e11b81525f6004820152602401610528565b6001600160a01b038085165f908152600160209081526040808320938716835292905220829055801561074457826001600160a01b0316846001600160a01b03167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b9258460405161080991815260200190565b6001600160a01b03831661099b578060025f8282546109909190611033565b909155506109f89050565b6001600160a01b0383165f90815260208190526040902054818110156109da5783818360405163391434e360e21b815260040161052893929190611012565b6001600160a01b0384165f9081526020819052604090209082900390555b6001600160a01b038216610a1457600280548290039055610a32565b6001600160a01b0382165f9081526020819052604090208054820190555b816001600160a01b0316836001600160a01b03167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef83604051610a7791815260200190565b60405180910390a3505050565b610ab07f0000000000000000000000000000000000000000000000000000000000000000833084610c63565b5050565b6001600160a01b038216610add5760405163ec442f0560e01b81525f6004820152602401610528565b610ab05f8383610971565b826001600160a01b0316856001600160a01b031614610b0c57610b0c8386836106e1565b610b168382610c99565b610b208483610ccd565b826001600160a01b0316846001600160a01b0316866001600160a01b03167ffbde797d201c681b91056529119e0b02407c7bb96a4a2c75c01fc9667232c8db8585604051610b78929190918252602082015260400190565b60405180910390a45050505050565b5f6002826003811115610b9c57610b9c611188565b610ba6919061119c565b60ff166001149050919050565b5f5f5f610bc08686610cf8565b91509150815f03610be457838181610bda57610bda61114e565b04925050506104ee565b818411610bfb57610bfb6003851502601118610d14565b5f848688095f868103871696879004966002600389028118808a02820302808a02820302808a02820302808a02820302808a02820302808a02909103029181900381900460010185841190960395909502919093039390930492909217029150509392505050565b610c71848484846001610d25565b61074457604051635274afe760e01b81526001600160a01b0385166004820152602401610528565b6001600160a01b038216610cc257604051634b637e8f60e11b81525f6004820152602401610528565b610ab0825f83610971565b610ab07f00000000000000000000000000000000000000000000000000000000000000008383610d92565b5f805f1983850993909202808410938190039390930393915050565b634e487b715f52806020526024601cfd5b6040516323b872dd60e01b5f8181526001600160a01b038781166004528616602452604485905291602083606481808c5af1925060015f51148316610d81578383151615610d75573d5f823e3d81fd5b5f883b113d1516831692505b604052505f60605295945050505050565b610d9f8383836001610dc7565b6106ad57604051635274afe760e01b81526001600160a01b0384166004820152602401610528565b60405163a9059cbb60e01b5f8181526001600160a01b038616600452602485905291602083604481808b5af1925060015f51148316610e1d578383151615610e11573d5f823e3d81fd5b5f873b113d1516831692505b60405250949350505050565b602081525f82518060208401528060208501604085015e5f604082850101526040601f19601f83011684010191505092915050565b5f60208284031215610e6e575f5ffd5b5035919050565b80356001600160a01b0381168114610e8b575f5ffd5b919050565b5f5f60408385031215610ea1575f5ffd5b610eaa83610e75565b946020939093013593505050565b5f5f5f60608486031215610eca575f5ffd5b610ed384610e75565b9250610ee160208501610e75565b929592945050506040919091013590565b5f60208284031215610f02575f5ffd5b6104ee82610e75565b5f5f60408385031215610f1c575f5ffd5b82359150610f2c60208401610e75565b90509250929050565b5f5f5f60608486031215610f47575f5ffd5b83359250610f5760208501610e75565b9150610f6560408501610e75565b90509250925092565b5f5f60408385031215610f7f575f5ffd5b610f8883610e75565b9150610f2c60208401610e75565b5f60208284031215610fa6575f5ffd5b5051919050565b600181811c90821680610fc157607f821691505b602082108103610fdf57634e487b7160e01b5f52602260045260245ffd5b50919050565b634e487b7160e01b5f52601160045260245ffd5b60ff81811683821601908111156104a7576104a7610fe5565b6001600160a01b039390931683526020830191909152604082015260600190565b808201808211156104a7576104a7610fe5565b6001815b60018411156110815780850481111561106557611065610fe5565b600184161561107357908102905b60019390931c92800261104a565b935093915050565b5f82611097575060016104a7565b816110a357505f6104a7565b81600181146110b957600281146110c3576110df565b60019150506104a7565b60ff8411156110d4576110d4610fe5565b50506001821b6104a7565b5060208310610133831016604e8410600b8410161715611102575081810a6104a7565b61110e5f198484611046565b805f190482111561112157611121610fe5565b029392505050565b5f6104ee60ff841683611089565b80820281158282048414176104a7576104a7610fe5565b634e487b7160e01b5f52601260045260245ffd5b5f826111705761117061114e565b500490565b818103818111156104a7576104a7610fe5565b634e487b7160e01b5f52602160045260245ffd5b5f60ff8316806111ae576111ae61114e565b8060ff8416069150509291505056",
}

type FeeLender struct {
	abi abi.ABI
}

func (c *FeeLender) GetABI() abi.ABI {
	return c.abi
}

func NewFeeLender() *FeeLender {
	parsed, err := FeeLenderMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &FeeLender{abi: *parsed}
}

func (c *FeeLender) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// constructor(address asset_, uint256 feeBps_) returns()
func (feeLender *FeeLender) PackConstructor(asset_ common.Address, feeBps_ *big.Int) []byte {
	enc, err := feeLender.abi.Pack("", asset_, feeBps_)
	if err != nil {
		panic(err)
	}
	return enc
}

// function approve(address spender, uint256 value) returns(bool)
func (feeLender *FeeLender) PackApprove(spender common.Address, value *big.Int) []byte {
	enc, err := feeLender.abi.Pack("approve", spender, value)
	if err != nil {
		panic(err)
	}
	return enc
}

// function balanceOf(address account) view returns(uint256)
func (feeLender *FeeLender) PackBalanceOf(account common.Address) []byte {
	enc, err := feeLender.abi.Pack("balanceOf", account)
	if err != nil {
		panic(err)
	}
	return enc
}

// function balanceOf(address account) view returns(uint256)
func (feeLender *FeeLender) UnpackBalanceOf(data []byte) (*big.Int, error) {
	out, err := feeLender.abi.Unpack("balanceOf", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// function mint(uint256 shares, address receiver) returns(uint256)
func (feeLender *FeeLender) PackMint(shares *big.Int, receiver common.Address) []byte {
	enc, err := feeLender.abi.Pack("mint", shares, receiver)
	if err != nil {
		panic(err)
	}
	return enc
}

// function transfer(address to, uint256 value) returns(bool)
func (feeLender *FeeLender) PackTransfer(to common.Address, value *big.Int) []byte {
	enc, err := feeLender.abi.Pack("transfer", to, value)
	if err != nil {
		panic(err)
	}
	return enc
}

var FeedMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"decimals_\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"getRoundData\",\"inputs\":[{\"name\":\"id\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"outputs\":[{\"name\":\"roundId\",\"type\":\"uint80\",\"internalType\":\"uint80\"},{\"name\":\"answer\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"startedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"updatedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"answeredInRound\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"latestRound\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"latestRoundData\",\"inputs\":[],\"outputs\":[{\"name\":\"roundId\",\"type\":\"uint80\",\"internalType\":\"uint80\"},{\"name\":\"answer\",\"type\":\"int256\",\"internalType\":\"int256\"},{\"name\":\"startedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"updatedAt\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"answeredInRound\",\"type\":\"uint80\",\"internalType\":\"uint80\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"nextPhase\",\"inputs\":[],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"phaseId\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint16\",\"internalType\":\"uint16\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"push\",\"inputs\":[{\"name\":\"answers\",\"type\":\"int192[]\",\"internalType\":\"int192[]\"},{\"name\":\"updatedAts\",\"type\":\"uint64[]\",\"internalType\":\"uint64[]\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"}]",
	ID:  "Feed",
	Bin: "0x60a06040525f80546001600160501b031916680100000000000000001790553480156028575f5ffd5b506040516106a33803806106a3833981016040819052604591604f565b60ff166080526074565b5f60208284031215605e575f5ffd5b815160ff81168114606d575f5ffd5b9392505050565b60805161061861008b5f395f609801526106185ff3fe608060405234801561000f575f5ffd5b506004361061007a575f3560e01c806358303b101161005857806358303b10146100d9578063668a0f02146100f55780639a6fc8f51461011f578063feaf968c14610166575f5ffd5b806321f710ad1461007e578063313ce567146100935780633eadb6db146100d1575b5f5ffd5b61009161008c3660046104a7565b61016e565b005b6100ba7f000000000000000000000000000000000000000000000000000000000000000081565b60405160ff90911681526020015b60405180910390f35b6100916102b1565b5f5460401c61ffff1660405161ffff90911681526020016100c8565b5f54610107906001600160501b031681565b6040516001600160501b0390911681526020016100c8565b61013261012d366004610513565b61037b565b604080516001600160501b03968716815260208101959095528401929092526060830152909116608082015260a0016100c8565b610132610431565b5f80546001600160501b0316905b848110156102885760405180604001604052808787848181106101a1576101a1610540565b90506020020160208101906101b69190610554565b60170b81526020018585848181106101d0576101d0610540565b90506020020160208101906101e59190610574565b67ffffffffffffffff16156102205785858481811061020657610206610540565b905060200201602081019061021b9190610574565b610222565b425b67ffffffffffffffff16905260015f61023a856105af565b6001600160501b038116825260208083019390935260409091015f208351939092015167ffffffffffffffff16600160c01b026001600160c01b03909316929092179055915060010161017c565b505f805469ffffffffffffffffffff19166001600160501b039290921691909117905550505050565b5f80546001600160501b038116825260016020908152604092839020835180850185529054601781900b8252600160c01b900467ffffffffffffffff16918101919091529190811c61ffff166103089060016105d9565b61ffff166001600160501b0316901b600161032391906105f9565b5f80546001600160501b039290921669ffffffffffffffffffff19909216821781559081526001602090815260409091208251919092015167ffffffffffffffff16600160c01b026001600160c01b03909116179055565b6001600160501b0381165f908152600160209081526040808320815180830190925254601781900b8252600160c01b900467ffffffffffffffff1691810182905282918291829182919082036104095760405162461bcd60e51b815260206004820152600f60248201526e139bc819185d18481c1c995cd95b9d608a1b604482015260640160405180910390fd5b8051602090910151969760179190910b9667ffffffffffffffff169550859450879350915050565b5f8054819081908190819061044e906001600160501b031661037b565b945094509450945094509091929394565b5f5f83601f84011261046f575f5ffd5b50813567ffffffffffffffff811115610486575f5ffd5b6020830191508360208260051b85010111156104a0575f5ffd5b9250929050565b5f5f5f5f604085870312156104ba575f5ffd5b843567ffffffffffffffff8111156104d0575f5ffd5b6104dc8782880161045f565b909550935050602085013567ffffffffffffffff8111156104fb575f5ffd5b6105078782880161045f565b95989497509550505050565b5f60208284031215610523575f5ffd5b81356001600160501b0381168114610539575f5ffd5b9392505050565b634e487b7160e01b5f52603260045260245ffd5b5f60208284031215610564575f5ffd5b81358060170b8114610539575f5ffd5b5f60208284031215610584575f5ffd5b813567ffffffffffffffff81168114610539575f5ffd5b634e487b7160e01b5f52601160045260245ffd5b5f6001600160501b0382166001600160501b0381036105d0576105d061059b565b60010192915050565b61ffff81811683821601908111156105f3576105f361059b565b92915050565b6001600160501b0381811683821601908111156105f3576105f361059b56",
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
	Bin: "0x6080604052348015600e575f5ffd5b5060405161012a38038061012a833981016040819052602b91604e565b5f80546001600160a01b0319166001600160a01b03929092169190911790556079565b5f60208284031215605d575f5ffd5b81516001600160a01b03811681146072575f5ffd5b9392505050565b60a5806100855f395ff3fe6080604052348015600e575f5ffd5b505f80546040513691606091849182916001600160a01b0390911690603590839087906096565b5f604051808303815f865af19150503d805f8114606c576040519150601f19603f3d011682016040523d82523d5f602084013e6071565b606091505b509150915081608157608181608e565b8051945060200192505050f35b805160208201fd5b818382375f910190815291905056",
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
	Bin: "0x6080604052348015600e575f5ffd5b50610f578061001c5f395ff3fe608060405234801561000f575f5ffd5b5060043610610055575f3560e01c8063c46b156f14610059578063d348799714610088578063f155c19d1461009d578063fa461e33146100b0578063fbbd1ce8146100c3575b5f5ffd5b61006c610067366004610cac565b6100d6565b6040516001600160a01b03909116815260200160405180910390f35b61009b610096366004610d11565b6100fb565b005b61009b6100ab366004610d77565b61027c565b61009b6100be366004610d11565b6103df565b61009b6100d1366004610dce565b6104ef565b5f60106100f06100eb84600160a01b8761093a565b6109eb565b901b90505b92915050565b336001600160a01b0316630dfe16816040518163ffffffff1660e01b8152600401602060405180830381865afa158015610137573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061015b9190610e41565b6040516340c10f1960e01b8152336004820152602481018690526001600160a01b0391909116906340c10f19906044015f604051808303815f87803b1580156101a2575f5ffd5b505af11580156101b4573d5f5f3e3d5ffd5b50505050336001600160a01b031663d21220a76040518163ffffffff1660e01b8152600401602060405180830381865afa1580156101f4573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102189190610e41565b6040516340c10f1960e01b8152336004820152602481018590526001600160a01b0391909116906340c10f19906044015b5f604051808303815f87803b158015610260575f5ffd5b505af1158015610272573d5f5f3e3d5ffd5b5050505050505050565b60405163e6a4390560e01b81526001600160a01b03858116600483015283811660248301525f919087169063e6a4390590604401602060405180830381865afa1580156102cb573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102ef9190610e41565b90506001600160a01b038116610373576040516364e329cb60e11b81526001600160a01b038681166004830152848116602483015287169063c9c65396906044016020604051808303815f875af115801561034c573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906103709190610e41565b90505b61037e858286610b43565b610389838284610b43565b806001600160a01b031663fff6cae96040518163ffffffff1660e01b81526004015f604051808303815f87803b1580156103c1575f5ffd5b505af11580156103d3573d5f5f3e3d5ffd5b50505050505050505050565b5f8413156104a557336001600160a01b0316630dfe16816040518163ffffffff1660e01b8152600401602060405180830381865afa158015610423573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906104479190610e41565b6040516340c10f1960e01b8152336004820152602481018690526001600160a01b0391909116906340c10f19906044015f604051808303815f87803b15801561048e575f5ffd5b505af11580156104a0573d5f5f3e3d5ffd5b505050505b5f8313156104e957336001600160a01b031663d21220a76040518163ffffffff1660e01b8152600401602060405180830381865afa1580156101f4573d5f5f3e3d5ffd5b50505050565b5f826001600160a01b0316856001600160a01b0316106105185761051382856100d6565b610522565b61052284836100d6565b604051630b4c774160e11b81526001600160a01b038781166004830152858116602483015262ffffff891660448301529192505f91891690631698ee8290606401602060405180830381865afa15801561057e573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906105a29190610e41565b90506001600160a01b0381166107bb5760405163a167129560e01b81526001600160a01b038781166004830152858116602483015262ffffff8916604483015289169063a1671295906064016020604051808303815f875af115801561060a573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061062e9190610e41565b60405163f637731d60e01b81526001600160a01b0384811660048301529192509082169063f637731d906024015f604051808303815f87803b158015610672575f5ffd5b505af1158015610684573d5f5f3e3d5ffd5b505050505f816001600160a01b031663d0c93a7c6040518163ffffffff1660e01b8152600401602060405180830381865afa1580156106c5573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906106e99190610e5c565b6106f690620d89e8610e90565b61070390620d89e8610ed1565b90506001600160a01b038216633c8a7d8d3061071e84610ef6565b8461072c6100eb8a8d610f16565b6040516001600160e01b031960e087901b1681526001600160a01b039094166004850152600292830b6024850152910b60448301526fffffffffffffffffffffffffffffffff16606482015260a060848201525f60a482015260c4015f604051808303815f87803b15801561079f575f5ffd5b505af11580156107b1573d5f5f3e3d5ffd5b5050505050610272565b816001600160a01b0316816001600160a01b0316633850c7bd6040518163ffffffff1660e01b8152600401602060405180830381865afa158015610801573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906108259190610e41565b6001600160a01b03161461027257806001600160a01b031663128acb0830836001600160a01b0316633850c7bd6040518163ffffffff1660e01b8152600401602060405180830381865afa15801561087f573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906108a39190610e41565b6040516001600160e01b031960e085901b1681526001600160a01b03928316600482015290821691861691821060248201526f7fffffffffffffffffffffffffffffff6044820152606481019190915260a060848201525f60a482015260c4015f604051808303815f87803b15801561091a575f5ffd5b505af115801561092c573d5f5f3e3d5ffd5b505050505050505050505050565b5f5f5f6109478686610c7f565b91509150815f0361096b5783818161096157610961610e7c565b04925050506109e4565b818411610982576109826003851502601118610c9b565b5f848688095f868103871696879004966002600389028118808a02820302808a02820302808a02820302808a02820302808a02820302808a02909103029181900381900460010185841190960395909502919093039390930492909217029150505b9392505050565b5f600182116109f8575090565b816001600160801b8210610a115760809190911c9060401b5b680100000000000000008210610a2c5760409190911c9060201b5b6401000000008210610a435760209190911c9060101b5b620100008210610a585760109190911c9060081b5b6101008210610a6c5760089190911c9060041b5b60108210610a7f5760049190911c9060021b5b60048210610a8b5760011b5b600302600190811c90818581610aa357610aa3610e7c565b048201901c90506001818581610abb57610abb610e7c565b048201901c90506001818581610ad357610ad3610e7c565b048201901c90506001818581610aeb57610aeb610e7c565b048201901c90506001818581610b0357610b03610e7c565b048201901c90506001818581610b1b57610b1b610e7c565b048201901c9050610b3a818581610b3457610b34610e7c565b04821190565b90039392505050565b6040516370a0823160e01b81526001600160a01b0383811660048301525f91908516906370a0823190602401602060405180830381865afa158015610b8a573d5f5f3e3d5ffd5b505050506040513d601f19601f82011682018060405250810190610bae9190610f2d565b905081811015610c2c576001600160a01b0384166340c10f1984610bd28486610f44565b6040516001600160e01b031960e085901b1681526001600160a01b03909216600483015260248201526044015f604051808303815f87803b158015610c15575f5ffd5b505af1158015610c27573d5f5f3e3d5ffd5b505050505b818111156104e9576001600160a01b038416639dc29fac84610c4e8585610f44565b6040516001600160e01b031960e085901b1681526001600160a01b0390921660048301526024820152604401610249565b5f805f1983850993909202808410938190039390930393915050565b634e487b715f52806020526024601cfd5b5f5f60408385031215610cbd575f5ffd5b50508035926020909101359150565b5f5f83601f840112610cdc575f5ffd5b50813567ffffffffffffffff811115610cf3575f5ffd5b602083019150836020828501011115610d0a575f5ffd5b9250929050565b5f5f5f5f60608587031215610d24575f5ffd5b8435935060208501359250604085013567ffffffffffffffff811115610d48575f5ffd5b610d5487828801610ccc565b95989497509550505050565b6001600160a01b0381168114610d74575f5ffd5b50565b5f5f5f5f5f60a08688031215610d8b575f5ffd5b8535610d9681610d60565b94506020860135610da681610d60565b9350604086013592506060860135610dbd81610d60565b949793965091946080013592915050565b5f5f5f5f5f5f60c08789031215610de3575f5ffd5b8635610dee81610d60565b9550602087013562ffffff81168114610e05575f5ffd5b94506040870135610e1581610d60565b9350606087013592506080870135610e2c81610d60565b9598949750929591949360a090920135925050565b5f60208284031215610e51575f5ffd5b81516109e481610d60565b5f60208284031215610e6c575f5ffd5b81518060020b81146109e4575f5ffd5b634e487b7160e01b5f52601260045260245ffd5b5f8260020b80610eae57634e487b7160e01b5f52601260045260245ffd5b808360020b0791505092915050565b634e487b7160e01b5f52601160045260245ffd5b600282810b9082900b03627fffff198112627fffff821317156100f5576100f5610ebd565b5f8160020b627fffff198103610f0e57610f0e610ebd565b5f0392915050565b80820281158282048414176100f5576100f5610ebd565b5f60208284031215610f3d575f5ffd5b5051919050565b818103818111156100f5576100f5610ebd56",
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
	Bin: "0x6080604052348015600e575f5ffd5b506104eb8061001c5f395ff3fe608060405260043610610054575f3560e01c80630f28c97d146100585780633408e470146100795780633e64a6961461008b57806342cbb15c1461009d5780634d2301cc146100af57806382ad56cb146100d6575b5f5ffd5b348015610063575f5ffd5b50425b6040519081526020015b60405180910390f35b348015610084575f5ffd5b5046610066565b348015610096575f5ffd5b5048610066565b3480156100a8575f5ffd5b5043610066565b3480156100ba575f5ffd5b506100666100c93660046102f4565b6001600160a01b03163190565b6100e96100e4366004610321565b6100f6565b6040516100709190610392565b60608167ffffffffffffffff8111156101115761011161042d565b60405190808252806020026020018201604052801561015657816020015b604080518082019091525f81526060602082015281526020019060019003908161012f5790505b5090505f5b828110156102ed575f5f85858481811061017757610177610441565b90506020028101906101899190610455565b6101979060208101906102f4565b6001600160a01b03168686858181106101b2576101b2610441565b90506020028101906101c49190610455565b6101d2906040810190610473565b6040516101e09291906104bd565b5f604051808303815f865af19150503d805f8114610219576040519150601f19603f3d011682016040523d82523d5f602084013e61021e565b606091505b5091509150818061025f575085858481811061023c5761023c610441565b905060200281019061024e9190610455565b61025f9060408101906020016104cc565b6102af5760405162461bcd60e51b815260206004820152601760248201527f4d756c746963616c6c333a2063616c6c206661696c6564000000000000000000604482015260640160405180910390fd5b60405180604001604052808315158152602001828152508484815181106102d8576102d8610441565b6020908102919091010152505060010161015b565b5092915050565b5f60208284031215610304575f5ffd5b81356001600160a01b038116811461031a575f5ffd5b9392505050565b5f5f60208385031215610332575f5ffd5b823567ffffffffffffffff811115610348575f5ffd5b8301601f81018513610358575f5ffd5b803567ffffffffffffffff81111561036e575f5ffd5b8560208260051b8401011115610382575f5ffd5b6020919091019590945092505050565b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b8281101561042157603f198786030184528151805115158652602081015190506040602087015280518060408801528060208301606089015e5f606082890101526060601f19601f830116880101965050506020820191506020840193506001810190506103b8565b50929695505050505050565b634e487b7160e01b5f52604160045260245ffd5b634e487b7160e01b5f52603260045260245ffd5b5f8235605e19833603018112610469575f5ffd5b9190910192915050565b5f5f8335601e19843603018112610488575f5ffd5b83018035915067ffffffffffffffff8211156104a2575f5ffd5b6020019150368190038213156104b6575f5ffd5b9250929050565b818382375f9101908152919050565b5f602082840312156104dc575f5ffd5b8135801515811461031a575f5ffd",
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
	Bin: "0x60c060405234801561000f575f5ffd5b5060405161080138038061080183398101604081905261002e9161005c565b6001600160a01b039182166080521660a052610094565b6001600160a01b0381168114610059575f5ffd5b50565b5f5f6040838503121561006d575f5ffd5b825161007881610045565b602084015190925061008981610045565b809150509250929050565b60805160a0516107466100bb5f395f61021601525f8181608701526101da01526107465ff3fe608060405260043610610036575f3560e01c806347e1da2a146100415780638da5cb5b14610076578063b61d27f6146100c1575f5ffd5b3661003d57005b5f5ffd5b34801561004c575f5ffd5b5061006061005b36600461051e565b6100ed565b60405161006d9190610638565b60405180910390f35b348015610081575f5ffd5b506100a97f000000000000000000000000000000000000000000000000000000000000000081565b6040516001600160a01b03909116815260200161006d565b3480156100cc575f5ffd5b506100e06100db36600461069b565b6101cd565b60405161006d91906106e4565b6060835167ffffffffffffffff81111561010957610109610346565b60405190808252806020026020018201604052801561013c57816020015b60608152602001906001900390816101275790505b5090505f5b84518110156101c5576101a085828151811061015f5761015f6106fd565b6020026020010151858381518110610179576101796106fd565b6020026020010151858481518110610193576101936106fd565b60200260200101516101cd565b8282815181106101b2576101b26106fd565b6020908102919091010152600101610141565b509392505050565b6060336001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016148061028757506040516350609c7d60e01b81523360048201527f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316906350609c7d90602401602060405180830381865afa158015610263573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102879190610711565b6102c85760405162461bcd60e51b815260206004820152600e60248201526d1b9bdd08185d5d1a1bdc9a5e995960921b604482015260640160405180910390fd5b5f5f856001600160a01b031685856040516102e39190610730565b5f6040518083038185875af1925050503d805f811461031d576040519150601f19603f3d011682016040523d82523d5f602084013e610322565b606091505b509150915081610335576103358161033e565b95945050505050565b805160208201fd5b634e487b7160e01b5f52604160045260245ffd5b604051601f8201601f1916810167ffffffffffffffff8111828210171561038357610383610346565b604052919050565b5f67ffffffffffffffff8211156103a4576103a4610346565b5060051b60200190565b80356001600160a01b03811681146103c4575f5ffd5b919050565b5f82601f8301126103d8575f5ffd5b81356103eb6103e68261038b565b61035a565b8082825260208201915060208360051b86010192508583111561040c575f5ffd5b602085015b83811015610429578035835260209283019201610411565b5095945050505050565b5f82601f830112610442575f5ffd5b813567ffffffffffffffff81111561045c5761045c610346565b61046f601f8201601f191660200161035a565b818152846020838601011115610483575f5ffd5b816020850160208301375f918101602001919091529392505050565b5f82601f8301126104ae575f5ffd5b81356104bc6103e68261038b565b8082825260208201915060208360051b8601019250858311156104dd575f5ffd5b602085015b8381101561042957803567ffffffffffffffff811115610500575f5ffd5b61050f886020838a0101610433565b845250602092830192016104e2565b5f5f5f60608486031215610530575f5ffd5b833567ffffffffffffffff811115610546575f5ffd5b8401601f81018613610556575f5ffd5b80356105646103e68261038b565b8082825260208201915060208360051b850101925088831115610585575f5ffd5b6020840193505b828410156105ae5761059d846103ae565b82526020938401939091019061058c565b9550505050602084013567ffffffffffffffff8111156105cc575f5ffd5b6105d8868287016103c9565b925050604084013567ffffffffffffffff8111156105f4575f5ffd5b6106008682870161049f565b9150509250925092565b5f81518084528060208401602086015e5f602082860101526020601f19601f83011685010191505092915050565b5f602082016020835280845180835260408501915060408160051b8601019250602086015f5b8281101561068f57603f1987860301845261067a85835161060a565b9450602093840193919091019060010161065e565b50929695505050505050565b5f5f5f606084860312156106ad575f5ffd5b6106b6846103ae565b925060208401359150604084013567ffffffffffffffff8111156106d8575f5ffd5b61060086828701610433565b602081525f6106f6602083018461060a565b9392505050565b634e487b7160e01b5f52603260045260245ffd5b5f60208284031215610721575f5ffd5b815180151581146106f6575f5ffd5b5f82518060208501845e5f92019182525091905056",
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
	Bin: "0x6080604052348015600e575f5ffd5b5061117e8061001c5f395ff3fe608060405234801561000f575f5ffd5b5060043610610055575f3560e01c806338ed173914610059578063c45a015514610082578063c9c653961461009c578063d06ca61f146100af578063e6a43905146100c2575b5f5ffd5b61006c610067366004610881565b6100f2565b60405161007991906108ee565b60405180910390f35b305b6040516001600160a01b039091168152602001610079565b6100846100aa366004610930565b61041d565b61006c6100bd366004610961565b610523565b6100846100d0366004610930565b5f6020818152928152604080822090935290815220546001600160a01b031681565b6060814211156101495760405162461bcd60e51b815260206004820152601860248201527f556e69737761705632526f757465723a2045585049524544000000000000000060448201526064015b60405180910390fd5b610154878686610523565b9050858160018151811061016a5761016a6109a9565b602002602001015110156101d45760405162461bcd60e51b815260206004820152602b60248201527f556e69737761705632526f757465723a20494e53554646494349454e545f4f5560448201526a1514155517d05353d5539560aa1b6064820152608401610140565b5f5f5f87875f8181106101e9576101e96109a9565b90506020020160208101906101fe91906109bd565b6001600160a01b03166001600160a01b031681526020019081526020015f205f87876001818110610231576102316109a9565b905060200201602081019061024691906109bd565b6001600160a01b03908116825260208201929092526040015f9081205490911691508690869081610279576102796109a9565b905060200201602081019061028e91906109bd565b6040516323b872dd60e01b81523360048201526001600160a01b038381166024830152604482018b905291909116906323b872dd906064016020604051808303815f875af1925050508015610300575060408051601f3d908101601f191682019092526102fd918101906109dd565b60015b6103585760405162461bcd60e51b8152602060048201526024808201527f5472616e7366657248656c7065723a205452414e534645525f46524f4d5f46416044820152631253115160e21b6064820152608401610140565b50806001600160a01b031663f0fcc6bb8787600181811061037b5761037b6109a9565b905060200201602081019061039091906109bd565b846001815181106103a3576103a36109a9565b60209081029190910101516040516001600160e01b031960e085901b1681526001600160a01b039283166004820152602481019190915290871660448201526064015f604051808303815f87803b1580156103fc575f5ffd5b505af115801561040e573d5f5f3e3d5ffd5b50505050509695505050505050565b6001600160a01b038281165f9081526020818152604080832085851684529091528120549091161561048a5760405162461bcd60e51b8152602060048201526016602482015275556e697377617056323a20504149525f45584953545360501b6044820152606401610140565b828260405161049890610811565b6001600160a01b03928316815291166020820152604001604051809103905ff0801580156104c8573d5f5f3e3d5ffd5b506001600160a01b039384165f81815260208181526040808320968816835295815285822080549785166001600160a01b03199889168117909155828252868320938352929052939093208054909416909217909255919050565b6060600282146105755760405162461bcd60e51b815260206004820152601e60248201527f556e697377617056324c6962726172793a20494e56414c49445f5041544800006044820152606401610140565b5f5f5f5f86865f81811061058b5761058b6109a9565b90506020020160208101906105a091906109bd565b6001600160a01b03166001600160a01b031681526020019081526020015f205f868660018181106105d3576105d36109a9565b90506020020160208101906105e891906109bd565b6001600160a01b03908116825260208201929092526040015f205416630a30d8c78686600181811061061c5761061c6109a9565b905060200201602081019061063191906109bd565b6040516001600160e01b031960e084901b1681526001600160a01b0390911660048201526024016040805180830381865afa158015610672573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061069691906109fc565b91509150855f036106fd5760405162461bcd60e51b815260206004820152602b60248201527f556e697377617056324c6962726172793a20494e53554646494349454e545f4960448201526a1394155517d05353d5539560aa1b6064820152608401610140565b811580159061070b57508015155b6107685760405162461bcd60e51b815260206004820152602860248201527f556e697377617056324c6962726172793a20494e53554646494349454e545f4c604482015267495155494449545960c01b6064820152608401610140565b604080516002808252606082018352909160208301908036833701905050925085835f8151811061079b5761079b6109a9565b60209081029190910101526107b2866103e5610a32565b6107be836103e8610a32565b6107c89190610a4f565b816107d5886103e5610a32565b6107df9190610a32565b6107e99190610a62565b836001815181106107fc576107fc6109a9565b60200260200101818152505050509392505050565b6106fc80610a8283390190565b5f5f83601f84011261082e575f5ffd5b50813567ffffffffffffffff811115610845575f5ffd5b6020830191508360208260051b850101111561085f575f5ffd5b9250929050565b80356001600160a01b038116811461087c575f5ffd5b919050565b5f5f5f5f5f5f60a08789031215610896575f5ffd5b8635955060208701359450604087013567ffffffffffffffff8111156108ba575f5ffd5b6108c689828a0161081e565b90955093506108d9905060608801610866565b95989497509295919493608090920135925050565b602080825282518282018190525f918401906040840190835b81811015610925578351835260209384019390920191600101610907565b509095945050505050565b5f5f60408385031215610941575f5ffd5b61094a83610866565b915061095860208401610866565b90509250929050565b5f5f5f60408486031215610973575f5ffd5b83359250602084013567ffffffffffffffff811115610990575f5ffd5b61099c8682870161081e565b9497909650939450505050565b634e487b7160e01b5f52603260045260245ffd5b5f602082840312156109cd575f5ffd5b6109d682610866565b9392505050565b5f602082840312156109ed575f5ffd5b815180151581146109d6575f5ffd5b5f5f60408385031215610a0d575f5ffd5b505080516020909101519092909150565b634e487b7160e01b5f52601160045260245ffd5b8082028115828204841417610a4957610a49610a1e565b92915050565b80820180821115610a4957610a49610a1e565b5f82610a7c57634e487b7160e01b5f52601260045260245ffd5b50049056fe60c060405234801561000f575f5ffd5b506040516106fc3803806106fc83398101604081905261002e91610086565b806001600160a01b0316826001600160a01b03161061004e578082610051565b81815b6001600160a01b0390811660a05216608052506100b79050565b80516001600160a01b0381168114610081575f5ffd5b919050565b5f5f60408385031215610097575f5ffd5b6100a08361006b565b91506100ae6020840161006b565b90509250929050565b60805160a0516106106100ec5f395f81816101070152818161014a015261040801525f818160c8015261037501526106105ff3fe608060405234801561000f575f5ffd5b5060043610610060575f3560e01c80630902f1ac146100645780630a30d8c71461009b5780630dfe1681146100c3578063d21220a714610102578063f0fcc6bb14610129578063fff6cae91461013e575b5f5ffd5b5f8054604080516001600160701b038084168252600160701b90930490921660208301528101919091526060015b60405180910390f35b6100ae6100a936600461052a565b610146565b60408051928352602083019190915201610092565b6100ea7f000000000000000000000000000000000000000000000000000000000000000081565b6040516001600160a01b039091168152602001610092565b6100ea7f000000000000000000000000000000000000000000000000000000000000000081565b61013c61013736600461054a565b6101c7565b005b61013c61035e565b5f5f7f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316836001600160a01b03161461019b575f546001600160701b03600160701b8204811691166101b2565b5f546001600160701b0380821691600160701b9004165b6001600160701b039182169591169350915050565b815f036102295760405162461bcd60e51b815260206004820152602560248201527f556e697377617056323a20494e53554646494349454e545f4f55545055545f416044820152641353d5539560da1b60648201526084015b60405180910390fd5b5f5f61023485610146565b60405163a9059cbb60e01b81526001600160a01b038681166004830152602482018890529294509092509086169063a9059cbb906044016020604051808303815f875af1158015610287573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906102ab9190610583565b6102b3575f5ffd5b6102bb61035e565b5f5f6102c687610146565b90925090506102d583856105b6565b6102e1906103e86105b6565b816102ec86856105d3565b6102f8906103e56105b6565b610304876103e86105b6565b61030e91906105e6565b61031891906105b6565b10156103555760405162461bcd60e51b815260206004820152600c60248201526b556e697377617056323a204b60a01b6044820152606401610220565b50505050505050565b6040516370a0823160e01b81523060048201525f907f00000000000000000000000000000000000000000000000000000000000000006001600160a01b0316906370a0823190602401602060405180830381865afa1580156103c2573d5f5f3e3d5ffd5b505050506040513d601f19601f820116820180604052508101906103e691906105f9565b6040516370a0823160e01b81523060048201529091505f906001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016906370a0823190602401602060405180830381865afa15801561044d573d5f5f3e3d5ffd5b505050506040513d601f19601f8201168201806040525081019061047191906105f9565b90506001600160701b03821180159061049157506001600160701b038111155b6104d35760405162461bcd60e51b8152602060048201526013602482015272556e697377617056323a204f564552464c4f5760681b6044820152606401610220565b5f80546001600160e01b031916600160701b6001600160701b03938416026dffffffffffffffffffffffffffff19161792909116919091179055565b80356001600160a01b0381168114610525575f5ffd5b919050565b5f6020828403121561053a575f5ffd5b6105438261050f565b9392505050565b5f5f5f6060848603121561055c575f5ffd5b6105658461050f565b92506020840135915061057a6040850161050f565b90509250925092565b5f60208284031215610593575f5ffd5b81518015158114610543575f5ffd5b634e487b7160e01b5f52601160045260245ffd5b80820281158282048414176105cd576105cd6105a2565b92915050565b818103818111156105cd576105cd6105a2565b808201808211156105cd576105cd6105a2565b5f60208284031215610609575f5ffd5b505191905056",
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
	Bin: "0x60a060405234801561000f575f5ffd5b50604051610aca380380610aca83398101604081905261002e91610086565b81818180600361003e82826101d6565b50600461004b82826101d6565b50505060ff1660805250610294915050565b634e487b7160e01b5f52604160045260245ffd5b805160ff81168114610081575f5ffd5b919050565b5f5f60408385031215610097575f5ffd5b82516001600160401b038111156100ac575f5ffd5b8301601f810185136100bc575f5ffd5b80516001600160401b038111156100d5576100d561005d565b604051601f8201601f19908116603f011681016001600160401b03811182821017156101035761010361005d565b60405281815282820160200187101561011a575f5ffd5b8160208401602083015e5f6020838301015280945050505061013e60208401610071565b90509250929050565b600181811c9082168061015b57607f821691505b60208210810361017957634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156101d157828211156101d157805f5260205f20601f840160051c60208510156101aa57505f5b90810190601f840160051c035f5b818110156101cd575f838201556001016101b8565b5050505b505050565b81516001600160401b038111156101ef576101ef61005d565b610203816101fd8454610147565b8461017f565b6020601f821160018114610235575f831561021e5750848201515b5f19600385901b1c1916600184901b17845561028d565b5f84815260208120601f198516915b828110156102645787850151825560209485019460019092019101610244565b508482101561028157868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b60805161081e6102ac5f395f610117015261081e5ff3fe608060405234801561000f575f5ffd5b50600436106100a6575f3560e01c806340c10f191161006e57806340c10f191461014157806370a082311461015657806395d89b411461017e5780639dc29fac14610186578063a9059cbb14610199578063dd62ed3e146101ac575f5ffd5b806306fdde03146100aa578063095ea7b3146100c857806318160ddd146100eb57806323b872dd146100fd578063313ce56714610110575b5f5ffd5b6100b26101e4565b6040516100bf919061068a565b60405180910390f35b6100db6100d63660046106da565b610274565b60405190151581526020016100bf565b6002545b6040519081526020016100bf565b6100db61010b366004610702565b61028d565b60405160ff7f00000000000000000000000000000000000000000000000000000000000000001681526020016100bf565b61015461014f3660046106da565b6102b0565b005b6100ef61016436600461073c565b6001600160a01b03165f9081526020819052604090205490565b6100b26102be565b6101546101943660046106da565b6102cd565b6100db6101a73660046106da565b6102d7565b6100ef6101ba36600461075c565b6001600160a01b039182165f90815260016020908152604080832093909416825291909152205490565b6060600380546101f39061078d565b80601f016020809104026020016040519081016040528092919081815260200182805461021f9061078d565b801561026a5780601f106102415761010080835404028352916020019161026a565b820191905f5260205f20905b81548152906001019060200180831161024d57829003601f168201915b5050505050905090565b5f336102818185856102e4565b60019150505b92915050565b5f3361029a8582856102f6565b6102a5858585610377565b506001949350505050565b6102ba82826103d4565b5050565b6060600480546101f39061078d565b6102ba8282610408565b5f33610281818585610377565b6102f1838383600161043c565b505050565b6001600160a01b038381165f908152600160209081526040808320938616835292905220545f19811015610371578181101561036357604051637dc7a0d960e11b81526001600160a01b038416600482015260248101829052604481018390526064015b60405180910390fd5b61037184848484035f61043c565b50505050565b6001600160a01b0383166103a057604051634b637e8f60e11b81525f600482015260240161035a565b6001600160a01b0382166103c95760405163ec442f0560e01b81525f600482015260240161035a565b6102f183838361050e565b6001600160a01b0382166103fd5760405163ec442f0560e01b81525f600482015260240161035a565b6102ba5f838361050e565b6001600160a01b03821661043157604051634b637e8f60e11b81525f600482015260240161035a565b6102ba825f8361050e565b6001600160a01b0384166104655760405163e602df0560e01b81525f600482015260240161035a565b6001600160a01b03831661048e57604051634a1406b160e11b81525f600482015260240161035a565b6001600160a01b038085165f908152600160209081526040808320938716835292905220829055801561037157826001600160a01b0316846001600160a01b03167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b9258460405161050091815260200190565b60405180910390a350505050565b5f6001600160a01b038416158061052c57506001600160a01b038316155b6105405761053b6064836107d9565b610542565b5f5b9050801561055557610555843083610564565b610371848461056484866107f8565b6001600160a01b03831661058e578060025f828254610583919061080b565b909155506105fe9050565b6001600160a01b0383165f90815260208190526040902054818110156105e05760405163391434e360e21b81526001600160a01b0385166004820152602481018290526044810183905260640161035a565b6001600160a01b0384165f9081526020819052604090209082900390555b6001600160a01b03821661061a57600280548290039055610638565b6001600160a01b0382165f9081526020819052604090208054820190555b816001600160a01b0316836001600160a01b03167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8360405161067d91815260200190565b60405180910390a3505050565b602081525f82518060208401528060208501604085015e5f604082850101526040601f19601f83011684010191505092915050565b80356001600160a01b03811681146106d5575f5ffd5b919050565b5f5f604083850312156106eb575f5ffd5b6106f4836106bf565b946020939093013593505050565b5f5f5f60608486031215610714575f5ffd5b61071d846106bf565b925061072b602085016106bf565b929592945050506040919091013590565b5f6020828403121561074c575f5ffd5b610755826106bf565b9392505050565b5f5f6040838503121561076d575f5ffd5b610776836106bf565b9150610784602084016106bf565b90509250929050565b600181811c908216806107a157607f821691505b6020821081036107bf57634e487b7160e01b5f52602260045260245ffd5b50919050565b634e487b7160e01b5f52601160045260245ffd5b5f826107f357634e487b7160e01b5f52601260045260245ffd5b500490565b81810381811115610287576102876107c5565b80820180821115610287576102876107c556",
}

var TokenMetaData = bind.MetaData{
	ABI: "[{\"type\":\"constructor\",\"inputs\":[{\"name\":\"symbol_\",\"type\":\"string\",\"internalType\":\"string\"},{\"name\":\"decimals_\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"allowance\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"approve\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"balanceOf\",\"inputs\":[{\"name\":\"account\",\"type\":\"address\",\"internalType\":\"address\"}],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"burn\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"decimals\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint8\",\"internalType\":\"uint8\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"mint\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"amount\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"name\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"symbol\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"string\",\"internalType\":\"string\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"totalSupply\",\"inputs\":[],\"outputs\":[{\"name\":\"\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"stateMutability\":\"view\"},{\"type\":\"function\",\"name\":\"transfer\",\"inputs\":[{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"function\",\"name\":\"transferFrom\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"internalType\":\"uint256\"}],\"outputs\":[{\"name\":\"\",\"type\":\"bool\",\"internalType\":\"bool\"}],\"stateMutability\":\"nonpayable\"},{\"type\":\"event\",\"name\":\"Approval\",\"inputs\":[{\"name\":\"owner\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"spender\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"event\",\"name\":\"Transfer\",\"inputs\":[{\"name\":\"from\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"to\",\"type\":\"address\",\"indexed\":true,\"internalType\":\"address\"},{\"name\":\"value\",\"type\":\"uint256\",\"indexed\":false,\"internalType\":\"uint256\"}],\"anonymous\":false},{\"type\":\"error\",\"name\":\"ERC20InsufficientAllowance\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"allowance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InsufficientBalance\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"},{\"name\":\"balance\",\"type\":\"uint256\",\"internalType\":\"uint256\"},{\"name\":\"needed\",\"type\":\"uint256\",\"internalType\":\"uint256\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidApprover\",\"inputs\":[{\"name\":\"approver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidReceiver\",\"inputs\":[{\"name\":\"receiver\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSender\",\"inputs\":[{\"name\":\"sender\",\"type\":\"address\",\"internalType\":\"address\"}]},{\"type\":\"error\",\"name\":\"ERC20InvalidSpender\",\"inputs\":[{\"name\":\"spender\",\"type\":\"address\",\"internalType\":\"address\"}]}]",
	ID:  "Token",
	Bin: "0x60a060405234801561000f575f5ffd5b50604051610a35380380610a3583398101604081905261002e91610081565b8180600361003c82826101d1565b50600461004982826101d1565b50505060ff166080525061028f565b634e487b7160e01b5f52604160045260245ffd5b805160ff8116811461007c575f5ffd5b919050565b5f5f60408385031215610092575f5ffd5b82516001600160401b038111156100a7575f5ffd5b8301601f810185136100b7575f5ffd5b80516001600160401b038111156100d0576100d0610058565b604051601f8201601f19908116603f011681016001600160401b03811182821017156100fe576100fe610058565b604052818152828201602001871015610115575f5ffd5b8160208401602083015e5f602083830101528094505050506101396020840161006c565b90509250929050565b600181811c9082168061015657607f821691505b60208210810361017457634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156101cc57828211156101cc57805f5260205f20601f840160051c60208510156101a557505f5b90810190601f840160051c035f5b818110156101c8575f838201556001016101b3565b5050505b505050565b81516001600160401b038111156101ea576101ea610058565b6101fe816101f88454610142565b8461017a565b6020601f821160018114610230575f83156102195750848201515b5f19600385901b1c1916600184901b178455610288565b5f84815260208120601f198516915b8281101561025f578785015182556020948501946001909201910161023f565b508482101561027c57868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b60805161078e6102a75f395f610117015261078e5ff3fe608060405234801561000f575f5ffd5b50600436106100a6575f3560e01c806340c10f191161006e57806340c10f191461014157806370a082311461015657806395d89b411461017e5780639dc29fac14610186578063a9059cbb14610199578063dd62ed3e146101ac575f5ffd5b806306fdde03146100aa578063095ea7b3146100c857806318160ddd146100eb57806323b872dd146100fd578063313ce56714610110575b5f5ffd5b6100b26101e4565b6040516100bf9190610634565b60405180910390f35b6100db6100d6366004610684565b610274565b60405190151581526020016100bf565b6002545b6040519081526020016100bf565b6100db61010b3660046106ac565b61028d565b60405160ff7f00000000000000000000000000000000000000000000000000000000000000001681526020016100bf565b61015461014f366004610684565b6102b0565b005b6100ef6101643660046106e6565b6001600160a01b03165f9081526020819052604090205490565b6100b26102be565b610154610194366004610684565b6102cd565b6100db6101a7366004610684565b6102d7565b6100ef6101ba366004610706565b6001600160a01b039182165f90815260016020908152604080832093909416825291909152205490565b6060600380546101f390610737565b80601f016020809104026020016040519081016040528092919081815260200182805461021f90610737565b801561026a5780601f106102415761010080835404028352916020019161026a565b820191905f5260205f20905b81548152906001019060200180831161024d57829003601f168201915b5050505050905090565b5f336102818185856102e4565b60019150505b92915050565b5f3361029a8582856102f6565b6102a5858585610377565b506001949350505050565b6102ba82826103d4565b5050565b6060600480546101f390610737565b6102ba8282610408565b5f33610281818585610377565b6102f1838383600161043c565b505050565b6001600160a01b038381165f908152600160209081526040808320938616835292905220545f19811015610371578181101561036357604051637dc7a0d960e11b81526001600160a01b038416600482015260248101829052604481018390526064015b60405180910390fd5b61037184848484035f61043c565b50505050565b6001600160a01b0383166103a057604051634b637e8f60e11b81525f600482015260240161035a565b6001600160a01b0382166103c95760405163ec442f0560e01b81525f600482015260240161035a565b6102f183838361050e565b6001600160a01b0382166103fd5760405163ec442f0560e01b81525f600482015260240161035a565b6102ba5f838361050e565b6001600160a01b03821661043157604051634b637e8f60e11b81525f600482015260240161035a565b6102ba825f8361050e565b6001600160a01b0384166104655760405163e602df0560e01b81525f600482015260240161035a565b6001600160a01b03831661048e57604051634a1406b160e11b81525f600482015260240161035a565b6001600160a01b038085165f908152600160209081526040808320938716835292905220829055801561037157826001600160a01b0316846001600160a01b03167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b9258460405161050091815260200190565b60405180910390a350505050565b6001600160a01b038316610538578060025f82825461052d919061076f565b909155506105a89050565b6001600160a01b0383165f908152602081905260409020548181101561058a5760405163391434e360e21b81526001600160a01b0385166004820152602481018290526044810183905260640161035a565b6001600160a01b0384165f9081526020819052604090209082900390555b6001600160a01b0382166105c4576002805482900390556105e2565b6001600160a01b0382165f9081526020819052604090208054820190555b816001600160a01b0316836001600160a01b03167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8360405161062791815260200190565b60405180910390a3505050565b602081525f82518060208401528060208501604085015e5f604082850101526040601f19601f83011684010191505092915050565b80356001600160a01b038116811461067f575f5ffd5b919050565b5f5f60408385031215610695575f5ffd5b61069e83610669565b946020939093013593505050565b5f5f5f606084860312156106be575f5ffd5b6106c784610669565b92506106d560208501610669565b929592945050506040919091013590565b5f602082840312156106f6575f5ffd5b6106ff82610669565b9392505050565b5f5f60408385031215610717575f5ffd5b61072083610669565b915061072e60208401610669565b90509250929050565b600181811c9082168061074b57607f821691505b60208210810361076957634e487b7160e01b5f52602260045260245ffd5b50919050565b8082018082111561028757634e487b7160e01b5f52601160045260245ffd",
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
	Bin: "0x60a060405234801561000f575f5ffd5b506040805180820190915260048152630ae8aa8960e31b602082015260128180600361003b82826100fa565b50600461004882826100fa565b50505060ff16608052506101b8565b634e487b7160e01b5f52604160045260245ffd5b600181811c9082168061007f57607f821691505b60208210810361009d57634e487b7160e01b5f52602260045260245ffd5b50919050565b601f8211156100f557828211156100f557805f5260205f20601f840160051c60208510156100ce57505f5b90810190601f840160051c035f5b818110156100f1575f838201556001016100dc565b5050505b505050565b81516001600160401b0381111561011357610113610057565b61012781610121845461006b565b846100a3565b6020601f821160018114610159575f83156101425750848201515b5f19600385901b1c1916600184901b1784556101b1565b5f84815260208120601f198516915b828110156101885787850151825560209485019460019092019101610168565b50848210156101a557868401515f19600387901b60f8161c191681555b505060018360011b0184555b5050505050565b6080516109836101d05f395f61019d01526109835ff3fe6080604052600436106100c2575f3560e01c806340c10f191161007c5780639dc29fac116100575780639dc29fac1461022e578063a9059cbb1461024d578063d0e30db01461026c578063dd62ed3e14610274575f5ffd5b806340c10f19146101c757806370a08231146101e657806395d89b411461021a575f5ffd5b806306fdde03146100d5578063095ea7b3146100ff57806318160ddd1461012e57806323b872dd1461014c5780632e1a7d4d1461016b578063313ce5671461018a575f5ffd5b366100d1576100cf6102b8565b005b5f5ffd5b3480156100e0575f5ffd5b506100e96102f9565b6040516100f69190610812565b60405180910390f35b34801561010a575f5ffd5b5061011e610119366004610862565b610389565b60405190151581526020016100f6565b348015610139575f5ffd5b506002545b6040519081526020016100f6565b348015610157575f5ffd5b5061011e61016636600461088a565b6103a2565b348015610176575f5ffd5b506100cf6101853660046108c4565b6103c5565b348015610195575f5ffd5b5060405160ff7f00000000000000000000000000000000000000000000000000000000000000001681526020016100f6565b3480156101d2575f5ffd5b506100cf6101e1366004610862565b61049b565b3480156101f1575f5ffd5b5061013e6102003660046108db565b6001600160a01b03165f9081526020819052604090205490565b348015610225575f5ffd5b506100e96104a5565b348015610239575f5ffd5b506100cf610248366004610862565b6104b4565b348015610258575f5ffd5b5061011e610267366004610862565b6104be565b6100cf6102b8565b34801561027f575f5ffd5b5061013e61028e3660046108fb565b6001600160a01b039182165f90815260016020908152604080832093909416825291909152205490565b6102c233346104cb565b60405134815233907fe1fffcc4923d04b559f4d29a8bfc6cda04eb5b0d3c460751c2402c5c5cc9109c9060200160405180910390a2565b6060600380546103089061092c565b80601f01602080910402602001604051908101604052809291908181526020018280546103349061092c565b801561037f5780601f106103565761010080835404028352916020019161037f565b820191905f5260205f20905b81548152906001019060200180831161036257829003601f168201915b5050505050905090565b5f336103968185856104ff565b60019150505b92915050565b5f336103af858285610511565b6103ba85858561058d565b506001949350505050565b6103cf33826105ea565b60405181815233907f7fcf532c15f0a6db0bd6d0e038bea71d30d808c7d98cb3bf7268a95bf5081b659060200160405180910390a26040515f9033908290849082818181858883f193505050503d805f8114610446576040519150601f19603f3d011682016040523d82523d5f602084013e61044b565b606091505b50509050806104975760405162461bcd60e51b815260206004820152601360248201527215d155120e88195d1a195c881c99599d5cd959606a1b60448201526064015b60405180910390fd5b5050565b61049782826104cb565b6060600480546103089061092c565b61049782826105ea565b5f3361039681858561058d565b6001600160a01b0382166104f45760405163ec442f0560e01b81525f600482015260240161048e565b6104975f838361061a565b61050c8383836001610740565b505050565b6001600160a01b038381165f908152600160209081526040808320938616835292905220545f19811015610587578181101561057957604051637dc7a0d960e11b81526001600160a01b0384166004820152602481018290526044810183905260640161048e565b61058784848484035f610740565b50505050565b6001600160a01b0383166105b657604051634b637e8f60e11b81525f600482015260240161048e565b6001600160a01b0382166105df5760405163ec442f0560e01b81525f600482015260240161048e565b61050c83838361061a565b6001600160a01b03821661061357604051634b637e8f60e11b81525f600482015260240161048e565b610497825f835b6001600160a01b038316610644578060025f8282546106399190610964565b909155506106b49050565b6001600160a01b0383165f90815260208190526040902054818110156106965760405163391434e360e21b81526001600160a01b0385166004820152602481018290526044810183905260640161048e565b6001600160a01b0384165f9081526020819052604090209082900390555b6001600160a01b0382166106d0576002805482900390556106ee565b6001600160a01b0382165f9081526020819052604090208054820190555b816001600160a01b0316836001600160a01b03167fddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef8360405161073391815260200190565b60405180910390a3505050565b6001600160a01b0384166107695760405163e602df0560e01b81525f600482015260240161048e565b6001600160a01b03831661079257604051634a1406b160e11b81525f600482015260240161048e565b6001600160a01b038085165f908152600160209081526040808320938716835292905220829055801561058757826001600160a01b0316846001600160a01b03167f8c5be1e5ebec7d5bd14f71427d1e84f3dd0314c0f7b2291e5b200ac8c7c3b9258460405161080491815260200190565b60405180910390a350505050565b602081525f82518060208401528060208501604085015e5f604082850101526040601f19601f83011684010191505092915050565b80356001600160a01b038116811461085d575f5ffd5b919050565b5f5f60408385031215610873575f5ffd5b61087c83610847565b946020939093013593505050565b5f5f5f6060848603121561089c575f5ffd5b6108a584610847565b92506108b360208501610847565b929592945050506040919091013590565b5f602082840312156108d4575f5ffd5b5035919050565b5f602082840312156108eb575f5ffd5b6108f482610847565b9392505050565b5f5f6040838503121561090c575f5ffd5b61091583610847565b915061092360208401610847565b90509250929050565b600181811c9082168061094057607f821691505b60208210810361095e57634e487b7160e01b5f52602260045260245ffd5b50919050565b8082018082111561039c57634e487b7160e01b5f52601160045260245ffd",
}
