package load

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRunTellsAnswersFromRefusals(t *testing.T) {
	bodies := []string{"short", strings.Repeat("chunked ", 5000), `{"errors":[]}`, "overloaded", "after a redial"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if string(body) == "overloaded" {
			w.Header().Set("Connection", "close")
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write(body)
	}))
	defer server.Close()
	pool, err := Dial(t.Context(), []string{server.Listener.Addr().String()}, 1)
	require.NoError(t, err)
	defer pool.Close()

	result, err := pool.Run(t.Context(), Job{
		Requests: len(bodies),
		Duration: time.Minute,
		Request:  func(i int, buffer []byte) (string, []byte) { return "token", Append(buffer, bodies[i]) },
		Answer: func(i int, body []byte) error {
			if string(body) != bodies[i] {
				return fmt.Errorf("got %.20q", body)
			}
			return nil
		},
	})
	require.NoError(t, err)
	require.Equal(t, []int{2, 3}, result.Refused)
	require.Equal(t, 3, result.Answered())
	require.Len(t, result.latencies, 3)
}

func TestPercentileIsTheNearestRank(t *testing.T) {
	result := Result{latencies: []time.Duration{1, 2, 3, 4}}
	require.EqualValues(t, 2, result.Percentile(50))
	require.EqualValues(t, 4, result.Percentile(99))
}
