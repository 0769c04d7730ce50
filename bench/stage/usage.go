package stage

import (
	"os"
	"time"

	"github.com/prometheus/procfs"

	"hongbao/bench/report"
)

// The kernel reports CPU time in these units on every architecture that Go supports.
const clockTick = 10 * time.Millisecond

// CPU returns the CPU time that each party has used so far. It is empty where there is no /proc.
func (d *Deployment) CPU() map[report.Metric]time.Duration {
	parties := map[int]report.Metric{os.Getpid(): report.GeneratorCPU}
	for _, server := range d.servers {
		parties[server.PID()] = report.ServerCPU
	}
	if d.postgres != nil {
		parties[d.postgres.PID()] = report.PostgresCPU
		parties[d.redis.PID()] = report.RedisCPU
	}
	used := map[report.Metric]time.Duration{}
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			continue
		}
		party, found := parties[stat.PID]
		ticks := int(stat.UTime + stat.STime)
		// Postgres works in its children, whose time passes to it when they exit.
		if party == report.PostgresCPU {
			ticks += stat.CUTime + stat.CSTime
		} else if parties[stat.PPID] == report.PostgresCPU {
			party, found = report.PostgresCPU, true
		}
		if found {
			used[party] += time.Duration(ticks) * clockTick
		}
	}
	return used
}

// Memory is a process's resident memory. It is zero where there is no /proc.
type Memory struct{ NowMB, PeakMB float64 }

// Memory returns the memory of the first server.
func (d *Deployment) Memory() Memory {
	if d.StartedElsewhere() {
		return Memory{}
	}
	return memoryOf(d.servers[0].PID())
}

func memoryOf(pid int) Memory {
	const megabyte = 1 << 20
	process, err := procfs.NewProc(pid)
	if err != nil {
		return Memory{}
	}
	status, _ := process.NewStatus()
	return Memory{NowMB: float64(status.VmRSS) / megabyte, PeakMB: float64(status.VmHWM) / megabyte}
}
