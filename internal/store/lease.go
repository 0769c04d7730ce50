package store

import (
	"context"
	"time"

	"hongbao/ent/bookmark"
)

// The rows of the bookmarks table, which the first migration makes.
const (
	FeedBookmark    = "feed"
	webhookBookmark = "webhook"
)

// HoldWebhook makes holder the one sender of webhooks for a time, unless another
// is. It returns how far the feed has been delivered.
func (db *DB) HoldWebhook(ctx context.Context, holder string, lease time.Duration) (position int64, held bool, err error) {
	now, err := db.Now(ctx)
	if err != nil {
		return 0, false, err
	}
	err = db.Write(ctx, func(ctx context.Context, tx Session) error {
		bookmarks := tx.Ent().Bookmark
		updated, err := bookmarks.Update().
			Where(bookmark.ID(webhookBookmark), bookmark.Or(bookmark.Holder(holder), bookmark.HeldUntilUsLT(now.UnixMicro()))).
			SetHolder(holder).SetHeldUntilUs(now.Add(lease).UnixMicro()).Save(ctx)
		if held = updated > 0; err != nil || !held {
			return err
		}
		row, err := bookmarks.Get(ctx, webhookBookmark)
		if err == nil {
			position = row.Position
		}
		return err
	})
	return position, held && err == nil, err
}

// MarkDelivered notes that the receiver has every event up to the position.
func (db *DB) MarkDelivered(ctx context.Context, position int64) error {
	return db.Write(ctx, func(ctx context.Context, tx Session) error {
		return tx.Ent().Bookmark.Update().Where(bookmark.ID(webhookBookmark), bookmark.PositionLT(position)).SetPosition(position).Exec(ctx)
	})
}

// ReleaseWebhook lets another server take over at once.
func (db *DB) ReleaseWebhook(ctx context.Context, holder string) error {
	return db.Write(ctx, func(ctx context.Context, tx Session) error {
		return tx.Ent().Bookmark.Update().Where(bookmark.ID(webhookBookmark), bookmark.Holder(holder)).SetHeldUntilUs(0).Exec(ctx)
	})
}
