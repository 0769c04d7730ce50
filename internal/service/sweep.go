package service

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"
)

const (
	sweepInterval = 200 * time.Millisecond
	sweepSize     = 1000
	// sweepPatience keeps one locked packet from delaying those that fall due after it.
	sweepPatience = time.Second
)

// Sweep opens and expires packets on time until the context ends. Every server
// sweeps: the ledger makes each change once.
func (s *Service) Sweep(ctx context.Context, log *slog.Logger) {
	complain := rate.Sometimes{Interval: 10 * time.Second}
	for ctx.Err() == nil {
		swept, err := s.sweepOnce(ctx)
		if err != nil && ctx.Err() == nil {
			complain.Do(func() { log.Warn("cannot expire packets yet", "error", err) })
		}
		if err != nil || swept < sweepSize {
			select {
			case <-ctx.Done():
			case <-time.After(sweepInterval):
			}
		}
	}
}

func (s *Service) sweepOnce(ctx context.Context) (int, error) {
	due, err := s.DB.DuePackets(ctx, sweepSize)
	if err != nil {
		return 0, err
	}
	if len(due) == 0 {
		s.Metrics.RefundLag.Set(0)
		return 0, nil
	}
	s.Metrics.RefundLag.Set(max(0, time.Since(due[0].DueAt()).Seconds()))
	ctx, cancel := context.WithTimeout(ctx, sweepPatience)
	defer cancel()
	return len(due), s.Desk.Advance(ctx, due)
}
