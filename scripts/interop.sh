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

# need_node MAJOR puts a newer Node.js on the PATH, for this script only, if the system's is too old.
need_node() {
	[ "$(node -p 'parseInt(process.versions.node)')" -lt "$1" ] || return 0
	package=node-$platform
	[ "$platform" != darwin-arm64 ] || package=node-bin-$platform
	install node "$package@22.24.0"
	PATH=$tools/node/node_modules/$package/bin:$PATH
}

# prepare PEER installs a peer and adds its tests to those that run.
prepare() {
	case $1 in
	opencode) name=Opencode; install "$1" "opencode-$platform@1.18.34" ;;
	mcp) name=MCP; need_node 20; install "$1" @modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/server-filesystem@2026.8.31 ;;
	gemini) name=Gemini; need_node 20; install "$1" @google/gemini-cli@0.61.0 ;;
	claude) name=Claude; need_node 22; install "$1" @agentclientprotocol/claude-agent-acp@0.117.1 ;;
	codex) name=Codex; need_node 22; install "$1" @agentclientprotocol/codex-acp@2.14.1 ;;
	qwen) name=Qwen; need_node 22; install "$1" @qwen-code/qwen-code@0.24.4 ;;
	esac
	tests=${tests:+$tests|}$name
}

case ${1:-all} in
all) peers="opencode mcp gemini claude codex qwen" ;;
opencode | mcp | gemini | claude | codex | qwen) peers=$1 ;;
*)
	echo "Usage: $0 [opencode|mcp|gemini|claude|codex|qwen|all]" >&2
	exit 2
	;;
esac

need_npm
platform=$(node -p 'process.platform + "-" + process.arch')
tests=
for peer in $peers; do prepare "$peer"; done

log=$(mktemp)
trap 'rm -f "$log"' EXIT
{ AGENTDESK_TOOLS=$tools go test -race -count=1 -v -timeout 20m -run "^Test($tests)" ./interop/ || echo "go test failed"; } | tee "$log"
if grep -Eq -e '--- SKIP|no tests to run|^go test failed' "$log"; then
	echo "A test failed or skipped." >&2
	exit 1
fi
