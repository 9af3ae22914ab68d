//go:build linux

package e2e

import (
	"bufio"
	"bytes"
	byteorder "encoding/binary"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const screenWidth, screenHeight = 1280, 800

var wholeScreen = image.Rect(0, 0, screenWidth, screenHeight)

// A screen is a private X server, with a keyboard and a mouse.
type screen struct {
	t       testing.TB
	display string
	memory  []byte // the server's pixels, as an XWD file
}

func newScreen(t testing.TB) *screen {
	t.Helper()
	dir := t.TempDir()
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-fbdir", dir,
		"-screen", "0", fmt.Sprintf("%dx%dx24", screenWidth, screenHeight))
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("Xvfb named no display: %v", err)
	}
	return &screen{t, ":" + strings.TrimSpace(number), mapFile(t, filepath.Join(dir, "Xvfb_screen0"))}
}

func mapFile(t testing.TB, path string) []byte {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		t.Fatal(err)
	}
	memory, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	return memory
}

func (s *screen) try(args ...string) (string, error) {
	cmd := exec.Command("xdotool", args...)
	cmd.Env = []string{"DISPLAY=" + s.display, "LANG=C.UTF-8"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (s *screen) xdotool(args ...string) string {
	s.t.Helper()
	out, err := s.try(args...)
	if err != nil {
		s.t.Fatalf("xdotool %v: %v\n%s", args, err, out)
	}
	return out
}

// press presses keys by their X names, such as "Return" or "ctrl+shift+y".
func (s *screen) press(keys ...string) {
	s.t.Helper()
	s.xdotool(append([]string{"key"}, keys...)...)
}

func (s *screen) write(text string) {
	s.t.Helper()
	s.xdotool("type", "--delay", "1", "--", text)
}

func (s *screen) point(at image.Point) {
	s.t.Helper()
	s.xdotool("mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y))
}

func (s *screen) click(at image.Point) {
	s.t.Helper()
	s.point(at)
	s.xdotool("click", "--delay", "0", "1")
}

func middle(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

// picture is what an area of the screen shows now. The race detector would make the loop take seconds.
//
//go:norace
func (s *screen) picture(area image.Rectangle) *image.RGBA {
	s.t.Helper()
	const colourCountAt, colourSize = 76, 12
	xwd := s.memory
	pixels := xwd[byteorder.BigEndian.Uint32(xwd)+colourSize*byteorder.BigEndian.Uint32(xwd[colourCountAt:]):]
	picture := image.NewRGBA(area.Intersect(wholeScreen))
	to := picture.Pix
	for y := picture.Rect.Min.Y; y < picture.Rect.Max.Y; y++ {
		for x := picture.Rect.Min.X; x < picture.Rect.Max.X; x++ {
			from := pixels[4*(y*screenWidth+x):]
			to[0], to[1], to[2], to[3] = from[2], from[1], from[0], 0xff
			to = to[4:]
		}
	}
	return picture
}

// hasInk reports whether an area shows something like letters: a row that crosses several strokes.
// A blank area has none, and the edges of a box are too few.
func (s *screen) hasInk(area image.Rectangle) bool {
	const contrast, enough = 40, 4
	picture := s.picture(area)
	for y := picture.Rect.Min.Y; y < picture.Rect.Max.Y; y++ {
		edges := 0
		for x := picture.Rect.Min.X + 1; x < picture.Rect.Max.X; x++ {
			if step := int(picture.RGBAAt(x, y).G) - int(picture.RGBAAt(x-1, y).G); step > contrast {
				edges++
			}
		}
		if edges >= enough {
			return true
		}
	}
	return false
}

// png is a screenshot of an area.
func (s *screen) png(area image.Rectangle) []byte {
	s.t.Helper()
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, s.picture(area)); err != nil {
		s.t.Fatal(err)
	}
	return encoded.Bytes()
}

// copy puts data on the clipboard as one media type.
func (s *screen) copy(mediaType string, data []byte) {
	s.t.Helper()
	owner := exec.Command("xclip", "-display", s.display, "-selection", "clipboard", "-target", mediaType)
	owner.Stdin = bytes.NewReader(data)
	if err := owner.Run(); err != nil { // it ends with the X server
		s.t.Fatal(err)
	}
}
