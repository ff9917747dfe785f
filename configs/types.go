package configs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"zqagent/internal/errs"
	"zqagent/internal/lists"
	"zqagent/internal/redact"
	"zqagent/trade"
)

// ErrInvalid matches every error of this package: a setting must be changed.
var ErrInvalid = errors.New("invalid configuration")

// invalid returns the error for one setting. origin may be empty.
func invalid(key, origin, format string, args ...any) error {
	if origin != "" {
		key += " (" + origin + ")"
	}
	return errs.Reword(key+": "+fmt.Sprintf(format, args...), ErrInvalid)
}

// Invalid returns the error for a fault that a caller found in a setting, naming where the
// setting came from. The error matches ErrInvalid.
func (c *Config) Invalid(key, format string, args ...any) error {
	return invalid(key, c.origins[key], format, args...)
}

// Secret is text that prints and marshals masked.
type Secret string

// Reveal returns the text itself.
func (s Secret) Reveal() string { return string(s) }

// String returns a mask, or nothing for an empty secret.
func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return redact.Mask
}

// Format masks the secret under every verb.
func (s Secret) Format(f fmt.State, _ rune) { fmt.Fprint(f, s.String()) }

// MarshalText writes the mask.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Path names a file or folder. One given in a file is relative to that file.
type Path string

// Decimal is a plain number, not negative, kept as written so that it stays exact.
type Decimal string

// In returns the number as whole tokens of a currency. It fails when the
// currency has too few decimals.
func (d Decimal) In(c trade.Currency) (trade.Amount, error) { return c.Parse(string(d)) }

// Float estimates the number.
func (d Decimal) Float() float64 {
	estimate, _ := strconv.ParseFloat(string(d), 64) // Load has checked it; unset is 0
	return estimate
}

// Stake returns what one buy spends, once the base's decimals are known.
func (c *Config) Stake(base trade.Currency) (trade.Amount, error) {
	stake, err := c.Trading.StakeAmount.In(base)
	if err != nil {
		return trade.Amount{}, c.Invalid("trading.stake_amount", "%v", err)
	}
	return stake, nil
}

// Wallet returns what a dry run or a backtest starts with: dry_run_wallet, or else so many stakes.
func (c *Config) Wallet(base trade.Currency, stakes int) (trade.Amount, error) {
	if c.DryRunWallet == "" {
		stake, err := c.Stake(base)
		if err != nil {
			return trade.Amount{}, err
		}
		return stake.MulBpsDown(stakes * 10_000), nil
	}
	wallet, err := c.DryRunWallet.In(base)
	if err != nil {
		return trade.Amount{}, c.Invalid("dry_run_wallet", "%v", err)
	}
	return wallet, nil
}

// NodeURLs reveals rpc_url.
func (c *Config) NodeURLs() []string { return lists.Map(c.RPCURLs, Secret.Reveal) }

// pathWords are long enough to pass for keys, but are the same in everyone's
// webhook and would be masked in every sentence that has them.
var pathWords = []string{"webhooks", "services", "heartbeat"}

// Secrets lists what must never be shown, for redact.New: keys, passwords, and
// the parts of URLs that may be either, at any depth.
func (c *Config) Secrets() []string {
	var secrets []string
	for _, s := range settings {
		secrets = append(secrets, secretsIn(s, c.field(s))...)
	}
	for _, server := range c.LLM.MCP {
		secrets = append(secrets, server.secrets()...)
	}
	for _, key := range c.fileKeys {
		if !redact.PlaceholderKey(key.Reveal()) {
			secrets = append(secrets, key.Reveal())
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

func secretsIn(s setting, v reflect.Value) (secrets []string) {
	switch {
	case v.IsZero():
	case s.typ == reflect.TypeFor[[]Variable](): // they are judged with their server's arguments
	case s.typ == reflect.TypeFor[[]Header]():
		return redact.HeaderSecrets(Reveal(v.Interface().([]Header)))
	case v.Kind() == reflect.Pointer:
		return secretsIn(s, v.Elem())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			secrets = append(secrets, secretsIn(s, v.Index(i))...)
		}
	case v.Kind() == reflect.Struct:
		for _, part := range settingsOf(v.Type(), "", nil) {
			secrets = append(secrets, secretsIn(part, v.FieldByIndex(part.index))...)
		}
	case s.isURL():
		return slices.DeleteFunc(redact.URLSecrets(v.String()), func(part string) bool {
			return slices.Contains(pathWords, part) && strings.Contains(v.String(), "/"+part+"/")
		})
	case strings.HasSuffix(s.key, "api_key") && redact.PlaceholderKey(v.String()):
	case s.secret:
		return []string{v.String()}
	}
	return secrets
}
