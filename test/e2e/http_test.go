package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hongbao/internal/app"
	"hongbao/test/api"
)

// wire is one connection, for requests that a client library would not send.
type wire struct {
	*net.TCPConn
	t       *testing.T
	answers *bufio.Reader
}

func (s *server) wire() wire {
	conn, err := new(net.Dialer).DialContext(s.ctx, "tcp", s.app.Addr.String())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(patience)))
	return wire{conn.(*net.TCPConn), s.t, bufio.NewReader(conn)}
}

func (w wire) send(text string) {
	_, err := io.WriteString(w, text)
	require.NoError(w.t, err)
}

func (w wire) answer() response {
	w.t.Helper()
	answer, err := http.ReadResponse(w.answers, nil)
	require.NoError(w.t, err)
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(answer.Body)
	require.NoError(w.t, err)
	return response{answer.StatusCode, answer.Header, string(body)}
}

func (w wire) requireEnd() {
	w.t.Helper()
	rest, _ := io.ReadAll(w.answers)
	require.Empty(w.t, string(rest))
}

// postStart is a POST up to its last headers.
func (s *server) postStart() string {
	return "POST /query HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nAuthorization: Bearer " + s.Token + "\r\n"
}

func sized(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func chunked(body string) string {
	return fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n1\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n", body[:1], len(body)-1, body[1:])
}

func padding(bytes int) string { return "Cookie: a=" + strings.Repeat("x", bytes) + "\r\n" }

func numbered(n int) string { return fmt.Sprintf(`{"query": "{ a%d: __typename }"}`, n) }

func TestHeadersOfAnySizeUpToTheLimitAreServedInOrder(t *testing.T) {
	s := embedded(t)
	sizes := []int{3000, 5000, 63_000}
	for exact := 4096 - len(s.postStart()+padding(0)+sized(numbered(0))); len(sizes) < 50; exact++ {
		sizes = append(sizes, exact) // around the end of the first buffer
	}
	for _, size := range sizes {
		requests := []string{
			s.postStart() + sized(numbered(0)+strings.Repeat(" ", size)),
			s.postStart() + padding(size) + sized(numbered(1)),
			s.postStart() + chunked(numbered(2)),
		}
		inTurn, pipelined := s.wire(), s.wire()
		pipelined.send(strings.Join(requests, ""))
		for i, text := range requests {
			inTurn.send(text)
			want := fmt.Sprintf(`{"data":{"a%d":"Query"}}`, i)
			require.Equal(t, want, inTurn.answer().body, size)
			require.Equal(t, want, pipelined.answer().body, size)
		}
	}
	w := s.wire()
	w.send(s.postStart() + padding(100_000) + sized(numbered(0)))
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, w.answer().status)
}

func TestASocketMayHaveLargeHeaders(t *testing.T) {
	s := embedded(t)
	conn, _, err := websocket.Dial(s.ctx, s.URL+"/query", &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		Subprotocols: []string{"graphql-transport-ws"},
		HTTPHeader:   http.Header{"Cookie": {"a=" + strings.Repeat("x", 20_000)}, "Authorization": {s.Token}},
	})
	require.NoError(t, err)
	defer func() { _ = conn.CloseNow() }()
	require.NoError(t, conn.Write(s.ctx, websocket.MessageText, []byte(`{"type": "connection_init"}`)))
	_, text, err := conn.Read(s.ctx)
	require.NoError(t, err)
	assert.Contains(t, string(text), "connection_ack")
}

func TestAFrameMayComeWithTheHandshake(t *testing.T) {
	s := embedded(t)
	const init = `{"type": "connection_init"}`
	frame := string([]byte{0x81, 0x80 | byte(len(init)), 0, 0, 0, 0}) + init // text, under a mask of zeros
	for _, size := range []int{10, 20_000} {
		for _, early := range []int{0, 3, len(frame)} {
			w := s.wire()
			w.send("GET /query HTTP/1.1\r\nHost: a\r\nConnection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n" +
				"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Protocol: graphql-transport-ws\r\n" +
				"Authorization: " + s.Token + "\r\n" + padding(size) + "\r\n" + frame[:early])
			require.Equal(t, http.StatusSwitchingProtocols, w.answer().status)
			w.send(frame[early:])
			ack, err := w.answers.ReadString('}')
			require.NoError(t, err)
			assert.Contains(t, ack, "connection_ack")
		}
	}
}

func TestAnUnreadBodyIsNotTakenForARequest(t *testing.T) {
	s := embedded(t)
	const inner = "GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n"
	for _, start := range []string{
		"POST /query HTTP/1.1\r\nHost: a\r\nContent-Type: multipart/form-data; boundary=a\r\n",
		"POST /query HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n",
		"GET /query?query={__typename} HTTP/1.1\r\nHost: a\r\n",
		"POST /demo HTTP/1.1\r\nHost: a\r\n",
	} {
		for _, frame := range []func(string) string{sized, chunked} {
			w := s.wire()
			w.send(start + frame(strings.Repeat(inner, 1000)) + s.postStart() + sized(numbered(1)))
			w.answer()
			assert.Contains(t, w.answer().body, "a1", start)
		}
	}

	w := s.wire()
	go func() { _, _ = io.WriteString(w, s.postStart()+sized(strings.Repeat(inner, 150_000))) }()
	assert.Equal(t, http.StatusRequestEntityTooLarge, w.answer().status)
	w.requireEnd()
}

func TestABodyThatIsCutShortDoesNotRun(t *testing.T) {
	s := embedded(t)
	for _, frame := range []func(string) string{sized, chunked} {
		for _, size := range []int{100, 100_000} {
			w, text := s.wire(), s.postStart()+frame(numbered(1)+strings.Repeat(" ", size))
			w.send(text[:len(text)-20])
			require.NoError(t, w.CloseWrite())
			assert.Contains(t, w.answer().body, "did not arrive whole")
		}
	}
}

func TestAClientThatExpectsContinueIsToldTo(t *testing.T) {
	s := embedded(t)
	w := s.wire()
	w.send(fmt.Sprintf("%sExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", s.postStart(), len(numbered(1))))
	require.Equal(t, http.StatusContinue, w.answer().status)
	w.send(numbered(1))
	assert.Contains(t, w.answer().body, "a1")
}

func TestAMalformedRequestIsRefusedAndNotLogged(t *testing.T) {
	s := embedded(t)
	for _, text := range []string{
		"GET /query?sesame\r\n\r\n",
		"GET /query HTTP/1.1\r\nHost: a\r\nAuthorization Bearer sesame\r\n\r\n",
		s.postStart() + "Content-Length: 1\r\nContent-Length: 6\r\n\r\nsesame",
	} {
		w := s.wire()
		w.send(text)
		require.NoError(t, w.CloseWrite())
		assert.Equal(t, http.StatusBadRequest, w.answer().status, text)
		w.requireEnd()
	}
	assert.NotContains(t, s.log.String(), "sesame")
}

func TestAnEventStreamPassesAnOldProxyAndEndsAtAHangUp(t *testing.T) {
	s := embedded(t, func(s *app.Settings) { s.AllowedOrigins = []string{"https://app.example"} })
	p := s.send(api.SendInput{TotalAmount: 2, Count: 2})
	w := s.wire()
	w.send(strings.Replace(s.postStart(), "HTTP/1.1", "HTTP/1.0", 1) + "Accept: text/event-stream\r\nOrigin: https://app.example\r\n" +
		sized(fmt.Sprintf(`{"query": "subscription { packetUpdated(id: \"%s\") { state } }"}`, p.ID)))
	answer, err := http.ReadResponse(w.answers, nil)
	require.NoError(t, err)
	defer func() { _ = answer.Body.Close() }()
	assert.Empty(t, answer.TransferEncoding)
	assert.Equal(t, []string{"https://app.example"}, answer.Header.Values("Access-Control-Allow-Origin"))
	start := make([]byte, len(":\n\nevent: next"))
	_, err = io.ReadFull(answer.Body, start)
	require.NoError(t, err)
	assert.Equal(t, ":\n\nevent: next", string(start))
	assert.InDelta(t, 1, s.metric("hongbao_watchers"), 0)

	require.NoError(t, w.Close())
	eventually(t, "it has ended", func() bool { return s.metric("hongbao_watchers") == 0 })
}

func TestPagesKeepTheirHeaders(t *testing.T) {
	s := embedded(t)
	for _, path := range []string{"/demo", "/assets/demo/main.js"} {
		whole, head := request(t, http.MethodGet, s.URL+path, ""), request(t, http.MethodHead, s.URL+path, "")
		assert.Equal(t, http.StatusOK, whole.status)
		assert.Len(t, whole.header.Values("Content-Security-Policy"), 1)
		assert.Equal(t, whole.header.Get("Content-Type"), head.header.Get("Content-Type"))
		assert.Equal(t, fmt.Sprint(len(whole.body)), head.header.Get("Content-Length"))
	}
}
