package stage

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hongbao/internal/testenv"
)

const (
	commandTimeout = 10 * time.Minute
	sampleInterval = 5 * time.Millisecond
)

// CommandCost is what one run of a command took.
type CommandCost struct {
	Elapsed time.Duration
	PeakMB  float64
}

// HasDatabase reports whether commands can reach the deployment's database.
func (d *Deployment) HasDatabase() bool { return d.databaseURL != "" }

// RunCommand runs one of Hongbao's commands on the deployment's database and discards its output.
func (d *Deployment) RunCommand(ctx context.Context, args ...string) (CommandCost, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stderr strings.Builder
	cmd := testenv.Command(ctx, d.binary, []string{"DATABASE_URL=" + d.databaseURL}, args...)
	cmd.Stderr = &stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return CommandCost{}, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()

	// The peak is sampled, because the one in the exit status includes the memory of the parent.
	var peakMB float64
	for samples := time.Tick(sampleInterval); ; {
		select {
		case <-samples:
			peakMB = max(peakMB, memoryOf(cmd.Process.Pid).PeakMB)
		case err := <-exited:
			if err != nil {
				return CommandCost{}, fmt.Errorf("hongbao %s: %w: %.1000s", args[0], err, stderr.String())
			}
			return CommandCost{time.Since(start), peakMB}, nil
		}
	}
}
