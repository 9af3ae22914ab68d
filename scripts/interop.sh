#!/bin/sh
# Installs pinned third-party programs into .tools/ (or $AGENTDESK_TOOLS) and tests
# AgentDesk against them. A test that skips counts as a failure.
set -eu
cd "$(dirname "$0")/.."
tools=${AGENTDESK_TOOLS:-$PWD/.tools}

need_npm() {
	command -v node >/dev/null && command -v npm >/dev/null && return
	if ! command -v apt-get >/dev/null; then
		echo "Install Node.js and npm, then run this again." >&2
		exit 1
	fi
	echo "Node.js or npm is missing: installing the packages nodejs and npm with apt."
	sudo=sudo
	[ "$(id -u)" != 0 ] || sudo=
	$sudo apt-get update -q
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends nodejs npm
}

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
		echo "$2 comes from conda-forge. Install micromamba, then run this again." >&2
		exit 1
	fi
	echo "Installing $2 into $tools/$1."
	micromamba create -qy -p "$tools/$1" --override-channels -c conda-forge "$2"
	echo "$2" >"$tools/$1/installed"
}

# need_node MAJOR puts a newer Node.js on the PATH, for this script only, if the system's is too old.
need_node() {
	[ "$(node -p 'parseInt(process.versions.node)')" -lt "$1" ] || return 0
	package=node-$platform
	[ "$platform" != darwin-arm64 ] || package=node-bin-$platform
	install node "$package@22.24.0"
	PATH=$tools/node/node_modules/$package/bin:$PATH
}

# Each file in scripts/peers installs one peer, and sets name to what its tests start with after "Test".
# It sets window if some of them are in e2e.
known=$(cd scripts/peers && printf '%s\n' *.sh | sed 's/\.sh$//' | xargs)
peers=${1:-all}
if [ "$peers" = all ]; then
	peers=$known
elif [ ! -f "scripts/peers/$peers.sh" ]; then
	echo "Usage: $0 [PEER], where PEER is one of: $known" >&2
	exit 2
fi

need_npm
platform=$(node -p 'process.platform + "-" + process.arch')
tests=
for peer in $peers; do
	# shellcheck source=/dev/null
	. "scripts/peers/$peer.sh"
	tests=${tests:+$tests|}$name
done

log=$(mktemp)
trap 'rm -f "$log"' EXIT
{ AGENTDESK_TOOLS=$tools go test -race -count=1 -v -timeout 20m -p 1 -run "^Test($tests)" ./interop/ ${window:+./e2e/} || echo "go test failed"; } | tee "$log"
if grep -Eq -e '--- SKIP|no tests to run|^go test failed' "$log"; then
	echo "A test failed or skipped." >&2
	exit 1
fi
