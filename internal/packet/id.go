package packet

import (
	"crypto/rand"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/oklog/ulid/v2"
)

// Ids are opaque to callers, who store them: the formats never change.
const (
	packetPrefix = "pk_"
	recordPrefix = "rc_"
	walletPrefix = "wl_"
	entryPrefix  = "en_"
	eventPrefix  = "ev_"
)

// ID names a packet. It holds a ULID: its 80 random bits make it unguessable,
// and its leading time keeps the index compact.
type ID string

// NewID makes the id of a new packet.
func NewID() ID {
	return ID(packetPrefix + ulid.MustNew(ulid.Now(), rand.Reader).String())
}

// ParseID reads a packet's id, ignoring the spaces that pasting adds.
func ParseID(text string) (ID, bool) {
	text = strings.TrimSpace(text)
	body, prefixed := strings.CutPrefix(text, packetPrefix)
	if _, err := ulid.ParseStrict(body); !prefixed || err != nil {
		return "", false
	}
	return ID(text), true
}

// PublicID is the packet's id as plain text, like every other object's.
func (t *Terms) PublicID() string { return string(t.ID) }

func (id ID) body() string { return string(id[len(packetPrefix):]) }

// RecordID is the id of the record in a seat.
func (id ID) RecordID(seat int) string {
	return recordPrefix + id.body() + "_" + strconv.Itoa(seat)
}

// ID names the record.
func (r *Record) ID() string { return r.Packet.ID.RecordID(r.Seat) }

// ParseRecordID reads a record's id.
func ParseRecordID(text string) (id ID, seat int, ok bool) {
	text = strings.TrimSpace(text)
	body, seatText, _ := strings.Cut(strings.TrimPrefix(text, recordPrefix), "_")
	id, ok = ParseID(packetPrefix + body)
	seat, err := strconv.Atoi(seatText)
	if !ok || err != nil || seat < 0 || seat >= MaxCount || id.RecordID(seat) != text {
		return "", 0, false
	}
	return id, seat, true
}

// ID names the wallet.
func (a Account) ID() string {
	return walletPrefix + base64.RawURLEncoding.EncodeToString([]byte(a.Key()))
}

// ParseWalletID reads a wallet's id.
func ParseWalletID(text string) (Account, bool) {
	text = strings.TrimSpace(text)
	key, decodeErr := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(text, walletPrefix))
	currency, userID, _ := strings.Cut(string(key), accountSeparator)
	currency, currencyErr := CleanCurrency(currency)
	account := Account{userID, currency}
	if firstError(decodeErr, currencyErr, CheckName("id", userID)) != nil || account.ID() != text {
		return Account{}, false
	}
	return account, true
}

// GrabEntryID is the id of the entry that credits a record. It differs from the
// record's, since clients cache objects by id.
func GrabEntryID(r *Record) string { return entryPrefix + r.ID()[len(recordPrefix):] }

// EntryID is the id of any other entry.
func EntryID(key int64) string { return entryPrefix + strconv.FormatInt(key, 10) }

// ID names the event. It follows from what happened, so it is the same in every delivery.
func (e *Event) ID() string {
	id := eventPrefix + e.Packet.ID.body() + strings.ToLower(strings.TrimPrefix(string(e.Kind), "PACKET"))
	if e.Record != nil {
		id += "_" + strconv.Itoa(e.Record.Seat)
	}
	return id
}
