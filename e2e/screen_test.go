//go:build linux

package e2e

import (
	"bufio"
	"bytes"
	byteorder "encoding/binary"
	"fmt"
	"image"
	"image/color"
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

// A screen is a private X server, with a keyboard and a mouse.
type screen struct {
	t       testing.TB
	display string
	memory  string // the file in which the server keeps its pixels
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
	return &screen{t, ":" + strings.TrimSpace(number), filepath.Join(dir, "Xvfb_screen0")}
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
	s.xdotool("type", "--", text)
}

func (s *screen) point(at image.Point) {
	s.t.Helper()
	s.xdotool("mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y))
}

func (s *screen) click(at image.Point) {
	s.t.Helper()
	s.point(at)
	s.xdotool("click", "1")
}

// picture is what the screen shows now. The race detector would make each loop over it take seconds.
//
//go:norace
func (s *screen) picture() *image.RGBA {
	s.t.Helper()
	xwd, err := os.ReadFile(s.memory)
	if err != nil {
		s.t.Fatal(err)
	}
	const colourCountAt, colourSize = 76, 12
	pixels := xwd[byteorder.BigEndian.Uint32(xwd)+colourSize*byteorder.BigEndian.Uint32(xwd[colourCountAt:]):]
	picture := image.NewRGBA(image.Rect(0, 0, screenWidth, screenHeight))
	for i := 0; i < len(picture.Pix); i += 4 {
		picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], picture.Pix[i+3] = pixels[i+2], pixels[i+1], pixels[i], 0xff
	}
	return picture
}

// save writes a screenshot.
func (s *screen) save(path string) {
	s.t.Helper()
	var encoded bytes.Buffer
	err := png.Encode(&encoded, s.picture())
	if err == nil {
		err = os.WriteFile(path, encoded.Bytes(), 0o600)
	}
	if err != nil {
		s.t.Error(err)
	}
}

// A word is one that was read off the screen.
type word struct {
	text string
	box  image.Rectangle
}

// doubled is a picture in grey, at twice the size, with bilinear smoothing.
//
//go:norace
func doubled(picture *image.RGBA) *image.Gray {
	width, height := picture.Rect.Dx(), picture.Rect.Dy()
	grey, large := make([]int, width*height), image.NewGray(image.Rect(0, 0, 2*width, 2*height))
	for i := range grey {
		grey[i] = (299*int(picture.Pix[4*i]) + 587*int(picture.Pix[4*i+1]) + 114*int(picture.Pix[4*i+2])) / 1000
	}
	for y := range 2 * height {
		near, far := y/2*width, min(max(y/2+y%2*2-1, 0), height-1)*width
		for x := range 2 * width {
			own, other := x/2, min(max(x/2+x%2*2-1, 0), width-1)
			large.Pix[y*large.Stride+x] = uint8((9*grey[near+own] + 3*grey[near+other] + 3*grey[far+own] + grey[far+other]) / 16)
		}
	}
	return large
}

// read recognises the words on the screen.
func (s *screen) read() (words []word) {
	s.t.Helper()
	const zoom = 2 // tesseract misreads small print
	large := doubled(s.picture())
	cmd := exec.Command("tesseract", "-", "-", "--psm", "11", "-c", "thresholding_method=2", "tsv")
	cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	cmd.Stdin = bytes.NewReader(append(fmt.Appendf(nil, "P5 %d %d 255\n", large.Rect.Dx(), large.Rect.Dy()), large.Pix...))
	table, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("tesseract: %v", err)
	}
	for line := range strings.Lines(string(table)) {
		var w word
		var x, y, width, height int
		fields := strings.Fields(line)
		if _, err := fmt.Sscan(strings.Join(fields[min(6, len(fields)):], " "), &x, &y, &width, &height, new(float64), &w.text); err == nil {
			w.box = image.Rect(x/zoom, y/zoom, (x+width)/zoom, (y+height)/zoom)
			words = append(words, w)
		}
	}
	return words
}

// find looks for a phrase, whatever its case and the punctuation around its words.
func (s *screen) find(phrase string) (box image.Rectangle, found bool) {
	s.t.Helper()
	bare := func(text string) string { return strings.ToLower(strings.Trim(text, `.,:;?!…“”"'‘’|()[]`)) }
	wanted, words := strings.Fields(phrase), s.read()
	for start := range len(words) - len(wanted) + 1 {
		box, found = image.Rectangle{}, true
		for i, text := range wanted {
			box, found = box.Union(words[start+i].box), found && bare(words[start+i].text) == bare(text)
		}
		if found {
			break
		}
	}
	return box, found
}

// see waits until a phrase is on the screen, and says where.
func (s *screen) see(phrase string) (box image.Rectangle) {
	s.t.Helper()
	await(s.t, fmt.Sprintf("%q on the screen", phrase), func() (found bool) {
		box, found = s.find(phrase)
		return found
	})
	return box
}

// seeNo waits until a phrase has left the screen.
func (s *screen) seeNo(phrase string) {
	s.t.Helper()
	await(s.t, fmt.Sprintf("%q to leave the screen", phrase), func() bool {
		_, found := s.find(phrase)
		return !found
	})
}

// clickOn waits for a phrase and clicks it.
func (s *screen) clickOn(phrase string) {
	s.t.Helper()
	s.click(middle(s.see(phrase)))
}

// clickIfSeen is an act to insist on, for a phrase that may move between reading and clicking.
func (s *screen) clickIfSeen(phrase string) func() {
	return func() {
		if box, found := s.find(phrase); found {
			s.click(middle(box))
		}
	}
}

func middle(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }

// primaryButton finds the topmost button in the light theme's accent colour. Behind a dialog,
// buttons are dimmed and do not count.
//
//go:norace
func (s *screen) primaryButton() (at image.Point, found bool) {
	s.t.Helper()
	const wide, tall = 36, 24
	s.point(image.Pt(screenWidth-1, screenHeight-1)) // under the pointer, a button has another colour
	accent, picture := color.RGBA{0x2f, 0x5f, 0xd0, 0xff}, s.picture()
	for y := range screenHeight - tall {
		run := 0
		for x := range screenWidth {
			if run++; picture.RGBAAt(x, y) != accent || picture.RGBAAt(x, y+tall+2) != accent {
				run = 0
			}
			if run == wide {
				return image.Pt(x, y+tall/2), true
			}
		}
	}
	return at, false
}

// clickPrimary waits for the primary button and clicks it.
func (s *screen) clickPrimary() {
	s.t.Helper()
	var at image.Point
	await(s.t, "a primary button", func() (found bool) {
		at, found = s.primaryButton()
		return found
	})
	s.click(at)
}
