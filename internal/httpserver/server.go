// Package httpserver carries GraphQL over HTTP, WebSocket and SSE, and serves the
// pages and the health checks.
package httpserver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/rs/cors"
	"github.com/valyala/fasthttp"
	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"hongbao/graph"
	"hongbao/internal/auth"
	"hongbao/internal/quota"
	"hongbao/web"
)

const (
	readTimeout  = 15 * time.Second
	writeTimeout = 30 * time.Second
	idleTimeout  = 2 * time.Minute // above the minute after which load balancers drop their end
	readyTimeout = 2 * time.Second
)

// Options is what a Server is made of.
type Options struct {
	Executor       *graph.Executor
	Quota          *quota.Quota
	Verifier       *auth.Verifier
	AllowedOrigins []string
	Ready          func(context.Context) error
	Instrument     Middleware // wraps /query; nil for none
	Log            *slog.Logger
}

// Server is the public HTTP server.
type Server struct {
	Options

	small, large *fasthttp.Server // by the size of their buffers
	moved        *movedConns
	query        handler
	pages        http.Handler
	streams      *streams
	negotiations negotiations
}

// New makes a server.
func New(options Options) *Server {
	s := &Server{
		Options: options, moved: newMovedConns(), pages: web.Handler(),
		streams: newStreams(options.Quota), negotiations: newNegotiations(),
	}
	var middleware []Middleware
	if options.Instrument != nil {
		middleware = append(middleware, options.Instrument)
	}
	if len(options.AllowedOrigins) > 0 { // to the library, none means all
		middleware = append(middleware, cors.New(cors.Options{
			AllowedOrigins: options.AllowedOrigins, AllowedHeaders: []string{"*"}, MaxAge: int(time.Hour.Seconds()),
		}).Handler)
	}
	s.query = around(s.serveQuery, middleware)
	s.small, s.large = s.withBuffers(smallBufferBytes), s.withBuffers(largeBufferBytes)
	return s
}

func (s *Server) withBuffers(readBytes int) *fasthttp.Server {
	return &fasthttp.Server{
		Handler: s.route, ErrorHandler: s.refuseUnparsed, HeaderReceived: forgiveHost, ReadBufferSize: readBytes,
		ReadTimeout: readTimeout, IdleTimeout: idleTimeout, CloseOnShutdown: true,
		// A body is left to readBody, which takes room for it. This size is only what is read ahead.
		StreamRequestBody: true, MaxRequestBodySize: 1, DisablePreParseMultipartForm: true,
		NoDefaultServerHeader: true, NoDefaultContentType: true, LazyRequestTime: true,
		// It logs malformed requests, and quotes their tokens even with SecureErrorLogMessage.
		Logger: log.New(io.Discard, "", 0),
	}
}

// Serve answers until Shutdown, and then returns http.ErrServerClosed.
func (s *Server) Serve(on net.Listener) error {
	clients := listener{netutil.LimitListener(on, quota.MaxConnections), s.Log}
	// fasthttp overlooks a Shutdown that comes before its Serve.
	defer context.AfterFunc(s.streams.draining, func() { _ = clients.Close() })()
	var serving errgroup.Group
	serving.Go(func() error { return s.large.Serve(s.moved) })
	err := s.small.Serve(clients)
	return cmp.Or(errors.Join(err, s.moved.Close(), serving.Wait()), http.ErrServerClosed)
}

// Shutdown finishes the requests that were accepted, and closes subscriptions so
// that their clients reconnect elsewhere.
func (s *Server) Shutdown(ctx context.Context) error {
	s.streams.drain()
	var stopping errgroup.Group
	stopping.Go(func() error { return s.small.ShutdownWithContext(ctx) })
	stopping.Go(func() error { return s.large.ShutdownWithContext(ctx) })
	err := stopping.Wait()
	s.streams.wait(ctx)
	return err
}

func (s *Server) route(call *fasthttp.RequestCtx) {
	defer dropHeaders(call)
	defer s.answerPanic(call)
	switch string(call.Path()) {
	case "/query":
		s.query(context.Background(), call)
	case "/healthz":
		sendText(call, http.StatusOK, "ok")
	case "/readyz":
		s.serveReady(call)
	default:
		if string(call.RequestURI()) != "*" { // `OPTIONS *` is how some proxies check health
			s.pages.ServeHTTP(adapt(call))
		}
	}
}

func (s *Server) answerPanic(call *fasthttp.RequestCtx) {
	if cause := recover(); cause != nil {
		logPanic(s.Log, cause)
		sendText(call, http.StatusInternalServerError, "internal error")
		call.SetConnectionClose()
	}
}

// serveReady asks only the database: without Redis the server is slower, not wrong.
func (s *Server) serveReady(call *fasthttp.RequestCtx) {
	ctx, cancel := context.WithTimeout(context.Background(), readyTimeout)
	defer cancel()
	switch {
	case s.streams.draining.Err() != nil:
		sendText(call, http.StatusServiceUnavailable, "shutting down")
	case s.Ready(ctx) != nil:
		sendText(call, http.StatusServiceUnavailable, "the database does not answer")
	default:
		sendText(call, http.StatusOK, "ok")
	}
}

func (s *Server) serveQuery(ctx context.Context, call *fasthttp.RequestCtx) {
	if bytes.EqualFold(call.Request.Header.Peek("Upgrade"), []byte("websocket")) {
		s.serveWebSocket(ctx, call)
	} else {
		s.serveHTTP(ctx, call)
	}
}
