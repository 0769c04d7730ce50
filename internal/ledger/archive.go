package ledger

import (
	"context"
	"errors"

	"hongbao/ent"
	"hongbao/ent/bookmark"
	"hongbao/internal/store"
)

// archiveBookmark names the one run of an archive that may write.
const archiveBookmark = "archive"

var (
	errTakenOver = errors.New("another archive has started on this database, and finishes this one's work")
	errReplayed  = errors.New("the webhook has just gone back to events that this archive would take, so nothing was deleted: run it again")
)

// Archiver makes the writes of one run of an archive. Each transaction is short, leaves the
// books adding up, and may be repeated. None locks a wallet, or a packet that is open.
type Archiver struct {
	writer *writer
	run    string
	// rest is called between transactions, with the number of rows that the last one took.
	rest func(ctx context.Context, rows int) error
}

// NewArchiver ends any earlier run, whose name it returns. So a killed run leaves no lock to wait for.
func NewArchiver(ctx context.Context, db *store.DB, run string, rest func(context.Context, int) error) (a *Archiver, earlier string, err error) {
	a = &Archiver{&writer{db: db, name: "archive"}, run, rest}
	err = a.writer.write(ctx, func(ctx context.Context, tx transaction) error {
		mark, err := tx.Ent().Bookmark.UpdateOneID(archiveBookmark).AddPosition(0).Save(ctx)
		if err != nil || mark.Holder == run {
			return err
		}
		earlier = mark.Holder
		return mark.Update().SetHolder(run).Exec(ctx)
	})
	return a, earlier, err
}

// batch runs one transaction, unless a later run has started.
func (a *Archiver) batch(ctx context.Context, write func(context.Context, transaction) (rows int, err error)) (rows int, _ error) {
	err := a.writer.write(ctx, func(ctx context.Context, tx transaction) error {
		held, err := tx.Ent().Bookmark.Update().Where(bookmark.ID(archiveBookmark), bookmark.Holder(a.run)).AddPosition(0).Save(ctx)
		if err != nil {
			return err
		}
		if held == 0 {
			return errTakenOver
		}
		rows, err = write(ctx, tx)
		return err
	})
	if err != nil {
		return 0, err
	}
	return rows, a.rest(ctx, rows)
}

// change is a batch of one statement.
func (a *Archiver) change(ctx context.Context, text string, parameters ...any) (rows int, _ error) {
	return a.batch(ctx, func(ctx context.Context, tx transaction) (int, error) {
		rows, err := tx.Run(ctx, text, parameters...)
		return int(rows), err
	})
}

// drain repeats a statement until it changes no row. On Postgres each repeat reads past the rows that
// the earlier ones deleted, so millions of rows need a cursor.
func (a *Archiver) drain(ctx context.Context, text string, parameters ...any) error {
	for {
		if rows, err := a.change(ctx, text, parameters...); err != nil || rows == 0 {
			return err
		}
	}
}

// NumberEvents gives a place in the feed to the events before a time that nobody has read.
func (a *Archiver) NumberEvents(ctx context.Context, beforeMicros int64) error {
	for {
		next, err := store.UnnumberedEvents(a.writer.db.Reader().Ent()).First(ctx)
		if err != nil || next.OccurredUs >= beforeMicros {
			return ent.MaskNotFound(err)
		}
		if err := numberEvents(ctx, a.writer); err != nil {
			return err
		}
		if err := a.rest(ctx, numberedAtOnce); err != nil {
			return err
		}
	}
}

var (
	insertOutgoingPackets = store.NewStatement(`INSERT INTO hongbao.outgoing_packets (id, seats) SELECT * FROM {rows} WHERE true ON CONFLICT DO NOTHING`,
		store.Int("id", func(p *ent.OutgoingPacket) int64 { return p.ID }),
		store.Int("seats", func(p *ent.OutgoingPacket) int { return p.Seats }))
	insertOutgoingCampaigns = store.NewStatement(`INSERT INTO hongbao.outgoing_campaigns (id) SELECT * FROM {rows} WHERE true ON CONFLICT DO NOTHING`,
		store.Text("id", func(id string) string { return id }))
)

// Choose notes some of what the archive will take. Until Commit, that changes nothing for anyone.
func (a *Archiver) Choose(ctx context.Context, packets []*ent.OutgoingPacket, campaignIDs []string) error {
	_, err := a.batch(ctx, func(ctx context.Context, tx transaction) (int, error) {
		return len(packets) + len(campaignIDs), tx.Exec(ctx, insertOutgoingPackets.With(packets), insertOutgoingCampaigns.With(campaignIDs))
	})
	return err
}

// ClearChoice undoes Choose. No archive may be unfinished.
func (a *Archiver) ClearChoice(ctx context.Context) error {
	for _, table := range []string{"hongbao.outgoing_packets", "hongbao.outgoing_campaigns"} {
		if err := a.drain(ctx, deleteSome(table, "true", "id")); err != nil {
			return err
		}
	}
	return nil
}

// Commit moves the horizon, after which what was chosen may be deleted. The webhook must
// have delivered the archive's events, unless it has never run or they are given up.
func (a *Archiver) Commit(ctx context.Context, archive *ent.Archive, giveUpUndelivered bool) error {
	_, err := a.batch(ctx, func(ctx context.Context, tx transaction) (int, error) {
		latest, err := store.LatestArchive(ctx, tx.Ent())
		if err != nil || latest != nil && latest.Folder == archive.Folder { // a COMMIT without a verdict took effect
			return 0, err
		}
		// Adding nothing locks the bookmark, so a replay comes wholly before or after.
		webhook, err := tx.Ent().Bookmark.UpdateOneID(store.WebhookBookmark).AddPosition(0).Save(ctx)
		if err != nil {
			return 0, err
		}
		if webhook.Position < archive.FeedPosition {
			if webhook.Holder != "" && !giveUpUndelivered {
				return 0, errReplayed
			}
			if err := webhook.Update().SetPosition(archive.FeedPosition).Exec(ctx); err != nil {
				return 0, err
			}
		}
		return 0, tx.Ent().Archive.Create().SetBeforeUs(archive.BeforeUs).SetFeedPosition(archive.FeedPosition).
			SetFolder(archive.Folder).SetChecksum(archive.Checksum).SetFinished(false).Exec(ctx)
	})
	return err
}

// Finish notes that all which the archive takes has been deleted.
func (a *Archiver) Finish(ctx context.Context) error {
	if err := a.drain(ctx, `UPDATE hongbao.archives SET finished = true WHERE NOT finished`); err != nil {
		return err
	}
	return a.ClearChoice(ctx)
}
