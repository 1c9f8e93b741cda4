// Package telemetry turns on gRPC's standard metrics and traces. Both are off until they are given an address.
package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc/filters"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc/stats"
)

const flushTimeout = 2 * time.Second

// Config says what to observe.
type Config struct {
	// Service names this process in traces and metrics.
	Service string
	Metrics bool
	// OTLPEndpoint is the URL of a collector that takes traces over gRPC.
	OTLPEndpoint string
}

// Telemetry has the hooks to install. Those that are not needed are nil.
type Telemetry struct {
	ServerStats, ClientStats stats.Handler
	// Metrics serves Prometheus's format.
	Metrics http.Handler

	traces *trace.TracerProvider
}

// Start sets telemetry up. The caller must close it.
func Start(ctx context.Context, config Config) (*Telemetry, error) {
	t := &Telemetry{}
	if !config.Metrics && config.OTLPEndpoint == "" {
		return t, nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("telemetry failed", "error", err) }))
	process := resource.NewSchemaless(attribute.String("service.name", config.Service))
	options := []otelgrpc.Option{
		otelgrpc.WithPropagators(propagation.TraceContext{}),
		otelgrpc.WithFilter(filters.Not(filters.HealthCheck())),
	}
	if config.Metrics {
		registry := prometheus.NewRegistry()
		registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		reader, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
		if err != nil {
			return nil, err
		}
		options = append(options, otelgrpc.WithMeterProvider(metric.NewMeterProvider(metric.WithReader(reader), metric.WithResource(process))))
		t.Metrics = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	}
	if config.OTLPEndpoint != "" {
		if endpoint, err := url.Parse(config.OTLPEndpoint); err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
			return nil, fmt.Errorf("--otlp-endpoint must be a URL such as http://localhost:4317, not %q", config.OTLPEndpoint)
		}
		exporter, err := otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(config.OTLPEndpoint))
		if err != nil {
			return nil, err
		}
		t.traces = trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(process))
		// The gateway opens a span for each tool call, so that its RPCs form one trace.
		otel.SetTracerProvider(t.traces)
	}
	t.ServerStats, t.ClientStats = otelgrpc.NewServerHandler(options...), otelgrpc.NewClientHandler(options...)
	return t, nil
}

// Close sends the spans that are still held.
func (t *Telemetry) Close() {
	if t.traces == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	if err := t.traces.Shutdown(ctx); err != nil {
		slog.Warn("the last traces were not sent", "error", err)
	}
}
