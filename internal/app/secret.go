package app

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const secretFile = "jwt-secret"

var errShortSecret = fmt.Errorf("must be at least %d bytes, as from `openssl rand -hex 32`", minSecretBytes)

// Secret is the HS256 key: the one that is set, or else the embedded form's own.
func (s Signing) Secret() (string, error) {
	switch {
	case s.JWTSecret == "" && s.embedded():
		secret, err := s.generatedSecret()
		return secret, s.blame(err)
	case s.JWTSecret == "":
		return "", settingError("HONGBAO_JWT_SECRET", errors.New("is needed with DATABASE_URL, unless a server has HONGBAO_JWKS_URL"))
	case len(s.JWTSecret) < minSecretBytes:
		return "", settingError("HONGBAO_JWT_SECRET", errShortSecret)
	default:
		return s.JWTSecret, nil
	}
}

func (s Signing) generatedSecret() (string, error) {
	path, err := s.inDataDir(secretFile)
	if err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock") // `token` may run as the server first starts
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()

	stored, err := os.ReadFile(path)
	secret := strings.TrimSpace(string(stored))
	if errors.Is(err, os.ErrNotExist) {
		secret = rand.Text() + rand.Text()
		err = atomic.WriteFile(path, strings.NewReader(secret+"\n"))
	}
	if err == nil && len(secret) < minSecretBytes {
		err = fmt.Errorf("the secret in %s %w", path, errShortSecret)
	}
	return secret, err
}
