// Package report gathers the benchmark's figures and presents them as tables and a chart.
package report

import (
	"fmt"
	"slices"
	"strconv"
)

// Metric names what was measured, with its unit.
type Metric string

// The metrics of a timed load. CPU is per answer.
const (
	Rate         Metric = "answers/s"
	P50          Metric = "p50 ms"
	P99          Metric = "p99 ms"
	Refused      Metric = "refused"
	ServerCPU    Metric = "server µs"
	GeneratorCPU Metric = "generator µs"
	PostgresCPU  Metric = "postgres µs"
	RedisCPU     Metric = "redis µs"
	PeakMemory   Metric = "peak MB"
)

var loadMetrics = []Metric{Rate, P50, P99, Refused, ServerCPU, GeneratorCPU, PostgresCPU, RedisCPU, PeakMemory}

// Key identifies one figure.
type Key struct {
	Scenario, Design string
	Metric           Metric
}

// Results holds each figure's value in every round. The zero value is ready to use.
type Results struct {
	keys   []Key // in the order first measured
	rounds map[Key][]float64
}

// Add records one round's value.
func (r *Results) Add(key Key, value float64) {
	if r.rounds == nil {
		r.rounds = map[Key][]float64{}
	}
	if r.rounds[key] == nil {
		r.keys = append(r.keys, key)
	}
	r.rounds[key] = append(r.rounds[key], value)
}

// Median returns the figure's median over the rounds, and whether it was measured.
func (r *Results) Median(key Key) (float64, bool) {
	return Median(r.rounds[key]), len(r.rounds[key]) > 0
}

// Median returns the middle of the values, or 0 if there are none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// formatNumber keeps about three significant digits of small values and all of large ones.
func formatNumber(value float64) string {
	switch {
	case value >= 1000:
		whole := int(value + 0.5)
		return fmt.Sprintf("%s,%03d", formatNumber(float64(whole/1000)), whole%1000)
	case value >= 100:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
