package faults

import (
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"hongbao/test/api"
)

// The outcomes that a history counts, besides statuses and the codes of refusals.
const (
	acknowledged = "acknowledged"
	unknown      = "unknown"
	overSocket   = "over a socket"
)

// call is one operation, repeated until its outcome was known.
type call[Input, Answer any] struct {
	input    Input
	unknowns int    // Attempts before the last, whose outcome was unknown.
	answer   Answer // Set if it was acknowledged.
	err      error  // The refusal, or the last failure if the outcome never became known.
	span
}

// moment is a place in the order in which calls began and ended. It counts from 1.
type moment int64

const never moment = math.MaxInt64

// span runs from before a call's first attempt until after its last.
type span struct{ began, ended moment }

type (
	sendCall     = call[api.SendInput, api.Packet]
	grabCall     = call[api.GrabInput, api.GrabResult]
	cancelCall   = call[string, api.Packet]
	transferCall = call[api.TransferInput, api.Entry]
	// A watch is answered by the states that each of its subscriptions delivered.
	watchCall         = call[string, [][]api.Packet]
	campaignWatchCall = call[string, [][]api.Campaign]
	announcementCall  = call[string, []api.Packet]

	createCall      = call[api.CampaignInput, api.Campaign]
	addRoundCall    = call[api.AddRoundInput, api.Round]
	topUpCall       = call[api.TopUpInput, api.Prize]
	changeCall      = call[change, api.Campaign]
	cancelRoundCall = call[string, api.Round]
	drawCall        = call[api.DrawInput, api.DrawResult]

	tipCall        = call[api.TipInput, api.Entry]
	revokeCall     = call[api.RevokeInput, api.Revocation]
	blockCall      = call[string, api.User]
	sendLimitsCall = call[api.SendLimits, api.SendLimits]
	eraseCall      = call[leaver, bool]
)

// history is the log of everything that the clients asked and were told.
type history struct {
	clock atomic.Int64

	mu          sync.Mutex
	sends       []sendCall
	grabs       map[string]*grabLog // By packet.
	cancels     []cancelCall
	deposits    []transferCall
	withdrawals []transferCall

	watches         []watchCall
	campaignWatches []campaignWatchCall
	announcements   []announcementCall

	creations    []createCall
	addedRounds  []addRoundCall
	topUps       []topUpCall
	changes      []changeCall
	roundCancels []cancelRoundCall
	draws        []drawCall

	tips        []tipCall
	revocations []revokeCall
	blocks      []blockCall
	unblocks    []blockCall
	sendLimits  []sendLimitsCall
	erasures    []eraseCall

	faulty []error // INTERNAL errors, which no outside fault excuses.
	tally  tally
}

func (h *history) now() moment { return moment(h.clock.Add(1)) }

// tally is the size of a history.
type tally struct {
	operations int
	requests   int
	outcomes   map[string]int
}

// record appends a call to one of the history's lists.
func record[I, A any](h *history, list *[]call[I, A], c call[I, A], outcome string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	*list = append(*list, c)
	h.tally.add(outcome, c.err, c.unknowns)
}

func (t *tally) add(outcome string, err error, unknowns int) {
	if err != nil {
		outcome = string(api.CodeOf(err))
	}
	t.operations++
	t.outcomes[outcome]++
	if unknowns > 0 {
		t.outcomes[unknown] += unknowns
	}
}

func (t tally) plus(other tally) tally {
	sum := tally{t.operations + other.operations, t.requests + other.requests, maps.Clone(other.outcomes)}
	for outcome, count := range t.outcomes {
		sum.outcomes[outcome] += count
	}
	return sum
}

// grabLog is the grabs of one packet. Most of a long storm's calls are told that a packet has
// closed, all in the same words, so of those it keeps only the users.
type grabLog struct {
	calls      []grabCall
	latecomers map[api.GrabResult][]string
}

func (h *history) recordGrab(c grabCall) {
	h.mu.Lock()
	defer h.mu.Unlock()
	log := h.grabs[c.input.PacketID]
	if log == nil {
		log = &grabLog{latecomers: map[api.GrabResult][]string{}}
		h.grabs[c.input.PacketID] = log
	}
	if c.err == nil && c.answer.Record == nil && c.answer.Status == c.answer.Packet.State {
		log.latecomers[c.answer] = append(log.latecomers[c.answer], c.input.UserID)
	} else {
		log.calls = append(log.calls, c)
	}
	h.tally.add(c.answer.Status, c.err, c.unknowns)
}

// grabsOf lists a packet's grabs. Those that found it closed have no span.
func (h *history) grabsOf(packetID string) []grabCall {
	log := h.grabs[packetID]
	if log == nil {
		return nil
	}
	grabs := slices.Clone(log.calls)
	for answer, users := range log.latecomers {
		for _, user := range users {
			grabs = append(grabs, grabCall{input: api.GrabInput{PacketID: packetID, UserID: user}, answer: answer})
		}
	}
	return grabs
}

func (h *history) recordRequest(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tally.requests++
	if api.CodeOf(err) == api.Internal {
		h.faulty = append(h.faulty, err)
	}
}

// note counts an outcome that is no operation of its own.
func (h *history) note(outcome string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tally.outcomes[outcome]++
}

func (h *history) count() tally {
	h.mu.Lock()
	defer h.mu.Unlock()
	counted := h.tally
	counted.outcomes = maps.Clone(counted.outcomes)
	return counted
}

// isUnknown reports whether a failure leaves it open if the operation took effect.
func isUnknown(err error) bool {
	code := api.CodeOf(err)
	return err != nil && (code == "" || code == api.Unavailable || code == api.Internal)
}
