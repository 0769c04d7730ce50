// Package auth turns tokens into callers, and issues tokens of its own.
package auth

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"hongbao/internal/access"
	"hongbao/internal/apierr"
	"hongbao/internal/cache"
)

const (
	clockSkew = 30 * time.Second

	// A provider's signature costs more to check than the rest of a grab.
	rememberFor        = time.Minute
	maxRememberedBytes = 16 << 20
)

var providerMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// Keys says whose tokens to accept, and how to read them.
type Keys struct {
	Secrets []string // for HS256

	JWKSURL string // a provider's key set, or its discovery document
	Issuer  string
	Staff   map[string]access.Role // the highest role that each of the provider's subjects may have

	// Audiences is our names. The provider's tokens must have one, and so must any other token with an `aud`.
	Audiences []string
	Claims    ClaimNames
}

// Verifier checks tokens.
type Verifier struct {
	keys    Keys
	parser  *jwt.Parser
	secrets jwt.VerificationKeySet

	provider *keyring // nil for none
	// The provider's tokens must name it and us: it signs for other applications too.
	addressed  *jwt.Validator
	remembered *cache.Cache[string, *access.Caller]
}

// NewVerifier fetches the provider's keys, if there is one, and keeps them fresh until the context ends.
func NewVerifier(ctx context.Context, keys Keys, log *slog.Logger) (*Verifier, error) {
	v := &Verifier{keys: keys}
	methods := []string{}
	for _, secret := range keys.Secrets {
		v.secrets.Keys, methods = append(v.secrets.Keys, newSecret(secret)), []string{"HS256"}
	}
	if keys.JWKSURL != "" {
		methods = append(methods, providerMethods...)
		if err := v.trustProvider(ctx, log); err != nil {
			return nil, err
		}
	}
	v.parser = jwt.NewParser(jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))
	return v, nil
}

func (v *Verifier) trustProvider(ctx context.Context, log *slog.Logger) (err error) {
	if v.provider, err = newKeyring(ctx, v.keys.JWKSURL, v.keys.Issuer, log); err != nil {
		return err
	}
	v.addressed = jwt.NewValidator(jwt.WithIssuer(v.keys.Issuer), jwt.WithAudience(v.keys.Audiences...), jwt.WithLeeway(clockSkew))
	v.remembered = cache.New(cache.Options[string, *access.Caller]{
		Max: maxRememberedBytes, Lifetime: rememberFor,
		Weigh: func(token string, _ *access.Caller) int { return 2 * len(token) },
	})
	context.AfterFunc(ctx, v.remembered.Close)
	return nil
}

// Verify reads the value of an Authorization header. "Bearer" may be left out.
func (v *Verifier) Verify(authorization string) (*access.Caller, error) {
	token := strings.TrimSpace(authorization)
	if scheme, rest, _ := strings.Cut(token, " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	}
	if token == "" {
		return nil, access.ErrNoToken
	}
	if v.provider != nil {
		if caller, known := v.remembered.Get(token); known && time.Now().Before(caller.ExpiresAt) {
			return caller, nil
		}
	}
	caller, err := v.verify(token)
	if errors.Is(err, jwt.ErrTokenUnverifiable) { // the cause would tell of the provider
		err = errors.New("its signing key is unknown")
	}
	if err != nil {
		return nil, apierr.Errorf(apierr.Unauthenticated, "the token is refused: %v", err)
	}
	return caller, nil
}

func (v *Verifier) verify(text string) (*access.Caller, error) {
	c := new(claims)
	// Taking tokens apart by hand would be faster, but this parser is a security check, and better kept than ours would be.
	// jwx is no faster, even with VerifyCompactFast.
	token, err := v.parser.ParseWithClaims(text, c, v.keyFor)
	if err != nil {
		return nil, err
	}
	signedWithSecret := token.Method == withSecret
	caller, err := c.caller(v.keys.Claims, signedWithSecret)
	if err != nil {
		return nil, err
	}
	if signedWithSecret {
		return caller, v.checkAudienceIfAny(c)
	}
	if err := v.addressed.Validate(c); err != nil {
		return nil, err
	}
	// At many providers any client can ask for any scope.
	caller.Role = min(caller.Role, v.keys.Staff[caller.Subject])
	v.remembered.Set(strings.Clone(text), caller) // without the padding around it, which is not weighed
	return caller, nil
}

// checkAudienceIfAny refuses what the host signed for another of its services with the same secret.
func (v *Verifier) checkAudienceIfAny(c *claims) error {
	if c.audience == "" || len(v.keys.Audiences) == 0 {
		return nil
	}
	named, err := c.GetAudience()
	if err != nil {
		return err
	}
	isOurs := func(audience string) bool { return slices.Contains(v.keys.Audiences, audience) }
	if len(named) > 0 && !slices.ContainsFunc(named, isOurs) {
		return jwt.ErrTokenInvalidAudience
	}
	return nil
}

func (v *Verifier) keyFor(token *jwt.Token) (any, error) {
	if token.Method == jwt.SigningMethodHS256 {
		token.Method = withSecret
		return v.secrets, nil
	}
	return v.provider.keyFor(token)
}
