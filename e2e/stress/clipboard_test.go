//go:build linux

package stress

import (
	"bytes"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"agentdesk/gui/clipboard"
)

func (u *user) pastePicture(size int) error {
	content, err := clipboard.Read(u.t.Context())
	if err != nil {
		return err
	}
	return arrived(len(content.Picture), size)
}

// pasteUnderWayland has a stand-in for wl-paste give a picture after a delay.
func (u *user) pasteUnderWayland(size, seconds int) error {
	script := fmt.Sprintf(`if [ "$1" = --list-types ]; then echo image/bmp; else sleep %d; head -c %d /dev/zero; fi`, seconds, size)
	u.t.Setenv("PATH", u.standIn("wl-paste", script))
	u.t.Setenv("WAYLAND_DISPLAY", "none")
	return u.pastePicture(size)
}

func TestLimitsOnTheClipboard(t *testing.T) {
	tryBothSides(t, []limit{
		{"under X11", 128 << 20, "limit of 128 MiB", func(u *user, n int) error {
			u.startScreen()
			u.t.Setenv("DISPLAY", strings.TrimPrefix(u.env[len(u.env)-1], "DISPLAY="))
			u.t.Setenv("WAYLAND_DISPLAY", "")
			owner := exec.Command("xclip", "-selection", "clipboard", "-target", "image/bmp") // it ends with the X server
			owner.Stdin = bytes.NewReader(make([]byte, n))
			u.must(owner.Run())
			return u.pastePicture(n)
		}},
		{"under Wayland", 128 << 20, "limit of 128 MiB", func(u *user, n int) error { return u.pasteUnderWayland(n, 0) }},
		{"whole seconds, beside a moment", 4, "within 5s", func(u *user, n int) error { return u.pasteUnderWayland(1, n) }},
	})
}
