#!/bin/sh
# Unpacks the Windows ZIP in a new Wine prefix, and uses it there, in a terminal and in a real window.
# `make test-wine` runs it.
# Usage: test-wine.sh ZIP
set -eu
work=$(mktemp -d)
settings="WINEPREFIX=$work/prefix WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winedbg.exe= WINEPATH=C:/AgentDesk"
# shellcheck disable=SC2086,SC2163 # one word for each variable
export $settings LANG=C.UTF-8 AGENTDESK_MODEL_PORTS=
unset DISPLAY WAYLAND_DISPLAY
drive=$WINEPREFIX/drive_c
stop() { wineserver --kill || true; wineserver --wait; } # the processes of this prefix only
trap 'stop; rm -rf "$work"' EXIT
cc=x86_64-w64-mingw32-gcc
windows_go() { GOOS=windows GOARCH=amd64 CGO_ENABLED=1 CC=$cc go "$@"; }

HOME=$work wine wineboot --init >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
$cc -shared -o "$drive/windows/system32/bcryptprimitives.dll" scripts/wine/prng.c -ladvapi32
$cc -mwindows -o "$drive/explorer.exe" scripts/wine/explorer.c
unzip -q "$1" -d "$drive"

stop
wineserver --persistent # or else it starts afresh for each command
# Wine's services start with the first program, and keep its output open. go test would wait for them.
wine cmd /c exit </dev/null >"$work/log" 2>&1

echo "Arguments for batch files"
windows_go test -count=1 -timeout 5m -exec wine ./agent/child ./gui/editor

# The scripted agent stands in for Node.js, behind a batch file of the form that npm writes.
user=$(dirname "$(find "$drive/users" -maxdepth 2 -name AppData ! -path '*/Public/*')")
npm=$user/AppData/Roaming/npm
windows_go build -o "$npm/node.exe" ./e2e/testdata/peer
sed 's/$/\r/' scripts/wine/opencode.cmd >"$npm/opencode.cmd"
mkdir -p "$user/AppData/Local/agentdesk"
cat >"$user/AppData/Local/agentdesk/settings.toml" <<'END'
mcp_servers = [{name = "peer", command = "opencode", args = ["mcp", "a&b", "%PATH%", "say \"hi\"\nagain"]}]
END

# expect TEXT LINE runs a line in cmd.exe, whose output has to hold the text.
expect() {
	printf '@%s\r\n@echo status %%errorlevel%%\r\n' "$2" >"$drive/line.cmd"
	# A pipe would stay open for as long as Wine's own services run.
	(cd "$drive" && timeout 120 wine cmd /c line.cmd </dev/null >"$work/log" 2>&1) || true
	output=$(cat "$work/log")
	case $output in
	*"$1"*) echo "ok   $2" ;;
	*) printf 'FAIL %s\nIts output lacks %s:\n%s\n' "$2" "$1" "$output" && exit 1 ;;
	esac
}
echo "Commands in a terminal"
expect 'status 0' 'agentdesk --version'
expect 'status 1' 'agentdesk export absent'
expect 'It ran.' 'echo y| agentdesk ask --agent "acp:opencode acp" "touch made"'
expect 'touch made' 'agentdesk list | find "touch"'
expect '["a&b" "%PATH%" "say \"hi\"\nagain"]' 'agentdesk mcp test peer'
expect 'opencode was found' 'agentdesk doctor'
stop
rm -r "$user/AppData/Local/agentdesk"

echo "The window"
cat >"$work/agentdesk" <<END
#!/bin/sh
case \${1:---agent} in --agent) kind=exe ;; *) kind=com ;; esac
exec env $settings wine "$drive/AgentDesk/agentdesk.\$kind" "\$@"
END
cat >"$work/explorer" <<END
#!/bin/sh
exec env $settings wine "$drive/explorer.exe" "C:\\\\AgentDesk\\\\\$1"
END
chmod +x "$work/agentdesk" "$work/explorer"
go test -count=1 -timeout 10m -v ./e2e -run 'Installed|DoubleClick' -installed "$work/agentdesk" -explorer "$work/explorer"
