package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Break returns the white space between block i and the one before it, in copied text.
func (d *Document) Break(i int) string {
	b := d.Block(i)
	switch {
	case b.Join == Apart:
		return "\n\n"
	case b.Join == SameLine && b.Kind == Paragraph && isSpace(d.source[b.Start-1]): // which the piece before has dropped
		return " "
	case b.Join == SameLine:
		return ""
	case b.Kind == CodeLine && i > 0 && d.Block(i-1).Kind == CodeLine && strings.HasPrefix(d.source[d.Block(i-1).End:], "\r\n"):
		return "\r\n"
	}
	return "\n"
}

// Copied returns a range of t for the clipboard, which has no styles. 10<sup>3</sup> must not become 103 there.
func (t Text) Copied(from, to int) string {
	var out strings.Builder
	for words, span := range t.Pieces() {
		start := span.End - len(words)
		words = words[min(max(from-start, 0), len(words)):min(max(to-start, 0), len(words))]
		switch {
		case span.Style&Footnote != 0:
		case span.Style&Superscript != 0:
			words = scripted(words, "^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
		case span.Style&Subscript != 0:
			words = scripted(words, "_", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
		}
		out.WriteString(words)
	}
	return out.String()
}

// scripted writes a whole number in the characters of alphabet, and other maths after sign, as in 2^n
// and 2^(n-1). Words stay as they are, as in 1st.
func scripted(s, sign, alphabet string) string {
	const numeric = "0123456789+-−=()"
	switch letters := hasOnlySingleLetters(s); {
	case strings.Trim(s, numeric) == "":
		plain, small := []rune(numeric), []rune(alphabet)
		return strings.Map(func(r rune) rune { return small[slices.Index(plain, r)] }, s)
	case letters && utf8.RuneCountInString(s) == 1:
		return sign + s
	case letters, !strings.ContainsFunc(s, unicode.IsLetter) && strings.ContainsFunc(s, unicode.IsDigit):
		return sign + "(" + s + ")"
	}
	return s
}

// TableMarkdown returns the table that b is a row of, as it was written but for the prefixes of its containers.
func (d *Document) TableMarkdown(b Block) string {
	var rows []string
	for i, end := int(b.First), d.SeriesEnd(b); i < end; i++ {
		rows = append(rows, unwrap(d.source, d.Block(i)))
	}
	return strings.Join(rows, "\n") + "\n"
}
