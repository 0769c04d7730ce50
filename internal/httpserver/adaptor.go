package httpserver

import (
	"context"
	"net/http"
	"net/url"

	"github.com/valyala/fasthttp"
)

// adaptor lets code that is written for net/http answer a request: the pages, and the libraries for CORS, tracing
// and WebSockets. fasthttp's own would first read a body of any size, and keep a goroutine for each socket.
type adaptor struct {
	call   *fasthttp.RequestCtx
	header http.Header
	copied bool
	body   []byte
}

// adapt gives the request without its body, in strings of its own.
func adapt(call *fasthttp.RequestCtx) (*adaptor, *http.Request) {
	from := &call.Request.Header
	r := &http.Request{
		Method: string(from.Method()), URL: &url.URL{Path: string(call.Path())}, Proto: string(from.Protocol()),
		Host: string(call.Host()), Header: http.Header{}, Body: http.NoBody,
	}
	r.ProtoMajor, r.ProtoMinor, _ = http.ParseHTTPVersion(r.Proto)
	for key, value := range from.All() {
		name := string(key)
		r.Header[name] = append(r.Header[name], string(value))
	}
	return &adaptor{call: call, header: http.Header{}}, r
}

func (a *adaptor) Header() http.Header { return a.header }

func (a *adaptor) WriteHeader(status int) {
	a.copyHeaders()
	a.call.SetStatusCode(status)
}

func (a *adaptor) Write(p []byte) (int, error) {
	a.copyHeaders()
	a.body = append(a.body, p...)
	a.call.Response.SetBodyRaw(a.body) // fasthttp's own buffer would stay with the connection
	return len(p), nil
}

// copyHeaders takes the headers as they are at the first write, as net/http does.
func (a *adaptor) copyHeaders() {
	if a.copied {
		return
	}
	a.copied = true
	for name, values := range a.header {
		for _, value := range values {
			a.call.Response.Header.Add(name, value)
		}
	}
}

// handler answers a request. The call is reused afterwards, so neither it nor its bytes may be kept.
type handler func(ctx context.Context, call *fasthttp.RequestCtx)

// Middleware may set headers, answer by itself, or add to the context. It sees no bodies.
type Middleware func(http.Handler) http.Handler

type adaptorKey struct{}

// around wraps a handler in middleware, the last outermost. Without any, requests pay nothing.
func around(inner handler, middleware []Middleware) handler {
	if len(middleware) == 0 {
		return inner
	}
	var wrapped http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a := r.Context().Value(adaptorKey{}).(*adaptor)
		a.copyHeaders()
		inner(r.Context(), a.call)
		w.WriteHeader(a.call.Response.StatusCode()) // for the trace
	})
	for _, wrap := range middleware {
		wrapped = wrap(wrapped)
	}
	return func(ctx context.Context, call *fasthttp.RequestCtx) {
		a, r := adapt(call)
		r.RemoteAddr = call.RemoteAddr().String()
		wrapped.ServeHTTP(a, r.WithContext(context.WithValue(ctx, adaptorKey{}, a)))
		*a = adaptor{} // a stream's context would keep the call
	}
}
