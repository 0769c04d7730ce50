package faults

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/test/api"
)

// fact is what an event says, in the feed or in a webhook.
type fact struct {
	Kind     string
	PacketID string
	UserID   string
	RecordID string
	Amount   int64
}

// feedEvent is an event, with no more than the checker needs: a long storm has millions.
type feedEvent struct {
	fact
	ID string
}

func condense(event api.Event) feedEvent {
	f := fact{Kind: event.Kind, PacketID: event.Packet.ID, UserID: event.UserID, Amount: event.Amount}
	if event.Record != nil {
		f.RecordID = event.Record.ID
	}
	return feedEvent{f, event.ID}
}

// deliveries are the events as they reached a host in each of three ways.
type deliveries struct {
	feed     []feedEvent             // Read from the start, after the faults.
	tailed   []feedEvent             // Read piece by piece, during them.
	webhooks map[string]webhookEvent // By event id; nil if the servers had no webhook.
}

// readDeliveries first gives the feed and the webhooks time to catch up with the books.
func (r *trial) readDeliveries(final *books) deliveries {
	r.t.Helper()
	ctx, expected := r.t.Context(), 0
	for _, packet := range final.packets {
		expected += len(packet.facts())
	}
	assert.Eventually(r.t, func() bool {
		return r.tail.advance(ctx, r.server(0).asService()) == nil && len(r.tail.events) >= expected
	}, patience, pollInterval, "the feed never came to %d events", expected)

	fresh := feedTail{cursor: r.past.cursor}
	require.NoError(r.t, r.read(ctx, func(client api.Client) error { return fresh.advance(ctx, client) }))
	d := deliveries{feed: fresh.events, tailed: r.tail.events}
	if r.webhooks != nil {
		assert.Eventually(r.t, func() bool { return r.webhooks.count() >= expected },
			patience, pollInterval, "the webhooks never came to %d events", expected)
		d.webhooks = r.webhooks.received()
	}
	return d
}

// feedTail follows the event feed and never goes back.
type feedTail struct {
	events []feedEvent
	cursor string
}

func (f *feedTail) advance(ctx context.Context, client api.Client) error {
	events, cursor, err := client.Events(ctx, f.cursor)
	for _, event := range events {
		f.events = append(f.events, condense(event))
	}
	f.cursor = cursor
	return err
}

// webhookReceiver verifies deliveries and keeps each event once, as a host does.
type webhookReceiver struct {
	env []string // The settings that point a server at it.

	mu      sync.Mutex
	events  map[string]webhookEvent
	seen    map[string]bool // With those of the past.
	leaders map[string]bool // The events with which a delivery has begun.
}

func startWebhookReceiver(t *testing.T) *webhookReceiver {
	t.Helper()
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte("a-webhook-secret-for-tests-only!"))
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)

	receiver := &webhookReceiver{events: map[string]webhookEvent{}, seen: map[string]bool{}, leaders: map[string]bool{}}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil { // The sender was killed in mid-request.
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		var payload struct {
			Data struct{ Events []webhookEvent }
		}
		assert.NoError(t, errors.Join(verifier.Verify(body, request.Header), json.Unmarshal(body, &payload)))
		receiver.keep(t, payload.Data.Events)
	}))
	t.Cleanup(listener.Close)
	receiver.env = []string{"HONGBAO_WEBHOOK_URL=" + listener.URL, "HONGBAO_WEBHOOK_SECRET=" + secret}
	return receiver
}

type webhookEvent struct {
	feedEvent
	origin
}

// origin is what a webhook tells of an event's packet.
type origin struct{ SenderID, Currency, CampaignID, PrizeID string }

func (w *webhookReceiver) keep(t *testing.T, events []webhookEvent) {
	t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leaders[events[0].ID] = true
	for _, event := range events {
		if !w.seen[event.ID] {
			w.events[event.ID], w.seen[event.ID] = event, true
		} else if first, kept := w.events[event.ID]; kept {
			// A replay may come after an erasure.
			if strings.HasPrefix(event.UserID, aliasPrefix) {
				event.UserID = first.UserID
			}
			if strings.HasPrefix(event.SenderID, aliasPrefix) {
				event.SenderID = first.SenderID
			}
			assert.Equal(t, first, event, "event %s changed between deliveries", event.ID)
		}
	}
}

func (w *webhookReceiver) hasLed(eventID string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.leaders[eventID]
}

// startAfresh makes all events so far a thing of the past.
func (w *webhookReceiver) startAfresh() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.events)
}

func (w *webhookReceiver) count() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.events)
}

func (w *webhookReceiver) received() map[string]webhookEvent {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.events)
}
