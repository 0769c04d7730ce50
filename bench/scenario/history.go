package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"hongbao/bench/load"
)

const (
	historyShares = 100
	quietPackets  = 10
	maxPageSize   = 1000
)

// history is stored data to read from. It is written through the API, on untuned inputs.
type history struct {
	// large is one sold-out packet, and small are many, of historyShares each.
	large packet
	small []packet
	// The regular has a share of every small packet added since they were named; the casual user has one record.
	regular, casual string
	sender          string
	recordID        string
	// The cursors point at the middle of the large packet's records and as deep into the events.
	recordsCursor, eventsCursor string
}

// extend stores a new large packet and more small ones, all sold out.
func (t *trial) extend(ctx context.Context, h *history, largeShares, smallPackets int) error {
	if h.large.id == "" {
		if err := t.fillQuietGroup(ctx); err != nil {
			return err
		}
	}
	large, err := t.hotRush(ctx, newUntunedCrowd(t.Signer), largeShares, untunedTerms)
	if err != nil {
		return err
	}
	if h.small, err = t.sendPackets(ctx, max(1, smallPackets), historyShares, untunedTerms); err != nil {
		return err
	}
	h.large, h.casual, h.sender, h.regular = large.packets[0], large.crowd.name(0), t.senders.name(0), cmp.Or(h.regular, "regular")
	regular := &crowd{name: func(int) string { return h.regular }, groups: []string{group}}
	for _, r := range []*rush{
		large,
		newRush(regular, h.small, 1, 1),
		newRush(newUntunedCrowd(t.Signer), h.small, spreadAtOnce, historyShares-1),
	} {
		if err := t.fill(ctx, r); err != nil {
			return err
		}
	}
	if err := t.checkMoney(ctx, large); err != nil {
		return err
	}

	answer, idErr := t.ask(ctx, operation(fmt.Sprintf(`{ records(userId: %q) { nodes { id } } }`, h.casual))+"{}}")
	recordID, _ := load.Text(answer, `"id":"`)
	h.recordID = string(recordID)
	var recordsErr, eventsErr error
	h.recordsCursor, recordsErr = t.cursorAt(ctx, largeShares/2, fmt.Sprintf(`packet(id: %q) { records%s }`, h.large.id, cursorPage))
	h.eventsCursor, eventsErr = t.cursorAt(ctx, largeShares/2, "events"+cursorPage)
	return errors.Join(idErr, recordsErr, eventsErr)
}

func (t *trial) fillQuietGroup(ctx context.Context) error {
	packets, err := t.sendPackets(ctx, quietPackets, historyShares, `,"groupId":"`+quietGroup+`"`)
	if err != nil {
		return err
	}
	return t.fill(ctx, newRush(newCrowd(t.Signer, quietGroup), packets, 1, historyShares))
}

const cursorPage = `(first: $first, after: $after) { pageInfo { endCursor } }`

// cursorAt pages through a connection, and returns the cursor of the item at that depth.
func (t *trial) cursorAt(ctx context.Context, depth int, selection string) (string, error) {
	start := operation(`query($first: Int, $after: String) { ` + selection + ` }`)
	after := "null"
	var cursor []byte
	for ; depth > 0; depth -= maxPageSize {
		answer, err := t.ask(ctx, fmt.Sprintf(`%s{"first":%d,"after":%s}}`, start, min(depth, maxPageSize), after))
		if err != nil {
			return "", err
		}
		cursor, _ = load.Text(answer, `"endCursor":"`)
		after = fmt.Sprintf("%q", cursor)
	}
	return string(cursor), nil
}
