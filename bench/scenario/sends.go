package scenario

import (
	"context"
	"errors"

	"hongbao/bench/report"
)

const (
	smallSendTime  report.Metric = "send of 10 shares, ms"
	largeSendTime  report.Metric = "send of 1,000,000 shares, ms"
	firstGrabTime  report.Metric = "first grab of 1,000,000 shares, ms"
	sendsOfOneSize               = 15
)

func (t *trial) send(ctx context.Context) error {
	job, err := t.sendJob(ctx, make([]packet, t.budget()), spreadShares, "")
	if err != nil {
		return err
	}
	if _, err := t.measure(ctx, t.Connections, 1, job); err != nil {
		return err
	}
	balances := map[int]int64{}
	for sender := range t.senders.funded {
		balances[sender] = senderFunds - t.senders.spent[sender].Load()
	}
	return t.checkWallets(ctx, t.senders.crowd, balances)
}

// sendLarge grabs each large packet right after its send, so that no work can hide in between.
func (t *trial) sendLarge(ctx context.Context) error {
	var smallSends, largeSends, firstGrabs []float64
	for range sendsOfOneSize {
		packets := make([]packet, 1)
		small, smallErr := t.timeSends(ctx, packets, spreadShares, "")
		large, largeErr := t.timeSends(ctx, packets, maxShares, "")
		r := newRush(newCrowd(t.Signer), packets, 1, 1)
		grab, grabErr := t.timeAlone(ctx, r.job(plainSelection))
		if err := errors.Join(smallErr, largeErr, grabErr, t.checkMoney(ctx, r)); err != nil {
			return err
		}
		smallSends, largeSends, firstGrabs = append(smallSends, small), append(largeSends, large), append(firstGrabs, grab)
	}
	t.record(smallSendTime, report.Median(smallSends))
	t.record(largeSendTime, report.Median(largeSends))
	t.record(firstGrabTime, report.Median(firstGrabs))
	return nil
}

// timeSends fills in the packets one by one and returns the median latency in milliseconds.
func (t *trial) timeSends(ctx context.Context, packets []packet, shares int, terms string) (float64, error) {
	job, err := t.sendJob(ctx, packets, shares, terms)
	if err != nil {
		return 0, err
	}
	return t.timeAlone(ctx, job)
}
