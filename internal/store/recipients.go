package store

import (
	"context"
	"database/sql"
	"strings"

	"hongbao/internal/packet"
)

// RecipientSeparator joins a packet's recipients: no user id holds one.
const RecipientSeparator = "\n"

var selectRecipients = NewStatement(`SELECT id, user_ids FROM recipient_lists WHERE id = ANY(ARRAY(SELECT r.id FROM {rows}))`,
	Int("id", func(p *packet.Packet) int64 { return p.Key }))

// Recipients reads the sorted list of each exclusive packet.
func (s Session) Recipients(ctx context.Context, packets []*packet.Packet) ([][]string, error) {
	found := make(map[int64]string, len(packets))
	err := s.Query(ctx, selectRecipients.With(packets), func(rows *sql.Rows) error {
		var key int64
		var joined string
		err := rows.Scan(&key, &joined)
		found[key] = joined
		return err
	})
	if err != nil {
		return nil, err
	}
	lists := make([][]string, len(packets))
	for i, p := range packets {
		if found[p.Key] == "" {
			return nil, missing("recipient list", p.Key)
		}
		lists[i] = strings.Split(found[p.Key], RecipientSeparator)
	}
	return lists, nil
}
