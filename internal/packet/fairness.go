package packet

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

// Seed is the secret that fixes a packet's shares.
type Seed [32]byte

// NewSeed draws a seed.
func NewSeed() (seed Seed) {
	_, _ = rand.Read(seed[:]) // documented never to fail
	return seed
}

// Commitment is the hash that is published from the start.
func (s Seed) Commitment() string {
	sum := sha256.Sum256(s[:])
	return hex.EncodeToString(sum[:])
}

// mac derives a key. The published hash tells nothing of it.
func (s Seed) mac(message string) []byte {
	mac := hmac.New(sha256.New, s[:])
	mac.Write([]byte(message))
	return mac.Sum(nil)
}

// Fairness is the evidence that the shares were fixed before anyone grabbed.
type Fairness struct {
	Version    int
	Commitment string
	Seed       *string
}

// Fairness reveals the seed only once the packet is closed.
func (p *Packet) Fairness() Fairness {
	fairness := Fairness{Version: p.Algorithm, Commitment: p.Seed.Commitment()}
	if p.Closed() {
		fairness.Seed = new(hex.EncodeToString(p.Seed[:]))
	}
	return fairness
}
