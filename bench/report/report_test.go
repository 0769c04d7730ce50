package report

import (
	"encoding/xml"
	"testing"

	"github.com/stretchr/testify/require"
)

var ours, theirs = Key{"hot", "ours", Rate}, Key{"hot", "theirs", Rate}

func threeRounds() *Results {
	var results Results
	for _, rate := range []float64{90_000, 1, 30_000} {
		results.Add(ours, rate)
		results.Add(theirs, 10_000)
	}
	return &results
}

func TestTargetsAreJudgedOnMedians(t *testing.T) {
	for target, want := range map[Target]string{
		{Figure: ours, Per: theirs, Direction: AtLeast, Bound: 3}:       "met",
		{Figure: ours, Per: theirs, Direction: AtLeast, Bound: 3.1}:     "MISSED",
		{Figure: ours, Direction: AtMost, Bound: 29_999}:                "MISSED",
		{Figure: ours, Per: Key{Design: "absent"}, Direction: AtLeast}:  "not run",
		{Figure: Key{Design: "absent"}, Per: theirs, Direction: AtMost}: "not run",
	} {
		_, verdict := target.judge(threeRounds())
		require.Equal(t, want, verdict, target)
	}
}

func TestChartIsWellFormed(t *testing.T) {
	svg := threeRounds().Chart([]Label{{"hot", "Hot & <busy>"}}, []Label{{"ours", "Ours"}, {"absent", "Absent"}}, "ours", "")
	require.NoError(t, xml.Unmarshal([]byte(svg), new(struct{})))
	require.Contains(t, svg, ">30,000<")
	require.NotContains(t, svg, "Absent")
}
