package ledger

import (
	"context"
	"database/sql"
	"slices"

	"hongbao/ent"
	entcampaign "hongbao/ent/campaign"
	"hongbao/ent/draw"
	"hongbao/ent/outgoingcampaign"
	"hongbao/ent/outgoingpacket"
	entpacket "hongbao/ent/packet"
	"hongbao/internal/campaign"
	"hongbao/internal/packet"
	"hongbao/internal/store"
)

const packetsDeletedAtOnce = 500

// eachOutgoing visits the chosen packets, a page at a time.
func (a *Archiver) eachOutgoing(ctx context.Context, visit func([]*ent.OutgoingPacket) error) error {
	for after := int64(0); ; {
		page, err := a.writer.db.Reader().Ent().OutgoingPacket.Query().
			Where(outgoingpacket.IDGT(after)).Order(outgoingpacket.ByID()).Limit(packetsDeletedAtOnce).All(ctx)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		after = page[len(page)-1].ID
	}
}

func keysOf(packets []*ent.OutgoingPacket) []int64 {
	keys := make([]int64, len(packets))
	for i, p := range packets {
		keys[i] = p.ID
	}
	return keys
}

// DeletePackets deletes the rows of the chosen packets that are no prize's. One that has had
// a share revoked since it was chosen stays, for the sake of that event and its entries.
func (a *Archiver) DeletePackets(ctx context.Context, horizon store.Horizon) error {
	return a.eachOutgoing(ctx, func(page []*ent.OutgoingPacket) error {
		_, err := a.batch(ctx, func(ctx context.Context, tx transaction) (int, error) {
			keys, err := readKeys(ctx, tx.Session, lockChatPackets.With(keysOf(page)))
			if err != nil {
				return 0, err
			}
			revoked, err := readKeys(ctx, tx.Session, selectRevokedSince.With(revocationsOf(keys, horizon)))
			if err != nil {
				return 0, err
			}
			return len(page), deletePackets(ctx, tx, slices.DeleteFunc(keys, func(key int64) bool { return slices.Contains(revoked, key) }))
		})
		return err
	})
}

// DeleteCampaigns deletes the chosen campaigns, each with its rounds, prizes and packets
// in one transaction, since a server loads them together. Their draws follow in batches.
func (a *Archiver) DeleteCampaigns(ctx context.Context, horizon store.Horizon) error {
	for after := ""; ; {
		next, err := a.writer.db.Reader().Ent().OutgoingCampaign.Query().Where(outgoingcampaign.IDGT(after)).Order(outgoingcampaign.ByID()).FirstID(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}
		id, gone := campaign.ID(next), false
		_, err = a.batch(ctx, func(ctx context.Context, tx transaction) (_ int, err error) {
			gone, err = deleteCampaign(ctx, tx, id, horizon)
			return 1, err
		})
		if err == nil && gone {
			err = a.deleteDraws(ctx, id)
		}
		if err != nil {
			return err
		}
		after = next
	}
}

// deleteDraws starts each batch where the last ended, and not among its dead rows.
func (a *Archiver) deleteDraws(ctx context.Context, id campaign.ID) error {
	start, end := string(id), string(id)+"~"
	for after := start; ; {
		ends, err := a.writer.db.Reader().Ent().Draw.Query().Where(draw.IDGT(after), draw.IDLT(end)).
			Order(draw.ByID()).Offset(rowsDeletedAtOnce - 1).Limit(1).IDs(ctx)
		if err != nil {
			return err
		}
		if len(ends) == 0 { // from the start, since an erasure may have renamed a draw to before the cursor
			return a.drain(ctx, deleteSome("hongbao.draws", "id > $1 AND id < $2", "id"), start, end)
		}
		if _, err := a.change(ctx, `DELETE FROM hongbao.draws WHERE id > $1 AND id <= $2`, after, ends[0]); err != nil {
			return err
		}
		after = ends[0]
	}
}

func deleteCampaign(ctx context.Context, tx transaction, id campaign.ID, horizon store.Horizon) (gone bool, _ error) {
	// Adding nothing locks it, as a revocation does first.
	if found, err := tx.Ent().Campaign.Update().Where(entcampaign.PublicID(string(id))).AddVersion(0).Save(ctx); err != nil || found == 0 {
		return err == nil, err
	}
	prizes, rounds := id.PrizePrefix(), id.RoundPrefix()
	keys, err := tx.Ent().Packet.Query().Where(entpacket.PrizeIDGT(prizes), entpacket.PrizeIDLT(prizes+"~")).IDs(ctx)
	if err != nil {
		return false, err
	}
	if revoked, err := readKeys(ctx, tx.Session, selectRevokedSince.With(revocationsOf(keys, horizon))); err != nil || len(revoked) > 0 {
		return false, err
	}
	if err := deletePackets(ctx, tx, keys); err != nil {
		return false, err
	}
	for table, prefix := range map[string]string{"prizes": prizes, "rounds": rounds} {
		if _, err := tx.Run(ctx, `DELETE FROM hongbao.`+table+` WHERE id > $1 AND id < $2`, prefix, prefix+"~"); err != nil {
			return false, err
		}
	}
	_, err = tx.Ent().Campaign.Delete().Where(entcampaign.PublicID(string(id))).Exec(ctx)
	return true, err
}

func deletePackets(ctx context.Context, tx transaction, keys []int64) error {
	sums := carryovers{}
	var bestRecords, lists []int64
	err := tx.Query(ctx, deletePacketRows.With(keys), func(rows *sql.Rows) error {
		var p ent.Packet
		err := rows.Scan(&p.ID, &p.SenderID, &p.Currency, &p.TotalAmount, &p.RefundedAmount, &p.Kind, &p.State, &p.BestSeat, &p.HasRecipients)
		sender := sums.of(p.SenderID, p.Currency)
		sender.SentCount++
		sender.SentAmount += p.TotalAmount
		sender.RefundedAmount += p.RefundedAmount
		if packet.Kind(p.Kind) == packet.Lucky && packet.State(p.State) == packet.SoldOut {
			bestRecords = append(bestRecords, store.RecordKey(p.ID, p.BestSeat))
		}
		if p.HasRecipients {
			lists = append(lists, p.ID)
		}
		return err
	})
	if err != nil {
		return err
	}
	// A summary counts best luck by the packet's row, so that is carried with the packet.
	err = tx.Query(ctx, lockContenders.With(bestRecords), func(rows *sql.Rows) error {
		var userID, currency string
		err := rows.Scan(&userID, &currency)
		sums.of(userID, currency).BestLuckCount++
		return err
	})
	if err != nil {
		return err
	}
	return tx.Exec(ctx, deleteRecipients.With(lists), sums.add())
}

func readKeys(ctx context.Context, session store.Session, statement store.Bound) (keys []int64, _ error) {
	err := session.Query(ctx, statement, func(rows *sql.Rows) error {
		var key int64
		err := rows.Scan(&key)
		keys = append(keys, key)
		return err
	})
	return keys, err
}

// revokedSince asks whether a packet has a revocation from a time on.
type revokedSince struct{ packetKey, micros int64 }

func revocationsOf(keys []int64, horizon store.Horizon) []revokedSince {
	asks := make([]revokedSince, len(keys))
	for i, key := range keys {
		asks[i] = revokedSince{key, horizon.Micros}
	}
	return asks
}

var selectRevokedSince = store.NewStatement(`
	SELECT DISTINCT r.packet_key FROM {rows} JOIN hongbao.revocations
		ON revocations.id BETWEEN `+store.FirstRecordKeySQL("r.packet_key")+` AND `+store.FirstRecordKeySQL("(r.packet_key + 1)")+` - 1
	WHERE revoked_us >= r.since_us`,
	store.Int("packet_key", func(r revokedSince) int64 { return r.packetKey }),
	store.Int("since_us", func(r revokedSince) int64 { return r.micros }))

func byKeys(text string) *store.Statement[int64] {
	return store.NewStatement(text, store.Int("id", func(key int64) int64 { return key }))
}

const hasKey = `id = ANY(ARRAY(SELECT r.id FROM {rows}))`

var (
	selectPacketKeys = byKeys(`SELECT id FROM hongbao.packets WHERE ` + hasKey)
	lockChatPackets  = byKeys(`SELECT id FROM hongbao.packets WHERE ` + hasKey + ` AND prize_id IS NULL ORDER BY id + 0 FOR NO KEY UPDATE`)
	deleteRecipients = byKeys(`DELETE FROM hongbao.recipient_lists WHERE ` + hasKey)
	deletePacketRows = byKeys(`DELETE FROM hongbao.packets WHERE ` + hasKey + `
		RETURNING id, sender_id, currency, total_amount, refunded_amount, kind, state, best_seat, has_recipients`)
	// The lock keeps an erasure from changing the user's id before it is carried.
	lockContenders = byKeys(`SELECT user_id, currency FROM hongbao.records WHERE ` + hasKey + ` AND contender FOR NO KEY UPDATE`)
)
