package scenario

import (
	"hongbao/bench/report"
	"hongbao/bench/stage"
)

const (
	serverMemoryMB  = 512
	commandMemoryMB = 100
	commandSeconds  = 30
)

func ours(scenario string, metric report.Metric) report.Key {
	return report.Key{Scenario: scenario, Design: stage.Hongbao, Metric: metric}
}

func theirs(design, scenario string, metric report.Metric) report.Key {
	return report.Key{Scenario: scenario, Design: design, Metric: metric}
}

// Targets lists what Hongbao must reach. Speeds are ratios within one run, as absolute figures
// say more about the machine than about the design.
func Targets() []report.Target {
	var targets []report.Target
	add := func(direction report.Direction) func(string, float64, report.Key, report.Key) {
		return func(name string, bound float64, figure, per report.Key) {
			targets = append(targets, report.Target{Name: name, Figure: figure, Per: per, Direction: direction, Bound: bound})
		}
	}
	atLeast, atMost := add(report.AtLeast), add(report.AtMost)
	rate := func(scenario string) report.Key { return ours(scenario, report.Rate) }
	var absolute report.Key

	outrun := func(s string, timesDurable, timesBare float64) {
		atLeast(s+": rate ÷ durable Lua's", timesDurable, rate(s), theirs(stage.DurableLua, s, report.Rate))
		atLeast(s+": rate ÷ bare Lua's", timesBare, rate(s), theirs(stage.BareLua, s, report.Rate))
		atMost(s+": p99 ÷ durable Lua's", 0.25, ours(s, report.P99), theirs(stage.DurableLua, s, report.P99))
	}
	outrun("hot", 3.6, 1.4)
	outrun("spread", 3.2, 1.2)
	atLeast("sold-out: rate ÷ bare Lua's", 2.5, rate("sold-out"), theirs(stage.BareLua, "sold-out", report.Rate))
	atMost("alone: p50 ÷ durable Lua's", 1.8, ours("alone", report.P50), theirs(stage.DurableLua, "alone", report.P50))
	atLeast("batch: grabs/s ÷ bare Lua's, hot", 4.5, rate("batch"), theirs(stage.BareLua, "hot", report.Rate))
	atLeast("two-servers: rate ÷ hot", 0.8, rate("two-servers"), rate("hot"))
	atLeast("embedded: rate ÷ hot", 0.5, rate("embedded"), rate("hot"))
	atLeast("redis-down: rate ÷ hot", 0.5, rate("redis-down"), rate("hot"))
	atLeast("distant-hot: rate ÷ hot", 0.85, rate("distant-hot"), rate("hot"))
	atMost("distant-alone: p50 ÷ durable Lua's", 2, ours("distant-alone", report.P50), theirs(stage.DurableLua, "distant-alone", report.P50))
	for _, s := range []string{"send", "read"} {
		atLeast(s+": rate ÷ the empty resolver's", 0.5, rate(s), theirs(stage.Empty, s, report.Rate))
	}
	atMost("send-large: latency ÷ that of 10 shares", 2, ours("send-large", largeSendTime), ours("send-large", smallSendTime))
	atMost("send-large: first grab, ms", 100, ours("send-large", firstGrabTime), absolute)
	atMost("watchers: all see the final state, ms", 1000, ours("watchers", watcherLag), absolute)
	atLeast("watchers: rate ÷ hot", 0.6, rate("watchers"), rate("hot"))
	atMost("watchers: KB each", 20, ours("watchers", watcherMemory), absolute)
	atMost("watchers: peak MB", 400, ours("watchers", report.PeakMemory), absolute)
	atMost("expiry: last refund, ms", 2000, ours("expiry", refundLag), absolute)

	atLeast("draw: rate ÷ durable Lua's", 3, rate("draw"), theirs(stage.DurableLua, "draw", report.Rate))
	atLeast("draw: rate ÷ hot", 0.85, rate("draw"), rate("hot"))
	atLeast("rain: rate ÷ bare Lua's", 2, rate("rain"), theirs(stage.BareLua, "rain", report.Rate))
	// Writes are in proportion to wins if a win in the rain costs about what it does without the losers.
	// It may cost twice that, since it shares its commit with fewer others.
	atMost("rain: rows added per win ÷ draw's", 2, ours("rain", rowsPerWin), ours("draw", rowsPerWin))
	atMost("rain: write transactions per win", 1, ours("rain", transactionsPerWin), absolute)
	atLeast("rain-sockets: rate ÷ bare Lua's over HTTP", 3, rate("rain-sockets"), theirs(stage.BareLua, "rain", report.Rate))
	atLeast("draw-many: rate ÷ batch", 0.7, rate("draw-many"), rate("batch"))
	for _, s := range []string{"draw", "rain"} {
		atLeast(s+"-two-servers: rate ÷ "+s, 0.8, rate(s+"-two-servers"), rate(s))
	}
	for _, s := range []string{"many-prizes", "many-players"} {
		atLeast(s+": rate ÷ draw", 0.8, rate(s), rate("draw"))
		// The loads with Redis down come last, so their peak is that of the whole trial.
		atMost(s+": peak MB", serverMemoryMB, ours(s+redisDown, report.PeakMemory), absolute)
	}

	atMost("many-players: leaderboard, ms", 1000, ours("many-players", leaderboardTime), absolute)

	atMost("scale: worst growth of a page, a total or a leaderboard", 2, ours("scale", worstGrowth), absolute)
	for _, command := range []string{audit, exportWinners, exportStatement} {
		atMost("survey: "+command+", s", commandSeconds, ours("survey", surveyMetric(command, largeSize, "s")), absolute)
		atMost("survey: "+command+", peak MB", commandMemoryMB, ours("survey", surveyMetric(command, largeSize, "peak MB")), absolute)
	}
	for _, s := range []string{"many-packets", "large-packets", "overload"} {
		atMost(s+": peak MB", serverMemoryMB, ours(s, report.PeakMemory), absolute)
	}
	return targets
}
