package packet

// Node is a *Packet, a *Record or a *Wallet: what an id alone can fetch.
type Node interface{ isNode() }

func (Packet) isNode() {}
func (Record) isNode() {}
func (Wallet) isNode() {}
