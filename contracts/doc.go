// Package contracts holds the Go bindings of the vault's contracts, whose
// source is in src. FactoryCode and InstallCall deploy them all, and Reverts lists every
// reason for which they revert. docs/vault.md says what they guarantee.
//
// They are the second version. The first vault, which earlier releases deployed, has a subset of
// their functions and events, so the same bindings serve both.
//
// The bindings hold only the wrappers that the module uses. To get another, call it
// (PackName, UnpackName or UnpackNameEvent) and run "go generate ./contracts/...".
package contracts

//go:generate go run ./internal/bindgen

// The routes that a listing can name, as PermissionManager numbers them.
const (
	RouteV2 uint8 = iota
	RouteV3SwapRouter
	RouteV3SwapRouter02
)

// DefaultToleranceBps is the maxSlippageBps to grant unless the owner chooses
// another. docs/vault.md has the replay of a crash from which it follows.
const DefaultToleranceBps = 300

// DefaultLossBudgetBps is the share of a vault that its loss budget is, unless the owner sets another.
const DefaultLossBudgetBps = 500
