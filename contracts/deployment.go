package contracts

import (
	"slices"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// FactoryCode is the first of a deployment's two transactions: the code that creates its factory.
func FactoryCode(settings Settings) []byte {
	arguments := NewFactory().PackConstructor(settings, crypto.Keccak256Hash(vaultCode()))
	return append(common.FromHex(FactoryMetaData.Bin), arguments...)
}

// InstallCall is the second: the call to the factory that adds the vault's code, and makes the vault.
func InstallCall() []byte { return NewFactory().PackInstall(vaultCode()) }

func vaultCode() []byte { return common.FromHex(VaultMetaData.Bin) }

// Addresses says where a factory puts its other contracts. It follows the order in which the
// constructors create them, and EIP-1167's clone.
func Addresses(factory common.Address) (manager, intent, vault common.Address) {
	manager = crypto.CreateAddress(factory, 1)
	code := append(vaultCode(), common.LeftPadBytes(manager[:], common.HashLength)...)
	implementation := crypto.CreateAddress2(factory, common.Hash{}, crypto.Keccak256(code))
	clone := slices.Concat(common.FromHex("3d602d80600a3d3981f3363d3d373d3d3d363d73"),
		implementation[:], common.FromHex("5af43d82803e903d91602b57fd5bf3"))
	vault = crypto.CreateAddress2(factory, common.Hash{}, crypto.Keccak256(clone))
	return manager, crypto.CreateAddress(manager, 1), vault
}

// DecodeListing reads a listing of either version. The first has no deviation, which then reads as 0.
func (m *PermissionManager) DecodeListing(answer []byte) (Listing, error) {
	return m.UnpackListing(append(slices.Clone(answer), make([]byte, common.HashLength)...))
}
