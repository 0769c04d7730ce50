package catalog

import (
	"context"
	"slices"

	"hongbao/internal/packet"
	"hongbao/internal/store"
)

// A list of recipients can be 256 KB.
const (
	maxRecipientBytes = 16 << 20
	maxRecipientBatch = 64
)

func weighRecipients(_ packet.ID, recipients []string) int {
	const fixedBytes, stringBytes = 200, 17
	bytes := fixedBytes
	for _, userID := range recipients {
		bytes += stringBytes + len(userID)
	}
	return bytes
}

// Invited reports, for each user, whether the packet is open to anyone or names them.
func (c *Catalog) Invited(ctx context.Context, seekers ...store.Seeker) ([]bool, error) {
	return fill(ctx, c.invitations, seekers, c.recallInvitation)
}

func (c *Catalog) recallInvitation(seeker store.Seeker) (invited, known bool) {
	if !seeker.Packet.Exclusive {
		return true, true
	}
	recipients, known := c.recipients.Get(seeker.Packet.ID)
	_, invited = slices.BinarySearch(recipients, seeker.UserID)
	return invited, known
}

func (c *Catalog) loadInvitations(ctx context.Context, seekers []store.Seeker) ([]bool, error) {
	lists := map[packet.ID][]string{}
	var unknown []*packet.Packet
	for _, seeker := range seekers {
		p := seeker.Packet
		if _, seen := lists[p.ID]; !seen {
			// An earlier batch of the same crowd may have read it.
			if lists[p.ID], _ = c.recipients.Get(p.ID); lists[p.ID] == nil {
				unknown = append(unknown, p)
			}
		}
	}
	loaded, err := c.db.Recipients(ctx, unknown)
	if err != nil {
		return nil, err
	}
	for i, p := range unknown {
		lists[p.ID] = loaded[i]
		c.recipients.Set(p.ID, loaded[i])
	}
	invited := make([]bool, len(seekers))
	for i, seeker := range seekers {
		_, invited[i] = slices.BinarySearch(lists[seeker.Packet.ID], seeker.UserID)
	}
	return invited, nil
}
