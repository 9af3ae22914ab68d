#!/bin/sh
# Makes a Debian package of what `make install` has put below ROOT. `make deb` runs it.
# Usage: package-deb.sh ROOT VERSION PACKAGE
set -eu
root=$1 version=$2
maintainer="${DEBFULLNAME:-The AgentDesk authors} <${DEBEMAIL:-agentdesk@example.org}>"
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(date +%s)}
export SOURCE_DATE_EPOCH
share=$root/usr/share
doc=$share/doc/agentdesk

# The program loads these by name, so dpkg-shlibdeps cannot see them.
x11="libx11-6, libx11-xcb1, libxcursor1, libxext6, libxi6, libxinerama1, libxrandr2, libxrender1, libxxf86vm1"
wayland="libwayland-cursor0, libwayland-egl1, libxkbcommon0, libegl1, libdecor-0-0"
sound="libpulse0, libasound2t64 | libasound2, libspeexdsp1"
# ps finds the processes that an agent leaves behind.
others="ca-certificates, procps"

linked() { # dpkg-shlibdeps wants to be run in a source package
	mkdir -p "$root/debian"
	: >"$root/debian/control"
	(cd "$root" && dpkg-shlibdeps -O usr/bin/agentdesk) | sed 's/^shlibs:Depends=//' | grep .
	rm -r "$root/debian"
}

strip --remove-section=.comment "$root/usr/bin/agentdesk"
mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
gzip -9n "$share/man/man1/agentdesk.1"
mkdir -p "$doc" "$root/DEBIAN"
cp -R README.md CHANGELOG.md docs "$doc"
{ cat LICENSE && printf '\nThe libraries and fonts in the program have licences of their own, in LICENSES.gz.\n'; } >"$doc/copyright"
scripts/licences.sh agentdesk >"$doc/LICENSES"
printf 'agentdesk (%s) unstable; urgency=medium\n\n  * CHANGELOG.md says what to know when you upgrade.\n\n -- %s  %s\n' \
	"$version" "$maintainer" "$(date -Ru -d "@$SOURCE_DATE_EPOCH")" >"$doc/changelog"
gzip -9n "$doc/changelog" "$doc/LICENSES"
desktop-file-validate "$share"/applications/*.desktop
appstreamcli validate --no-net "$share"/metainfo/*.xml

depends=$(linked)
cat >"$root/DEBIAN/control" <<END
Package: agentdesk
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: $depends, $x11, $wayland, $sound, $others
Recommends: git, gnome-keyring | kwalletmanager | keepassxc, xdg-utils, xdg-desktop-portal, libdecor-0-plugin-1-cairo, wl-clipboard, fonts-noto-core
Suggests: fonts-noto-cjk, espeak-ng, npm
Section: net
Priority: optional
Description: desktop client for AI agents
 Chat with an agent, approve its actions in a dialog, and quit whenever you
 like: the run goes on, and its next request waits for you.
 .
 AgentDesk works with coding agents such as opencode, Claude Code and Codex,
 and with hosted and local models. It has a window and a command line.
END
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
chmod -R u=rwX,go=rX "$root"
dpkg-deb --root-owner-group --build "$root" "$3"
