package quota

import "context"

// Subscribe takes room for a subscription that keeps so many bytes of its request.
func (u *Usage) Subscribe(ctx context.Context, keptBytes int) error {
	const ownBytes = 8 << 10 // with a goroutine, while it pushes
	u.release(input)
	u.openAccount()
	return u.takeShare(ctx, subscription, int64(ownBytes+keptBytes), 0)
}

// StartPush waits until the caller may be sent a push, and takes room for building it. Pushes are slowed
// and never refused: a watcher who is slowed skips states. It fails only when the context ends.
func (u *Usage) StartPush(ctx context.Context, most Demand) error {
	dear := !most.light()
	if dear {
		if err := u.takeShare(ctx, pushMemory, most.memory(), untilDone); err != nil {
			return err
		}
	}
	if u.account != nil {
		if err := u.account.pushes.wait(ctx); err != nil {
			return err
		}
	}
	if !dear {
		return nil
	}
	if err := u.takePool(ctx, pushMemory, most.memory(), untilDone); err != nil || u.account == nil {
		return err
	}
	return u.quota.pushes.wait(ctx)
}

// FinishPush is Finish for a push.
func (u *Usage) FinishPush(ctx context.Context, used Demand) error {
	if u.account != nil {
		u.account.pushes.charge(pushCost + used.work())
	}
	if u.account != nil && u.held[pushMemory].pool > 0 {
		u.quota.pushes.charge(pushCost + used.work())
	}
	defer u.release(pushMemory)
	u.keepOnly(pushMemory, 2*used.Bytes)
	return u.holdAnswer(ctx, used.Bytes)
}

// Pushed gives back the room of a push that has been written.
func (u *Usage) Pushed() { u.release(transit) }
