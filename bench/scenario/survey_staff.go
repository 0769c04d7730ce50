package scenario

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"hongbao/bench/load"
)

// staffProbes are the reads of the console. Their activity reaches back to a time.
func staffProbes(h *history, since time.Time) []probe {
	const (
		health     = `{ trouble detail waitingCount lagSeconds oldestId }`
		actionPage = `{ nodes { id actor name targetId reason createdAt }` + pageInfo
	)
	return []probe{
		newProbe("viewer", `viewer { id role sendLimits { maxAtOnce maxPerDay } }`),
		newProbe("overview", `overview { openPacketCount openRoundCount comingRounds { id } refunds %[1]s redis %[1]s webhook %[1]s }`, health),
		newProbe("activity", `activity(since: %q) { countedSince steps { startsAt wonCount wonAmount } }`, since.Format(time.RFC3339)),
		newProbe("actions", `actions %s`, actionPage),
		newProbe("actions on a user", `actions(targetId: %q) %s`, h.casual, actionPage),
	}
}

// timeMutations has the service call the field that each number gives.
func (s *surveyor) timeMutations(ctx context.Context, name string, repeats int, field func(i int) string) {
	s.time(name)(s.timeAlone(ctx, load.Job{Requests: repeats, Request: func(i int, buffer []byte) (string, []byte) {
		return s.serviceToken, load.Append(buffer, operation(`mutation { `+field(i)+` }`), "{}}")
	}}))
}

func (s *surveyor) timeSupport(ctx context.Context, h *history) {
	s.timeMutations(ctx, "tip", writeRepeats, func(int) string {
		return fmt.Sprintf(`tip(input: { senderId: %q, userId: %q, amount: 1, idempotencyKey: %q }) { id }`, h.sender, h.regular, nonce())
	})
	s.timeMutations(ctx, "setSendLimits", writeRepeats, func(i int) string {
		return fmt.Sprintf(`setSendLimits(input: { currency: "POINTS", maxAtOnce: %d }) { maxAtOnce }`, i+1)
	})
	s.timeMutations(ctx, "blockUser", writeRepeats, func(i int) string { return fmt.Sprintf(`blockUser(id: "suspect-%d", reason: "Fraud") { id }`, i) })
	s.timeMutations(ctx, "unblockUser", writeRepeats, func(i int) string { return fmt.Sprintf(`unblockUser(id: "suspect-%d") { id }`, i) })
	s.timeMutations(ctx, "revokeRecord", 1, func(int) string {
		return fmt.Sprintf(`revokeRecord(input: { recordId: %q, reason: "Fraud" }) { recoveredAmount }`, h.recordID)
	})
}

// timeErasure first empties the user's wallet.
func (s *surveyor) timeErasure(ctx context.Context, name, user string) {
	answer, err := s.ask(ctx, operation(fmt.Sprintf(`{ wallet(userId: %q) { balance } }`, user))+"{}}")
	if balance, _ := load.Number(answer, `"balance":`); err == nil && balance > 0 {
		_, err = s.ask(ctx, operation(`mutation($input: TransferInput!) { withdraw(input: $input) { id } }`)+transferInput(user, balance, nonce())+"}")
	}
	if s.passed(name, err) {
		s.timeMutations(ctx, name, 1, func(int) string { return fmt.Sprintf(`eraseUser(id: %q)`, user) })
	}
}

func (s *surveyor) timeCommands(ctx context.Context, h *history) {
	for _, command := range [][]string{
		{audit},
		{exportWinners, h.large.id},
		{exportStatement, "--since", "2020-01-01", "--until", "2100-01-01"},
		{"migrate"},
		{"webhook status"},
		{"archive --dry-run", "--before", time.Now().Format(time.RFC3339Nano)},
	} {
		s.timeCommand(ctx, command[0], append(strings.Fields(command[0]), command[1:]...)...)
	}
	s.timeCommand(ctx, "verify", append(s.verifyArgs(), h.large.id)...)
}

func (t *trial) verifyArgs() []string {
	return []string{"verify", "--url", "http://" + t.Addrs[0] + "/query", "--token", t.serviceToken}
}

// timeArchive takes everything that has closed.
func (s *surveyor) timeArchive(ctx context.Context) {
	dir, err := os.MkdirTemp("", "hongbao-archive-")
	if s.passed("archive", err) {
		s.timeCommand(ctx, "archive", "archive", "--before", time.Now().Format(time.RFC3339Nano), "--to", dir)
		s.passed("archive", os.RemoveAll(dir))
	}
}

func (s *surveyor) timeCommand(ctx context.Context, name string, args ...string) {
	cost, err := s.RunCommand(ctx, args...)
	if !s.passed(name, err) {
		return
	}
	s.record(surveyMetric(name, s.size, "s"), cost.Elapsed.Seconds())
	if cost.PeakMB > 0 {
		s.record(surveyMetric(name, s.size, "peak MB"), cost.PeakMB)
	}
}
