package scenario

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryPacketOfARushGetsItsGrabs(t *testing.T) {
	r := newRush(nil, make([]packet, 7), 3, 4)
	grabs := make([]int, len(r.packets))
	for grab := range r.outcomes {
		grabs[r.packetOf(grab)]++
	}
	require.Equal(t, []int{4, 4, 4, 4, 4, 4, 4}, grabs)
}

func TestMoneyCheckCatchesWrongAnswers(t *testing.T) {
	const none = `{"status":"SOLD_OUT","record":null}`
	win := func(seat, amount int) string {
		return fmt.Sprintf(`{"status":"GRABBED","record":{"seat":%d,"amount":%d}}`, seat, amount)
	}
	for answers, want := range map[string]string{
		win(1, 150) + none + win(0, 50):       "",
		win(0, 150) + none + win(0, 50):       "given twice",
		win(0, 150) + none + win(1, 49):       "paid 199",
		win(0, 100) + win(1, 50) + win(2, 50): "in 3 shares",
		win(0, 150) + none + none:             "1 shares left",
	} {
		r := newRush(nil, []packet{{shares: 2}}, 1, 3)
		require.NoError(t, r.note(0, 3, []byte(answers)))
		if _, err := r.payouts(); want == "" {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, want)
		}
	}
}
