#!/usr/bin/env bash
# Writes to the file $1 the licences of all that is linked into a release, which must travel with it.
set -euo pipefail
shopt -s nullglob nocaseglob

modules() {
  for os in linux darwin windows; do
    GOOS=$os go list -race=false -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' .
  done
}

{ modules | sort -u; echo "std@$(go env GOVERSION) $(go env GOROOT)"; } | while read -r module dir; do
  for file in "$dir"/{*licen[cs]e,copying,notice}*; do
    [[ $file != *.go ]] || continue
    printf '\n==== %s: %s\n\n' "$module" "${file##*/}"
    cat "$file"
  done
done >"$1"
