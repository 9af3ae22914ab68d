#!/bin/sh
# For go's -toolexec. Go caches compiled packages but links every test program anew, which would be a quarter of
# `make test`. This keeps the newest build of each program in $AGENTDESK_LINKED, and uses it for as long as its
# build id, Go's hash of all that goes into it, stays the same.
set -eu
case $1 in */link) ;; *) exec "$@" ;; esac

previous='' output='' imports='' id=''
for argument; do
	case $previous in -o) output=$argument ;; -importcfg) imports=$argument ;; esac
	case $argument in -buildid=*) id=$(echo "${argument#*=}" | tr / .) ;; esac
	previous=$argument
done
[ -n "$id" ] || exec "$@"

# The first of the imports is the main package.
folder=$AGENTDESK_LINKED/$(sed -n '1s/^packagefile \([^=]*\)=.*/\1/p' "$imports" | tr / _).kept
cp "$folder/$id" "$output" 2>/dev/null && exit
"$@"
# Another run may be at work in the same folder, so a copy gets its name only when it is whole.
{ rm -rf "$folder" && mkdir -p "$folder" && cp "$output" "$folder/$$" && mv "$folder/$$" "$folder/$id"; } || true
