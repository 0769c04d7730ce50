// Package graph is the generated GraphQL executor of the rival designs.
package graph

//go:generate go run github.com/99designs/gqlgen generate
