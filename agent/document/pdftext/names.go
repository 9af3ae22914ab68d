package pdftext

import (
	"html"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// signs are the common glyph names that follow no rule, each before its text.
const signs = `exclam ! quotedbl " numbersign # percent % ampersand & quotesingle ' parenleft ( parenright ) asterisk *
	hyphen - slash / semicolon ; less < equal = greater > question ? at @ bracketleft [ backslash \ bracketright ]
	asciicircum ^ underscore _ braceleft { bar | braceright } asciitilde ~
	zero 0 one 1 two 2 three 3 four 4 five 5 six 6 seven 7 eight 8 nine 9 ff ff fi fi fl fl ffi ffi ffl ffl
	quoteleft ‘ quoteright ’ quotedblleft “ quotedblright ” quotesinglbase ‚ quotedblbase „ guillemotleft « guillemotright »
	guilsinglleft ‹ guilsinglright › endash – emdash — ellipsis … daggerdbl ‡ periodcentered · exclamdown ¡ questiondown ¿
	section § paragraph ¶ copyright © registered ® trademark ™ degree ° perthousand ‰ Euro € sterling £ currency ¤ florin ƒ
	germandbls ß ae æ AE Æ oe œ OE Œ lslash ł Lslash Ł dcroat đ Dcroat Đ Eth Ð Thorn Þ dotlessi ı ordfeminine ª ordmasculine º
	onehalf ½ onequarter ¼ threequarters ¾ onesuperior ¹ twosuperior ² threesuperior ³ fraction ⁄ dieresis ¨ circumflex ˆ
	multiply × plusminus ± notequal ≠ lessequal ≤ greaterequal ≥ approxequal ≈ equivalence ≡ similar ∼ infinity ∞ radical √
	summation ∑ product ∏ integral ∫ partialdiff ∂ gradient ∇ element ∈ union ∪ intersection ∩ universal ∀ existential ∃
	logicalnot ¬ logicaland ∧ logicalor ∨ asteriskmath ∗ arrowleft ← arrowright → arrowup ↑ arrowdown ↓ arrowdblright ⇒`

// accents end the names of accented letters.
const accents = "grave \u0300 acute \u0301 circumflex \u0302 tilde \u0303 macron \u0304 breve \u0306 dotaccent \u0307 dieresis \u0308 " +
	"ring \u030a hungarumlaut \u030b caron \u030c commaaccent \u0326 cedilla \u0327 ogonek \u0328"

var (
	signNamed   = sync.OnceValue(func() map[string]string { return pairs(signs) })
	accentNamed = sync.OnceValue(func() map[string]string { return pairs(accents) })
)

func pairs(list string) map[string]string {
	texts := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(list), 2) {
		texts[pair[0]] = pair[1]
	}
	return texts
}

// glyphNamed returns the text of a glyph with a name such as "odieresis", "uni20AC" or "f_i". It is empty
// for a name that says nothing.
func glyphNamed(name string) string {
	name, _, _ = strings.Cut(name, ".") // what follows names a variant
	var text strings.Builder
	for part := range strings.SplitSeq(name, "_") {
		text.WriteString(letterNamed(part))
	}
	return text.String()
}

func letterNamed(name string) string {
	switch {
	case len(name) <= 1:
		return name
	case name == "space":
		return " "
	case signNamed()[name] != "":
		return signNamed()[name]
	case accentNamed()[name[1:]] != "":
		return norm.NFC.String(name[:1] + accentNamed()[name[1:]])
	}
	if digits, isCode := strings.CutPrefix(name, "uni"); isCode {
		if code, err := strconv.ParseUint(digits, 16, 16); err == nil {
			return string(rune(code))
		}
	}
	// HTML has the same names for the Greek letters and for many signs.
	if text := html.UnescapeString("&" + name + ";"); !strings.HasSuffix(text, ";") {
		return text
	}
	return ""
}
