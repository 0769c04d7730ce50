package scenario

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"hongbao/bench/load"
	"hongbao/bench/report"
)

const (
	watcherLag    report.Metric = "last watcher sees the final state, ms"
	watcherMemory report.Metric = "memory per watcher, KB"

	dialsAtOnce     = 64
	watcherPatience = 20 * time.Second
	watcherPoll     = 50 * time.Millisecond
)

var watchOperation = operation(`subscription($id: ID!) { packetUpdated(id: $id) { version state remainingCount remainingAmount } }`)

// watcher is one user's subscription, and the last state that it saw.
type watcher struct {
	mu        sync.Mutex
	remaining int64
	seenAt    time.Time
	err       error
}

func (t *trial) watchers(ctx context.Context) error {
	r, err := t.hotRush(ctx, t.crowd, t.budget(), "")
	if err != nil {
		return err
	}
	watched := r.packets[0]
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()

	before := t.Memory()
	audience := make([]watcher, t.Watchers)
	var dials errgroup.Group
	dials.SetLimit(dialsAtOnce)
	for i, token := range newCrowd(t.Signer).sign(len(audience)) {
		dials.Go(func() error { return audience[i].subscribe(ctx, t.Addrs[0], token, watchOperation, watched.id) })
	}
	if err := dials.Wait(); err != nil {
		return err
	}
	if _, err := awaitState(audience, watched.shares); err != nil {
		return err
	}
	if before.NowMB > 0 {
		t.record(watcherMemory, (t.Memory().NowMB-before.NowMB)*1024/float64(len(audience)))
	}

	result, err := t.measure(ctx, t.Connections, 1, r.job(plainSelection))
	if err != nil {
		return err
	}
	lastSeen, err := awaitState(audience, watched.shares-result.Sent)
	if err != nil {
		return err
	}
	t.record(watcherLag, milliseconds(max(0, lastSeen.Sub(result.Finished))))
	return t.checkMoney(ctx, r)
}

// subscribe connects, and follows a subscription with one variable, id, until ctx ends.
func (w *watcher) subscribe(ctx context.Context, addr, token, subscription, id string) error {
	setup, cancel := context.WithTimeout(ctx, watcherPatience)
	defer cancel()
	options := &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}
	socket, _, err := websocket.Dial(setup, "ws://"+addr+"/query", options) //nolint:bodyclose // the library closes it
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = socket.CloseNow() })
	say := func(message string) error { return socket.Write(setup, websocket.MessageText, []byte(message)) }
	if err := say(`{"type":"connection_init","payload":{"Authorization":"Bearer ` + token + `"}}`); err != nil {
		return err
	}
	if _, _, err := socket.Read(setup); err != nil {
		return fmt.Errorf("wait for connection_ack: %w", err)
	}
	go func() {
		// Closing the socket ends the reads, and costs less than a context watched by each.
		err := w.follow(context.WithoutCancel(ctx), socket)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.err = err
	}()
	return say(`{"type":"subscribe","id":"1","payload":` + subscription + `{"id":"` + id + `"}}}`)
}

func (w *watcher) follow(ctx context.Context, socket *websocket.Conn) error {
	var message bytes.Buffer
	for {
		_, reader, err := socket.Reader(ctx)
		if err != nil {
			return err
		}
		message.Reset()
		if _, err := message.ReadFrom(reader); err != nil {
			return err
		}
		if remaining, _ := load.Number(message.Bytes(), `"remainingCount":`); remaining >= 0 {
			w.mu.Lock()
			if w.seenAt.IsZero() || remaining != w.remaining {
				w.remaining, w.seenAt = remaining, time.Now()
			}
			w.mu.Unlock()
			continue
		}
		switch kind, _ := load.Text(message.Bytes(), `"type":"`); string(kind) {
		case "pong":
		case "ping":
			if err := socket.Write(ctx, websocket.MessageText, []byte(`{"type":"pong"}`)); err != nil {
				return err
			}
		default:
			return errors.New(message.String())
		}
	}
}

// awaitState returns when the last watcher saw the packet with this many shares remaining.
func awaitState(audience []watcher, remaining int) (last time.Time, err error) {
	deadline := time.Now().Add(watcherPatience)
	for i := 0; i < len(audience); {
		w := &audience[i]
		w.mu.Lock()
		saw, seenAt, failure := w.remaining, w.seenAt, w.err
		w.mu.Unlock()
		switch {
		case !seenAt.IsZero() && saw == int64(remaining):
			if i++; seenAt.After(last) {
				last = seenAt
			}
		case failure != nil:
			return last, fmt.Errorf("watcher %d: %w", i, failure)
		case time.Now().After(deadline):
			return last, fmt.Errorf("watcher %d still sees %d shares left, not %d", i, saw, remaining)
		default:
			time.Sleep(watcherPoll)
		}
	}
	return last, nil
}
