package testenv

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// Ports come from below the ephemeral range, so that no outgoing connection takes the port of a
// process that is down for a restart.
const (
	firstPort    = 10_000
	portCount    = 22_000
	portAttempts = 200
)

// portClaims keeps the claiming sockets from being closed by the garbage collector.
var portClaims struct {
	sync.Mutex
	sockets []net.PacketConn
}

// FreeAddr returns a loopback address that nothing listens on. It holds the UDP port of the same
// number until the process exits, which keeps parallel test binaries from picking the address too.
func FreeAddr() (string, error) {
	var config net.ListenConfig
	for range portAttempts {
		addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(firstPort+rand.IntN(portCount)))
		claim, err := config.ListenPacket(context.Background(), "udp", addr)
		if err != nil {
			continue
		}
		probe, err := config.Listen(context.Background(), "tcp", addr)
		if err != nil {
			_ = claim.Close()
			continue
		}
		portClaims.Lock()
		portClaims.sockets = append(portClaims.sockets, claim)
		portClaims.Unlock()
		return addr, probe.Close()
	}
	return "", errors.New("found no free loopback port")
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
