// Hongbao is a red-packet GraphQL server. Run it with --help for its commands.
package main

import (
	"os"

	"hongbao/internal/cli"
)

//go:generate go run github.com/99designs/gqlgen generate

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr))
}
