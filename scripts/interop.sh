#!/bin/sh
# Installs pinned third-party programs into .tools/ (or $AGENTDESK_TOOLS) and tests
# AgentDesk against them. A test that skips counts as a failure. ONLY, a regular expression, picks
# among the tests by what follows the peer's name.
set -eu
cd "$(dirname "$0")/.."
tools=${AGENTDESK_TOOLS:-$PWD/.tools}

# install FOLDER PACKAGE...
install() {
	folder=$tools/$1
	shift
	[ "$(cat "$folder/installed" 2>/dev/null)" != "$*" ] || return 0
	echo "Installing $* into $folder."
	npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error "$@"
	echo "$*" >"$folder/installed"
}

# install_conda FOLDER PACKAGE, for programs that are not on npm.
install_conda() {
	[ "$(cat "$tools/$1/installed" 2>/dev/null)" != "$2" ] || return 0
	if ! command -v micromamba >/dev/null; then
		echo "$2 comes from conda-forge. Install it or micromamba, then run this again." >&2
		exit 1
	fi
	echo "Installing $2 into $tools/$1."
	micromamba create -qy -p "$tools/$1" --override-channels -c conda-forge "$2"
	echo "$2" >"$tools/$1/installed"
}

# need_node puts Node.js 26 on the PATH, for this script only, if the system's is missing or older.
need_node() {
	major=$(node -p 'parseInt(process.versions.node)' 2>/dev/null) || major=0
	if [ "$major" -lt 26 ] || ! command -v npm >/dev/null; then
		install_conda node nodejs=26
		PATH=$tools/node/bin:$PATH
	fi
}

# Each file in scripts/peers installs one peer, and sets name to what its tests start with after "Test".
# They are in interop, unless it sets package. It sets window if some more are in e2e.
known=$(cd scripts/peers && printf '%s\n' *.sh | sed 's/\.sh$//' | xargs)
peers=${1:-all}
if [ "$peers" = all ]; then
	peers=$known
elif [ ! -f "scripts/peers/$peers.sh" ]; then
	echo "Usage: $0 [PEER], where PEER is one of: $known" >&2
	exit 2
fi

need_node
platform=$(node -p 'process.platform + "-" + process.arch')
tests='' packages=''
for peer in $peers; do
	package=./interop/
	# shellcheck source=/dev/null
	. "scripts/peers/$peer.sh"
	tests=${tests:+$tests|}$name packages="$packages $package"
done

[ "$peers" != "$known" ] || tests="$tests|EveryAgent"

log=$(mktemp)
trap 'rm -f "$log"' EXIT
# shellcheck disable=SC2086 # one word for each package
{ AGENTDESK_TOOLS=$tools go test -race -count=1 -v -timeout 20m -p 1 -run "^Test($tests)(${ONLY:-})" $packages ${window:+./e2e/} || echo "go test failed"; } | tee "$log"
if grep -Eq -e '--- SKIP|no tests to run|^go test failed' "$log"; then
	echo "A test failed or skipped." >&2
	exit 1
fi
