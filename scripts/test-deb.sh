#!/bin/sh
# Installs a package in a bare Debian root, with only what it depends on, and uses it there in a real
# window. It needs root, and a Debian mirror. `make test-deb` runs it.
# Usage: test-deb.sh PACKAGE
set -eu
[ "$(id -u)" = 0 ] || { echo "debootstrap and chroot need root." >&2 && exit 1; }
# shellcheck source=/dev/null
suite=${SUITE:-$(. /etc/os-release && echo "$VERSION_CODENAME")}
mirror=${MIRROR:-http://deb.debian.org/debian}
downloads=$AGENTDESK_TOOLS/debian-$suite
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
root=$work/root

mkdir -p "$downloads/partial"
debootstrap --variant=minbase --cache-dir="$downloads" "$suite" "$root" "$mirror" >"$work/log" || { cat "$work/log" && exit 1; }
cp "$1" "$root/tmp/agentdesk.deb"

# Each mount is in a namespace of its own, and ends with the command.
inside() {
	# shellcheck disable=SC2016 # the inner shell expands them
	DEBIAN_FRONTEND=noninteractive LANG=C.UTF-8 unshare --mount sh -ec \
		'mount --bind /proc "$0/proc"; mount --bind "$1" "$0/var/cache/apt/archives"; shift; exec chroot "$0" "$@"' "$root" "$downloads" "$@"
}
inside apt-get install -qqy --no-install-recommends -o Dpkg::Options::=--force-unsafe-io /tmp/agentdesk.deb >"$work/log" || { cat "$work/log" && exit 1; }

# Each library that the program names has to be there, but for those that it only falls back on.
unneeded='libGLES|libOSMesa|libOpenGL|libvulkan|libjack'
for library in $(grep -aoE 'lib[A-Za-z0-9_+-]+\.so\.[0-9]' "$root/usr/bin/agentdesk" | sort -u | grep -vE "$unneeded"); do
	inside /sbin/ldconfig -p | grep -qF "$library " || { echo "No dependency has $library." >&2 && exit 1; }
done

go build -o "$root/usr/local/bin/opencode" ./e2e/testdata/peer
# The program runs as nobody, and sees only the test's home folder and screen.
cat >"$work/agentdesk" <<END
#!/bin/sh -e
mkdir -p "$root\$HOME" "$root/tmp/.X11-unix"
chown nobody "\$HOME"
exec unshare --mount sh -ec '
	mount --bind /proc "$root/proc"
	mount --bind /tmp/.X11-unix "$root/tmp/.X11-unix"
	mount --bind "\$HOME" "$root\$HOME"
	exec chroot --userspec=nobody:nogroup "$root" /usr/bin/env --chdir="\$HOME" PATH=/usr/local/bin:/usr/bin agentdesk "\$@"' sh "\$@"
END
chmod +x "$work/agentdesk"
go test -count=1 -timeout 10m -v ./e2e -run Installed -installed "$work/agentdesk"

inside dpkg --purge agentdesk
left=$(find "$root/usr" -iname '*agentdesk*')
[ -z "$left" ] || { echo "The package left behind: $left" >&2 && exit 1; }
