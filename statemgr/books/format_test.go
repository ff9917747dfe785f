package books

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"zqagent/trade"
)

// storedFields returns what today's release stores for a vault with a balance.
func storedFields(t *testing.T) map[string]json.RawMessage {
	usdc := trade.Token{Currency: trade.Currency{Symbol: "USDC", Decimals: 6}}
	s := NewState(Identity{ChainID: 1, Base: usdc})
	require.NoError(t, s.Apply(new(Commit), &Counted{Token: usdc, Balance: usdc.Int(5)}))
	fields, err := s.encode(allChannels)
	require.NoError(t, err)
	fields[fieldSeq] = json.RawMessage("7")
	return fields
}

// asNewChannel pretends that a channel first appears in the next format.
func asNewChannel(t *testing.T, name string) {
	c := &channels[slices.IndexFunc(channels, func(c channel) bool { return c.name == name })]
	since := c.since
	c.since = Format + 1
	t.Cleanup(func() { c.since = since })
}

func TestANewChannelStartsFromItsDefaultAndAMissingOneIsCorrupt(t *testing.T) {
	fields := storedFields(t)
	delete(fields, "shadows")
	require.ErrorIs(t, new(State).decode(fields, Format+1), ErrCorrupt)

	asNewChannel(t, "shadows")
	var s State
	require.NoError(t, s.decode(fields, Format+1))
	require.Equal(t, map[string]*Shadow{}, s.Shadows)
	require.Equal(t, "0.000005 USDC", s.Holdings["USDC"].String())
}

func TestAMigrationRunsOnOlderFormatsOnlyAndKeepsTheOriginal(t *testing.T) {
	migrations[Format] = func(fields map[string]json.RawMessage) error {
		fields["holdings"] = json.RawMessage(`{"USDC": "9.000000 USDC"}`)
		return nil
	}
	defer delete(migrations, Format)

	var current, migrated, original State
	require.NoError(t, current.Decode(storedFields(t)))
	require.Nil(t, current.Original())

	require.NoError(t, migrated.decode(storedFields(t), Format+1))
	require.Equal(t, "9 USDC", migrated.Holdings["USDC"].String())
	fields, err := (&Commit{State: &migrated}).ChangedFields()
	require.NoError(t, err)
	require.Len(t, fields, len(channels)+2, "the next commit stores every channel, and the format")
	require.NoError(t, original.UnmarshalJSON(migrated.Original()))
	require.Equal(t, current, original)
}
