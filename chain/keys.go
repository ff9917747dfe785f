package chain

import (
	"crypto/ecdsa"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"zqagent/internal/textfile"

	"github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/google/uuid"
)

// No error in this file quotes a key, a password or a file's content.

// ErrWrongPassword means that a keystore file did not open with the password.
var ErrWrongPassword = errors.New("the password does not open the keystore file")

const (
	keyDigits    = 64
	fileBytesMax = 64 << 10
	// These bound what opening a file may cost: four times the standard scrypt
	// setting, which is a gigabyte, and some seconds of PBKDF2.
	scryptWorkMax   = 4 * keystore.StandardScryptN * 8
	pbkdf2RoundsMax = 10_000_000
)

// ParseKey reads a key of 64 hex digits, with or without 0x, quotes or white space
// around it.
func ParseKey(text string) (*ecdsa.PrivateKey, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.Trim(text, "\ufeff \t\r\n\"'")), "0x")
	raw, err := hex.DecodeString(digits)
	switch {
	case len(strings.Fields(digits)) >= 12:
		return nil, errors.New("the private key looks like a seed phrase; give one account's key, as 64 hex digits")
	case err == nil && len(raw) == common.AddressLength:
		return nil, errors.New("the private key looks like an address; give the account's key, as 64 hex digits")
	case len(digits) != keyDigits:
		return nil, fmt.Errorf("the private key has %d characters; it must be %d hex digits, "+
			"with or without 0x", len(digits), keyDigits)
	case err != nil:
		return nil, errors.New("the private key has a character that is no hex digit; copy it again")
	}
	key, err := crypto.ToECDSA(raw)
	if err != nil {
		return nil, errors.New("the private key is zero or too large to be one; make a new one with `zqagent key new`")
	}
	return key, nil
}

// ReadKeystore decrypts a keystore file of version 3.
func ReadKeystore(path, password string) (*ecdsa.PrivateKey, error) {
	content, err := readSmall(path, "keystore file")
	if err != nil {
		return nil, err
	}
	return decryptKeystore([]byte(content), password)
}

// KeystoreAddress returns the address that a keystore file says it holds, which
// needs no password.
func KeystoreAddress(path string) (common.Address, error) {
	content, err := readSmall(path, "keystore file")
	if err != nil {
		return common.Address{}, err
	}
	var file struct{ Address string }
	if json.Unmarshal([]byte(content), &file) != nil {
		return common.Address{}, errDamaged
	}
	if !common.IsHexAddress(file.Address) {
		return common.Address{}, errors.New("the keystore file does not state its address; give the address itself")
	}
	return common.HexToAddress(file.Address), nil
}

// ReadSecret returns the key or password in a file, without its line ending.
func ReadSecret(path string) (string, error) {
	content, err := readSmall(path, "secret's file")
	return strings.TrimRight(content, "\n"), err
}

func readSmall(path, what string) (string, error) {
	text, err := textfile.Read(path, fileBytesMax)
	if err != nil {
		return "", fmt.Errorf("the %s cannot be read: %w; check its path", what, err)
	}
	return text, nil
}

var errDamaged = errors.New("the file is not a keystore file of version 3, or is damaged; restore it from a backup")

// decryptKeystore opens the content of a keystore file of version 3.
func decryptKeystore(content []byte, password string) (key *ecdsa.PrivateKey, err error) {
	text, err := textfile.Decode(content)
	var file struct {
		Version int
		Crypto  struct {
			KDFParams struct{ N, R, P, C, DKLen float64 }
		}
	}
	if err != nil || json.Unmarshal([]byte(text), &file) != nil || file.Version != 3 {
		return nil, errDamaged
	}
	if p := file.Crypto.KDFParams; p.N*p.R*max(p.P, 1) > scryptWorkMax || p.C > pbkdf2RoundsMax || p.DKLen > 1024 {
		return nil, errors.New("the keystore file would take too much memory or time to open; " +
			"export the key again with standard settings")
	}
	// go-ethereum panics on a file that lacks a parameter.
	defer func() {
		if recover() != nil {
			key, err = nil, errDamaged
		}
	}()
	opened, err := keystore.DecryptKey([]byte(text), password)
	switch {
	case errors.Is(err, keystore.ErrDecrypt):
		return nil, fmt.Errorf("%w; check the password", ErrWrongPassword)
	case err != nil:
		return nil, errDamaged
	}
	return opened.PrivateKey, nil
}

// NewKeystore makes a key and writes it to a new keystore file that only its owner can
// read. It never overwrites a file. Encrypting takes 256 MB for about a second.
func NewKeystore(path, password string) (*ecdsa.PrivateKey, error) {
	return createKeystore(path, password, keystore.StandardScryptN)
}

func createKeystore(path, password string, scryptN int) (*ecdsa.PrivateKey, error) {
	if password == "" {
		return nil, errors.New("the password is empty, which would leave the key unprotected; choose one")
	}
	key, err := crypto.GenerateKey()
	if err != nil {
		return nil, fmt.Errorf("making a key: %w", err)
	}
	plain := &keystore.Key{Id: uuid.New(), Address: crypto.PubkeyToAddress(key.PublicKey), PrivateKey: key}
	content, err := keystore.EncryptKey(plain, password, scryptN, keystore.StandardScryptP)
	if err != nil {
		return nil, fmt.Errorf("encrypting the key: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, fmt.Errorf("making the keystore file's folder: %w; choose another path", err)
	}
	switch err := textfile.Create(path, content); {
	case errors.Is(err, fs.ErrExist):
		return nil, fmt.Errorf("%s: %w, and may hold a key that guards money; choose another path", path, fs.ErrExist)
	case err != nil:
		return nil, fmt.Errorf("writing the keystore file: %w; choose another path", err)
	}
	return key, nil
}
