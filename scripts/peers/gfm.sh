name=GFM package=./gui/transcript/

# The specification is only in the source package of cmark-gfm. apt gets lists of its own, so that
# this needs no root and leaves the system's sources as they are.
if [ ! -f "$tools/cmark-gfm/test/spec.txt" ]; then
	if ! command -v apt-get >/dev/null; then
		echo "Unpack the source of cmark-gfm as $tools/cmark-gfm, then run this again." >&2
		exit 1
	fi
	echo "Fetching the source of cmark-gfm into $tools/cmark-gfm."
	work=$(mktemp -d)
	mkdir -p "$work/lists/partial" "$tools/cmark-gfm"
	# shellcheck disable=SC2016 # apt fills in the fields
	apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
		grep -E '/(debian|ubuntu)/ [a-z]+ (main|universe)$' | sort -u >"$work/sources.list"
	set -- -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work"
	apt-get "$@" update
	(cd "$work" && apt-get "$@" source --download-only cmark-gfm)
	tar -xf "$work"/cmark-gfm_*.orig.tar.?z -C "$tools/cmark-gfm" --strip-components=1 --wildcards '*/test/spec.txt'
	rm -rf "$work"
fi
