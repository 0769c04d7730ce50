schema:
  - schema.graphqls
exec:
  filename: generated.go
  package: graph
model:
  filename: models_gen.go
  package: graph
models:
  Amount:
    model: github.com/99designs/gqlgen/graphql.Int64
omit_complexity: true
omit_root_models: true
skip_mod_tidy: true
