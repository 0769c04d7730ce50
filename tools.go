//go:build tools

// This file pins the code generators in go.mod.
package main

import (
	_ "entgo.io/ent/cmd/ent"
	_ "github.com/99designs/gqlgen"
)
