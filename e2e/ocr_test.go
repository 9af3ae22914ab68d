//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"os/exec"
	"strings"
)

// This file is for the tests of a packaged program, which has no accessibility bus under Wine or in a bare root.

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

// words recognises the words on the screen.
func (s *screen) words() (words []word) {
	s.t.Helper()
	const zoom = 2 // tesseract misreads small print
	large := doubled(s.picture(wholeScreen))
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

// spot looks for a phrase, whatever its case and the punctuation around its words.
func (s *screen) spot(phrase string) (box image.Rectangle, found bool) {
	s.t.Helper()
	bare := func(text string) string { return strings.ToLower(strings.Trim(text, `.,:;?!…“”"'‘’|()[]`)) }
	wanted, words := strings.Fields(phrase), s.words()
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

// read waits until a phrase can be read off the screen.
func (s *screen) read(phrase string) {
	s.t.Helper()
	need(s.t, "tesseract")
	await(s.t, fmt.Sprintf("%q on the screen", phrase), func() bool {
		_, found := s.spot(phrase)
		return found
	})
}
