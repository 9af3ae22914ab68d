package transcript

import (
	"image"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/image/draw"

	"agentdesk/agent/markdown"
)

const maxPictureHeight = 480

// Describe shows where an address leads. It drops a user name, which could pose as the
// host, and escapes all but ASCII, which could pose as other letters.
func Describe(address string) string {
	const longest = 300
	if u, err := url.Parse(address); err == nil && u.User != nil {
		u.User = nil
		address = u.String()
	}
	address = strings.Trim(strconv.QuoteToASCII(address), `"`)
	if len(address) > longest {
		return address[:longest] + "…"
	}
	return address
}

func (v *View) openLink(target *url.URL) {
	if v.OnLink != nil {
		v.OnLink(target)
	}
}

// A picture is an image that the reader has asked for. It is loading until it has one or the other.
type picture struct {
	image image.Image
	err   error
}

func (v *View) fetch(address string) {
	if known := v.pictures[address]; v.FetchImage == nil || known != nil && known.err == nil {
		return
	}
	wanted := &picture{}
	v.pictures[address] = wanted
	redraw := func() {
		clear(v.sheets)
		v.update()
	}
	redraw()
	v.FetchImage(address, func(img image.Image, err error) {
		wanted.image, wanted.err = img, err
		redraw()
	})
}

// showPictures draws, below some text, those of its images that the reader has asked for.
func (p *pen) showPictures(content markdown.Text) {
	var shown []*picture
	for _, span := range content.Spans {
		pic := p.view.pictures[span.Link]
		if span.Style&markdown.Image == 0 || pic == nil || slices.Contains(shown, pic) {
			continue
		}
		shown = append(shown, pic)
		switch {
		case pic.err != nil:
			p.set(label(clip("The image did not load: "+pic.err.Error()), p.font(0, smallSize, p.Bad), smallLeading))
		case pic.image == nil:
			p.set(label("Loading…", p.font(0, smallSize, p.Muted), smallLeading))
		case !pic.image.Bounds().Empty():
			p.plate(pic.image)
		}
	}
}

func (p *pen) plate(img image.Image) {
	width, height := float32(img.Bounds().Dx()), float32(img.Bounds().Dy())
	scale := min(p.unit, float32(p.right-p.left)/width, maxPictureHeight*p.unit/height)
	scaled := image.NewRGBA(image.Rect(0, 0, max(1, int(width*scale)), max(1, int(height*scale))))
	draw.ApproxBiLinear.Scale(scaled, scaled.Rect, img, img.Bounds(), draw.Src, nil)
	p.y += p.px(6)
	p.sheet.plates = append(p.sheet.plates, plate{scaled, image.Pt(p.left, p.y)})
	p.y += scaled.Rect.Dy()
}
