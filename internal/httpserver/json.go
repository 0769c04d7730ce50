package httpserver

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"sync"
	"unicode/utf8"

	"github.com/goccy/go-json"
)

// decoder takes each text as the next value of one stream, since making a decoder costs as much as using it.
// Unmarshal would reuse its own, but reads numbers as floats.
type decoder struct {
	*json.Decoder
	text  bytes.Reader
	ended bool // the stream has seen an end, after which it reads no more
}

var decoders = sync.Pool{New: func() any {
	d := new(decoder)
	d.Decoder = json.NewDecoder(d)
	d.UseNumber() // money is never a float
	return d
}}

func (d *decoder) Read(p []byte) (int, error) {
	n, err := d.text.Read(p)
	d.ended = err != nil
	return n, err
}

// decodeJSON keeps nothing of the text.
func decodeJSON[T any](what string, text []byte, into *T) error {
	const maxReusedBytes = 2 << 10 // a longer text may leave a large buffer
	if !utf8.Valid(text) {         // the decoder would replace what it cannot read, and say nothing
		return badRequest(http.StatusBadRequest, "%s is not UTF-8", what)
	}
	text = bytes.TrimRight(text, " \t\r\n")
	d := decoders.Get().(*decoder)
	d.text.Reset(text)
	end := d.InputOffset() + int64(len(text))
	err := d.Decode(into)
	d.text.Reset(nil)
	if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		return badRequest(http.StatusBadRequest, "%s must not be a JSON %s", cmp.Or(mismatch.Field, what), mismatch.Value)
	} else if err != nil {
		return badRequest(http.StatusBadRequest, "%s is not valid JSON: %v", what, err)
	}
	if d.InputOffset() != end {
		return badRequest(http.StatusBadRequest, "%s holds more than one JSON value", what)
	}
	if !d.ended && len(text) <= maxReusedBytes {
		decoders.Put(d)
	}
	return nil
}
