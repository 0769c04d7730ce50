package app

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/pprof"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

func (a *App) serveMetrics(ctx context.Context) error {
	if a.settings.MetricsListen == "" {
		return nil
	}
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.HandlerFor(a.Metrics.Registry, promhttp.HandlerOpts{}))
	// Not pprof.Cmdline: flags may hold secrets.
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	_, err := a.serve(ctx, a.settings.MetricsListen, &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second})
	return settingError("HONGBAO_METRICS_LISTEN", err)
}

// startTracing returns what wraps /query. Without an OTLP endpoint that is
// nothing, so requests pay nothing.
func (a *App) startTracing(ctx context.Context) (func(http.Handler) http.Handler, error) {
	exporter, err := traceExporter(ctx)
	if exporter == nil || err != nil {
		return func(h http.Handler) http.Handler { return h }, err
	}
	described, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "hongbao")),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, settingError("OTEL_RESOURCE_ATTRIBUTES", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(described))
	otel.SetTracerProvider(provider)
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { a.log.Warn("tracing failed", "error", err) }))
	a.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		_ = provider.Shutdown(ctx)
	})
	return otelhttp.NewMiddleware("/query", otelhttp.WithPropagators(propagation.TraceContext{})), nil
}

// traceExporter reads the settings that OpenTelemetry's Go SDK leaves to its user.
func traceExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	switch kind := os.Getenv("OTEL_TRACES_EXPORTER"); {
	case kind == "none", kind == "" && setting("ENDPOINT") == "", strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"):
		return nil, nil
	case kind != "" && kind != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER: must be otlp or none, not %q", kind)
	}
	switch protocol := setting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL: must be http/protobuf or grpc, not %q", protocol)
	}
}
