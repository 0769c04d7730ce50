package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/trace/noop"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"hongbao/internal/app"
	"hongbao/internal/testenv"
	"hongbao/test/api"
)

func TestMetricsHaveWhatTheAlertsRead(t *testing.T) {
	address, err := testenv.FreeAddr()
	require.NoError(t, err)
	s := embedded(t, func(s *app.Settings) { s.MetricsListen = address })
	p := s.send(api.SendInput{TotalAmount: 10, Count: 2})
	s.grabAll(crowd(p.ID, 0, 3))
	_, err = ask(t, s.Client, `query Chosen { chosen: packet(id: "chosen") { myRecord { id } } wallet { id } }`)
	require.Error(t, err)

	metrics := request(t, http.MethodGet, "http://"+address+"/metrics", "").body
	assert.Contains(t, metrics, `hongbao_grabs_total{status="GRABBED"} 2`)
	assert.Contains(t, metrics, `hongbao_grabs_total{status="SOLD_OUT"} 1`)
	assert.Contains(t, metrics, `hongbao_errors_total{code="BAD_USER_INPUT"} 1`)
	assert.Contains(t, metrics, `hongbao_operation_seconds_count{field="grabPackets"} 1`)
	assert.NotContains(t, metrics, "hosen", "callers choose no label")
	alerts, err := os.ReadFile("../../deploy/alerts.yml")
	require.NoError(t, err)
	for _, name := range regexp.MustCompile(`hongbao_\w+`).FindAllString(string(alerts), -1) {
		assert.Contains(t, metrics, "\n"+name)
	}
	assert.Equal(t, http.StatusNotFound, request(t, http.MethodGet, s.URL+"/metrics", "").status)
}

// Not parallel: the environment and the tracer belong to the process.
func TestTracesGoOutAndNeitherTheyNorLogsHoldSecrets(t *testing.T) {
	t.Run("http", func(t *testing.T) {
		spans := new(syncBuffer)
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(spans, r.Body) }))
		defer server.Close()
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
		checkTraces(t, spans)
	})
	t.Run("grpc", func(t *testing.T) {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		receiver, server := new(grpcCollector), grpc.NewServer()
		collector.RegisterTraceServiceServer(server, receiver)
		go func() { _ = server.Serve(listener) }()
		defer server.Stop()
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://"+listener.Addr().String())
		t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
		checkTraces(t, &receiver.spans)
	})
}

type grpcCollector struct {
	collector.UnimplementedTraceServiceServer

	spans syncBuffer
}

func (c *grpcCollector) Export(_ context.Context, traces *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	_, err := fmt.Fprint(&c.spans, traces)
	return new(collector.ExportTraceServiceResponse), err
}

func checkTraces(t *testing.T, spans *syncBuffer) {
	defer otel.SetTracerProvider(noop.NewTracerProvider())

	s := start(t, embeddedSettings(t))
	p := s.send(api.SendInput{TotalAmount: 1, Count: 1, Passphrase: "open sesame"})
	socket := s.watch(s.Client, api.PacketUpdated, api.Vars{"id": p.ID})
	_, err := ask(t, s.Client, `mutation { grabPacket(input: {packetId: %q, userId: "a", passphrase: "open sesame"}) { status } }`, p.ID)
	require.NoError(t, err)
	states := s.statesUntilComplete(socket)
	socket.Close()
	s.tamper(`DROP TABLE events`)
	_, err = s.sendTyped(`"passphrase": "open sesame"`)
	requireError(t, err, api.Internal, "", "")
	s.app.Close()

	for _, name := range []string{"mutation grabPacket", "gate.admit", "ledger.settle"} {
		assert.Contains(t, spans.String(), name)
	}
	assert.Contains(t, s.log.String(), "a request failed")
	for _, secret := range []string{s.Token, "sesame", states[len(states)-1].Fairness.Seed} {
		assert.NotContains(t, spans.String()+s.log.String(), secret)
	}
}
