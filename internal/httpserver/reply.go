package httpserver

import (
	"cmp"
	"net/http"

	"github.com/valyala/fasthttp"

	"hongbao/graph"
	"hongbao/internal/apierr"
)

// The statuses of operations that were refused before they ran; the rest are 400.
var refusalStatus = map[apierr.Code]int{
	graph.PersistedQueryNotFound: http.StatusOK, // a step of Apollo's protocol, and no failure
	apierr.Unauthenticated:       http.StatusUnauthorized,
	apierr.Forbidden:             http.StatusForbidden,
	apierr.RateLimited:           http.StatusTooManyRequests,
	apierr.Unavailable:           http.StatusServiceUnavailable,
	apierr.Internal:              http.StatusInternalServerError,
}

// reply writes a single answer.
type reply struct {
	to    *fasthttp.Response
	media string
}

// answer gives a refusal its status under the media type in which the status tells whether the operation
// ran. Older clients expect 200 for any GraphQL answer, but load balancers must see an overload.
func (r reply) answer(answer graph.Answer) {
	switch refused := answer.Data == nil; {
	case refused && (r.media == mediaGraphQL || answer.Code == apierr.Unavailable):
		r.send(cmp.Or(refusalStatus[answer.Code], http.StatusBadRequest), answer)
	case r.media == mediaEvents:
		setEventHeaders(&r.to.Header)
		r.to.SetBodyRaw(answer.JSON(nextEventStart, eventEnd+completeEvent))
	default:
		r.send(http.StatusOK, answer)
	}
}

func (r reply) send(status int, answer graph.Answer) {
	if r.media == mediaGraphQL {
		r.to.Header.SetContentType(mediaGraphQL + charset)
	} else {
		r.to.Header.SetContentType(mediaJSON + charset)
	}
	if status == http.StatusUnauthorized {
		r.to.Header.Set("WWW-Authenticate", "Bearer")
	}
	r.to.SetStatusCode(status)
	r.to.SetBodyRaw(answer.JSON("", "")) // fasthttp's own buffer would stay with the connection
}

func sendText(call *fasthttp.RequestCtx, status int, line string) {
	call.SetStatusCode(status)
	call.SetContentType("text/plain" + charset)
	call.SetBodyString(line + "\n")
}
