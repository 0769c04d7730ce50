package app

import (
	"cmp"
	"context"
	"net/http"
	"net/http/pprof"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/contrib/propagators/autoprop"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"hongbao/internal/httpserver"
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

// startTracing returns what wraps /query. Without an exporter that is
// nothing, so requests pay nothing.
func (a *App) startTracing(ctx context.Context) (httpserver.Middleware, error) {
	if err := tidyTraceSettings(); err != nil {
		return nil, err
	}
	if !tracingIsOn() {
		return nil, nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { a.log.Warn("tracing failed", "error", err) }))
	exporter, err := autoexport.NewSpanExporter(ctx)
	if err != nil {
		return nil, settingError("OTEL_TRACES_EXPORTER or OTEL_EXPORTER_OTLP_PROTOCOL", err)
	}
	described, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "hongbao")),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, settingError("OTEL_RESOURCE_ATTRIBUTES", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(described))
	otel.SetTracerProvider(provider)
	a.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		_ = provider.Shutdown(ctx)
	})
	return otelhttp.NewMiddleware("/query", otelhttp.WithPropagators(autoprop.NewTextMapPropagator())), nil
}

// tidyTraceSettings rewrites the settings that name a choice. OpenTelemetry specifies that
// their case does not matter, but its Go libraries compare them exactly.
func tidyTraceSettings() error {
	for _, name := range []string{
		"OTEL_SDK_DISABLED", "OTEL_TRACES_EXPORTER", "OTEL_PROPAGATORS",
		"OTEL_EXPORTER_OTLP_PROTOCOL", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL",
		"OTEL_EXPORTER_OTLP_COMPRESSION", "OTEL_EXPORTER_OTLP_TRACES_COMPRESSION",
	} {
		typed := os.Getenv(name)
		if plain := strings.ToLower(strings.Join(strings.Fields(typed), "")); plain != typed {
			if err := os.Setenv(name, plain); err != nil {
				return settingError(name, err)
			}
		}
	}
	return nil
}

// tracingIsOn departs from OpenTelemetry in one way: with nothing set, it does not try localhost.
func tracingIsOn() bool {
	exporter := os.Getenv("OTEL_TRACES_EXPORTER")
	if exporter == "none" || os.Getenv("OTEL_SDK_DISABLED") == "true" {
		return false
	}
	return cmp.Or(exporter, os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")) != ""
}
