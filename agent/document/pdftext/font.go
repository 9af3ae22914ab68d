package pdftext

import (
	"bytes"
	"cmp"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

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
func (f *File) font(dict value) *font {
	var id *value
	if len(dict.items) > 0 {
		id = &dict.items[0]
	}
	if known := f.fonts[id]; known != nil {
		return known
	}
	read := &font{codeSize: 1, texts: map[int]string{}, widths: map[int]float64{}, em: 1}
	if dict.key("Subtype").text == "Type0" {
		read.readComposite(dict)
	} else {
		read.readEncoding(dict.key("Encoding"), f.unpack(dict.key("FontDescriptor").key("FontFile")))
		read.readWidths(dict)
	}
	read.readToUnicode(f.unpack(dict.key("ToUnicode")))
	f.fonts[id] = read
	return read
}

// readEncoding starts from a standard encoding or from that in the font's program, and applies the differences.
func (f *font) readEncoding(described value, program []byte) {
	baseName := cmp.Or(described.text, described.key("BaseEncoding").text)
	base := charmap.Windows1252
	if baseName == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	for code := int(' '); code <= 0xff; code++ {
		f.texts[code] = cleaned(string(base.DecodeByte(byte(code))))
	}
	if baseName == "" {
		header, _, _ := bytes.Cut(program, []byte("eexec"))
		for operator, operands := range operations(header) {
			if operator == "put" && len(operands) == 2 {
				f.name(int(operands[0].number), operands[1].text)
			}
		}
	}
	code := 0
	for _, entry := range described.key("Differences").list() {
		if entry.kind == numberKind {
			code = int(entry.number)
			continue
		}
		f.name(code, entry.text)
		code++
	}
}

func (f *font) name(code int, glyphName string) {
	if text := glyphNamed(glyphName); text != "" {
		f.texts[code] = cleaned(text)
	}
}

func (f *font) readWidths(dict value) {
	widths := dict.key("Widths").list()
	if len(widths) == 0 {
		f.defaultWidth, f.guessesWidths = 0.5, true
		if strings.Contains(dict.key("BaseFont").text, "Courier") {
			f.defaultWidth, f.guessesWidths = 0.6, false
		}
		return
	}
	ownScale := dict.key("FontMatrix").first().number
	first := int(dict.key("FirstChar").number)
	widest := 0.0
	for i, width := range widths {
		f.widths[first+i] = width.number * cmp.Or(ownScale, 0.001)
		widest = max(widest, f.widths[first+i])
	}
	if ownScale != 0 && widest > 0 {
		f.em = widest
	}
}

func (f *font) readComposite(dict value) {
	descendant := dict.key("DescendantFonts").first()
	f.codeSize, f.defaultWidth = 2, 1
	if descendant.has("DW") {
		f.defaultWidth = descendant.key("DW").number / 1000
	}
	f.charset = charsetOf(dict.key("Encoding").text)
	// The list has entries of two forms: a code and the widths from it on, or two codes and one width for all between.
	for list := descendant.key("W").list(); len(list) >= 2; list = list[2:] {
		first := max(int(list[0].number), 0)
		if list[1].kind == arrayKind {
			for i, width := range list[1].list() {
				f.widths[first+i] = width.number / 1000
			}
		} else if len(list) >= 3 {
			for code := first; code <= min(int(list[1].number), maxCode); code++ {
				f.widths[code] = list[2].number / 1000
			}
			list = list[1:]
		}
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
func (f *font) readRange(first, last int, target value) {
	for i, item := range target.items {
		f.texts[first+i] = cleaned(fromUTF16(item.text))
	}
	const longest = 32 // bytes; it keeps a range from taking much memory
	text := []rune(fromUTF16(target.text[:min(len(target.text), longest)]))
	for code := first; code <= last && len(text) > 0; code++ {
		f.texts[code] = cleaned(string(text))
		text[len(text)-1]++
	}
}

func fromUTF16(raw string) string {
	if len(raw) == 1 {
		return string(rune(raw[0]))
	}
	text, _ := utf16BE.NewDecoder().String(raw) // it replaces what is invalid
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
