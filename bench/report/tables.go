package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Tables lays out the medians and the targets as Markdown tables. Rates are also given as the ratio
// of the subject design's rate to each row's.
func (r *Results) Tables(subject string, targets []Target) string {
	return r.loadTable(subject) + r.figureTable() + r.targetTable(targets)
}

func (r *Results) loadTable(subject string) string {
	header := []string{"scenario", "design", subject + " ×"}
	for _, metric := range loadMetrics {
		header = append(header, string(metric))
	}
	var rows [][]string
	for _, key := range r.keys {
		if key.Metric != Rate {
			continue
		}
		ratio, _ := Target{Figure: Key{key.Scenario, subject, Rate}, Per: key}.judge(r)
		row := []string{key.Scenario, key.Design, ratio}
		for _, metric := range loadMetrics {
			row = append(row, r.cell(Key{key.Scenario, key.Design, metric}))
		}
		rows = append(rows, append(row, r.spread(key)))
	}
	return table(append(header, "answers/s by round"), rows)
}

func (r *Results) figureTable() string {
	var rows [][]string
	for _, key := range r.keys {
		_, hasLoad := r.Median(Key{key.Scenario, key.Design, Rate})
		if !hasLoad || !slices.Contains(loadMetrics, key.Metric) {
			rows = append(rows, []string{key.Scenario, string(key.Metric), r.cell(key)})
		}
	}
	return table([]string{"scenario", "figure", "median"}, rows)
}

func (r *Results) targetTable(targets []Target) string {
	var rows [][]string
	for _, target := range targets {
		if measured, verdict := target.judge(r); verdict != notRun {
			bound := string(target.Direction) + " " + formatNumber(target.Bound)
			rows = append(rows, []string{target.Name, bound, measured, verdict})
		}
	}
	return table([]string{"target", "must be", "measured", "verdict"}, rows) +
		fmt.Sprintf("\nThis run measured %d of the %d targets.\n", len(rows), len(targets))
}

func (r *Results) cell(key Key) string {
	if value, found := r.Median(key); found {
		return formatNumber(value)
	}
	return ""
}

func (r *Results) spread(key Key) string {
	return formatNumber(slices.Min(r.rounds[key])) + "–" + formatNumber(slices.Max(r.rounds[key]))
}

func table(header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	rule := slices.Repeat([]string{"---"}, len(header))
	for _, row := range append([][]string{header, rule}, rows...) {
		_, _ = fmt.Fprintf(columns, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	_ = columns.Flush() // a strings.Builder takes every write
	return "\n" + text.String()
}
