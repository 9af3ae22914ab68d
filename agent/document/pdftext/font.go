package pdftext

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	unicodes "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// unknownText stands for a glyph whose font does not say which character it is.
const unknownText = "\ufffd"

const maxCode = 0xffff

// A font says what each code in a string means, and how wide it is. Widths are in ems.
type font struct {
	codeSize     int // in bytes
	texts        map[int]string
	widths       map[int]float64
	defaultWidth float64
	// em is how large the letters are at a size of 1. Only fonts that are drawn by the file itself differ.
	em float64
	// guessesWidths says that the font is one of the standard ones, whose widths files may leave out.
	guessesWidths bool
	// charset is set for a font whose strings are in a well-known encoding.
	charset encoding.Encoding
}

// A character is one code of a string.
type character struct {
	text    string
	width   float64
	isSpace bool // word spacing applies to it
}

func (f *font) characters(raw string) iter.Seq[character] {
	return func(yield func(character) bool) {
		if f.charset != nil {
			decoded, _ := f.charset.NewDecoder().String(raw) // it replaces what is invalid
			for _, r := range decoded {
				c := character{text: cleaned(string(r)), width: 1}
				if r < utf8.RuneSelf {
					c.width = 0.5
				}
				if !yield(c) {
					return
				}
			}
			return
		}
		for ; len(raw) >= f.codeSize; raw = raw[f.codeSize:] {
			code := codeOf(raw[:f.codeSize])
			text, known := f.texts[code]
			if !known {
				text = unknownText
			}
			width, known := f.widths[code]
			if !known {
				width = f.defaultWidth
			}
			if !yield(character{text, width, f.codeSize == 1 && code == ' '}) {
				return
			}
		}
	}
}

func codeOf(raw string) (code int) {
	for _, b := range []byte(raw) {
		code = (code<<8 | int(b)) & maxCode
	}
	return code
}

// font reads a font's dictionary, once for the whole file.
func (f *File) font(dict pdf.Value) *font {
	key := dict.String() // the library does not tell an object's number
	if known := f.fonts[key]; known != nil {
		return known
	}
	read := &font{codeSize: 1, texts: map[int]string{}, widths: map[int]float64{}, em: 1}
	if dict.Key("Subtype").Name() == "Type0" {
		read.readComposite(dict)
	} else {
		read.readEncoding(dict)
		read.readWidths(dict)
	}
	read.readToUnicode(f.unpack(dict.Key("ToUnicode")))
	f.fonts[key] = read
	return read
}

func (f *font) readEncoding(dict pdf.Value) {
	described := dict.Key("Encoding")
	base := charmap.Windows1252
	if cmp.Or(described.Name(), described.Key("BaseEncoding").Name()) == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	for code := int(' '); code <= 0xff; code++ {
		f.texts[code] = cleaned(string(base.DecodeByte(byte(code))))
	}
	if described.IsNull() { // TeX's fonts have their ligatures here
		for i, letters := range []string{"ff", "fi", "fl", "ffi", "ffl"} {
			f.texts[11+i] = letters
		}
	}
	differences := described.Key("Differences")
	byName := (&pdf.Font{V: dict}).Encoder // the library has the list of glyph names
	code := 0
	for i := range differences.Len() {
		entry := differences.Index(i)
		if entry.Kind() == pdf.Integer {
			code = int(entry.Int64())
			continue
		}
		text := cmp.Or(spelledOut(entry.Name()), byName().Decode(string([]byte{byte(code)})))
		f.texts[code] = cleaned(text)
		code++
	}
}

// spelledOut reads glyph names such as "uni20AC" and "f_i", and returns "" for any other.
func spelledOut(name string) string {
	name, _, _ = strings.Cut(name, ".")
	if digits, found := strings.CutPrefix(name, "uni"); found {
		if r, err := strconv.ParseUint(digits, 16, 16); err == nil {
			return string(rune(r))
		}
	}
	letters := strings.ReplaceAll(name, "_", "")
	if len(name) == 2*len(letters)-1 {
		return letters
	}
	return ""
}

func (f *font) readWidths(dict pdf.Value) {
	widths := dict.Key("Widths")
	if widths.Len() == 0 {
		f.defaultWidth, f.guessesWidths = 0.5, true
		if strings.Contains(dict.Key("BaseFont").Name(), "Courier") {
			f.defaultWidth, f.guessesWidths = 0.6, false
		}
		return
	}
	ownScale := dict.Key("FontMatrix").Index(0).Float64()
	first := int(dict.Key("FirstChar").Int64())
	widest := 0.0
	for i := range min(widths.Len(), 256) {
		f.widths[first+i] = widths.Index(i).Float64() * cmp.Or(ownScale, 0.001)
		widest = max(widest, f.widths[first+i])
	}
	if ownScale != 0 && widest > 0 {
		f.em = widest
	}
}

func (f *font) readComposite(dict pdf.Value) {
	descendant := dict.Key("DescendantFonts").Index(0)
	f.codeSize, f.defaultWidth = 2, cmp.Or(descendant.Key("DW").Float64(), 1000)/1000
	f.charset = charsetOf(dict.Key("Encoding").Name())
	// The list has entries of two forms: a code and the widths from it on, or two codes and one width for all between.
	list := descendant.Key("W")
	for i := 0; i+1 < list.Len(); i += 2 {
		first, next := int(list.Index(i).Int64()), list.Index(i+1)
		for j := range next.Len() {
			f.widths[first+j] = next.Index(j).Float64() / 1000
		}
		if next.Kind() == pdf.Array {
			continue
		}
		width := list.Index(i+2).Float64() / 1000
		for code := max(first, 0); code <= int(min(next.Int64(), maxCode)); code++ {
			f.widths[code] = width
		}
		i++
	}
}

var utf16BE = unicodes.UTF16(unicodes.BigEndian, unicodes.IgnoreBOM)

// charsetOf knows the predefined character maps for Chinese, Japanese and Korean by their names.
func charsetOf(name string) encoding.Encoding {
	switch {
	case strings.Contains(name, "UCS2"), strings.Contains(name, "UTF16"):
		return utf16BE
	case strings.Contains(name, "RKSJ"):
		return japanese.ShiftJIS
	case strings.HasPrefix(name, "EUC"):
		return japanese.EUCJP
	case strings.HasPrefix(name, "GB"):
		return simplifiedchinese.GB18030
	case strings.Contains(name, "B5"):
		return traditionalchinese.Big5
	case strings.HasPrefix(name, "KSC"):
		return korean.EUCKR
	}
	return nil
}

// readToUnicode reads the map in which a font says which text each code stands for.
func (f *font) readToUnicode(data []byte) {
	for operator, operands := range operations(data) {
		for ; operator == "endbfchar" && len(operands) >= 2; operands = operands[2:] {
			f.texts[codeOf(operands[0].text)] = cleaned(fromUTF16(operands[1].text))
		}
		for ; operator == "endbfrange" && len(operands) >= 3; operands = operands[3:] {
			f.readRange(codeOf(operands[0].text), codeOf(operands[1].text), operands[2])
		}
	}
}

// readRange maps codes to a list of texts, or to texts that count up from one.
func (f *font) readRange(first, last int, target operand) {
	for i, item := range target.items {
		f.texts[first+i] = cleaned(fromUTF16(item.text))
	}
	text := []rune(fromUTF16(target.text))
	for code := first; code <= last && len(text) > 0; code++ {
		f.texts[code] = cleaned(string(text))
		text[len(text)-1]++
	}
}

func fromUTF16(raw string) string {
	const longest = 512 // as the standard says; it keeps a range from taking much memory
	if len(raw) == 1 {
		return string(rune(raw[0]))
	}
	text, _ := utf16BE.NewDecoder().String(raw[:min(len(raw), longest)]) // it replaces what is invalid
	return text
}

// cleaned spells out ligatures and the joined forms of Arabic, and drops control characters.
func cleaned(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			b.WriteByte(' ')
		case unicode.IsControl(r), r == '\ufeff':
		case r == '\uf0b7', r == '\uf0a7': // the bullets of Symbol and Wingdings
			b.WriteRune('•')
		case r >= '\ufb00' && r <= '\ufefc', unicode.Is(unicode.Radical, r):
			b.WriteString(norm.NFKC.String(string(r)))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
