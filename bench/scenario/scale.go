package scenario

import (
	"context"
	"fmt"

	"hongbao/bench/report"
)

const (
	worstGrowth report.Metric = "worst growth, ×"
	// scaleFactor is how many times more records the second timing has than the first.
	scaleFactor = 100
)

// scale times the same pages twice. Half of the records are in one packet, half in small ones.
func (t *trial) scale(ctx context.Context) error {
	var h history
	few := t.Size / scaleFactor
	before, err := t.extendAndTimePages(ctx, &h, few, few)
	if err != nil {
		return err
	}
	after, err := t.extendAndTimePages(ctx, &h, t.Size, t.Size-2*few)
	if err != nil {
		return err
	}
	worst := 0.0
	for i, p := range h.pageProbes() {
		growth := after[i] / before[i]
		worst = max(worst, growth)
		t.record(report.Metric(p.name+", ms at full size"), after[i])
		t.record(report.Metric(p.name+", growth, ×"), growth)
	}
	t.record(worstGrowth, worst)
	return nil
}

func (t *trial) extendAndTimePages(ctx context.Context, h *history, inLargePacket, inSmallPackets int) ([]float64, error) {
	if err := t.extend(ctx, h, inLargePacket, inSmallPackets/historyShares); err != nil {
		return nil, err
	}
	var latencies []float64
	for _, p := range h.pageProbes() {
		latency, err := t.timeProbe(ctx, p)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		latencies = append(latencies, latency)
	}
	return latencies, nil
}
