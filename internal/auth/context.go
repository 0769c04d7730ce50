// Package auth turns tokens into callers, and issues tokens of its own.
package auth

import (
	"context"

	"hongbao/internal/packet"
)

type callerKey struct{}

// WithCaller carries the outcome of Verify to whatever runs under the context.
func WithCaller(ctx context.Context, caller *packet.Caller, refusal error) context.Context {
	if refusal != nil {
		return context.WithValue(ctx, callerKey{}, refusal)
	}
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf is who is calling, or why that is not known.
func CallerOf(ctx context.Context) (*packet.Caller, error) {
	switch value := ctx.Value(callerKey{}).(type) {
	case *packet.Caller:
		return value, nil
	case error:
		return nil, value
	default:
		return nil, errNoToken
	}
}
