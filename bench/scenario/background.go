package scenario

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"

	"hongbao/bench/report"
	"hongbao/internal/testenv"
)

// The work that a server does unasked: refunds and webhooks.
const (
	refundLag  report.Metric = "last refund, ms after the expiry"
	webhookLag report.Metric = "last delivery, ms after the rush"

	expiringPackets = 10_000
	timeToSendThem  = 4 * time.Second

	pollPause    = 10 * time.Millisecond
	pollPatience = time.Minute
)

// poll returns once check has no error to give.
func poll(ctx context.Context, check func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, check() },
		backoff.WithBackOff(backoff.NewConstantBackOff(pollPause)), backoff.WithMaxElapsedTime(pollPatience))
	return err
}

// expiry has many packets expire in the same instant.
func (t *trial) expiry(ctx context.Context) error {
	expiresAt := time.Now().Add(timeToSendThem)
	terms := fmt.Sprintf(`,"groupId":%q,"expiresAt":%q`, group, expiresAt.Format(time.RFC3339Nano))
	if _, err := t.sendPackets(ctx, expiringPackets, spreadShares, terms); err != nil {
		return err
	}
	time.Sleep(time.Until(expiresAt))
	stillOpen := operation(fmt.Sprintf(`{ packets(filter: { groupId: %q, state: OPEN }, first: 1) { nodes { id } } }`, group)) + "{}}"
	err := poll(ctx, func() error {
		answer, err := t.ask(ctx, stillOpen)
		if err == nil && !bytes.Contains(answer, []byte(`"nodes":[]`)) {
			err = fmt.Errorf("not refunded: %s", answer)
		}
		return err
	})
	if err != nil {
		return err
	}
	t.record(refundLag, milliseconds(time.Since(expiresAt)))
	balances := map[int]int64{}
	for sender := 1; sender < t.senders.funded; sender++ { // the first has paid for the warm-up
		balances[sender] = senderFunds
	}
	return t.checkWallets(ctx, t.senders.crowd, balances)
}

// receiver is a host's webhook endpoint. It notes the latest delivery.
type receiver struct {
	*httptest.Server
	latest atomic.Pointer[[]byte]
}

func startReceiver() *receiver {
	r := new(receiver)
	r.latest.Store(new([]byte))
	r.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.latest.Store(&body)
	}))
	return r
}

func (r *receiver) env() []string {
	return []string{"HONGBAO_WEBHOOK_URL=" + r.URL, "HONGBAO_WEBHOOK_SECRET=whsec_" + base64.StdEncoding.EncodeToString([]byte(testenv.Secret))}
}

// webhooks sends one more packet after a rush. Events come in order, so its own is the last.
func (t *trial) webhooks(ctx context.Context) error {
	r, err := t.hotRush(ctx, t.crowd, t.budget(), "")
	if err != nil {
		return err
	}
	result, err := t.measure(ctx, t.Connections, 1, r.job(plainSelection))
	if err != nil {
		return err
	}
	marker, err := t.sendPackets(ctx, 1, 1, "")
	if err != nil {
		return err
	}
	err = poll(ctx, func() error {
		if !bytes.Contains(*t.receiver.latest.Load(), []byte(marker[0].id)) {
			return fmt.Errorf("no webhook tells of %s", marker[0].id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.record(webhookLag, milliseconds(time.Since(result.Finished)))
	return t.checkMoney(ctx, r)
}
