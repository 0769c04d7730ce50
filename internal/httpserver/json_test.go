package httpserver

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestATextIsDecodedAsIfItWereTheFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var kept, wanted []any
	for range 5000 {
		long := strings.Repeat("福", random.IntN(400))
		texts := []string{
			fmt.Sprintf(` {"a": %q, %[1]q: [1.50, 9007199254740993, "\n"]}`+"\r\n", long), fmt.Sprintf("%q", long), "[]", "null", "12",
			"", "{", `{"a": "` + long, `{} {"a": 1}`, "{}}", "12 3", "{}" + strings.Repeat(" ", len(long)) + "[]",
		}
		text := texts[random.IntN(len(texts))]
		var got, want any
		err := decodeJSON("it", []byte(text), &got)
		require.Equal(t, json.Valid([]byte(text)), err == nil, "%q: %v", text, err)
		if err == nil {
			plain := json.NewDecoder(strings.NewReader(text))
			plain.UseNumber()
			require.NoError(t, plain.Decode(&want))
			kept, wanted = append(kept, got), append(wanted, want)
		}
	}
	require.Equal(t, wanted, kept, "later texts leave earlier values alone")
}
