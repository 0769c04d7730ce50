package stage

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyLoopbackURLsAreAccepted(t *testing.T) {
	for url, want := range map[string]string{
		"http://127.0.0.1:8080/query":   "127.0.0.1:8080",
		"http://localhost":              "localhost:80",
		"http://[::1]:9":                "[::1]:9",
		"http://127.0.0.1.invalid:8080": "",
		"https://127.0.0.1":             "",
		"127.0.0.1:8080":                "",
	} {
		addr, err := loopbackAddr(url)
		require.Equal(t, want, addr, url)
		require.Equal(t, want == "", err != nil, url)
	}
}
