#!/bin/sh
# Writes the licences of Go and of each library that is linked into a program.
# Usage: licences.sh PROGRAM
set -eu

show() { # NAME FOLDER
	find "$2" -type f ! -name '*.go' ! -path '*/testdata/*' \
		\( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname '*-license*' -o -name 'OFL*' \) | sort |
		while read -r file; do
			printf '\n======== %s: %s\n\n' "$1" "${file#"$2"/}"
			cat "$file"
		done
}

echo "AgentDesk is built with the following. The source of each is at the address that its name gives."
show go.dev "$(go env GOROOT)/LICENSE" | sed 's|^\(======== go.dev\): .*|\1|'
show AgentDesk assets
# shellcheck disable=SC2046 # one word for each module
go list -m -f '{{.Path}}@{{.Version}} {{.Dir}}' $(go version -m "$1" | awk '$1 == "dep" { print $2 }') |
	while read -r module folder; do show "$module" "$folder"; done
