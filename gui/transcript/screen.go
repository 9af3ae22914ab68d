package transcript

import (
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"agentdesk/gui/typeset"
)

// screen holds the canvas objects. A band keeps its strip, and so its texture, for as long
// as it looks the same; scrolling only moves it. The pixels live in the textures alone.
type screen struct {
	objects []fyne.CanvasObject
	shown   []*strip
	wanted  []want
	free    []*strip
	scratch []byte
}

// A strip is a raster that paints one band when Fyne asks for it.
type strip struct {
	want
	raster *canvas.Raster
}

// A want is a band that should be on screen.
type want struct {
	sheet       *sheet
	band        band
	highlights  []fill
	origin      image.Point
	fingerprint uint64
}

func (s *screen) collect(sheets []placed, height, fonts int) {
	for _, p := range sheets {
		for _, b := range p.bands {
			if p.origin.Y+b.Max.Y <= 0 || p.origin.Y+b.Min.Y >= height {
				continue
			}
			w := want{p.sheet, b, p.highlights(b, p.tints), p.origin.Add(b.Min), typeset.Mix(b.fingerprint, uint64(fonts))}
			for _, h := range w.highlights {
				w.fingerprint = typeset.Mix(w.fingerprint, packed(h.colour)<<32|uint64(h.Min.X)<<16^uint64(h.Max.X))
				w.fingerprint = typeset.Mix(w.fingerprint, uint64(h.Min.Y-b.Min.Y))
			}
			s.wanted = append(s.wanted, w)
		}
	}
}

// present hands the frame to Fyne. If nothing has changed, nothing is repainted.
func (v *View) present() {
	s := &v.screen
	s.wanted = s.wanted[:0]
	s.collect(v.frame, v.extent.Y, v.style.fonts)
	s.collect(v.overlays, v.extent.Y, v.style.fonts)
	s.keepUnchanged()

	c, before := v.canvas(), len(s.objects)
	s.objects = s.objects[:0]
	for i, w := range s.wanted {
		if s.shown[i] == nil {
			s.shown[i] = v.spareStrip()
			refresh(c, s.shown[i].raster)
		}
		s.shown[i].show(w, v.scale)
		s.objects = append(s.objects, s.shown[i].raster)
	}
	if v.bar.needed {
		s.objects = append(s.objects, v.bar.thumb)
	}
	if ring := v.cursorRing(); ring != nil {
		s.objects = append(s.objects, ring)
		refresh(c, ring)
	}
	if v.finder.open {
		s.objects = append(s.objects, v.finder.bar.box)
	}
	if len(s.objects) != before {
		refresh(c, v.bar.thumb) // refreshing the view would discard every texture
	}
}

// refresh names the canvas, because Fyne forgets which one an object that was out of use belongs to.
func refresh(c fyne.Canvas, object fyne.CanvasObject) {
	if c != nil {
		c.Refresh(object)
	}
}

// keepUnchanged lines shown up with wanted, leaving nil where no strip has the right pixels.
func (s *screen) keepUnchanged() {
	old := s.shown
	s.shown = make([]*strip, len(s.wanted))
	from := 0 // strips keep their order, so each search starts where the last one ended
	for i := range s.wanted {
		matches := func(st *strip) bool { return st != nil && st.fingerprint == s.wanted[i].fingerprint }
		found := slices.IndexFunc(old[from:], matches) + from
		if found < from {
			found = slices.IndexFunc(old[:from], matches)
		}
		if found >= 0 {
			s.shown[i], old[found], from = old[found], nil, found+1
		}
	}
	for _, st := range old {
		if st != nil {
			st.sheet = nil
			s.free = append(s.free, st)
		}
	}
}

func (v *View) spareStrip() *strip {
	s := &v.screen
	if n := len(s.free); n > 0 {
		st := s.free[n-1]
		s.free = s.free[:n-1]
		return st
	}
	st := &strip{}
	st.raster = &canvas.Raster{ScaleMode: canvas.ImageScalePixels, Generator: func(int, int) image.Image { return v.paint(st.want) }}
	return st
}

func (st *strip) show(w want, scale float32) {
	const bias = 0.01 // so that both edges round the same way when the view lies between pixels
	st.want = w
	st.raster.Resize(fyne.NewSize(float32(w.band.Dx())/scale, float32(w.band.Dy())/scale))
	st.raster.Move(fyne.NewPos((float32(w.origin.X)+bias)/scale, (float32(w.origin.Y)+bias)/scale))
}

// paint returns an image that is valid until the next call. Fyne copies it at once.
func (v *View) paint(w want) *image.RGBA {
	size := 4 * w.band.Dx() * w.band.Dy()
	v.screen.scratch = slices.Grow(v.screen.scratch[:0], size)[:size]
	clear(v.screen.scratch)
	img := &image.RGBA{Pix: v.screen.scratch, Stride: 4 * w.band.Dx(), Rect: w.band.Rectangle}
	w.sheet.paint(img, w.band, w.highlights, v.setter)
	img.Rect = img.Rect.Sub(img.Rect.Min)
	return img
}
