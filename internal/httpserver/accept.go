package httpserver

import (
	"bytes"
	"strings"

	"github.com/elnormous/contenttype"

	"hongbao/internal/cache"
)

const (
	mediaJSON    = "application/json"
	mediaGraphQL = "application/graphql-response+json"
	mediaEvents  = "text/event-stream"
	charset      = "; charset=utf-8"
)

// offered is in the order of our own preference, which settles */*.
var offered = []contenttype.MediaType{
	contenttype.NewMediaType(mediaJSON + charset),
	contenttype.NewMediaType(mediaGraphQL + charset),
	contenttype.NewMediaType(mediaEvents + charset),
}

// accepted is what an Accept header comes to.
type accepted struct {
	media  string // for a single answer
	events bool   // whether a subscription may stream
}

// negotiate falls back to JSON where the header cannot be read or met, as HTTP allows.
func negotiate(header string) accepted {
	a := accepted{media: mediaJSON}
	if best, _, err := contenttype.GetAcceptableMediaTypeFromHeader(header, offered); err == nil {
		a.media = best.MIME()
	}
	// A client that says only */* would wait for ever for the end of a stream.
	if strings.Contains(strings.ToLower(header), mediaEvents) {
		_, _, err := contenttype.GetAcceptableMediaTypeFromHeader(header, offered[2:])
		a.events = err == nil
	}
	return a
}

// negotiations remembers negotiate, since a crowd sends few different headers.
type negotiations struct {
	byHeader *cache.Cache[string, accepted]
}

func newNegotiations() negotiations {
	const maxBytes, entryBytes = 256 << 10, 200
	weigh := func(header string, _ accepted) int { return entryBytes + len(header) }
	return negotiations{cache.New(cache.Options[string, accepted]{Max: maxBytes, Weigh: weigh})}
}

func (n negotiations) of(headers [][]byte) accepted {
	const maxHeaderBytes = 1 << 10
	header := string(bytes.Join(headers, []byte(",")))
	if header == "" || len(header) > maxHeaderBytes {
		return accepted{media: mediaJSON}
	}
	a, known := n.byHeader.Get(header)
	if !known {
		a = negotiate(header)
		n.byHeader.Set(header, a)
	}
	return a
}
