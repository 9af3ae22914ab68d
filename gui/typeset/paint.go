package typeset

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/go-text/render"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	phases     = 4 // horizontal positions within a pixel
	maxSprites = 4096
)

type spriteKey struct {
	face  *font.Face
	id    font.GID
	size  float32
	phase int32
	edge  float32 // of a maths glyph: the height in it that is put at the origin
}

// A sprite is a painted glyph, with its origin at (0, 0): a mask, or a picture for emoji.
type sprite struct {
	mask    *image.Alpha
	picture *image.RGBA
}

// Paint draws l with the left end of its baseline at origin.
func (s *Setter) Paint(dst *image.RGBA, l *Line, origin image.Point) {
	for i := range l.glyphs {
		g := &l.glyphs[i]
		style := &l.spans[g.span]
		if p := l.piece(g); p != nil {
			s.paintPiece(dst, p, g, style, origin)
			continue
		}
		column, phase := splitPhase(g.x + g.dx)
		at := origin.Add(image.Pt(column, -Round(g.dy)))
		switch sprite := s.sprite(spriteKey{face: g.face, id: g.id, size: style.Size, phase: phase}); {
		case sprite.mask != nil:
			stamp(dst, sprite.mask, at, style.Color)
		case sprite.picture != nil:
			draw.Draw(dst, sprite.picture.Rect.Add(at), sprite.picture, sprite.picture.Rect.Min, draw.Over)
		}
	}
}

// splitPhase returns the pixel that x is in, and the position within that.
func splitPhase(x float32) (column int, phase int32) {
	steps := Round(x * phases)
	within := steps & (phases - 1)
	return (steps - within) / phases, int32(within)
}

// stamp is draw.DrawMask for an opaque colour, several times as fast on small masks.
func stamp(dst *image.RGBA, mask *image.Alpha, at image.Point, c color.NRGBA) {
	area := mask.Rect.Add(at).Intersect(dst.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := dst.Pix[dst.PixOffset(area.Min.X, y):]
		for x, coverage := range mask.Pix[mask.PixOffset(area.Min.X-at.X, y-at.Y):][:area.Dx()] {
			if coverage != 0 {
				Blend(row[4*x:], c, coverage)
			}
		}
	}
}

// Blend lays c, with the given coverage in place of its alpha, over the RGBA pixel that starts pix.
func Blend(pix []byte, c color.NRGBA, coverage uint8) {
	const lanes = 0x00ff00ff00ff00ff
	spread := func(rgba uint64) uint64 { return (rgba | rgba<<24) & lanes }
	weight := uint64(coverage) + uint64(coverage>>7)
	over := spread(uint64(c.R) | uint64(c.G)<<8 | uint64(c.B)<<16 | 0xff<<24)
	mixed := (over*weight + spread(uint64(binary.LittleEndian.Uint32(pix)))*(256-weight)) >> 8 & lanes
	binary.LittleEndian.PutUint32(pix, uint32(mixed|mixed>>24))
}

func (s *Setter) sprite(key spriteKey) sprite {
	found, ok := s.sprites[key]
	if ok {
		return found
	}
	switch data := key.face.GlyphData(key.id).(type) {
	case font.GlyphOutline:
		found.mask = s.rasterize(key, data)
	case font.GlyphColor:
		outline, _ := key.face.GlyphDataOutline(key.id)
		found.mask = s.rasterize(key, outline)
	case font.GlyphBitmap, font.GlyphSVG:
		found.picture = picture(key)
	}
	if len(s.sprites) >= maxSprites {
		clear(s.sprites)
	}
	s.sprites[key] = found
	return found
}

func (s *Setter) rasterize(key spriteKey, outline font.GlyphOutline) *image.Alpha {
	scale := key.size / float32(key.face.Upem())
	snap := snapper(key.face, scale)
	if key.face == s.mathFace { // its glyphs must keep their heights, to meet each other and rules
		snap = func(y float32) float32 { return y - key.edge }
	}
	place := func(p opentype.SegmentPoint) (x, y float32) {
		return p.X*scale + float32(key.phase)/phases, -snap(p.Y * scale)
	}
	var bounds image.Rectangle
	for _, segment := range outline.Segments {
		for _, p := range segment.ArgsSlice() {
			x, y := place(p)
			corner := image.Pt(int(math.Floor(float64(x))), int(math.Floor(float64(y))))
			bounds = bounds.Union(image.Rectangle{corner, corner.Add(image.Pt(1, 1))})
		}
	}
	if bounds.Empty() {
		return nil
	}
	pen := vector.NewRasterizer(bounds.Dx(), bounds.Dy())
	for _, segment := range outline.Segments {
		var x, y [3]float32
		for i, p := range segment.ArgsSlice() {
			x[i], y[i] = place(p)
			x[i], y[i] = x[i]-float32(bounds.Min.X), y[i]-float32(bounds.Min.Y)
		}
		switch segment.Op {
		case opentype.SegmentOpMoveTo:
			pen.ClosePath()
			pen.MoveTo(x[0], y[0])
		case opentype.SegmentOpLineTo:
			pen.LineTo(x[0], y[0])
		case opentype.SegmentOpQuadTo:
			pen.QuadTo(x[0], y[0], x[1], y[1])
		case opentype.SegmentOpCubeTo:
			pen.CubeTo(x[0], y[0], x[1], y[1], x[2], y[2])
		}
	}
	pen.ClosePath()
	mask := image.NewAlpha(pen.Bounds())
	pen.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	mask.Rect = bounds
	if key.face == s.mathFace {
		darken(mask)
	}
	return mask
}

// snapper returns a gentle stretch that puts the tops of small and capital letters on pixel
// edges. It does for sharpness most of what hinting would.
func snapper(face *font.Face, scale float32) func(y float32) float32 {
	small, capital := face.LineMetric(font.XHeight)*scale, face.LineMetric(font.CapHeight)*scale
	_, ideographic := face.NominalGlyph('一')
	if small <= 0 || capital <= small || ideographic {
		return func(y float32) float32 { return y }
	}
	smallEdge, capitalEdge := float32(math.Round(float64(small+0.1))), float32(math.Round(float64(capital+0.1)))
	return func(y float32) float32 {
		switch {
		case y <= small:
			return y * smallEdge / small
		case y <= capital:
			return smallEdge + (y-small)*(capitalEdge-smallEdge)/(capital-small)
		}
		return y + capitalEdge - capital
	}
}

// picture paints a colour glyph.
func picture(key spriteKey) *image.RGBA {
	extents, _ := key.face.GlyphExtents(key.id)
	scale := key.size / float32(key.face.Upem())
	width, height := int(extents.Width*scale+0.5), int(-extents.Height*scale+0.5)
	if width <= 0 || height <= 0 {
		return nil
	}
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	painter := render.Renderer{FontSize: key.size, Color: color.Transparent}
	painter.DrawShapedRunAt(shaping.Output{
		Face:   key.face,
		Glyphs: []shaping.Glyph{{GlyphID: key.id, Width: fixed.I(width), Height: fixed.I(-height)}},
	}, img, 0, 0)
	img.Rect = img.Rect.Add(image.Pt(int(extents.XBearing*scale), -int(extents.YBearing*scale+0.5)))
	return img
}
