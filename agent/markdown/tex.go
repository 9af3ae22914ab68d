package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// math writes a TeX formula on one level of text, or as its source if it uses anything
// that has no such form.
func (w *writer) math(formula string, look Span) {
	formula = strings.TrimSpace(formula)
	f := texReader{rest: formula}
	var out writer
	f.sequence(&out, look)
	if f.failed || f.rest != "" {
		w.write(formula, look.with(Code))
		return
	}
	w.append(out.text())
}

// A texReader translates a formula from left to right.
type texReader struct {
	rest    string
	depth   int
	upright bool // letters are words here, not variables
	failed  bool
}

// sequence reads up to a closing brace or the end.
func (f *texReader) sequence(w *writer, look Span) {
	for f.skipSpace(); f.rest != "" && f.rest[0] != '}' && !f.failed; f.skipSpace() {
		f.atom(w, look)
	}
}

func (f *texReader) skipSpace() {
	if !f.upright {
		f.rest = strings.TrimSpace(f.rest)
	}
}

func (f *texReader) take(prefix string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, prefix)
	return found
}

func (f *texReader) atom(w *writer, look Span) {
	f.depth++
	defer func() { f.depth-- }()
	f.rest = strings.TrimLeft(f.rest, "\n")
	r, size := utf8.DecodeRuneInString(f.rest)
	if size == 0 || r == '}' || f.depth > MaxDepth {
		f.failed = true
		return
	}
	f.rest = f.rest[size:]
	switch {
	case r == '{':
		f.sequence(w, look)
		f.failed = !f.take("}") || f.failed
	case r == '\\':
		f.command(w, look)
	case f.upright:
		w.write(string(r), look)
	case r == '^' || r == '_':
		f.script(w, r, look)
	case unicode.IsLetter(r):
		w.symbol(string(r), look.with(Italic))
	default:
		w.symbol(texSigns.Replace(string(r)), look)
	}
}

func (f *texReader) argument(look Span) Text {
	var w writer
	f.rest = strings.TrimSpace(f.rest)
	f.atom(&w, look)
	return w.text()
}

func (f *texReader) script(w *writer, sign rune, look Span) {
	switch {
	case f.take(`\circ`) || f.take(`{\circ}`):
		w.write("°", look)
	case look.Style&(Superscript|Subscript) != 0: // there is no smaller size
		w.write(string(sign), look)
		w.operand(f.argument(look), look)
	case sign == '^':
		w.append(f.argument(look.with(Superscript)))
	default:
		w.append(f.argument(look.with(Subscript)))
	}
}

func (f *texReader) commandName() string {
	n := len(f.rest) - len(strings.TrimLeftFunc(f.rest, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }))
	name := f.rest[:min(max(n, 1), len(f.rest))]
	f.rest = f.rest[len(name):]
	return name
}

func (f *texReader) command(w *writer, look Span) {
	name := f.commandName()
	if symbol, ok := texSymbols()[name]; ok {
		w.symbol(symbol, look)
		return
	}
	if accent, ok := texAccents[name]; ok {
		for _, r := range f.argument(look).Plain {
			w.symbol(string(r)+accent, look.with(Italic))
		}
		return
	}
	switch name {
	case "frac", "dfrac", "tfrac":
		f.fraction(w, look)
	case "sqrt":
		f.root(w, look)
	case "text", "textrm", "textit", "mathrm", "mathsf", "mathtt", "operatorname":
		f.words(w, look)
	case "mathbf", "textbf", "boldsymbol", "boxed":
		w.append(f.argument(look.with(Bold)))
	case "mathit", "mathcal":
		w.append(f.argument(look))
	case "mathbb":
		w.symbol(texDoubleStruck.Replace(f.argument(look).Plain), look)
	case "left", "right":
		f.take(".")
	case "begin", "end":
		environment := strings.TrimSuffix(f.argument(look).Plain, "∗")
		f.failed = f.failed || !slices.Contains([]string{"aligned", "align", "equation", "gather", "gathered", "split"}, environment)
	default:
		f.failed = true
	}
}

func (f *texReader) words(w *writer, look Span) {
	was := f.upright
	f.upright = true
	w.append(f.argument(look))
	f.upright = was
}

func (f *texReader) fraction(w *writer, look Span) {
	above, below := f.argument(look), f.argument(look)
	if w.endsInOperand() {
		w.write(" ", look)
	}
	var whole writer
	whole.operand(above, look)
	whole.write("/", look)
	whole.operand(below, look)
	next := strings.TrimSpace(f.rest)
	if strings.HasPrefix(next, "^") {
		w.operand(whole.text(), look)
		return
	}
	w.append(whole.text())
	if next != "" && !strings.ContainsRune("}),.]+-=<>", rune(next[0])) && !strings.HasPrefix(next, `\right`) {
		w.write(" ", look)
	}
}

func (f *texReader) root(w *writer, look Span) {
	if f.take("[") {
		var degree string
		degree, f.rest, _ = strings.Cut(f.rest, "]")
		w.math(degree, look.with(Superscript))
	}
	w.symbol("√", look)
	w.operand(f.argument(look), look)
}

// operand writes t, in brackets unless it is one number or one letter with its scripts.
func (w *writer) operand(t Text, look Span) {
	base, start := "", 0
	for i, span := range t.Spans {
		if i == 0 || span.Style == look.Style || span.Style == look.with(Italic).Style {
			base += t.Plain[start:span.End]
		}
		start = span.End
	}
	if utf8.RuneCountInString(base) == 1 || strings.Trim(base, "0123456789.") == "" {
		w.append(t)
		return
	}
	w.write("(", look)
	w.append(t)
	w.write(")", look)
}

func (w *writer) endsInOperand() bool {
	last, size := utf8.DecodeLastRuneInString(w.plain.String())
	return size > 0 && !strings.ContainsRune(" \n([{⟨−", last)
}

// symbol writes s with the space that TeX would put around it.
func (w *writer) symbol(s string, look Span) {
	small := look.Style&(Superscript|Subscript) != 0
	first, _ := utf8.DecodeRuneInString(s)
	follows, spaced := w.endsInOperand(), strings.HasSuffix(w.plain.String(), " ")
	before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(w.plain.String(), " "))
	switch relation, operator := strings.ContainsRune(texRelations, first), strings.ContainsRune(texOperators, first); {
	case small:
	case follows && (relation || operator):
		s = " " + s + " "
	case relation || s == "," || operator && spaced && !strings.ContainsRune(texRelations+texOperators+",", before):
		s += " "
	case follows && (w.endsInName() && s != "(" || isName(s)):
		s = " " + s
	}
	w.write(s, look)
}

func isName(s string) bool { return strings.Contains(texNames, " "+s+" ") }

// endsInName reports whether the last thing on the base line is a function or a large operator.
func (w *writer) endsInName() bool {
	for _, v := range slices.Backward(w.spans) {
		if v.Style&(Superscript|Subscript) == 0 {
			text := w.plain.String()[:v.End]
			return isName(text[strings.LastIndexAny(text, " (")+1:])
		}
	}
	return false
}
