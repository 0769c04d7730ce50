package faults

import (
	"bytes"
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hongbao/internal/testenv"
)

// protocol is how the start and the end of a transaction look on the wire.
type protocol struct {
	begin, end []byte
	// whole is a request that is a transaction by itself, or nil.
	whole []byte
	// admission stands for any mention of a user, where users' ids are not on the wire.
	admission []byte
}

var (
	postgresWire = protocol{begin: []byte("BEGIN"), end: []byte("COMMIT\x00"), whole: []byte(".deal_v")}
	redisWire    = protocol{begin: []byte("\r\nwatch\r\n"), end: []byte("\r\nexec\r\n"), admission: []byte("\r\nhset\r\n")}
)

func (p protocol) isWhole(request []byte) bool {
	return p.whole != nil && bytes.Contains(request, p.whole)
}

// proxy stands between one server and Postgres or Redis. A general-purpose proxy cannot aim at the
// COMMIT or EXEC of one transaction, which is where the hard faults are.
type proxy struct {
	addr     string
	backend  string
	protocol protocol

	armed atomic.Pointer[trap]
	wire  sync.RWMutex // Write-locked while nothing may pass.
	era   atomic.Int64 // Connections of an earlier era are silent for good.
}

func startProxy(t *testing.T, backend string, protocol protocol) *proxy {
	t.Helper()
	addr, err := testenv.FreeAddr()
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", addr)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	p := &proxy{addr: addr, backend: backend, protocol: protocol}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(t.Context(), client)
		}
	}()
	return p
}

// blackHole lets nothing pass, not even a close. What was sent meanwhile arrives after heal, as it
// does when TCP retransmits.
func (p *proxy) blackHole() (heal func()) {
	p.wire.Lock()
	return sync.OnceFunc(p.wire.Unlock)
}

// strand leaves the present connections open and silent forever, as a host that lost power does.
func (p *proxy) strand() { p.era.Add(1) }

// passes waits out a black hole and reports whether a connection of this era still works.
func (p *proxy) passes(era int64) bool {
	p.wire.RLock()
	defer p.wire.RUnlock()
	return era == p.era.Load()
}

// fate is what becomes of a trapped COMMIT or EXEC.
type fate int

const (
	deliver fate = iota
	dropRequest
	dropReply
)

// trap holds back the end of one transaction.
type trap struct {
	mention []byte
	// holding is set if the transaction must be under way, with its locks taken.
	holding bool
	sprung  chan struct{}
	fate    chan fate
}

// arm sets a trap for the next transaction that mentions some text, such as a user's id.
func (p *proxy) arm(mention string) *trap { return p.armTrap(mention, false) }

// armHolding is arm that lets a transaction pass if it is a single request, which has no locks while it is held back.
func (p *proxy) armHolding(mention string) *trap { return p.armTrap(mention, true) }

func (p *proxy) armTrap(mention string, holding bool) *trap {
	t := &trap{mention: []byte(mention), holding: holding, sprung: make(chan struct{}), fate: make(chan fate, 1)}
	if p.protocol.admission != nil {
		t.mention = p.protocol.admission
	}
	p.armed.Store(t)
	return t
}

// wait returns once the trap holds a request, which stays held until release.
func (t *trap) wait() error {
	select {
	case <-t.sprung:
		return nil
	case <-time.After(patience):
		t.release(deliver)
		return errors.New("no transaction ran into the trap")
	}
}

// release decides the request's fate. It may come before the trap has sprung.
func (t *trap) release(f fate) { t.fate <- f }

func (p *proxy) serve(ctx context.Context, client net.Conn) {
	era := p.era.Load()
	backend, err := new(net.Dialer).DialContext(ctx, "tcp", p.backend)
	if err != nil {
		_ = client.Close()
		return
	}
	var cutAtReply atomic.Bool
	go p.relay(era, backend, client, func([]byte) bool { return !cutAtReply.Load() })

	var matched *trap
	p.relay(era, client, backend, func(request []byte) bool {
		whole := p.protocol.isWhole(request)
		if whole || bytes.Contains(request, p.protocol.begin) {
			matched = nil
		}
		if t := p.armed.Load(); t != nil && bytes.Contains(request, t.mention) {
			matched = t
		}
		t := matched
		if !whole && !bytes.Contains(request, p.protocol.end) {
			return true
		}
		if matched = nil; t == nil || whole && t.holding || !p.armed.CompareAndSwap(t, nil) {
			return true
		}
		close(t.sprung)
		select {
		case f := <-t.fate:
			cutAtReply.Store(f == dropReply)
			return f != dropRequest
		case <-ctx.Done():
			return false
		}
	})
}

// relay copies in one direction until a side closes or allow refuses a chunk, and then closes both.
func (p *proxy) relay(era int64, from, to net.Conn, allow func(chunk []byte) bool) {
	defer func() { _ = from.Close() }()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if !p.passes(era) {
			if err != nil {
				return
			}
			continue
		}
		if err != nil || !allow(buffer[:n]) {
			break
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			break
		}
	}
	_ = to.Close()
}
