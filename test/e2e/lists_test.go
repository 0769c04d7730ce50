package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

// pages walks a listing two at a time. The query has %s where `first` and `after`
// go, and gives the alias "result" to each field on the way to the listing.
func pages(t *testing.T, c api.Client, query string) (ids []string) {
	t.Helper()
	type level struct {
		Result   *level
		Edges    []struct{ Node struct{ ID string } }
		PageInfo struct {
			HasNextPage, HasPreviousPage bool
			EndCursor                    *string
		}
	}
	text := `query($after: String) { ` + fmt.Sprintf(query, `first: 2, after: $after) { edges { node { id } } pageInfo { hasNextPage hasPreviousPage endCursor } }`) + ` }`
	var after *string
	for range 100 {
		page, err := api.Call[*level](t.Context(), c, text, api.Vars{"after": after})
		require.NoError(t, err)
		for page.Result != nil {
			page = page.Result
		}
		require.Equal(t, after != nil, page.PageInfo.HasPreviousPage)
		for _, edge := range page.Edges {
			ids = append(ids, edge.Node.ID)
		}
		if after = page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			break
		}
	}
	return ids
}

func stamp(t time.Time) string { return t.Format(time.RFC3339Nano) }

func TestPacketsAreListedNewestFirstAndFiltered(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		var sent []api.Packet
		for _, input := range []api.SendInput{{}, {GroupID: "g"}, {Currency: "USD", Funding: "EXTERNAL"}, {GroupID: "g"}, {}} {
			input.TotalAmount, input.Count = 10, 1
			sent = append(sent, s.send(input))
		}
		s.grab(s.user("a", "g"), sent[1].ID)
		period := fmt.Sprintf(`period: {since: %q, until: %q}`, stamp(sent[1].CreatedAt), stamp(sent[3].CreatedAt))
		for _, c := range []struct {
			client api.Client
			filter string
			want   []int
		}{
			{s.Client, ``, []int{4, 3, 2, 1, 0}},
			{s.Client, `senderId: "a"`, nil},
			{s.Client, `currency: " usd"`, []int{2}},
			{s.Client, `state: SOLD_OUT`, []int{1}},
			{s.Client, period, []int{2, 1}},
			{s.user("sender"), ``, []int{4, 3, 2, 1, 0}},
			{s.user("a", "g"), ``, nil},
			{s.user("a", "g"), `groupId: "g"`, []int{3, 1}},
			{s.user("a", "g"), `groupId: "g", senderId: "sender", state: OPEN`, []int{3}},
		} {
			var want []string
			for _, i := range c.want {
				want = append(want, sent[i].ID)
			}
			assert.Equal(t, want, pages(t, c.client, `result: packets(filter: {`+c.filter+`}, %s`), c.filter)
		}
	})
}

func TestRecordsAndEntriesPageThroughTies(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		var inputs []api.GrabInput
		for range 5 {
			inputs = append(inputs, api.GrabInput{PacketID: s.send(api.SendInput{TotalAmount: 10, Count: 5}).ID, UserID: "sender"})
		}
		points := s.send(api.SendInput{TotalAmount: 10, Count: 5, Currency: "POINTS", Funding: "EXTERNAL"})
		var grabbed []string
		for _, result := range s.grabAll(append(inputs, api.GrabInput{PacketID: points.ID, UserID: "sender"})) {
			grabbed = slices.Insert(grabbed, 0, result.Record.ID)
		}
		s.tamper(`UPDATE records SET grabbed_us = (SELECT max(grabbed_us) FROM records)`) // as if in one batch
		closed, err := s.Cancel(s.ctx, inputs[0].PacketID)
		require.NoError(t, err)

		sender := s.user("sender")
		assert.Equal(t, grabbed, pages(t, sender, `result: records(%s`))
		assert.Equal(t, grabbed[:1], pages(t, sender, `result: records(currency: "points", %s`))
		assert.Empty(t, pages(t, sender, `result: records(period: {since: "`+stamp(closed.ClosedAt)+`"}, %s`))
		requireAnswer(t, `{"summary":{"sentCount":0,"grabbedCount":0}}`, sender, `{ summary(period: {since: %q}) { sentCount grabbedCount } }`, stamp(closed.ClosedAt))

		entries, err := s.Entries(s.ctx, "sender", "CNY")
		require.NoError(t, err)
		var ids, kinds []string
		var sum int64
		for _, entry := range entries {
			ids, kinds, sum = append(ids, entry.ID), append(kinds, entry.Kind), sum+entry.Amount
			assert.Equal(t, entry.Kind == "SEND" || entry.Kind == "DEPOSIT", entry.IdempotencyKey != "")
			assert.Equal(t, entry.Kind != "DEPOSIT", entry.Packet.ID != "")
		}
		assert.Equal(t, slices.Concat([]string{"REFUND"}, slices.Repeat([]string{"GRAB"}, 5), slices.Repeat([]string{"SEND", "DEPOSIT"}, 5)), kinds)
		assert.Equal(t, s.balance("sender"), sum)
		assert.Equal(t, ids, pages(t, sender, `result: wallet { result: entries(%s }`))
		assert.Equal(t, ids[:1], pages(t, sender, `result: wallet { result: entries(period: {since: "`+stamp(closed.ClosedAt)+`"}, %s }`))

		seats := grabbed[:1]
		for _, result := range s.grabAll(crowd(points.ID, 0, 4)) {
			seats = append(slices.Clip(seats), result.Record.ID)
		}
		assert.Equal(t, seats, pages(t, sender, `result: packet(id: "`+points.ID+`") { result: records(%s }`))
	})
}

func TestNodesComeInTheOrderAsked(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		p := s.send(api.SendInput{TotalAmount: 10, Count: 2})
		record := s.grab(s.user("a"), p.ID).Record
		wallet, err := api.Field[api.Ref](s.ctx, s.user("a"), `{ result: wallet { id } }`, nil)
		require.NoError(t, err)
		untaken := record.ID[:len(record.ID)-1] + "1"

		const query = `{ nodes(ids: [%q, "nonsense", %q, %q, %q]) { __typename } }`
		requireAnswer(t, `{"nodes":[{"__typename":"Wallet"},null,{"__typename":"Record"},{"__typename":"Packet"},null]}`, s.user("a"), query, wallet.ID, record.ID, p.ID, untaken)
		requireAnswer(t, `{"nodes":[null,null,{"__typename":"Record"},{"__typename":"Packet"},null]}`, s.user("b"), query, wallet.ID, record.ID, p.ID, untaken)
		requireAnswer(t, fmt.Sprintf(`{"node":{"id":%q},"record":{"packet":{"id":%q}}}`, wallet.ID, p.ID), s.Client, `{ node(id: %q) { id } record(id: %q) { packet { id } } }`, wallet.ID, record.ID)
		now, err := api.Field[time.Time](s.ctx, s.user("a"), `{ result: now }`, nil)
		require.NoError(t, err)
		assert.WithinRange(t, now, p.CreatedAt, time.Now())
	})
}

func TestAPageOfPacketsCarriesEachOnesOwnRecords(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		var want []json.RawMessage
		for i := range 30 {
			s.grabAll(crowd(s.send(api.SendInput{TotalAmount: 1, Count: 1, Funding: "EXTERNAL"}).ID, i, 1))
			mine := map[bool]string{true: `{"seat":0}`, false: "null"}[i == 7]
			want = slices.Insert(want, 0, fmt.Appendf(nil, `{"myRecord":%s,"bestLuck":{"userId":%q},"records":{"nodes":[{"userId":%[2]q}]}}`, mine, userName(i)))
		}
		nodes, err := json.Marshal(want)
		require.NoError(t, err)
		requireAnswer(t, `{"packets":{"nodes":`+string(nodes)+`}}`, s.Client,
			`{ packets(first: 30) { nodes { myRecord(userId: "user-7") { seat } bestLuck { userId } records { nodes { userId } } } } }`)
	})
}
