package scenario

import "context"

const largePacketCount = 100

// manyPackets leaves half of its packets open, and half sold out with someone turned away.
func (t *trial) manyPackets(ctx context.Context) error {
	const grabsEach = 2
	for _, shares := range []int{grabsEach + 1, grabsEach - 1} {
		packets, err := t.sendPackets(ctx, t.Size/2, shares, "")
		if err != nil {
			return err
		}
		// Users grab long after each other, so the second one meets a packet that is already closed.
		r := newRush(newCrowd(t.Signer), packets, len(packets), grabsEach)
		if err := t.fill(ctx, r); err != nil {
			return err
		}
		if _, err := r.payouts(); err != nil {
			return err
		}
	}
	t.recordPeakMemory()
	return nil
}

// largePackets grabs at all of its packets in turn, which is the worst order for a cache of splits.
func (t *trial) largePackets(ctx context.Context) error {
	packets, err := t.sendPackets(ctx, largePacketCount, maxShares, "")
	if err != nil {
		return err
	}
	// The first grab of each is left out of the timed load, which would otherwise see little else.
	r := newRush(t.crowd, packets, len(packets), t.budget()/len(packets)+1)
	job := r.job(plainSelection)
	grabs := make([]int, job.Requests)
	for i := range grabs {
		grabs[i] = i
	}
	if err := t.complete(ctx, setupConnections, job.Only(grabs[:len(packets)])); err != nil {
		return err
	}
	if _, err := t.measure(ctx, t.Connections, 1, job.Only(grabs[len(packets):])); err != nil {
		return err
	}
	return t.checkMoney(ctx, r)
}
