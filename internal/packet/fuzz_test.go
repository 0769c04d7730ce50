package packet

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

func FuzzParseAmount(f *testing.F) {
	for _, seed := range []string{"1990", " １９９０ ", "19.90", "-1", "1e3", "1,990", ".", "007", "1000000000001", "99999999999999999999.9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		amount, err := ParseAmount(text)
		if err != nil {
			require.Equal(t, BadUserInput, CodeOf(err))
			return
		}
		require.True(t, amount >= 0 && amount <= MaxAmount)
		digits := strings.TrimLeft(strings.TrimSpace(norm.NFKC.String(text)), "0")
		require.Equal(t, digits, strings.TrimLeft(strconv.FormatInt(amount, 10), "0"))
	})
}

// Each object has one id, and each id names one kind of object.
func FuzzParseIDs(f *testing.F) {
	id := ID("pk_01MBB8XKBSY8KTDNEKM238MWBT")
	for _, seed := range []string{string(id), id.RecordID(7), id.RecordID(-1), Account{"安", "CNY"}.ID(), "wl_", "rc__", "pk_\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var spellings []string
		if id, ok := ParseID(text); ok {
			require.NoError(t, CheckName("id", string(id)))
			spellings = append(spellings, string(id))
		}
		if id, seat, ok := ParseRecordID(text); ok {
			require.True(t, seat >= 0 && seat < MaxCount)
			spellings = append(spellings, id.RecordID(seat))
		}
		if account, ok := ParseWalletID(text); ok {
			require.NoError(t, CheckName("id", account.UserID))
			spellings = append(spellings, account.ID())
		}
		if len(spellings) > 0 {
			require.Equal(t, []string{strings.TrimSpace(text)}, spellings)
		}
	})
}

func FuzzWalletIDsRoundTrip(f *testing.F) {
	f.Add("ann", " sku-ｉｐｈｏｎｅ ")
	f.Add("42", "ǰß")
	f.Fuzz(func(t *testing.T, userID, typed string) {
		currency, err := CleanCurrency(typed)
		if err != nil || CheckName("userId", userID) != nil {
			return
		}
		parsed, ok := ParseWalletID(Account{userID, currency}.ID())
		require.True(t, ok)
		require.Equal(t, Account{userID, currency}, parsed)
	})
}

func FuzzParseCursor(f *testing.F) {
	f.Add("ZQAC", int64(0), int64(1))
	f.Add("", int64(1_800_000_000_000_000), int64(-1<<63))
	f.Add("Zf____________8", int64(-1), int64(0))
	f.Fuzz(func(t *testing.T, text string, at, key int64) {
		if cursor, err := ParseCursor(EventListing, text); err == nil {
			require.Equal(t, strings.TrimSpace(text), cursor.String())
		} else {
			require.Equal(t, BadUserInput, CodeOf(err))
		}
		made := Cursor{EntryListing, at, key}
		parsed, err := ParseCursor(EntryListing, made.String())
		require.NoError(t, err)
		require.Equal(t, made, parsed)
		_, err = ParseCursor(PacketListing, made.String())
		require.Error(t, err)
	})
}
