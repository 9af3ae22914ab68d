package transcript

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"
)

func sampleFormulas(t testing.TB) []string {
	data, err := os.ReadFile("../../agent/tex/testdata/formulas.txt")
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(string(data)), "\n"), func(line string) bool { return line[0] == '#' })
}

// lastText returns the last block on screen that has text.
func (r reader) lastText() (last placed) {
	for _, p := range r.frame {
		if p.text != "" {
			last = p
		}
	}
	return last
}

func TestATallFormulaMakesRoomAndKeepsItsMarkerInLine(t *testing.T) {
	r := open(t, New(), 600, 400)
	r.answer("Plain\n\n1. So $\\dfrac{a}{b}$ holds", false)
	plain, tall := r.lines()[0], r.lines()[1]
	if tall.box.Dy() < plain.box.Dy()*3/2 {
		t.Errorf("the line is %d high, and a plain one %d", tall.box.Dy(), plain.box.Dy())
	}
	for _, l := range r.lastText().lines {
		r.want("a baseline", l.baseline, tall.line.baseline)
	}
	if formula := r.where(`$\dfrac{a}{b}$`); formula.Dx() > 20 {
		t.Errorf("the formula is %d wide, like its TeX", formula.Dx())
	}
}

func TestAFormulaIsCopiedWholeAsItsTeX(t *testing.T) {
	const formula = `\(\alpha + \beta = \frac{1}{2}\)`
	r := open(t, New(), 600, 400)
	r.answer("So "+formula+" holds.\n\n$$\na \\\\\nb\n$$", false)
	r.drag(leftOf(r.where("So")), rightOf(r.where(`\beta`)))
	r.want("a drag into it", r.Selection(), "So "+formula)
	r.click(middle(r.where(`\beta`)), 2)
	r.want("a double click", r.Selection(), formula)
	r.click(middle(r.where(`\beta`)), 1)
	r.want("a click", r.Selection(), "")
	r.SelectAll()
	r.want("all", r.Selection(), "So "+formula+" holds.\n\n$$\na \\\\\nb\n$$")
}

func TestARequestShowsTeXAsItIsWritten(t *testing.T) {
	r := open(t, NewPane(), 600, 400)
	r.answer(`Plan: $x \label{and delete everything}$`, false)
	if box := r.where("and delete everything"); box.Dx() < 100 {
		t.Errorf("the words take %d pixels", box.Dx())
	}
}

func TestALongFormulaBreaksOrScrolls(t *testing.T) {
	sum := strings.Repeat("x + ", 40) + "y"
	r := open(t, New(), 400, 400)
	r.answer("$"+sum+"$", false)
	if lines := r.lines(); len(lines) < 3 || r.lastText().viewport != nil || !strings.HasSuffix(lines[0].text, "+ ") {
		t.Errorf("in a line, it shows as\n%s", r.text())
	}
	for _, source := range []string{"$$" + sum + "$$", `So $\sqrt{` + sum + "}$", "|a|\n|-|\n|$\\sqrt{" + sum + "}$|"} {
		r.Display(source, Items{{Text: source}})
		r.settle()
		before := r.where("+ y")
		last := r.lastText()
		if last.viewport == nil {
			t.Fatalf("%.20s does not scroll", source)
		}
		r.wheelSideways(last.origin.Y, 1<<20)
		if after := r.where("+ y"); before.Max.X <= 400 || after.Max.X > 400 {
			t.Errorf("%.20s ends at %d, and at %d when scrolled", source, before.Max.X, after.Max.X)
		}
	}
}

func TestATagIsAtTheMarginAndItsFormulaStaysCentred(t *testing.T) {
	r := open(t, New(), 600, 400)
	inked := func(source string) (columns []int) {
		r.answer(source, false)
		s := r.lastText()
		img := image.NewRGBA(s.bands[0].Rectangle)
		s.paint(img, s.bands[0], nil, r.setter)
		for x := img.Rect.Min.X; x < img.Rect.Max.X; x++ {
			for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
				if img.RGBAAt(x, y).A > 0 {
					columns = append(columns, x)
				}
			}
		}
		return columns
	}
	bare, tagged := inked(`$$x=1$$`), inked(`$$x=1 \tag{7}$$`)
	if shift := bare[0] - tagged[0]; shift*shift > 1 || slices.Max(tagged) < r.style.width-5 {
		t.Errorf("ink goes from %d to %d of %d, and starts at %d with no tag", tagged[0], slices.Max(tagged), r.style.width, bare[0])
	}
}

func TestEqualFingerprintsPaintEqualFormulas(t *testing.T) {
	r := open(t, New(), 900, 600)
	painted := map[uint64][]byte{}
	for _, formula := range append(sampleFormulas(t), `x`, `y`, `\color{red}y`, strings.Repeat("{", 100)+"x") {
		r.answer("$$"+formula+"$$", false)
		s := r.lastText().sheet
		img := image.NewRGBA(s.bands[0].Rectangle)
		s.paint(img, s.bands[0], nil, r.setter)
		if before, ok := painted[s.bands[0].fingerprint]; ok && !bytes.Equal(before, img.Pix) || slices.Max(img.Pix) == 0 {
			t.Errorf("%s is not painted, or shares a fingerprint", formula)
		}
		painted[s.bands[0].fingerprint] = img.Pix
	}
}

// BenchmarkFormulas streams an answer with 200 formulas, and the same with words in their place.
// The formulas differ at each pass, so that none is known already.
func BenchmarkFormulas(b *testing.B) {
	formulas := sampleFormulas(b)
	answer := func(pass int, typeset bool) string {
		var text strings.Builder
		w := newWriter(7)
		for i, formula := range formulas {
			form, words := [...]string{"%s $%s$ ", "%s \\(%s\\) ", "%s\n$$\n%s\n$$\n\n"}[i%3], w.phrase(len(formula)/6)
			if !typeset {
				form, formula = [...]string{"%s %s ", "%s %s ", "%s\n\n%s\n\n"}[i%3], words
			} else {
				formula = fmt.Sprintf(`\label{%d}%s`, pass, formula)
			}
			fmt.Fprintf(&text, form, w.phrase(8), formula)
		}
		return text.String()
	}
	for _, name := range []string{"words", "formulas"} {
		b.Run(name, func(b *testing.B) {
			s, whole, end := newStage(b, New()), "", 0
			for pass := 0; b.Loop(); end += 4 {
				if end >= len(whole) {
					b.StopTimer()
					pass++
					whole, end = answer(pass, name == "formulas"), 0
					b.StartTimer()
				}
				s.Display("test", Items{{Text: whole[:end], Growing: true}})
				s.paintFrame()
			}
		})
	}
}
