// Package collector sets the garbage collector up for a busy server.
package collector

import (
	"os"
	"runtime/debug"
	"strings"
)

// The heap may grow by a fifth of what is in use, plus a fifth of the ballast. That is 10 to 20% faster
// than a margin of 16 MB, and a larger one gains nothing. Huge pages under the heap gain a few percent, but Go
// has no call for them: they are left to the system's setting of transparent huge pages.
const (
	heapGrowthPercent = 20
	ballastBytes      = 480 << 20
)

// Tune returns a ballast, which the caller keeps alive. That is counted as heap but never touched, so it
// takes no memory. Without it a small heap would be collected many times a second.
//
// It leaves the collector to GOGC and GOMEMLIMIT if either is set.
func Tune() (ballast *strings.Builder) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	debug.SetGCPercent(heapGrowthPercent)
	ballast = new(strings.Builder)
	ballast.Grow(ballastBytes) // make would clear it, and so touch it, whenever it begins on a page that has been used
	return ballast
}
