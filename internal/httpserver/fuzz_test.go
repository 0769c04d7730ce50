package httpserver

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"hongbao/graph"
	"hongbao/internal/apierr"
)

// FuzzDecodeBody checks that a refusal blames the input, and that what is read is what encoding/json reads.
func FuzzDecodeBody(f *testing.F) {
	f.Add([]byte(`{"query": "{ now }", "operationName": null, "variables": {"a": [1.50, "\u798f\ud83e\udde7", {"b": true}]}}`))
	f.Add([]byte(`{"variables": [], "extensions": {"persistedQuery": {"version": 1}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		request, err := decodeBody(body)
		if err != nil {
			require.Equal(t, apierr.BadUserInput, apierr.CodeOf(err))
			return
		}
		var plain parameters
		decoder := json.NewDecoder(bytes.NewReader(body))
		decoder.UseNumber()
		if decoder.Decode(&plain) == nil {
			want, err := plain.request()
			require.NoError(t, err)
			require.Equal(t, want, request)
		}
	})
}

// FuzzDecodeMessage checks that any id that is accepted comes back whole.
func FuzzDecodeMessage(f *testing.F) {
	f.Add([]byte(`{"type": "subscribe", "id": "a\"<\u0000", "payload": {"query": "{ now }", "variables": []}}`))
	f.Add([]byte(`{"type": "connection_init", "payload": {"Authorization": "Bearer x"}}`))
	f.Add([]byte(`{"type": "complete", "id": "1"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := decodeMessage(text)
		if err != nil || m.kind != subscribeType {
			return
		}
		e, answer := newEnvelope(m.id), graph.Answer{Data: []byte("null"), Errors: []byte("[]")}
		for _, sent := range [][]byte{e.next(answer), e.error(answer), e.complete()} {
			var heard struct{ ID string }
			require.NoError(t, json.Unmarshal(sent, &heard))
			require.Equal(t, m.id, heard.ID)
		}
	})
}

func FuzzNegotiate(f *testing.F) {
	f.Add(`text/event-stream;q=0.5, application/*;charset="utf-8";q=1.0, */*;q=0`)
	f.Fuzz(func(t *testing.T, header string) {
		require.Contains(t, []string{mediaJSON, mediaGraphQL, mediaEvents}, negotiate(header).media)
	})
}
