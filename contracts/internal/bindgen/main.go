// Command bindgen compiles the contracts and writes their Go bindings, with only the wrappers
// that the module's code mentions. It runs in the contracts folder, after "npm ci".
package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ethereum/go-ethereum/accounts/abi/abigen"
	"github.com/tidwall/gjson"
)

// contract names one of forge's artifacts.
type contract struct {
	source, name string
	deployed     bool // by Go code, which then needs its bytecode
}

type binding struct {
	file, pkg string
	contracts []contract
}

var bindings = []binding{
	{"bindings.gen.go", "contracts", []contract{
		{"Reverts", "Reverts", false},
		{"Factory", "Factory", true},
		{"PermissionManager", "PermissionManager", false},
		{"SwapIntent", "SwapIntent", false},
		{"Vault", "Vault", true},
	}},
	{"../chain/route/bindings.gen.go", "route", []contract{
		{"PathAdapter", "PathAdapter", true},
		{"TransferProbe", "TransferProbe", true},
	}},
	{"../internal/testing/lookalike/bindings.gen.go", "lookalike", []contract{
		{"Lookalike", "RollupSystem", true},
		{"Lookalike", "SteadyFeed", true},
	}},
	{"dev/bindings.gen.go", "dev", []contract{
		{"Exchange", "Pool", false},
		{"Exchange", "Router", true},
		{"FeeLender", "FeeLender", true},
		{"Feed", "Feed", true},
		{"Feed", "FeedProxy", true},
		{"Mover", "Mover", true},
		{"Multicall", "Multicall", true},
		{"PlainVault", "PlainVault", true},
		{"Tokens", "TaxToken", true},
		{"Tokens", "Token", true},
		{"Tokens", "WETH", true},
	}},
}

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if the bindings are stale")
	flag.Parse()
	if err := run(*check); err != nil {
		fmt.Fprintln(os.Stderr, "bindgen:", err)
		os.Exit(1)
	}
}

func run(check bool) error {
	if output, err := exec.Command("./forge.sh", "build", "src", "dev").CombinedOutput(); err != nil {
		return fmt.Errorf("forge build: %w\n%s", err, output)
	}
	used, err := readMentions("..")
	if err != nil {
		return err
	}
	for _, b := range bindings {
		code, err := b.generate(used)
		if err != nil {
			return fmt.Errorf("%s: %w", b.file, err)
		}
		if !check {
			if err := os.WriteFile(b.file, code, 0o644); err != nil {
				return err
			}
		} else if committed, err := os.ReadFile(b.file); err != nil || !bytes.Equal(committed, code) {
			return fmt.Errorf("%s is stale; run \"go generate ./contracts/...\"", filepath.Join("contracts", b.file))
		}
	}
	return nil
}

func (b binding) generate(used mentions) ([]byte, error) {
	var names, abis, bytecodes []string
	// The placeholders give each contract the id that bind's deployer looks it up by.
	ids := make(map[string]string)
	for _, c := range b.contracts {
		artifact, err := os.ReadFile(filepath.Join("out", c.source+".sol", c.name+".json"))
		if err != nil {
			return nil, err
		}
		bytecode := ""
		if c.deployed {
			bytecode = strings.TrimPrefix(gjson.GetBytes(artifact, "bytecode.object").Str, "0x")
		}
		ids[c.name] = c.name
		names, bytecodes = append(names, c.name), append(bytecodes, bytecode)
		abis = append(abis, gjson.GetBytes(artifact, "abi|@ugly").Raw)
	}
	code, err := abigen.BindV2(names, abis, bytecodes, b.pkg, ids, nil)
	if err != nil {
		return nil, err
	}
	return prune(code, filepath.Join("../contracts", filepath.Dir(b.file)), used)
}
