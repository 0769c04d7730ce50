package faults

import (
	"context"
	"encoding/csv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

const (
	archived = "archived"

	maxKillDelay = 100 * time.Millisecond
	repeatPause  = 20 * time.Millisecond
	// summedUsers have their summaries checked.
	summedUsers = 2 * senderCount
)

// past is what the earlier parts of a storm have left. The zero one is an empty database.
type past struct {
	parts     int
	until     time.Time
	cursor    string // The end of the feed.
	balances  map[account]int64
	campaigns map[string]bool
	summaries map[string]api.Summary // By user, in the main currency.

	// These are of the last part alone.
	packets map[string]*packetBook
	senders map[string]bool
	history *history
}

// endPart follows verify, and returns the past of the next.
func (r *trial) endPart(final *books) *past {
	r.t.Helper()
	lifted := perform(r.t.Context(), r.clients, 0, serviceToken, api.Client.SetSendLimits, api.SendLimits{Currency: capped})
	require.NoError(r.t, lifted.err)
	r.webhooks.startAfresh()

	next := &past{
		parts: r.past.parts + 1, until: time.Now(), cursor: r.tail.cursor,
		balances: map[account]int64{}, campaigns: map[string]bool{}, summaries: final.summaries(),
		packets: final.packets, senders: map[string]bool{}, history: &r.history,
	}
	maps.Copy(next.balances, r.past.balances)
	maps.Copy(next.campaigns, r.past.campaigns)
	for owner, wallet := range final.wallets {
		next.balances[owner] = wallet.balance
	}
	for id := range final.campaigns {
		next.campaigns[id] = true
	}
	for _, packet := range final.packets {
		next.senders[final.aliases.shown(packet.SenderID)] = true
	}
	return next
}

// summaries are for all time.
func (b *books) summaries() map[string]api.Summary {
	all := map[string]api.Summary{}
	maps.Copy(all, b.past.summaries)
	for _, packet := range b.packets {
		if packet.Currency != currency {
			continue
		}
		sender := all[packet.SenderID]
		sender.SentCount++
		sender.SentAmount += packet.TotalAmount
		sender.RefundedAmount += packet.RefundedAmount
		all[packet.SenderID] = sender
		for _, share := range packet.records {
			winner := all[share.UserID]
			winner.GrabbedCount++
			winner.GrabbedAmount += share.Amount
			all[share.UserID] = winner
		}
	}
	return all
}

// archivePast runs an archive until it succeeds. The first runs are killed, and faults end others.
func (r *trial) archivePast(ctx context.Context, dir string) {
	defer close(r.archived)
	random := rand.New(rand.NewPCG(*seed, uint64(r.past.parts)))
	kills := []string{
		"writing " + []string{"movements", "packets", "records", "events"}[random.IntN(4)],
		"deleting " + []string{"events", "campaigns", "packets", "records", "entries"}[random.IntN(5)],
	}
	for ctx.Err() == nil {
		alive, kill := context.WithCancel(ctx)
		output := &tripwire{trip: func() { time.AfterFunc(upTo(random, maxKillDelay), kill) }}
		if len(kills) > 0 {
			output.step = kills[0]
		}
		cmd := r.command(alive, "archive", "--before", r.past.until.Format(time.RFC3339Nano), "--to", dir)
		cmd.Stdout, cmd.Stderr = output, output
		err := cmd.Run()
		kill()
		lines := strings.Split(strings.TrimSpace(output.text.String()), "\n")
		r.t.Logf("%s archive: %v: %s", time.Now().Format("15:04:05.000"), err, lines[len(lines)-1])
		if err == nil {
			r.history.note(archived)
			return
		}
		if output.tripped {
			kills = kills[1:]
		}
		time.Sleep(maxDowntime)
	}
}

// tripwire keeps a command's output, and trips once that shows a step, if it has one.
type tripwire struct {
	step    string
	trip    func()
	tripped bool
	text    strings.Builder
}

func (w *tripwire) Write(chunk []byte) (int, error) {
	w.text.Write(chunk)
	if w.step != "" && !w.tripped && strings.Contains(w.text.String(), w.step) {
		w.tripped = true
		w.trip()
	}
	return len(chunk), nil
}

// keepRepeatingPast repeats the last part's requests while they are archived, and afterwards. Each must
// get its old answer or ARCHIVED. They are not logged, so money that one moved would be unasked for.
func (r *trial) keepRepeatingPast(ctx context.Context) {
	old := r.past.history
	for turn := 0; !r.stopping.Load(); turn++ {
		send := anyOf(old.sends)
		repeat(ctx, r, turn, api.Client.Send, send, func(p api.Packet) string { return p.ID })
		repeat(ctx, r, turn, api.Client.Deposit, anyOf(old.deposits), func(e api.Entry) string { return e.ID })
		repeat(ctx, r, turn, api.Client.Tip, anyOf(old.tips), func(e api.Entry) string { return e.ID })
		repeat(ctx, r, turn, api.Client.CreateCampaign, anyOf(old.creations), func(c api.Campaign) string { return c.ID })
		if grab := anyOf(old.grabsOf(send.answer.ID)); grab.answer.Record != nil {
			repeat(ctx, r, turn, api.Client.Grab, grab, func(g api.GrabResult) api.Record { return valueOf(g.Record) })
		}
		if draw := anyOf(old.draws); draw.answer.Record != nil {
			repeat(ctx, r, turn, api.Client.Draw, draw, func(d api.DrawResult) api.Win { return valueOf(d.Record) })
		}
		select {
		case <-r.archived:
			time.Sleep(maxDowntime)
		case <-time.After(repeatPause):
		}
	}
}

func repeat[I, A any, E comparable](ctx context.Context, r *trial, server int, op operation[I, A], first call[I, A], essence func(A) E) {
	if first.err != nil || first.began == 0 {
		return
	}
	again := perform(ctx, r.clients, server, serviceToken, op, first.input)
	switch code := api.CodeOf(again.err); {
	case code == api.Archived:
		r.history.note(string(code))
	case code == api.Forbidden && strings.Contains(again.err.Error(), "erased"), ctx.Err() != nil:
	case assert.NoError(r.t, again.err, "the repeat of %+v", first.input):
		assert.Equal(r.t, essence(first.answer), essence(again.answer), "the repeat of %+v was told %+v", first.input, again.answer)
	}
}

// anyOf is zero if there is none.
func anyOf[T any](list []T) (item T) {
	if len(list) > 0 {
		item = list[rand.IntN(len(list))]
	}
	return item
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// verifyArchive holds the files and the summaries against the books from before the archive.
func (r *trial) verifyArchive(dir string, final *books) {
	r.t.Helper()
	var v verdict
	packets, records := r.readAmounts(dir, "packets.csv", "packet_id", "grabbed_amount"), r.readAmounts(dir, "records.csv", "record_id", "amount")
	v.expect(len(packets) > 0, archivesKeepAll, "no packet was archived")
	for id, packet := range r.past.packets {
		grabbed, isFiled := packets[id]
		v.expect(isFiled != final.kept[id], archivesKeepAll, "%s is in the files: %t; kept: %t", id, isFiled, final.kept[id])
		if !isFiled {
			continue
		}
		v.expect(packet.Closed() && grabbed == packet.GrabbedAmount, archivesKeepAll, "%+v is filed with %d", packet.Packet, grabbed)
		for _, share := range packet.records {
			v.expect(records[share.ID] == share.Amount, archivesKeepAll, "%+v is filed with %d", share, records[share.ID])
		}
	}
	expected := final.summaries()
	for number := range summedUsers {
		user := userName(number)
		shown, err := fetch(r.t.Context(), r.clients, func(client api.Client) (api.Summary, error) {
			return client.Summary(r.t.Context(), user, currency)
		})
		v.expect(err == nil && shown == expected[user], archivesKeepAll, "%s has %+v, not %+v: %v", user, shown, expected[user], err)
	}
	v.report(r.t)
}

// readAmounts reads two columns of one file, from all of a directory's archives.
func (r *trial) readAmounts(dir, name, idColumn, amountColumn string) map[string]int64 {
	r.t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "before-*", name))
	require.NoError(r.t, err)
	amounts := map[string]int64{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(r.t, err)
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).ReadAll()
		require.NoError(r.t, err)
		id, amount := slices.Index(rows[0], idColumn), slices.Index(rows[0], amountColumn)
		for _, row := range rows[1:] {
			amounts[row[id]], err = strconv.ParseInt(row[amount], 10, 64)
			require.NoError(r.t, err)
		}
	}
	return amounts
}
