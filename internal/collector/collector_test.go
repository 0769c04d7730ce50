package collector

import (
	"runtime"
	"testing"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var garbage []byte

func TestTheBallastTakesNoMemoryWhereTheHeapHasBeenUsed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads /proc")
	}
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	resident := func() int {
		self, err := procfs.Self()
		require.NoError(t, err)
		stat, err := self.Stat()
		require.NoError(t, err)
		return stat.ResidentMemory()
	}
	garbage = make([]byte, 2*ballastBytes)
	garbage = nil
	runtime.GC()

	before := resident()
	ballast := Tune()
	assert.Less(t, resident()-before, ballastBytes/2)
	assert.GreaterOrEqual(t, ballast.Cap(), ballastBytes)
}
