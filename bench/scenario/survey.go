package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hongbao/bench/report"
)

const (
	smallSize, largeSize = "small", "large"

	audit, exportWinners, exportStatement = "audit", "export winners", "export statement"

	writeRepeats  = 15
	maxRecipients = 1000
)

// surveyor notes what fails and goes on, so that one broken field does not hide the others' times.
type surveyor struct {
	*trial
	size     string
	failures []error
}

func surveyMetric(name, size, unit string) report.Metric {
	return report.Metric(name + " (" + size + "), " + unit)
}

// survey times one client on every field and command: on little data, then on much.
func (t *trial) survey(ctx context.Context) error {
	s := &surveyor{trial: t}
	var h history
	began := time.Now()
	for _, pass := range []struct {
		size                 string
		shares, smallPackets int
	}{{smallSize, historyShares, 10}, {largeSize, t.Size, t.Size / 1000}} {
		s.size, h.regular = pass.size, "regular-"+pass.size // the last one has been erased
		if err := t.extend(ctx, &h, pass.shares, pass.smallPackets); err != nil {
			return errors.Join(append(s.failures, err)...)
		}
		s.timeProbes(ctx, slices.Concat(h.pageProbes(), h.otherProbes()))
		s.timeCommands(ctx, &h)
		s.timeGrabs(ctx, &h)
		s.timePacketWrites(ctx, pass.shares)
		s.timeTransfers(ctx, &h)
		s.time("packetUpdated, connect to first state")(t.timeSubscribing(ctx, watchOperation, h.large.id, 0))
		s.time("packetSent, send to arrival")(t.timeAnnouncement(ctx, pass.shares))
		s.passed("campaigns", s.timeCampaigns(ctx, pass.shares))
		s.timeCommand(ctx, "audit, with campaigns", audit)
		s.timeSupport(ctx, &h)
		s.timeProbes(ctx, staffProbes(&h, began))
		s.timeErasure(ctx, "eraseUser, a casual user", h.casual)
		s.timeErasure(ctx, "eraseUser, a regular", h.regular)
	}
	s.timeArchive(ctx)
	return errors.Join(s.failures...)
}

// time returns a function that takes the results of a timing, and records them under name.
func (s *surveyor) time(name string) func(float64, error) {
	return func(latency float64, err error) {
		if s.passed(name, err) {
			s.record(surveyMetric(name, s.size, "ms"), latency)
		}
	}
}

func (s *surveyor) passed(name string, err error) bool {
	if err != nil {
		s.failures = append(s.failures, fmt.Errorf("%s (%s): %w", name, s.size, err))
	}
	return err == nil
}

func (s *surveyor) timeProbes(ctx context.Context, probes []probe) {
	for _, p := range probes {
		s.time(p.name)(s.timeProbe(ctx, p))
	}
}

// timeGrabs times the grabs that win nothing new, on the closed large packet.
func (s *surveyor) timeGrabs(ctx context.Context, h *history) {
	closed := []packet{h.large}
	winner := &crowd{name: func(int) string { return h.casual }, groups: []string{group}, signer: s.Signer}
	s.time("grabPacket, repeated")(s.timeAlone(ctx, newRush(winner, closed, 1, writeRepeats).job(wideSelection)))
	s.time("grabPacket, sold out")(s.timeAlone(ctx, newRush(newUntunedCrowd(s.Signer), closed, 1, writeRepeats).job(wideSelection)))
	crowdAtTheDoor := newRush(newUntunedCrowd(s.Signer), closed, 1, writeRepeats*maxPageSize)
	s.time("grabPackets of 1,000, sold out")(s.timeAlone(ctx, crowdAtTheDoor.batchJob(s.serviceToken, maxPageSize)))
}

// timePacketWrites takes packets of each kind through their life: send, first grab, cancel.
func (s *surveyor) timePacketWrites(ctx context.Context, shares int) {
	users := newUntunedCrowd(s.Signer)
	recipients := make([]string, min(shares, maxRecipients))
	for i := range recipients {
		recipients[i] = strconv.Quote(users.name(i))
	}
	for _, kind := range []struct{ name, terms, grabInput string }{
		{"bounded", untunedTerms, ""},
		{"tightly bounded", `,"minAmount":99,"maxAmount":101`, ""},
		{"equal", `,"kind":"EQUAL"`, ""},
		{"passphrase", `,"passphrase":"恭喜发财"`, `,"passphrase":"恭喜发财"`},
		{"recipients", `,"recipientIds":[` + strings.Join(recipients, ",") + `]`, ""},
	} {
		packets := make([]packet, writeRepeats)
		s.time("sendPacket, " + kind.name)(s.timeSends(ctx, packets, shares, kind.terms))
		packets = slices.DeleteFunc(packets, func(p packet) bool { return p.id == "" })

		grabs := s.serviceJob(len(packets), `mutation($input: GrabPacketInput!) { grabPacket(input: $input) `+wideSelection+` }`, func(i int) string {
			return fmt.Sprintf(`{"input":{"packetId":%q,"userId":%s,"groupId":%q%s}}`, packets[i].id, recipients[i], group, kind.grabInput)
		})
		grabs.Answer = func(_ int, body []byte) error { return expect(body, map[string]int64{"seat": 0}) }
		s.time("first grabPacket, " + kind.name)(s.timeAlone(ctx, grabs))

		cancels := s.serviceJob(len(packets), `mutation($id: ID!) { cancelPacket(id: $id) { refundedAmount } }`, func(i int) string {
			return fmt.Sprintf(`{"id":%q}`, packets[i].id)
		})
		s.time("cancelPacket, " + kind.name)(s.timeAlone(ctx, cancels))
	}
}

func (s *surveyor) timeTransfers(ctx context.Context, h *history) {
	for _, field := range []string{"deposit", "withdraw"} {
		query := `mutation($input: TransferInput!) { ` + field + `(input: $input) { id kind amount wallet { balance } } }`
		s.time(field)(s.timeAlone(ctx, s.serviceJob(writeRepeats, query, func(int) string { return transferInput(h.regular, 1, nonce()) })))
	}
}

var announcementsOperation = operation(`subscription($id: ID!) { packetSent(groupId: $id) { id remainingCount } }`)

// timeSubscribing waits for a first state with so many shares remaining.
func (t *trial) timeSubscribing(ctx context.Context, subscription, id string, remaining int) (float64, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	audience, start := make([]watcher, 1), time.Now()
	if err := audience[0].subscribe(ctx, t.Addrs[0], t.serviceToken, subscription, id); err != nil {
		return 0, err
	}
	seenAt, err := awaitState(audience, remaining)
	return milliseconds(seenAt.Sub(start)), err
}

func (t *trial) timeAnnouncement(ctx context.Context, shares int) (float64, error) {
	// Nothing acknowledges a subscription, so it is given time to take hold.
	const takeHold = 500 * time.Millisecond
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	audience := make([]watcher, 1)
	if err := audience[0].subscribe(ctx, t.Addrs[0], t.serviceToken, announcementsOperation, group); err != nil {
		return 0, err
	}
	time.Sleep(takeHold)
	start := time.Now()
	if _, err := t.sendPackets(ctx, 1, shares, untunedTerms); err != nil {
		return 0, err
	}
	seenAt, err := awaitState(audience, shares)
	return milliseconds(seenAt.Sub(start)), err
}
