package books

import (
	"context"
	"io"
	"strconv"
	"time"

	"hongbao/ent"
	"hongbao/internal/packet"
	"hongbao/internal/store"
)

// Winners writes a packet's records as CSV, in the order grabbed.
func (b Books) Winners(ctx context.Context, out io.Writer, id packet.ID, zone *time.Location) error {
	p, err := b.Snapshot.Packet(ctx, id)
	if err != nil {
		return err
	}
	b.Progress.Describe("writing winners")
	b.Progress.ChangeMax64(int64(max(1, p.GrabbedCount)))
	s, err := newSheet(out, zone, "seat", "user_id", "amount", "currency", "best_luck", "grabbed_at", "record_id", "greeting")
	if err != nil {
		return err
	}
	currency, greeting := text(p.Currency), text(p.Greeting)
	err = b.Snapshot.WalkRecords().Each(ctx, p, func(row *ent.Record) error {
		record := store.RecordFrom(row, p)
		_ = b.Progress.Add(1)
		return s.Write([]string{
			strconv.Itoa(record.Seat), text(record.UserID), number(record.Amount), currency,
			strconv.FormatBool(p.HasBestLuck() && record.Seat == p.BestSeat), s.time(row.GrabbedUs), record.ID(), greeting,
		})
	})
	if err != nil {
		return err
	}
	return s.close()
}
