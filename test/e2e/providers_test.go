package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"hongbao/internal/app"
	"hongbao/internal/testenv"
	"hongbao/test/api"
)

// providerShapes has access tokens as each provider writes them: for a member of "family",
// for the backend, and for another application of the same provider.
var providerShapes = map[string]struct{ issuer, userID, user, backend, elsewhere string }{
	"Keycloak": {
		"https://id.example.com/realms/chat", "5f1c7a52",
		`{"sub": "5f1c7a52", "aud": ["hongbao", "account"], "typ": "Bearer", "azp": "app", "scope": "openid profile email", "groups": ["family"],
			"realm_access": {"roles": ["offline_access", "default-roles-chat"]}, "resource_access": {"account": {"roles": ["view-profile"]}}}`,
		`{"sub": "SERVICE_ACCOUNT_ID", "aud": "hongbao", "typ": "Bearer", "azp": "backend", "scope": "profile", "realm_access": {"roles": ["hongbao:service"]}}`,
		`{"sub": "5f1c7a52", "aud": "account", "typ": "Bearer", "azp": "wiki"}`,
	},
	"Auth0": {
		"https://TENANT.auth0.com/", "auth0|6553da60",
		`{"sub": "auth0|6553da60", "aud": ["https://hongbao.example.com", "https://TENANT.auth0.com/userinfo"], "azp": "app",
			"scope": "openid hongbao:service", "permissions": [], "https://example.com/groups": ["family"]}`,
		`{"sub": "BACKEND_CLIENT_ID@clients", "aud": "https://hongbao.example.com", "gty": "client-credentials", "scope": "hongbao:service"}`,
		`{"sub": "auth0|6553da60", "aud": "https://wiki.example.com"}`,
	},
	"Amazon Cognito": {
		"https://cognito-idp.REGION.amazonaws.com/POOL_ID", "2067d7de",
		`{"sub": "2067d7de", "client_id": "APP_CLIENT_ID", "token_use": "access", "scope": "aws.cognito.signin.user.admin", "username": "ann", "cognito:groups": ["family"]}`,
		`{"sub": "BACKEND_CLIENT_ID", "client_id": "BACKEND_CLIENT_ID", "token_use": "access", "scope": "hongbao/service", "version": 2}`,
		`{"sub": "2067d7de", "client_id": "WIKI_CLIENT_ID", "token_use": "access"}`,
	},
	"Microsoft Entra ID": {
		"https://login.microsoftonline.com/TENANT_ID/v2.0", "690222be",
		`{"sub": "HKZpfaHyWadeOouY", "oid": "690222be", "aud": "API_CLIENT_ID", "tid": "TENANT_ID", "scp": "access_as_user", "groups": ["family"], "ver": "2.0"}`,
		`{"sub": "BACKEND_OBJECT_ID", "oid": "BACKEND_OBJECT_ID", "aud": "API_CLIENT_ID", "roles": ["hongbao:service"], "ver": "2.0"}`,
		`{"sub": "kWq0", "oid": "690222be", "aud": "WIKI_CLIENT_ID", "ver": "2.0"}`,
	},
	"Supabase": {
		"https://PROJECT.supabase.co/auth/v1", "123e4567",
		`{"sub": "123e4567", "aud": "authenticated", "role": "authenticated", "aal": "aal1", "amr": [{"method": "password", "timestamp": 1640991600}],
			"app_metadata": {"provider": "email", "groups": ["family"]}, "user_metadata": {"groups": ["board"]}}`,
		"", // the backend signs its own
		`{"sub": "123e4567", "aud": "anon", "role": "anon"}`,
	},
}

// applyVariable sets the field that a variable is read into.
func applyVariable(t *testing.T, settings *app.Settings, name, value string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[app.Settings]()) {
		if field.Tag.Get("env") != name {
			continue
		}
		if target := reflect.ValueOf(settings).Elem().FieldByIndex(field.Index); target.Kind() == reflect.Slice {
			target.Set(reflect.ValueOf(strings.Split(value, ",")))
		} else {
			target.SetString(value)
		}
		return
	}
	t.Fatalf("%s is not a setting", name)
}

func TestTheDocsSettingsSuitEachProvider(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	for name, shape := range providerShapes {
		t.Run(name, func(t *testing.T) {
			issuer := testenv.StartIssuer(shape.issuer)
			t.Cleanup(issuer.Close)
			require.NoError(t, issuer.Publish("k", jwkset.UseSig, key))
			block := regexp.MustCompile("(?s)### " + name + "\n.*?```sh\n(.*?)```").FindStringSubmatch(readDoc(t, "integrating.md"))
			require.NotNil(t, block)
			s := embedded(t, func(s *app.Settings) {
				s.JWTSecret = ""
				for _, line := range strings.Fields(block[1]) {
					variable, value, _ := strings.Cut(line, "=")
					applyVariable(t, s, variable, value)
				}
				documented, err := url.Parse(s.JWKSURL)
				require.NoError(t, err)
				s.JWKSURL = issuer.URL + documented.Path
			})
			issue := func(payload string) string {
				claims := jwt.MapClaims{"iss": shape.issuer, "aud": nil}
				require.NoError(t, json.Unmarshal([]byte(payload), &claims))
				return sign(t, jwt.SigningMethodRS256, "k", key, claims)
			}
			if shape.backend == "" {
				s.Token = testenv.Signer(s.settings.JWTSecret).ServiceToken()
			} else {
				s.Token = issue(shape.backend)
			}

			user := s.withToken(issue(shape.user))
			won := s.grab(user, s.send(api.SendInput{TotalAmount: 10, Count: 2, GroupID: "family"}).ID)
			require.Equal(t, shape.userID, won.Record.UserID)
			_, err := user.Grab(s.ctx, api.GrabInput{PacketID: s.send(api.SendInput{TotalAmount: 10, Count: 2, GroupID: "board"}).ID})
			requireError(t, err, api.NotFound, "", "no such packet")
			_, _, err = user.Events(s.ctx, "")
			requireError(t, err, api.Forbidden, "", "")
			_, err = s.whoIs(issue(shape.elsewhere))
			requireError(t, err, api.Unauthenticated, "", "invalid audience")
		})
	}
}
