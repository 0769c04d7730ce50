package graph

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"golang.org/x/time/rate"

	"hongbao/internal/apierr"
	"hongbao/internal/metrics"
	"hongbao/internal/quota"
)

var errInternal = apierr.Errorf(apierr.Internal, "the server failed; repeat the same request to learn its outcome")

// gqlparser takes any JSON number for a string, so it would blame 2.5 for being one.
var plainly = strings.NewReplacer("cannot use string as Int", "must be a whole number in plain digits")

// presenter is the one place where errors are put into words for callers.
type presenter struct {
	log     *slog.Logger
	metrics *metrics.Metrics
	// An outage fails every request alike, and must not flood the log.
	faults, outages rate.Sometimes
}

func newPresenter(log *slog.Logger, m *metrics.Metrics) *presenter {
	return &presenter{log: log, metrics: m, faults: rate.Sometimes{First: 100, Interval: time.Second}, outages: rate.Sometimes{Interval: time.Second}}
}

func (p *presenter) present(ctx context.Context, err error) *gqlerror.Error {
	located, isLocated := errors.AsType[*gqlerror.Error](err)
	if !isLocated {
		located = &gqlerror.Error{Message: err.Error()}
	}
	if located.Extensions["code"] == string(PersistedQueryNotFound) {
		return located
	}
	fieldPath := graphql.GetPath(ctx)
	inRequest := graphql.GetFieldContext(ctx) == nil // found before any field ran
	inArgument := len(located.Path) > len(fieldPath)

	coded, isCoded := errors.AsType[*apierr.Error](err)
	switch {
	case inArgument:
		coded = &apierr.Error{Code: apierr.BadUserInput, Field: lastName(located.Path)}
		coded.Message = coded.Field + ": " + plainly.Replace(located.Message)
	case !isCoded && inRequest && isLocated:
		coded = apierr.Errorf(apierr.BadUserInput, "%s", located.Message)
	case !isCoded:
		coded = errInternal
		p.faults.Do(func() { p.log.Error("a request failed", "path", fieldPath.String(), "error", err) })
	case coded.Code == apierr.Unavailable:
		p.outages.Do(func() { p.log.Warn("answering UNAVAILABLE", "path", fieldPath.String(), "error", err) })
	}

	p.metrics.Errors.WithLabelValues(string(coded.Code)).Inc()
	presented := &gqlerror.Error{
		Message: shorten(coded.Message), Path: fieldPath, Locations: located.Locations, Extensions: map[string]any{"code": string(coded.Code)},
	}
	if coded.Field != "" {
		presented.Extensions["field"] = shorten(coded.Field)
	}
	return presented
}

// shorten cuts a text that quotes a long input.
func shorten(text string) string {
	if len(text) <= quota.MaxMessageBytes {
		return text
	}
	return strings.ToValidUTF8(text[:quota.MaxMessageBytes], "") + "…"
}

func lastName(path ast.Path) string {
	for _, element := range slices.Backward(path) {
		if name, isName := element.(ast.PathName); isName {
			return string(name)
		}
	}
	return ""
}

func recovered(_ context.Context, cause any) error {
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
