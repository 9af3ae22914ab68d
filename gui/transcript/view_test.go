package transcript

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"net/url"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/software"
	"fyne.io/fyne/v2/widget"

	"agentdesk/agent/markdown"
	"agentdesk/gui/look"
)

// pixels counts those of a colour, give or take, in a part of the window.
func (r reader) pixels(area image.Rectangle, want color.NRGBA) (n int) {
	img := r.window.Canvas().Capture()
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) < 12 }
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if c := color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA); near(c.R, want.R) && near(c.G, want.G) && near(c.B, want.B) {
				n++
			}
		}
	}
	return n
}

func TestAStreamedTableOnlyGrows(t *testing.T) {
	source := "| Name | Count | Note |\n|---|--:|---|\n"
	for i := range 40 {
		source += fmt.Sprintf("| **%s** | %d | a \\| `b` |\n", strings.Repeat("m", 1+i*7%13), i*i*i)
	}
	r := open(t, New(), 800, 1400)
	widths := []int{0, 0, 0}
	for end := 3; end < len(source); end += 3 {
		r.answer(source[:end], true)
		for _, p := range r.frame {
			if p.stamp.inBody && p.stamp.block.Kind < markdown.TableHeader {
				t.Fatalf("after %q the table is text: %q", source[:end], p.text)
			}
		}
		for i, c := range r.frame[1].part.derived.columns[0].widths {
			if c.width < widths[i] {
				t.Fatalf("after %q column %d shrank", source[:end], i)
			}
			widths[i] = c.width
		}
	}
	r.answer(source, false)
	r.where("a | b")
	streamed := r.window.Canvas().Capture().(*image.NRGBA).Pix
	r.Display("at once", Items{{Text: source}})
	r.want("equal pixels", slices.Equal(streamed, r.window.Canvas().Capture().(*image.NRGBA).Pix), true)
}

func TestNothingIsDrawnOutsideANarrowView(t *testing.T) {
	source := strings.Repeat("| heading ", 12) + "\n" + strings.Repeat("|-", 12) + "\n\n" +
		strings.Repeat("1000. > ", 20) + "deep\n\n" + strings.Repeat("汉", 300) + "\n\n```\n" + strings.Repeat("x", 300)
	r := open(t, New(), 300, 4000)
	r.answer(source, false)
	for _, l := range r.lines() {
		if !l.line.scrolls && (l.box.Min.X < 0 || l.box.Min.X+int(l.line.Width) > r.left+r.style.width) {
			t.Errorf("%q starts at %d and is %.0f wide", l.text, l.box.Min.X, l.line.Width)
		}
	}
	r.want("ink in the margin", r.pixels(image.Rect(r.left+r.style.width, 0, 300, 100), r.style.Text), 0)
	r.want("characters", strings.Count(r.text(), "汉")+strings.Count(r.text(), "x"), 600)
}

func TestImagesWaitForAClick(t *testing.T) {
	const source = "![a](https://a.example/1.png) ![b][b] <img src=\"https://c.example/3.png\"> ![](file:///etc/4.png)\n\n[b]: https://b.example/2.png"
	r := open(t, New(), 900, 1200)
	var asked []string
	var done func(image.Image, error)
	r.FetchImage = func(address string, f func(image.Image, error)) { asked, done = append(asked, address), f }
	for _, kind := range []Kind{Plain, Prompt, Code, Diff, Notice, Markdown} {
		r.show(Items{{Kind: Fold, Open: true, Children: []Item{{Kind: kind, Text: source}}}})
		for _, address := range []string{"a.example/1.png", "b.example/2.png", "c.example/3.png", "file:///etc/4.png"} {
			r.want(address+" shows", strings.Contains(strings.ReplaceAll(r.text(), "\n", ""), address), true)
		}
	}
	r.MouseMoved(mouse(middle(r.where("b.example"))))
	r.want("requests", len(asked), 0)

	r.click(middle(r.where("b.example")), 1)
	done(nil, errors.New("refused"))
	r.click(middle(r.where("b.example")), 1)
	red, img := color.NRGBA{R: 0xff, A: 0xff}, image.NewRGBA(image.Rect(0, 0, 30, 20))
	draw.Draw(img, img.Rect, image.NewUniform(red), image.Point{}, draw.Src)
	done(img, nil)
	r.want("requests", fmt.Sprint(asked), "[https://b.example/2.png https://b.example/2.png]")
	r.want("pixels of the image", r.pixels(image.Rect(0, 0, 900, 300), red), 600)
}

func TestLinksShowTheirTargetAndOnlySafeOnesOpen(t *testing.T) {
	r := open(t, New(), 600, 400)
	for _, c := range []struct{ address, hint, opens string }{
		{"https://bank.example@evil.example/x", "https://evil.example/x", "https://bank.example@evil.example/x"},
		{"HTTP://\u0430pple.example", `HTTP://\u0430pple.example`, "http://%D0%B0pple.example"},
		{"mailto:a@b.example", "mailto:a@b.example", "mailto:a@b.example"},
		{"file:///etc/passwd", "Not a web or mail address: file:///etc/passwd", ""},
		{"java&#115;cript:x", "Not a web or mail address: javascript:x", ""},
		{"//host.example", "Not a web or mail address: //host.example", ""},
	} {
		opened := ""
		r.OnLink = func(u *url.URL) { opened += u.String() }
		r.answer("[https://good.example]("+c.address+")", false)
		r.click(middle(r.where("good")), 2)
		r.want("hint", r.pointer.over.hint, c.hint)
		r.want("overlays", len(r.overlays), 1)
		r.want("opened", opened, c.opens)
	}
}

func TestAButtonActsOnlyForAWholeClickOnIt(t *testing.T) {
	r, did := open(t, New(), 600, 400), ""
	notice := func(key, result string) Items {
		return Items{{Key: key, Kind: Notice, Title: "Waiting", Actions: []Action{{Label: "Review", Do: func() { did += result }}}}}
	}
	r.show(notice("a", "stale"))
	r.show(notice("a", "a"))
	button := middle(r.zones()[0])
	r.click(button, 2)
	r.drag(button, image.Pt(50, 300))
	r.press(button)
	r.show(notice("b", "b"))
	r.MouseUp(mouse(button))
	r.want("actions", did, "a")
}

func TestAFieldThatAClickOpensKeepsTheFocus(t *testing.T) {
	r, field := open(t, New(), 600, 400), widget.NewEntry()
	c := r.window.Canvas()
	r.show(Items{{Kind: Notice, Title: "A line", Actions: []Action{{Label: "Comment", Do: func() {
		widget.ShowModalPopUp(field, c)
		c.Focus(field)
	}}}}})
	r.click(middle(r.zones()[0]), 1)
	c.Unfocus() // as Fyne's desktop driver does between MouseUp and Tapped
	r.Tapped(&fyne.PointEvent{})
	if c.Focused() != field {
		t.Errorf("the focus is on %T", c.Focused())
	}
}

func TestAPaneHidesNothing(t *testing.T) {
	command := "echo ok" + strings.Repeat(" ", 600) + strings.Repeat("\n", 80) + "; touch ⟦U+202E⟧marker"
	for _, item := range []Item{{Kind: Code, Text: command, Language: "sh"}, {Kind: Plain, Text: command}, {Kind: Diff, Text: command}, {Kind: Fold, Subject: command}} {
		r := open(t, NewPane(), 400, 300)
		r.show(Items{item})
		r.where("echo ok")
		r.want("signs of more below", len(r.overlays), 1)
		r.want("height within a limit", r.HeightFor(400, 500), float32(500))

		r.window.Resize(fyne.NewSize(400, r.HeightFor(400, 5000)))
		r.want("signs of more below", len(r.overlays), 0)
		r.want("room to spare", r.spare, 1)
		r.want("spaces", strings.Count(r.text(), " "), 603)
		for _, l := range r.lines() {
			r.want("line fits", l.box.Min.X+int(l.line.Width) <= 400, true)
		}
		r.want("the mark is red", r.pixels(r.where("U+202E"), r.style.Bad) > 0, true)
		r.want("the rest is red", r.pixels(r.where("marker"), r.style.Bad) > 0, false)
	}
}

func TestDiffLinesAreNumbered(t *testing.T) {
	var doc = markdown.Document{Verbatim: true}
	doc.Update("--- a\n+++ b\n@@ -41,3 +51,2 @@\n same\n--- gone\n-old\n+++ new\n\\ No newline at end of file\n same", false)
	var lines diffLines
	var got []string
	for i := range doc.Len() {
		l := lines.line(&doc, i)
		got = append(got, strings.Trim(fmt.Sprintf("%c%d/%d", l.sign, l.old, l.current), "\x00"))
	}
	if want := "0/0,0/0,0/0, 41/51,-42/0,-43/0,+0/52,0/0, 44/53"; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCodeIsColouredInEitherTheme(t *testing.T) {
	r := open(t, New(), 600, 200)
	r.answer("- item\n  ```go\n  return total\n  ```", false)
	r.zoom(2)
	for _, variant := range []string{"light", "dark"} {
		fyne.CurrentApp().Settings().SetTheme(look.Theme{Variant: variant})
		r.Refresh()
		r.want(variant+" keyword", r.pixels(r.where("return"), look.Current().Accent) > 20, true)
		r.want(variant+" name", r.pixels(r.where("total"), look.Current().Text) > 20, true)
	}
}

func TestATokenRepaintsOneLine(t *testing.T) {
	r := open(t, New(), 600, 400)
	text := paragraphs(40) + strings.Repeat("a long paragraph ", 30)
	r.answer(text, true)
	before := map[*strip]uint64{}
	for _, s := range r.screen.shown {
		before[s] = s.fingerprint
	}
	r.answer(text+"grows", true)
	changed := slices.DeleteFunc(slices.Clone(r.screen.shown), func(s *strip) bool { return before[s] == s.fingerprint })
	r.want("lines painted again", len(changed), 1)
}

func TestTextIsPaintedAtTheScreensScale(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer("sharp", false)
	r.window.Canvas().(software.WindowlessCanvas).SetScale(2)
	r.MinSize()
	raster := r.screen.shown[0].raster
	r.want("size in units", raster.Size().Height, float32(bodyLeading))
	r.want("size in pixels", raster.Generator(0, 0).Bounds().Dy(), 2*bodyLeading)
}
