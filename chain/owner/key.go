package owner

import (
	"crypto/ecdsa"
	"fmt"

	"zqagent/chain"
)

// The owner's secrets are no settings, so that the running agent never reads them.
const (
	KeyVariable      = "OWNER_PRIVATE_KEY"
	PasswordVariable = "OWNER_KEYSTORE_PASSWORD"
)

// ReadKey returns the owner's key: from the keystore file if one is named, and
// otherwise from the environment. askPassword serves where no variable does.
func ReadKey(
	getenv func(string) string, keystore string, askPassword func() (string, error),
) (*ecdsa.PrivateKey, error) {
	if keystore == "" {
		return readPlainKey(getenv)
	}
	password, origin, err := readSecret(getenv, PasswordVariable)
	if err == nil && origin == "" {
		password, err = askPassword()
	}
	if err != nil {
		return nil, err
	}
	key, err := chain.ReadKeystore(keystore, password)
	if err != nil {
		return nil, fmt.Errorf("--keystore: %w", err)
	}
	return key, nil
}

func readPlainKey(getenv func(string) string) (*ecdsa.PrivateKey, error) {
	text, origin, err := readSecret(getenv, KeyVariable)
	if err != nil {
		return nil, err
	}
	if origin == "" {
		return nil, fmt.Errorf("this needs the owner's key; set %s or %[1]s_FILE, give --keystore, "+
			"or sign elsewhere with --browser, --safe FILE or --unsigned", KeyVariable)
	}
	key, err := chain.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	return key, nil
}

// readSecret reads a variable or its _FILE form, and returns which was set.
func readSecret(getenv func(string) string, name string) (secret, origin string, err error) {
	value, path := getenv(name), getenv(name+"_FILE")
	switch {
	case value != "" && path != "":
		return "", "", fmt.Errorf("%s and %[1]s_FILE are both set; keep one", name)
	case value != "":
		return value, name, nil
	case path == "":
		return "", "", nil
	}
	if secret, err = chain.ReadSecret(path); err != nil {
		err = fmt.Errorf("%s_FILE: %w", name, err)
	}
	return secret, name + "_FILE", err
}
