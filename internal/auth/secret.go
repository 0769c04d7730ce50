package auth

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"sync"

	"github.com/golang-jwt/jwt/v5"
)

// secret is an HS256 key with hashes that are ready for use. Keying a hash costs more than checking a token with it.
type secret struct{ hashes sync.Pool }

type keyedHash struct {
	hash.Hash
	sum [sha256.Size]byte
}

func newSecret(key string) *secret {
	return &secret{sync.Pool{New: func() any { return &keyedHash{Hash: hmac.New(sha256.New, []byte(key))} }}}
}

func (s *secret) signed(text string, signature []byte) bool {
	h := s.hashes.Get().(*keyedHash)
	defer s.hashes.Put(h)
	h.Reset()
	h.Write([]byte(text))
	return hmac.Equal(signature, h.Sum(h.sum[:0]))
}

// secretMethod is the library's HS256, but verifies with a *secret.
type secretMethod struct{ *jwt.SigningMethodHMAC }

var withSecret jwt.SigningMethod = secretMethod{jwt.SigningMethodHS256}

func (secretMethod) Verify(text string, signature []byte, key any) error {
	if s, isSecret := key.(*secret); !isSecret || !s.signed(text, signature) {
		return jwt.ErrSignatureInvalid
	}
	return nil
}
