package httpserver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/valyala/fasthttp"

	"hongbao/internal/apierr"
	"hongbao/internal/quota"
)

const (
	unknownLength   = -1 // as fasthttp gives a chunked body's
	maxDrainedBytes = 4 * quota.MaxBodyBytes
)

var (
	errTooLarge = &requestError{http.StatusRequestEntityTooLarge, apierr.Errorf(apierr.LimitExceeded, "the body is larger than %d bytes", quota.MaxBodyBytes)}
	errCutShort = badRequest(http.StatusBadRequest, "the body did not arrive whole")
)

func bodyOf(call *fasthttp.RequestCtx) io.Reader {
	if body := call.RequestBodyStream(); body != nil {
		return body
	}
	return http.NoBody
}

// drainBody reads what is left of a refused body: a client that is cut off while it still writes never sees why.
func drainBody(call *fasthttp.RequestCtx) {
	if _, err := io.CopyN(io.Discard, bodyOf(call), maxDrainedBytes); !errors.Is(err, io.EOF) {
		call.SetConnectionClose()
		connOf(call).leaveTo(closeGently)
	}
}

// readBody reads an HTTP body or a socket's message within the caller's quota. Room for a large one is
// taken only once it has begun to arrive, and then for all of it, so that none waits half read for another.
func readBody(ctx context.Context, usage *quota.Usage, from io.Reader, length int64) ([]byte, error) {
	limit := usage.MaxBodyBytes()
	if length > limit {
		return nil, errTooLarge
	}
	body, err := readStart(from, length)
	if err == nil && len(body) > quota.SmallBodyBytes {
		if length != unknownLength {
			limit = length
		}
		body, err = readRest(ctx, usage, from, body, limit)
	}
	if err != nil {
		return nil, err
	}
	if int64(len(body)) < length { // fasthttp takes a hang-up for the body's end
		return nil, errCutShort
	}
	return body, usage.Received(ctx, int64(len(body)))
}

// readStart reads all of a small body, and one byte more of a large one.
func readStart(from io.Reader, length int64) (start []byte, err error) {
	const most = quota.SmallBodyBytes + 1
	if length == unknownLength {
		start, err = io.ReadAll(io.LimitReader(from, most))
	} else { // in one allocation and one read
		start = make([]byte, min(length, most))
		_, err = io.ReadFull(from, start)
	}
	if err != nil {
		return nil, errCutShort
	}
	return start, nil
}

func readRest(ctx context.Context, usage *quota.Usage, from io.Reader, start []byte, limit int64) ([]byte, error) {
	if int64(len(start)) > limit {
		return nil, errTooLarge
	}
	if err := usage.Receive(ctx, limit); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(start), from), limit+1))
	switch {
	case int64(len(body)) > limit:
		return nil, errTooLarge
	case err != nil:
		return nil, errCutShort
	default:
		return body, nil
	}
}
