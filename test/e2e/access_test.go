package e2e

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

func TestAnOutsiderReachesAGroupsPacketByNoRoute(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		p := s.send(api.SendInput{TotalAmount: 100, Count: 2, GroupID: "family"})
		record := s.grab(s.user("member", "family"), p.ID).Record
		outsider := s.user("outsider", "work")
		const reads = `{ packet(id: %[1]q) { count } node(id: %[1]q) { __typename } nodes(ids: [%[1]q, %[2]q]) { __typename } record(id: %[2]q) { seat } }`

		for range 2 { // while it is open, and once it is closed
			requireAnswer(t, `{"packet":null,"node":null,"nodes":[null,null],"record":null}`, outsider, reads, p.ID, record.ID)
			_, err := outsider.Grab(s.ctx, api.GrabInput{PacketID: p.ID})
			requireError(t, err, api.NotFound, "", "no such packet")
			_, err = s.next(s.watch(outsider, api.PacketUpdated, api.Vars{"id": p.ID}))
			requireError(t, err, api.NotFound, "", "no such packet")
			s.grab(s.user("other member", "family"), p.ID)
		}
		_, err := outsider.Grab(s.ctx, api.GrabInput{PacketID: p.ID, GroupID: "family"})
		requireError(t, err, api.Forbidden, "groupId", "this token's groups")
		_, err = outsider.Send(s.ctx, api.SendInput{TotalAmount: 1, Count: 1, GroupID: "family", IdempotencyKey: "k"})
		requireError(t, err, api.Forbidden, "groupId", "this token's groups")
		_, err = ask(t, outsider, `{ packets(filter: {groupId: "family"}) { nodes { id } } }`)
		requireError(t, err, api.Forbidden, "groupId", "this token's groups")
		_, err = s.next(s.watch(outsider, api.PacketSent, api.Vars{"groupId": "family"}))
		requireError(t, err, api.Forbidden, "groupId", "this token's groups")

		stream, err := outsider.Stream(s.ctx, api.PacketUpdated, api.Vars{"id": p.ID})
		require.NoError(t, err)
		events, err := io.ReadAll(stream)
		require.NoError(t, err)
		require.NoError(t, stream.Close())
		assert.Contains(t, string(events), "NOT_FOUND")
		assert.NotContains(t, string(events), "family")

		for _, left := range []string{"member", "sender"} { // the group
			requireAnswer(t, `{"packet":{"count":2},"node":{"__typename":"Packet"},"nodes":[{"__typename":"Packet"},{"__typename":"Record"}],"record":{"seat":0}}`, s.user(left), reads, p.ID, record.ID)
		}
		assert.Equal(t, api.AlreadyGrabbed, s.grab(s.user("member"), p.ID).Status)
	})
}

func TestAServiceVouchesForMembership(t *testing.T) {
	s := embedded(t)
	p := s.send(api.SendInput{TotalAmount: 100, Count: 5, GroupID: "family"})
	_, err := s.Grab(s.ctx, api.GrabInput{PacketID: p.ID, UserID: "a"})
	requireError(t, err, api.BadUserInput, "groupId", "is needed")
	results := s.grabAll([]api.GrabInput{{PacketID: p.ID, UserID: "a", GroupID: "work"}, {PacketID: p.ID, UserID: "b", GroupID: "family"}})
	assert.Equal(t, []string{api.NotARecipient, api.Grabbed}, []string{results[0].Status, results[1].Status})
	assert.Equal(t, api.NotARecipient, s.grab(s.user("sender"), p.ID).Status, "a sender outside the group sees it, but may not grab")
}

func TestUsersActOnlyForThemselves(t *testing.T) {
	s := embedded(t)
	p := s.send(api.SendInput{TotalAmount: 100, Count: 5})
	const transfer = `(input: {userId: "ann", amount: 1, currency: "CNY", idempotencyKey: "k"}) { id } }`
	for query, field := range map[string]string{
		`mutation { deposit` + transfer:                                                                             "",
		`mutation { withdraw` + transfer:                                                                            "",
		`mutation { cancelPacket(id: "ID") { id } }`:                                                                "",
		`mutation { grabPackets(inputs: [{packetId: "ID"}]) { status } }`:                                           "",
		`{ events { nodes { id } } }`:                                                                               "",
		`mutation { grabPacket(input: {packetId: "ID", userId: "bob"}) { status } }`:                                "userId",
		`{ wallet(userId: "bob") { balance } }`:                                                                     "userId",
		`{ summary(userId: "bob") { sentCount } }`:                                                                  "userId",
		`{ records(userId: "bob") { nodes { id } } }`:                                                               "userId",
		`{ packet(id: "ID") { myRecord(userId: "bob") { id } } }`:                                                   "userId",
		`{ packet(id: "ID") { myStatus(userId: "bob") } }`:                                                          "userId",
		`{ packets(filter: {senderId: "bob"}) { nodes { id } } }`:                                                   "senderId",
		`mutation { sendPacket(input: {totalAmount: 1, count: 1, idempotencyKey: "k", senderId: "bob"}) { id } }`:   "senderId",
		`mutation { sendPacket(input: {totalAmount: 1, count: 1, idempotencyKey: "k", funding: EXTERNAL}) { id } }`: "funding",
	} {
		query = strings.ReplaceAll(query, "ID", p.ID)
		_, err := ask(t, s.user("ann"), "%s", query)
		requireError(t, err, api.Forbidden, field, "service token")
		_, err = s.next(s.watch(s.user("ann"), query, nil))
		requireError(t, err, api.Forbidden, field, "service token")
		_, err = ask(t, s.withToken(""), "%s", query)
		requireError(t, err, api.Unauthenticated, "", "needs a token")
	}
	_, err := ask(t, s.Client, `{ wallet { balance } }`)
	requireError(t, err, api.BadUserInput, "userId", "must name the user")

	_, err = ask(t, s.withToken(""), `{ __typename ...Hidden } fragment Hidden on Query { __schema: now }`)
	requireError(t, err, api.Unauthenticated, "", "needs a token")
	requireAnswer(t, `{"__typename":"Query","__type":{"kind":"SCALAR"}}`, s.withToken(""), `{ __typename __type(name: "Amount") { kind } }`)
}

func TestOnlyRecipientsGrab(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		p := s.send(api.SendInput{TotalAmount: 100, Count: 2, RecipientIDs: []string{"zoe", "安", "ann"}})
		s = s.restarted()
		assert.Equal(t, api.NotARecipient, s.grab(s.user("bob"), p.ID).Status)
		requireAnswer(t, `{"packet":{"exclusive":true,"myStatus":"NOT_A_RECIPIENT"}}`, s.user("bob"), `{ packet(id: %q) { exclusive myStatus } }`, p.ID)
		assert.Equal(t, api.Grabbed, s.grab(s.user("安"), p.ID).Status)
		assert.Equal(t, api.Grabbed, s.grab(s.user("zoe"), p.ID).Status)
	})
}

func TestEachPacketKeepsItsOwnRecipients(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		const packets = 70 // more than one batch of lists
		var grabs []api.GrabInput
		for i := range packets {
			p := s.send(api.SendInput{TotalAmount: 2, Count: 2, RecipientIDs: []string{userName(i), "ann"}})
			grabs = append(grabs, api.GrabInput{PacketID: p.ID, UserID: userName(i + 1)}, api.GrabInput{PacketID: p.ID, UserID: userName(i)})
		}
		s = s.restarted()
		requireAnswer(t, `{"packets":{"nodes":[{"myStatus":null},{"myStatus":"NOT_A_RECIPIENT"}]}}`, s.Client,
			`{ packets(first: 2) { nodes { myStatus(userId: %q) } } }`, userName(packets-1))
		for i, result := range s.grabAll(grabs) {
			assert.Equal(t, []string{api.NotARecipient, api.Grabbed}[i%2], result.Status, i)
		}
		s.requireBooksAddUp()
	})
}

func TestOneWhoLeftAGroupMayRepeatASendButNotMakeAnother(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		s.fund("ann", 200)
		input := api.SendInput{TotalAmount: 100, Count: 1, GroupID: "family", IdempotencyKey: "first"}
		first, err := s.user("ann", "family").Send(s.ctx, input)
		require.NoError(t, err)
		again, err := s.user("ann").Send(s.ctx, input)
		require.NoError(t, err)
		assert.Equal(t, first.ID, again.ID)

		input.IdempotencyKey = "second"
		_, err = s.user("ann").Send(s.ctx, input)
		requireError(t, err, api.Forbidden, "groupId", "not one of this token's groups")
		assert.Equal(t, int64(100), s.balance("ann"))
		s.requireBooksAddUp()
	})
}

func TestPrivateRecordsShowUsersOnlyTheirOwn(t *testing.T) {
	onEachForm(t, func(t *testing.T, s *server) {
		// Equal shares, so that the first has the best luck.
		p := s.send(api.SendInput{TotalAmount: 2, Count: 2, PrivateRecords: true})
		first := s.grabAll(crowd(p.ID, 0, 2))[0].Record
		for user, want := range map[string][2]string{
			"sender": {`{"seat":0},{"seat":1}`, `{"seat":0}`},
			"user-0": {`{"seat":0}`, `{"seat":0}`},
			"user-1": {`{"seat":1}`, `null`},
			"user-2": {``, `null`},
		} {
			requireAnswer(t, fmt.Sprintf(`{"packet":{"records":{"nodes":[%s]},"bestLuck":%s},"record":%[2]s,"node":%[2]s}`, want[0], want[1]), s.user(user),
				`{ packet(id: %q) { records { nodes { seat } } bestLuck { seat } } record(id: %[2]q) { seat } node(id: %[2]q) { ... on Record { seat } } }`, p.ID, first.ID)
		}
	})
}

func requireGuessesAreLimited(t *testing.T, a, b *server) {
	p := a.send(api.SendInput{TotalAmount: 100, Count: 5, Passphrase: "happy 2027"})
	say := func(s *server, user, passphrase string) (api.GrabResult, error) {
		return s.user(user).Grab(s.ctx, api.GrabInput{PacketID: p.ID, Passphrase: passphrase})
	}
	var aliases strings.Builder
	for i := range 8 {
		fmt.Fprintf(&aliases, `g%d: grabPacket(input: {packetId: %q, passphrase: "guess %[1]d"}) { status } `, i, p.ID)
	}
	data, err := ask(t, a.user("mallory"), `mutation { %s }`, aliases.String())
	require.NoError(t, err)
	assert.Equal(t, 8, strings.Count(data, api.WrongPassphrase))

	answers := together(t, 10, func(int) (string, error) {
		result, err := say(b, "mallory", "guess")
		return result.Status + string(api.CodeOf(err)), nil
	})
	assert.Equal(t, map[string]int{api.WrongPassphrase: 2, "RATE_LIMITED": 8}, tally(answers, func(answer string) string { return answer }))
	_, err = say(a, "mallory", "happy 2027")
	requireError(t, err, api.RateLimited, "", "wrong passphrases")

	for _, step := range [][2]string{{"", api.WrongPassphrase}, {"Ｈａｐｐｙ 2027 ", api.Grabbed}, {"forgotten", api.AlreadyGrabbed}} {
		result, err := say(b, "ann", step[0])
		require.NoError(t, err)
		assert.Equal(t, step[1], result.Status)
	}
}

func TestWrongPassphrasesAreLimited(t *testing.T) {
	s := embedded(t)
	requireGuessesAreLimited(t, s, s)
}

func TestWrongPassphrasesAreLimitedAcrossServers(t *testing.T) {
	servers := cluster(t, 2)
	requireGuessesAreLimited(t, servers[0], servers[1])
}

func TestWrongPassphrasesAreLimitedWithoutRedis(t *testing.T) {
	s := embedded(t, withDeadRedis(t))
	requireGuessesAreLimited(t, s, s)
}
