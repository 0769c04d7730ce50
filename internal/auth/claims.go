package auth

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"hongbao/internal/packet"
)

const serviceScope = "hongbao:service"

// claims is what Hongbao reads of a token.
type claims struct {
	jwt.RegisteredClaims

	Subject name             `json:"sub"`
	Groups  []name           `json:"groups,omitempty"`
	Scope   jwt.ClaimStrings `json:"scope,omitempty"`
}

// name is an id. Hosts whose ids are numbers often write them as numbers.
type name string

func (n *name) UnmarshalJSON(text []byte) error {
	if strings.Trim(string(text), "0123456789") == "" {
		*n = name(text)
		return nil
	}
	return json.Unmarshal(text, (*string)(n))
}

func (c *claims) caller() (*packet.Caller, error) {
	caller := &packet.Caller{Subject: string(c.Subject), ExpiresAt: c.ExpiresAt.Time}
	for _, group := range c.Groups {
		caller.Groups = append(caller.Groups, string(group))
	}
	for _, scopes := range c.Scope {
		caller.Service = caller.Service || slices.Contains(strings.Fields(scopes), serviceScope)
	}
	return caller, packet.CheckName("sub", caller.Subject)
}

// Issue signs a token for the caller with HS256.
func Issue(secret string, caller packet.Caller) (string, error) {
	if err := packet.CheckName("USER", caller.Subject); err != nil {
		return "", err
	}
	c := jwt.MapClaims{"sub": caller.Subject, "exp": caller.ExpiresAt.Unix()}
	if len(caller.Groups) > 0 {
		c["groups"] = caller.Groups
	}
	if caller.Service {
		c["scope"] = serviceScope
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(secret))
}

// Validate lets `nbf` be a little ahead, as the issuer's clock may be, and
// gives `exp` no such grace.
func (c *claims) Validate() error {
	if c.ExpiresAt != nil && !time.Now().Before(c.ExpiresAt.Time) {
		return jwt.ErrTokenExpired
	}
	return nil
}
