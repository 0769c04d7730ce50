// Generate is `gqlgen generate`, with the templates here in place of gqlgen's for objects and inputs. Those give
// every field a context and every item of a list a goroutine, which took half the time of a batch of grabs.
package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing/fstest"

	"github.com/99designs/gqlgen/codegen"
	"github.com/99designs/gqlgen/codegen/config"
	"github.com/99designs/gqlgen/codegen/templates"
	"github.com/99designs/gqlgen/plugin"
	"github.com/99designs/gqlgen/plugin/modelgen"
)

//go:embed *.gotpl
var ownTemplates embed.FS

// gqlgenTemplates are used as they are, but for listEdits. They convert between GraphQL's types and Go's.
var gqlgenTemplates = []string{"interface.gotpl", "type.gotpl"}

// listEdits spare the items of a list a goroutine and a context each.
var listEdits = map[string]string{
	"graphql.MarshalSliceConcurrently(ctx, len(v), {{ $.Config.Exec.WorkerLimit }}, {{ $.Config.OmitPanicHandler }},": "ec.marshalList(ctx, sel, len(v),",
	"ctx := graphql.WithPathContext(ctx, graphql.NewPathWithIndex(i))":                                                "",
}

func main() {
	log.SetOutput(io.Discard) // gqlgen tells of each resolver
	if err := generate(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate() error {
	data, err := bindSchema()
	if err != nil {
		return err
	}
	if err := checkMethods(data); err != nil {
		return err
	}
	files, err := readTemplates()
	if err != nil {
		return err
	}
	return templates.Render(templates.Options{
		PackageName: data.Config.Exec.Package, Filename: data.Config.Exec.Filename, GeneratedHeader: true,
		TemplateFS: files, Data: data, Packages: data.Config.Packages,
	})
}

// bindSchema reads gqlgen.yml, writes the models that it lacks, and finds each field's Go counterpart.
func bindSchema() (*codegen.Data, error) {
	settings, err := config.LoadConfigFromDefaultLocations()
	if err != nil {
		return nil, err
	}
	if err := os.RemoveAll(settings.Model.Filename); err != nil {
		return nil, err
	}
	if err := settings.Init(); err != nil {
		return nil, err
	}
	if err := modelgen.New().(plugin.ConfigMutator).MutateConfig(settings); err != nil {
		return nil, err
	}
	return codegen.BuildData(settings)
}

// checkMethods makes sure that a field without a resolver can neither wait nor fail.
func checkMethods(data *codegen.Data) error {
	for _, object := range data.Objects {
		for _, field := range object.Fields {
			if !object.Root && !field.IsResolver && field.GoFieldType == codegen.GoFieldMethod && (field.MethodHasContext || !field.NoErr) {
				return fmt.Errorf("%s.%s takes a context or can fail: give it a resolver in gqlgen.yml", object.Name, field.Name)
			}
		}
	}
	return nil
}

func readTemplates() (fs.FS, error) {
	folder, err := exec.CommandContext(context.Background(), "go", "list", "-f", "{{.Dir}}", "github.com/99designs/gqlgen/codegen").Output()
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	if err := copyFiles(files, os.DirFS(strings.TrimSpace(string(folder))), gqlgenTemplates...); err != nil {
		return nil, err
	}
	types := files["type.gotpl"]
	for old, edited := range listEdits {
		if !bytes.Contains(types.Data, []byte(old)) {
			return nil, fmt.Errorf("gqlgen's type.gotpl no longer holds %q", old)
		}
		types.Data = bytes.ReplaceAll(types.Data, []byte(old), []byte(edited))
	}
	return files, copyFiles(files, ownTemplates, "input.gotpl", "object.gotpl", "schema!.gotpl")
}

func copyFiles(to fstest.MapFS, from fs.FS, names ...string) error {
	for _, name := range names {
		text, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		to[name] = &fstest.MapFile{Data: text}
	}
	return nil
}
