package tex

import (
	"errors"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

func corpus(t testing.TB) []string {
	data, err := os.ReadFile("testdata/formulas.txt")
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(strings.TrimSpace(string(data)), "\n"), func(line string) bool { return line[0] == '#' })
}

func set(t *testing.T, source string, display bool) *Formula {
	t.Helper()
	formula, err := Typeset(source, Options{Display: display})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return formula
}

func displayed(t *testing.T, source string) Piece {
	t.Helper()
	return set(t, source, true).Pieces[0]
}

// find returns the mark of a variable, a digit or a sign, at any size.
func find(t *testing.T, p Piece, r rune) Mark {
	t.Helper()
	id, _ := loadFont().lookup(variables.letter(r, false))
	for _, m := range p.Marks {
		for _, l := range []level{textLevel, scriptLevel, scriptScriptLevel} {
			if m.Kind == Glyph && m.Glyph == loadFont().formFor(id, l) {
				return m
			}
		}
	}
	t.Fatalf("%c is not drawn", r)
	return Mark{}
}

func TestFormulasFromSchoolToGraduateLevelAreUnderstood(t *testing.T) {
	formulas := corpus(t)
	if len(formulas) < 200 {
		t.Fatalf("only %d formulas", len(formulas))
	}
	var group sync.WaitGroup
	for _, display := range []bool{true, false} {
		group.Go(func() {
			for _, source := range formulas {
				formula, err := Typeset(source, Options{Display: display})
				if err != nil || formula.Faults != nil {
					t.Errorf("%s: %v, %+v", source, err, formula)
					continue
				}
				checkInkIsInside(t, source, formula)
			}
		})
	}
	group.Wait()
}

// A line of the window is cut off at the height and depth of its formulas.
func checkInkIsInside(t *testing.T, source string, f *Formula) {
	const slack = 0.01
	for _, p := range f.Pieces {
		for _, m := range p.Marks {
			top, bottom := max(0, m.Height), min(0, m.Height)
			if m.Kind == Glyph {
				ink := loadFont().metrics(m.Glyph, m.Size)
				top, bottom = ink.top, ink.bottom
			}
			if m.Y+top > p.Height+slack || m.Y+bottom < -p.Depth-slack {
				t.Errorf("%s: %+v lies outside %g, %g", source, m, p.Height, p.Depth)
			}
		}
	}
}

func TestEveryNameCanBeDrawn(t *testing.T) {
	for name, s := range vocabulary().symbols {
		if !loadFont().has(s.char) {
			t.Errorf("the font lacks %s", name)
		}
	}
	for name, r := range pairs(accents + " " + spans + " " + labelledArrows) {
		if !loadFont().has(r) {
			t.Errorf("the font lacks %s", name)
		}
	}
	for name, m := range vocabulary().macros {
		if faults := set(t, name+strings.Repeat("{a}", m.arguments), true).Faults; faults != nil {
			t.Errorf("%s uses %v", name, faults)
		}
	}
	for a := range alphabet(len(alphabets)) {
		for r := 'A'; r <= 'Z'; r++ {
			if !loadFont().has(a.letter(r, false)) || !loadFont().has(a.letter(r, true)) {
				t.Errorf("alphabet %d lacks %c", a, r)
			}
		}
	}
}

func TestPartsStandWhereTheyShould(t *testing.T) {
	above := func(a, b Mark) bool { return a.Y > b.Y+0.1 }
	inColumn := func(a, b Mark) bool { return above(a, b) && a.X == b.X }
	for _, c := range []struct {
		source, want string
		holds        func(a, b Mark) bool
	}{
		{`\frac{a}{b}`, "a over b", func(a, b Mark) bool { return above(a, b) && a.Size == 1 }},
		{`\tfrac{a}{b}`, "both small", func(a, b Mark) bool { return above(a, b) && a.Size < 1 && b.Size < 1 }},
		{`b^a`, "a small, up and right", func(a, b Mark) bool { return above(a, b) && a.X > b.X && a.Size < b.Size }},
		{`a_b`, "b small, down and right", func(a, b Mark) bool { return above(a, b) && b.X > a.X && b.Size < a.Size }},
		{`\sum_b^a`, "limits over and under", func(a, b Mark) bool { return a.Y-b.Y > 2 && a.X < 1 }},
		{`\textstyle\sum_b^a`, "limits beside", func(a, b Mark) bool { return a.Y < 1 && a.X > 1 && b.X > 1 }},
		{`\int_b^a`, "b tucked under the slope", func(a, b Mark) bool { return above(a, b) && a.X > b.X+0.2 }},
		{`\sqrt[a]{b}`, "a up and left", func(a, b Mark) bool { return above(a, b) && a.X < b.X }},
		{`\begin{aligned} x &= a \\ x+y+z &= b \end{aligned}`, "one column", inColumn},
		{`\begin{cases} 1 & a \\ 100 & b \end{cases}`, "one column", inColumn},
		{`\begin{CD} a @>>> x \\ @VVV @| \\ b @= y \end{CD}`, "a far over b", func(a, b Mark) bool { return a.Y-b.Y > 2 }},
		{`\begin{array}{ll} x & a \\ \cline{1-2} \multicolumn{2}{l}{bxxx} \end{array}`, "a not pushed aside",
			func(a, b Mark) bool { return a.X-b.X < 2 }},
		{`a \\ b`, "two lines", above},
		{`\underbrace{a}_b`, "b under the brace", func(a, b Mark) bool { return a.Y-b.Y > 0.8 }},
	} {
		p := displayed(t, c.source)
		if a, b := find(t, p, 'a'), find(t, p, 'b'); !c.holds(a, b) {
			t.Errorf("%s: want %s, got %+v and %+v", c.source, c.want, a, b)
		}
	}
}

func TestSignsAreSpacedByTheirRole(t *testing.T) {
	for source, eighteenths := range map[string]float32{`1{+}2`: 0, `1+2`: 8, `1\mathrel+2`: 10, `+12`: 0, `12+`: 0, `1\boldsymbol+2`: 8} {
		if got := (displayed(t, source).Width - 1.778) * 18; math.Abs(float64(got-eighteenths)) > 0.1 {
			t.Errorf("%s has %.1f eighteenths of space, want %g", source, got, eighteenths)
		}
	}
}

func TestDelimitersGrow(t *testing.T) {
	for _, bracket := range []string{"(", "[", `\{`, "|", `\|`, `\lfloor`} {
		for _, height := range []string{"1", "2", "5", "20"} {
			inside := `\rule{0em}{` + height + `em}`
			bare, fenced := displayed(t, inside), displayed(t, `\left`+bracket+inside+`\right.`)
			if fenced.Depth < (bare.Height-0.5)*0.85 || fenced.Height > bare.Height+0.3 {
				t.Errorf("%s around %s em reaches %g up and %g down", bracket, height, fenced.Height, fenced.Depth)
			}
		}
	}
}

func TestSpellingsAgree(t *testing.T) {
	for _, c := range [][2]string{
		{`\frac12`, `\frac{1}{2}`}, {`{a \over b}`, `\frac ab`}, {`α ≤ β`, `\alpha\le\beta`}, {`f''`, `f^{\prime\prime}`},
		{`x_1^2`, `x^2_1`}, {`\not=`, `\ne`}, {`\text{\"o}`, `\text{ö}`}, {`\text{a $x$}`, `\text{a }x`},
		{"a % note\n+ b", "a+b"}, {"50%", `50\%`}, {`\def\f#1{#1^2}\f\alpha b`, `\alpha^2b`},
		{`\ce{H2O}`, `\mathrm{H_2O}`}, {`a \\`, `a`}, {`\begin{matrix} a \\ [b] \end{matrix}`, `\begin{matrix} a \\ {[}b] \end{matrix}`},
		{"5% + a\n+ b", `5\% + a + b`}, {`\verb|a_b|`, `\texttt{a\_b}`}, {`\genfrac(){0pt}{}{a}{b}`, `\binom{a}{b}`},
		{`\pdv[2]{f}{x}`, `\frac{\partial^2 f}{\partial x^2}`}, {`\dv{x} f`, `\frac{\mathrm{d}}{\mathrm{d}x} f`},
		{`\SI{3e8}{\kilo\gram\meter\per\second\squared}`, `3\times10^8\,\mathrm{kg\,m/s^2}`}, {`\pu{4 kJ mol-1}`, `4\,\mathrm{kJ\,mol^{-1}}`},
		{`x₁² + ½ y⁻¹`, `x_1^2 + \tfrac12 y^{-1}`}, {`\frac{a}{b`, `\frac{a}{b}`}, {`\left(a`, `\left(a\right.`}, {`\begin{pmatrix} a`, `\begin{pmatrix} a \end{pmatrix}`},
	} {
		if !reflect.DeepEqual(displayed(t, c[0]), displayed(t, c[1])) {
			t.Errorf("%s differs from %s", c[0], c[1])
		}
	}
}

func TestAMistakeSpoilsOnlyItself(t *testing.T) {
	for source, fault := range map[string]string{
		`\frac{a + \nosuch{x}}{b}`:              `\nosuch`,
		`a } \frac{1}{b}`:                       `}`,
		`\begin{nosuch} a \\ b \end{nosuch}`:    `\begin{nosuch}`,
		`a \text{ and \input{secret} or } \; b`: `\input`,
	} {
		f := set(t, source, true)
		red := slices.DeleteFunc(slices.Clone(f.Pieces[0].Marks), func(m Mark) bool { return m.Color != Red })
		if !slices.Equal(f.Faults, []string{fault}) || len(red) != len(fault) {
			t.Errorf("%s: faults %q, and %d red marks", source, f.Faults, len(red))
		}
		if find(t, f.Pieces[0], 'a').Color != Ink || find(t, f.Pieces[0], 'b').Color != Ink {
			t.Errorf("%s: the rest is spoiled", source)
		}
	}
}

func TestInlineFormulasBreakAfterSigns(t *testing.T) {
	source := `f(x, y) = \frac{a+b}{2} + 1, z`
	var starts []string
	for _, p := range set(t, source, false).Pieces {
		starts = append(starts, firstToken(source[p.Start:]))
	}
	if want := []string{"f", `\frac`, "1", "z"}; !slices.Equal(starts, want) {
		t.Errorf("pieces start with %q, want %q", starts, want)
	}
}

func TestTagsGoWithTheirRows(t *testing.T) {
	f := set(t, `\begin{align} a \tag{1} \\ b \tag*{2} \end{align}`, true)
	if len(f.Pieces[0].Marks) != 2 || len(f.Tag.Marks) != 4 {
		t.Fatalf("got %+v", f)
	}
	if find(t, f.Tag, '1').Y != find(t, f.Pieces[0], 'a').Y || find(t, f.Tag, '2').Y != find(t, f.Pieces[0], 'b').Y {
		t.Errorf("got %+v", f)
	}
}

func TestColorsCannotHideText(t *testing.T) {
	for name, want := range map[string]Color{
		"white": Ink, "#fff": Ink, "000000": Ink, "red": Red, "ForestGreen": Green, "#00f": Blue, "#FF8800": Orange, "": Ink,
	} {
		if got := displayed(t, `\color{`+name+`} x`).Marks[0].Color; got != want {
			t.Errorf("%q gives %d, want %d", name, got, want)
		}
	}
}

func TestTextThatTheFontLacksIsMeasuredByTheCaller(t *testing.T) {
	f, err := Typeset(`\text{שלום עולם}`, Options{Measure: func(string) float32 { return 5 * Scale }})
	if err != nil || len(f.Pieces[0].Marks) != 1 || f.Pieces[0].Marks[0].Text != "שלום עולם" || math.Abs(float64(f.Pieces[0].Width-5)) > 0.01 {
		t.Errorf("got %+v, %v", f, err)
	}
}

var beyondLimits = map[string]error{
	strings.Repeat("x", MaxSource+1):                           ErrTooLarge,
	strings.Repeat("{", MaxDepth+1):                            ErrTooDeep,
	strings.Repeat("x^{", 1000):                                ErrTooDeep,
	strings.Repeat(`\sqrt`, 500):                               ErrTooDeep,
	strings.Repeat(`\sqrt[`, 500):                              ErrTooLarge,
	strings.Repeat(`\left(`, 500):                              ErrTooDeep,
	`\text` + strings.Repeat("{", 1000):                        ErrTooDeep,
	strings.Repeat(`x\\`, 1000):                                ErrTooLarge,
	strings.Repeat(`\kern99in`, 100):                           ErrTooLarge,
	`\def\a#1{#1#1#1#1#1#1#1#1}\a{\a{\a x}}`:                   ErrTooLarge,
	`\def\a{\a}\a`:                                             ErrTooLarge,
	`\def\a#1{\a{#1#1}}\a x`:                                   ErrTooLarge,
	`\def\a{xxxxxxxx}\def\b{\a\a\a\a\b}\text{\b}`:              ErrTooLarge,
	`\left(\rule{0em}{20em}` + strings.Repeat(`\middle(`, 400): ErrTooLarge,
}

func TestLimits(t *testing.T) {
	for source, want := range beyondLimits {
		if _, err := Typeset(source, Options{Display: true}); !errors.Is(err, want) {
			t.Errorf("%.40s: got %v, want %v", source, err, want)
		}
	}
}

func TestSVGDefinesAGlyphOnceAndEscapesText(t *testing.T) {
	var page Page
	first, second := page.SVG(displayed(t, "x")), page.SVG(displayed(t, `x\text{я</>}`))
	if strings.Count(first, "<path") != 1 || strings.Contains(second, "<path") || !strings.Contains(second, "<use") || !strings.Contains(second, "я&lt;/&gt;") {
		t.Errorf("got\n%s\n%s", first, second)
	}
}

func FuzzTypeset(f *testing.F) {
	for _, source := range corpus(f) {
		f.Add(source, len(source)%2 == 0)
	}
	f.Fuzz(func(t *testing.T, source string, display bool) {
		formula, err := Typeset(source, Options{Display: display})
		if err != nil {
			return
		}
		last := -1
		for _, p := range formula.Pieces {
			if p.Start <= last || p.Start > 0 && (p.Start >= len(source) || utf8.ValidString(source) && !utf8.RuneStart(source[p.Start])) {
				t.Errorf("a piece starts at %d, after one at %d", p.Start, last)
			}
			last = p.Start
			for _, m := range p.Marks {
				if sum := float64(m.X + m.Y + m.Width + m.Height + m.Size); math.IsNaN(sum) || math.IsInf(sum, 0) || m.Size > 3 {
					t.Errorf("got %+v", m)
				}
			}
			new(Page).SVG(p)
		}
	})
}

func BenchmarkTypeset(b *testing.B) {
	formulas := corpus(b)
	for i := 0; b.Loop(); i++ {
		if _, err := Typeset(formulas[i%len(formulas)], Options{Display: true}); err != nil {
			b.Fatal(err)
		}
	}
}
