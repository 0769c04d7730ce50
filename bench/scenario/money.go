package scenario

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"hongbao/bench/load"
)

const sampledWallets = 200

var (
	booksOperation   = operation(`query($id: ID!) { packet(id: $id) { remainingCount remainingAmount grabbedAmount } }`)
	balanceOperation = operation(`{ wallet { balance } }`)
)

// payout is what the answers say that one packet has paid.
type payout struct {
	seats       []int64
	amount      int64
	toldSoldOut bool
}

// payouts adds up the answers by packet, and checks that they agree with each other.
func (r *rush) payouts() (map[int]payout, error) {
	payouts := map[int]payout{}
	for grab, o := range r.outcomes {
		if o.verdict == notAsked {
			continue
		}
		paid := payouts[r.packetOf(grab)]
		if o.verdict == won {
			paid.seats = append(paid.seats, o.seat)
			paid.amount += o.amount
		} else {
			paid.toldSoldOut = true
		}
		payouts[r.packetOf(grab)] = paid
	}
	for i, paid := range payouts {
		if err := paid.check(r.packets[i]); err != nil {
			return nil, fmt.Errorf("packet %s: %w", r.packets[i].id, err)
		}
	}
	return payouts, nil
}

func (paid payout) check(p packet) error {
	slices.Sort(paid.seats)
	for i, seat := range paid.seats {
		if seat != int64(i) {
			return fmt.Errorf("seats were skipped or given twice at seat %d", i)
		}
	}
	left := p.shares - len(paid.seats)
	switch {
	case left < 0 || paid.amount > p.total() || left == 0 && paid.amount != p.total():
		return fmt.Errorf("paid %d in %d shares, of %d in %d", paid.amount, len(paid.seats), p.total(), p.shares)
	case left > 0 && paid.toldSoldOut:
		return fmt.Errorf("told SOLD_OUT with %d shares left", left)
	}
	return nil
}

// checkMoney compares the answers of a rush with what the server has stored: every packet that was
// grabbed at, and a sample of the winners' wallets.
func (t *trial) checkMoney(ctx context.Context, r *rush) error {
	if !t.Design.KeepsShares {
		return nil
	}
	payouts, err := r.payouts()
	if err != nil {
		return err
	}
	touched := slices.Collect(maps.Keys(payouts))
	err = t.complete(ctx, setupConnections, load.Job{
		Requests: len(touched),
		Request: func(i int, buffer []byte) (string, []byte) {
			return t.serviceToken, load.Append(buffer, booksOperation, `{"id":"`, r.packets[touched[i]].id, `"}}`)
		},
		Answer: func(i int, body []byte) error {
			p, paid := r.packets[touched[i]], payouts[touched[i]]
			return expect(body, map[string]int64{
				"remainingCount":  int64(p.shares - len(paid.seats)),
				"remainingAmount": p.total() - paid.amount,
				"grabbedAmount":   paid.amount,
			})
		},
	})
	if err != nil {
		return err
	}
	balances := map[int]int64{}
	for grab, o := range r.outcomes {
		if o.verdict == won {
			balances[grab] = o.amount
		}
	}
	return t.checkWallets(ctx, r.crowd, balances)
}

// checkWallets checks a sample of the balances, which are keyed by the user's number in the crowd.
func (t *trial) checkWallets(ctx context.Context, users *crowd, balances map[int]int64) error {
	if !t.Design.KeepsWallets {
		return nil
	}
	inRandomOrder := slices.Collect(maps.Keys(balances))
	return t.complete(ctx, setupConnections, load.Job{
		Requests: min(len(balances), sampledWallets),
		Request: func(i int, buffer []byte) (string, []byte) {
			return users.signer.UserToken(users.name(inRandomOrder[i])), load.Append(buffer, balanceOperation, "{}}")
		},
		Answer: func(i int, body []byte) error {
			return expect(body, map[string]int64{"balance": balances[inRandomOrder[i]]})
		},
	})
}

func expect(body []byte, fields map[string]int64) error {
	for field, want := range fields {
		if got, _ := load.Number(body, `"`+field+`":`); got != want {
			return fmt.Errorf("the money is off: the answers make %s %d, but the server has %s", field, want, body)
		}
	}
	return nil
}
