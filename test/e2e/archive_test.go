package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/archive"
	"hongbao/test/api"
)

func TestAnArchiveHoldsAllThatItDeletes(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		h, dir := s.makeHistory("k"), t.TempDir()
		s.tamper(`UPDATE idempotency_keys SET actor = 'olive' WHERE result LIKE 'rc%'; UPDATE actions SET actor = 'olive'`) // an operator
		statement, summaries := s.export("statement"), s.summaries()
		records, err := s.Records(s.ctx, h.soldOut.ID)
		require.NoError(t, err)
		before, contents := s.cut(), s.contents()

		planned := s.archive(dir, before, "--dry-run")
		assert.Contains(t, planned, "Would archive 2 campaigns, 5 packets, 7 records, 14 entries, 20 events and ")
		assert.Equal(t, contents, s.contents())
		events, end, err := s.Events(s.ctx, "")
		require.NoError(t, err)
		assert.Contains(t, s.archive(dir, before), strings.TrimSuffix(strings.TrimPrefix(planned, "Would archive"), ".\n"))

		assert.Equal(t, map[string]int{"wallets": 5, "carryovers": 7}, s.rowCounts())
		assert.Equal(t, statement, s.archived(dir, "statement.csv"))
		archivedEvents := s.archived(dir, "events.csv")
		require.Len(t, archivedEvents, len(events))
		for i, event := range events {
			row := archivedEvents[i]
			assert.Equal(t, []string{event.ID, event.UserID, fmt.Sprint(event.Amount)}, []string{row["event_id"], row["user_id"], row["amount"]})
		}
		assert.Equal(t, end, archivedEvents[len(events)-1]["cursor"])
		for i, row := range s.archived(dir, "records.csv")[:3] {
			assert.Equal(t, []string{records[i].ID, records[i].UserID, fmt.Sprint(records[i].Amount)}, []string{row["record_id"], row["user_id"], row["amount"]})
			assert.Equal(t, i == 2, row["revoked_at"] != "")
		}
		packets := s.archived(dir, "packets.csv")
		assert.Equal(t, []string{"'=1+1", "user-0\nuser-1"}, []string{packets[0]["greeting"], packets[1]["recipients"]})
		assert.Len(t, packets[0]["seed"], 64)
		assert.Equal(t, []string{"user-2", "", ""}, column(s.archived(dir, "coupons.csv"), "user_id"))
		for _, name := range []string{"campaigns.csv", "rounds.csv", "prizes.csv"} {
			assert.Equal(t, h.campaign.ID, s.archived(dir, name)[0]["campaign_id"])
		}
		assert.Contains(t, column(s.archived(dir, "actions.csv"), "name"), "revokeRecord")

		s.requireBooksAddUp()
		assert.Equal(t, summaries, s.summaries())
		assert.Contains(t, s.archive(dir, before), "Nothing to archive before")
		assert.Contains(t, s.archive(dir, before.Add(-time.Hour)), "an earlier archive has gone past")
		s.fund("later", 8)
		closing, later := totalsOf(t, statement)["CNY WALLET CLOSING_BALANCE"], totalsOf(t, s.export("statement"))
		assert.Equal(t, []int{closing, closing + 8}, []int{later["CNY WALLET OPENING_BALANCE"], later["CNY WALLET CLOSING_BALANCE"]})
		assert.Contains(t, s.run("export", "statement", "--since", "2020-01-01").stderr, "statement.csv in the archive's folders")

		for _, user := range []string{"user-2", "olive"} {
			require.NotEmpty(t, s.tablesThatMention(user))
			s.must(`mutation { eraseUser(id: %q) }`, user)
			assert.Empty(t, s.tablesThatMention(user))
		}
		s.requireBooksAddUp()
	})
}

func TestWhatWasArchivedIsToldSoAndMovesNoMoney(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		open := s.send(api.SendInput{TotalAmount: 100, Count: 2, Kind: "EQUAL"})
		early := s.grab(s.user("user-0"), open.ID)
		h := s.makeHistory("k")
		send := api.SendInput{SenderID: "user-0", TotalAmount: 1, Count: 1, IdempotencyKey: "k"}
		sent, err := s.Send(s.ctx, send)
		require.NoError(t, err)
		s.grab(s.user("user-1"), sent.ID)
		s.grabAll(crowd(h.soldOut.ID, 10, 100)) // so that its winners are in memory
		firstCursor := func(list string) string {
			data, err := api.Field[struct{ PageInfo struct{ EndCursor string } }](s.ctx, s.Client, `{ result: `+list+` first: 1) { pageInfo { endCursor } } }`, nil)
			require.NoError(t, err)
			return data.PageInfo.EndCursor
		}
		cursors := map[string]string{}
		for _, list := range []string{`events(`, `packets(`, `campaigns(`, `actions(`, `entries(`, `records(userId: "user-0"`} {
			cursors[list] = firstCursor(list)
		}
		_, end, err := s.Events(s.ctx, "")
		require.NoError(t, err)
		balance, before := s.balance("user-0"), s.cut()
		s.archive(t.TempDir(), before)

		archived := func(field, query string, values ...any) {
			t.Helper()
			_, err := ask(t, s.Client, query, values...)
			requireError(t, err, api.Archived, field, "archived")
		}
		archived("idempotencyKey", depositWithReference, "user-0", "pay-k", "k")
		archived("idempotencyKey", tipOfFive, "k")
		_, err = s.Send(s.ctx, send)
		requireError(t, err, api.Archived, "idempotencyKey", sent.ID)
		_, err = ask(t, s.Client, depositWithReference, "user-0", "pay-k", "another key")
		requireError(t, err, api.IdempotencyConflict, "reference", "used already")
		archived("reference", `{ entries(filter: {reference: "pay-k"}) { nodes { id } } }`)
		archived("id", `mutation { revokeRecord(input: {recordId: %q, reason: "late"}) { restocked } }`, h.win.ID)
		archived("packetId", `mutation { grabPacket(input: {packetId: %q, userId: "user-0"}) { status } }`, h.soldOut.ID)
		archived("roundId", `mutation { draw(input: {roundId: %q, userId: "user-0", attempt: 1}) { status } }`, h.campaign.Rounds.Nodes[0].ID)
		archived("id", `{ packet(id: %q) { id } }`, h.soldOut.ID)
		archived("id", `{ campaign(id: %q) { id } }`, h.campaign.ID)
		requireAnswer(t, `{"nodes":[null,{"id":"`+open.ID+`"}]}`, s.Client, `{ nodes(ids: [%q, %q]) { id } }`, h.soldOut.ID, open.ID)
		for list, cursor := range cursors {
			archived("after", `{ `+list+` after: %q) { nodes { id } } }`, cursor)
		}
		for _, query := range []string{
			`{ records(userId: "user-0", period: {since: %q}) { nodes { id } } }`,
			`{ wallet(userId: "user-0") { entries(period: {until: %q}) { nodes { id } } } }`,
			`{ packets(filter: {period: {since: %q}}) { nodes { id } } }`,
			`{ summary(userId: "user-0", period: {since: %q}) { sentCount } }`,
			`{ leaderboard(groupId: "family", period: {since: %q}) { userId } }`,
		} {
			archived("period", query, stamp(before.Add(-time.Microsecond)))
		}
		assert.Equal(t, balance, s.balance("user-0"))

		// The packet that was open goes on, and held no event back.
		assert.Equal(t, early.Record, s.grab(s.user("user-0"), open.ID).Record)
		s.grab(s.user("user-5"), open.ID)
		for _, cursor := range []string{end, ""} {
			events, _, err := s.Events(s.ctx, cursor)
			require.NoError(t, err)
			assert.Len(t, events, 2, "the grab, and the packet selling out")
		}
		s.requireBooksAddUp()
		s.tamper(`DELETE FROM events WHERE kind = 'PACKET_GRABBED'`)
		assert.Contains(t, s.run("audit").stdout, open.ID+": the feed has 0 events of a kind, where 1 are due")
	})
}

func TestAnArchiveLeavesWhatIsStillNeeded(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		var refusing atomic.Bool
		s, _ = s.withPickyReceiver(func(*http.Request, []deliveredEvent) bool { return !refusing.Load() })
		dir, running := t.TempDir(), s.startCoupons("running")
		s.drawCoupon(running, "ann", 1)
		_, err := s.CancelRound(s.ctx, running.Rounds.Nodes[0].ID)
		require.NoError(t, err)
		s.grabAll(crowd(s.send(api.SendInput{TotalAmount: 2, Count: 2}).ID, 0, 2))
		eventually(t, "the events are delivered", func() bool { return strings.Contains(s.run("webhook", "status").stdout, "Waiting    0") })
		refusing.Store(true)
		undelivered := s.send(api.SendInput{TotalAmount: 1, Count: 1})
		s.grabAll(crowd(undelivered.ID, 0, 1))

		report := s.archive(dir, s.cut())
		for _, line := range []string{"Archived 0 campaigns, 1 packets, 2 records", "3 events stay", "1 campaigns stay", "2 closed packets stay"} {
			assert.Contains(t, report, line)
		}
		s.requireBooksAddUp()
		assert.Equal(t, api.SoldOut, s.packet(undelivered.ID).State)
		round, err := s.AddRound(s.ctx, api.AddRoundInput{CampaignID: running.ID, Round: hourOf(coupons("B"))[0], IdempotencyKey: "next"})
		require.NoError(t, err)
		assert.Equal(t, api.LimitReached, s.draw(s.user("ann"), round.ID, 1).Status)
		assert.Contains(t, s.run("webhook", "replay", "--after", s.archived(dir, "events.csv")[0]["cursor"]).stderr, "has been archived")
		require.Zero(t, s.run("webhook", "replay", "--all").status)
		assert.Contains(t, s.run("webhook", "status").stdout, "Waiting    4")

		// A zone in which the day has only just begun would leave the sends in the day before.
		noon := fmt.Sprintf("%+03d:00", 12-time.Now().UTC().Hour())
		const setCap = `mutation { setSendLimits(input: {currency: "CNY", maxPerDay: %s, timeZone: %q}) { currency } }`
		s.must(setCap, "1", noon)
		assert.Contains(t, s.archive(dir, s.cut(), "--give-up-undelivered"), "The daily cap on CNY needs today's sends")
		s.fund("sender", 1)
		_, err = s.Send(s.ctx, api.SendInput{SenderID: "sender", TotalAmount: 1, Count: 1, IdempotencyKey: "over"})
		assert.ErrorContains(t, err, string(api.LimitExceeded))

		s.must(setCap, "null", noon)
		assert.Contains(t, s.archive(dir, s.cut(), "--give-up-undelivered"), "Archived 0 campaigns, 1 packets, 1 records")
		assert.Contains(t, s.run("webhook", "status").stdout, "Waiting    0")
		s.requireBooksAddUp()
	})
}

// atEachStep is a Progress that calls a function as each step begins, and after each part of it.
type atEachStep struct {
	step string
	call func(point string)
}

func (p *atEachStep) ChangeMax64(int64) {}

func (p *atEachStep) Describe(step string) {
	p.step = step
	p.call("before " + step)
}

func (p *atEachStep) Add(int) error {
	p.call("while " + p.step)
	return nil
}

// archiveUntil runs an archive, and ends it with no clean-up, as a kill does, at the first point that kills.
func (s *server) archiveUntil(dir string, before time.Time, kills func(point string) bool) (killed bool, err error) {
	db, err := s.settings.OpenExisting(s.ctx)
	require.NoError(s.t, err)
	ctx, cancel := context.WithCancel(s.ctx)
	defer func() {
		cancel()
		if cause := recover(); cause != nil && !killed {
			panic(cause)
		}
		require.NoError(s.t, db.Close())
	}()
	_, err = archive.Job{DB: db, Before: before, Zone: time.UTC, Dir: dir, Progress: &atEachStep{call: func(point string) {
		if killed = kills(point); killed {
			panic("killed")
		}
	}}}.Run(ctx)
	return false, err
}

func TestAnArchiveKilledAtEachPointLosesNothing(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		s.makeHistory("k")
		large := s.send(api.SendInput{TotalAmount: 100_000, Count: 2600}) // more than a batch
		for first := 0; first < large.Count; first += 650 {
			s.grabAll(crowd(large.ID, first, 650))
		}
		statement, summaries := s.export("statement"), s.summaries()
		dir, before := t.TempDir(), s.cut()

		seen := map[string]bool{}
		for killed := true; killed; {
			var err error
			var last string
			killed, err = s.archiveUntil(dir, before, func(point string) bool {
				// Small files are all written alike, and a step of deleting begins as the last one ended.
				alike := strings.HasSuffix(point, ".csv") && !strings.HasSuffix(point, "records.csv") ||
					strings.HasPrefix(point, "before deleting") && point != "before deleting events"
				kills := !seen[point] && !alike
				seen[point], last = true, point
				return kills
			})
			require.NoError(t, err, last)
			s.requireBooksAddUp()
			require.Equal(t, summaries, s.summaries(), last)
			_, err = s.Entries(s.ctx, "user-0", "CNY")
			require.NoError(t, err, last)
		}
		require.True(t, seen["while deleting records"] && seen["while writing records.csv"])
		assert.Equal(t, map[string]int{"wallets": 2602, "carryovers": 2604}, s.rowCounts())
		assert.Equal(t, statement, s.archived(dir, "statement.csv"))
		assert.Len(t, s.archived(dir, "records.csv"), 2607)
		folders, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, folders, 1, "no draft is left")
	})
}

func TestAnArchiveDeletesNothingWithoutItsFiles(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		s.makeHistory("k")
		dir, before, rows := t.TempDir(), s.cut(), s.rowCounts()
		refusal := func(dir string) string { return s.run("archive", "--before", stamp(before), "--to", dir).stderr }
		damage := func(folder string) (repair func()) {
			paths, _ := filepath.Glob(filepath.Join(dir, folder, "records.csv"))
			require.Len(t, paths, 1)
			content, err := os.ReadFile(paths[0])
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(paths[0], []byte(strings.Replace(string(content), "user-0", "user-9", 1)), 0o600))
			return func() { require.NoError(t, os.WriteFile(paths[0], content, 0o600)) }
		}
		file := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(file, nil, 0o600))
		assert.Contains(t, refusal(file), "not a directory")
		assert.Contains(t, s.run("archive", "--before", "2999-01-01", "--to", dir).stderr, "--before is in the future")
		assert.Contains(t, s.run("archive", "--before", "01/02/2020", "--to", dir).stderr, "is not a date such as")
		assert.Contains(t, s.run("archive", "--before", "2020-01-02").stderr, "--to is needed")

		_, err := s.archiveUntil(dir, before, func(point string) bool {
			if point == "before checking records.csv" {
				damage(".draft-*")
			}
			return false
		})
		require.ErrorContains(t, err, "differs from what was written")
		killed, _ := s.archiveUntil(dir, before, func(point string) bool { return point == "before deleting events" })
		require.True(t, killed)
		assert.Contains(t, refusal(t.TempDir()), "can only be finished with its folder")
		repair := damage("before-*")
		assert.Contains(t, refusal(dir), "differs from what was written")
		for table, count := range rows {
			assert.Equal(t, count, s.rowCounts()[table], table)
		}

		repair()
		_, err = s.archiveUntil(dir, before, func(point string) bool {
			if point == "before deleting packets" {
				assert.Contains(t, s.archive(dir, before), "which had been cut short")
			}
			return false
		})
		require.ErrorContains(t, err, "another archive has started")
		assert.NotContains(t, s.rowCounts(), "records")
		s.requireBooksAddUp()
	})
}

func TestRequestsInTheMiddleOfAnArchiveAreAnsweredTruthfully(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		h, dir := s.makeHistory("k"), t.TempDir()
		gone := s.send(api.SendInput{TotalAmount: 1, Count: 1})
		s.grab(s.user("user-0"), gone.ID)
		share := s.grab(s.user("user-0"), h.soldOut.ID).Record

		_, err := s.archiveUntil(dir, s.cut(), func(point string) bool {
			if point == "before deleting events" {
				s.revokeShare(share.ID, false)
				s.revokeShare(h.win.ID, false)
			}
			if strings.Contains(point, "deleting") {
				if result, err := s.user("user-0").Grab(s.ctx, api.GrabInput{PacketID: gone.ID}); err != nil {
					requireError(t, err, api.Archived, "packetId", "archived")
				} else {
					require.Equal(t, api.AlreadyGrabbed, result.Status)
				}
			}
			return false
		})
		require.NoError(t, err)
		s.requireBooksAddUp()
		assert.Equal(t, api.AlreadyGrabbed, s.grab(s.user("user-0"), h.soldOut.ID).Status)
		assert.Equal(t, api.AlreadyWon, s.draw(s.user("user-0"), h.campaign.Rounds.Nodes[0].ID, 1).Status)
		events, _, err := s.Events(s.ctx, "")
		require.NoError(t, err)
		assert.Len(t, events, 2)
		assert.Contains(t, s.archive(dir, s.cut()), "Archived 1 campaigns, 3 packets, 5 records")
		s.requireBooksAddUp()
	})
}

func TestTablesStopGrowingOverTenCyclesBesideTraffic(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		dir := t.TempDir()
		var settled map[string]int
		var grabbed []string
		for cycle := range 10 {
			s.makeHistory(fmt.Sprint(cycle))
			p := s.send(api.SendInput{TotalAmount: 1000, Count: 20})
			before := s.cut()
			archived := make(chan outcome)
			go func() { archived <- s.run("archive", "--before", stamp(before), "--to", dir) }()
			for user := range p.Count {
				grabbed = append(grabbed, s.grab(s.user(userName(user)), p.ID).Record.ID)
				time.Sleep(60 * time.Millisecond) // so that some come while it deletes
			}
			require.Zero(t, (<-archived).status)
			if cycle == 1 {
				settled = s.rowCounts()
			} else if cycle > 1 {
				require.Equal(t, settled, s.rowCounts())
			}
		}
		s.requireBooksAddUp()
		s.archive(dir, s.cut())
		assert.Subset(t, column(s.archived(dir, "records.csv"), "record_id"), grabbed)
		movements := tally(movementsOf(s.archived(dir, "statement.csv")), func(row map[string]string) string { return row["kind"] })
		assert.Equal(t, []int{270, 270, 20}, []int{len(s.archived(dir, "records.csv")), movements["GRAB"], movements["TIP"]}, "each is there once")
	})
}

func TestAnArchiveDeletesManyBatchesOfOneCampaignsDraws(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		const users, attempts = 51, 100
		rounds := hourOf(cash(users*attempts, users*attempts))
		rounds[0].AttemptsPerUser = attempts
		ended := s.launch(api.CampaignInput{Rounds: rounds, IdempotencyKey: "ended"})
		running := s.launch(api.CampaignInput{Rounds: rounds, IdempotencyKey: "running"})
		s.drawAll(ended.Rounds.Nodes[0].ID, users, attempts)
		s.drawAll(running.Rounds.Nodes[0].ID, 1, attempts)
		s.change("endCampaign", ended.ID)

		s.archive(t.TempDir(), s.cut())
		// The audit finds a draw without its record, and a record without its draw.
		assert.Contains(t, s.run("audit").stdout, "The books add up: 1 campaigns, 1 packets, 100 records")
	})
}
