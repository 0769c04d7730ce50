// Package web serves the playground and the sample app, both embedded in the binary.
package web

import (
	"embed"
	"net/http"
)

//go:embed static
var files embed.FS

// Handler serves the playground at /, the sample app at /demo, and their assets.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "static/playground/index.html")
	})
	return mux
}
