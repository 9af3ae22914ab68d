#!/bin/sh
# Installs the system packages that a job needs and the machine lacks, saying so first.
# Usage: system-packages.sh build|test|stress|orca|office|package|deb|debootstrap|wine|windows
set -eu

# What Fyne and the audio library compile against, and what the window needs to open.
apt="gcc libc6-dev pkg-config libgl1-mesa-dev libgl1-mesa-dri xorg-dev libwayland-dev libxkbcommon-dev"
dnf="gcc pkgconf-pkg-config mesa-libGL-devel libXcursor-devel libXrandr-devel libXinerama-devel libXi-devel libXxf86vm-devel wayland-devel libxkbcommon-devel"
pacman="gcc pkgconf mesa libxcursor libxrandr libxinerama libxi libxxf86vm wayland libxkbcommon"
programs=cc

case ${1:-} in
build) ;;
test) # a private screen, keyboard and sound server
	apt="$apt dbus-daemon at-spi2-core xvfb xdotool xclip fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji pulseaudio pulseaudio-utils espeak-ng sox libspeexdsp1"
	dnf="$dnf dbus-daemon at-spi2-core xorg-x11-server-Xvfb xdotool xclip google-noto-sans-cjk-fonts google-noto-color-emoji-fonts pulseaudio pulseaudio-utils espeak-ng sox speexdsp"
	pacman="$pacman dbus at-spi2-core xorg-server-xvfb xdotool xclip noto-fonts noto-fonts-cjk noto-fonts-emoji pulseaudio espeak-ng sox speexdsp"
	;;
stress)
	apt="git xvfb xdotool xclip dbus-daemon gnome-keyring" dnf="git xorg-x11-server-Xvfb xdotool xclip dbus-daemon gnome-keyring"
	pacman="git xorg-server-xvfb xdotool xclip dbus gnome-keyring" programs="gnome-keyring-daemon xclip"
	;;
orca) apt="orca xkb-data x11-xkb-utils" dnf=orca pacman=orca programs=orca ;;
office)
	apt="libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui fonts-noto-core fonts-noto-cjk qpdf"
	dnf="libreoffice qpdf" pacman="libreoffice-still qpdf" programs=soffice
	;;
package) apt=xz-utils dnf=xz pacman=xz programs=xz ;;
deb) apt="dpkg-dev binutils appstream desktop-file-utils" dnf="dpkg-dev appstream" pacman="dpkg appstream" programs=dpkg-shlibdeps ;;
debootstrap) apt="debootstrap tesseract-ocr" dnf=debootstrap pacman=debootstrap programs=debootstrap ;;
wine) apt="wine wine64 unzip tesseract-ocr" dnf="wine unzip tesseract" pacman="wine unzip tesseract tesseract-data-eng" programs=wine ;;
windows)
	apt="gcc-mingw-w64-x86-64 zip" dnf="mingw64-gcc zip" pacman="mingw-w64-gcc zip" programs=x86_64-w64-mingw32-gcc
	;;
*)
	echo "Usage: $0 build|test|stress|orca|office|package|deb|debootstrap|wine|windows" >&2
	exit 2
	;;
esac

has() { command -v "$1" >/dev/null; }

if has apt-get && has dpkg-query; then
	missing=
	for package in $apt; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
	done
	[ -n "$missing" ] || exit 0
	echo "Installing missing system packages with apt:$missing"
	sudo=sudo
	[ "$(id -u)" != 0 ] || sudo=
	$sudo apt-get update -q
	# shellcheck disable=SC2086 # one word for each package
	$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $missing
	exit
fi

# Elsewhere the packages are named, and tests that lack a program skip with the reason.
if [ "$(uname)" = Darwin ]; then
	xcode-select -p >/dev/null 2>&1 && has $programs && exit 0
	advice="xcode-select --install (and, to build for Windows, brew install mingw-w64)"
else
	advice="sudo dnf install $dnf
  or: sudo pacman -S --needed $pacman"
	if has $programs && { [ "$1" = windows ] || pkg-config --exists gl x11 xcursor xrandr xinerama xi xxf86vm wayland-client xkbcommon 2>/dev/null; }; then
		[ "$1" != test ] || has Xvfb || printf 'Some tests will skip. For all of them:\n  %s\n' "$advice"
		exit 0
	fi
fi
printf 'System packages are missing. Install them with:\n  %s\n' "$advice" >&2
exit 1
