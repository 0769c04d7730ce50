// Command bench runs Hongbao and rival designs side by side on a private Postgres and Redis,
// checks the money after each run, and judges the figures against the targets.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"hongbao/bench/report"
	"hongbao/bench/scenario"
	"hongbao/bench/stage"
)

func main() {
	var f flags
	parsed := kong.Parse(&f, kong.Name("bench"), kong.Description(description()), kong.Vars(enums()))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, f)
	stop()
	parsed.FatalIfErrorf(err)
}

// run fails on a broken run or wrong money, but not on a missed target.
func run(ctx context.Context, f flags) error {
	plan := f.plan()
	if len(plan) == 0 {
		return errors.New("none of these scenarios runs on these designs")
	}
	processes, err := stage.New(f.Stage)
	if err != nil {
		return err
	}
	defer processes.Close()
	runner := scenario.Runner{Settings: f.Load, Stage: processes}

	failures := 0
	for i, step := range plan {
		start := time.Now()
		fmt.Fprintf(os.Stderr, "[%d/%d] %s, %s: ", i+1, len(plan), step.scenario.Name, step.design.Name)
		err := runner.Run(ctx, step.scenario, step.design)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err != nil {
			failures++
			fmt.Fprintln(os.Stderr, "FAILED:", err)
			continue
		}
		fmt.Fprintln(os.Stderr, "ok in", time.Since(start).Round(100*time.Millisecond))
	}

	conditions := fmt.Sprintf("Answers per second: median of %d rounds of %s, %d connections, everything on %d shared cores (%s/%s).",
		f.Rounds, f.Load.Duration, f.Load.Connections, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	fmt.Printf("\n%s\nCPU time is per answer. Sizes: --watchers=%d --size=%d.\n", conditions, f.Load.Watchers, f.Load.Size)
	fmt.Print(runner.Results.Tables(stage.Hongbao, scenario.Targets()))
	if failures > 0 {
		return fmt.Errorf("%d of %d runs failed, so the figures do not count", failures, len(plan))
	}
	if f.Chart == "" {
		return nil
	}
	return os.WriteFile(f.Chart, []byte(chart(&runner.Results, conditions)), 0o600)
}

// chart shows the scenarios that every design runs.
func chart(results *report.Results, caption string) string {
	var scenarios, designs []report.Label
	for _, s := range scenario.All {
		if slices.Equal(s.Designs, stage.DesignNames()) {
			scenarios = append(scenarios, report.Label{Name: s.Name, Title: s.Title})
		}
	}
	for _, d := range stage.Designs {
		designs = append(designs, report.Label{Name: d.Name, Title: d.Title})
	}
	return results.Chart(scenarios, designs, stage.Hongbao, caption)
}
