package document

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jeandeaual/go-locale"
	"github.com/wlynxg/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	utf "golang.org/x/text/encoding/unicode"
)

// Decode gives text in UTF-8, UTF-16 or a legacy code page as UTF-8 with LF line ends. note is a sentence
// on what may be wrong in it, if anything. ok is false for what is not text.
func Decode(data []byte) (text, note string, ok bool) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 && isBinary(data) {
		data, note = toUTF8(data)
		if isBinary(data) {
			return "", "", false
		}
	}
	text = strings.TrimPrefix(string(data), "\ufeff")
	text = strings.ReplaceAll(text, "\x00", "")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if !strings.Contains(text, "\n") { // as Excel for Mac saves CSV
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text, note, true
}

func toUTF8(data []byte) (decoded []byte, note string) {
	if decoded, ok := fromUTF16(data); ok {
		return decoded, ""
	}
	if isBinary(data) {
		return data, ""
	}
	if isMostlyUTF8(data) {
		return decodeAs(utf.UTF8, data), "Some of its bytes are not UTF-8, and were replaced with \ufffd."
	}
	codePage := detectCodePage(data)
	name, _ := htmlindex.Name(codePage) // it is one of that index's
	return decodeAs(codePage, data), fmt.Sprintf("It is not UTF-8, and was read as %s. If that looks wrong, save it as UTF-8.", name)
}

func decodeAs(e encoding.Encoding, data []byte) []byte {
	decoded, _ := e.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	return decoded
}

// fromUTF16 needs no byte order mark: spaces, digits and line ends have their zero bytes all on one side.
func fromUTF16(data []byte) (decoded []byte, ok bool) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return decodeAs(utf.UTF16(utf.LittleEndian, utf.UseBOM), data), true
	}
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	if max(zeros[0], zeros[1]) < max(2, len(data)/200) {
		return nil, false
	}
	order := utf.LittleEndian
	if zeros[0] > zeros[1] {
		order = utf.BigEndian
	}
	decoded = decodeAs(utf.UTF16(order, utf.IgnoreBOM), data)
	return decoded, !bytes.ContainsFunc(decoded, func(r rune) bool {
		return r == utf8.RuneError || !unicode.IsGraphic(r) && !unicode.In(r, unicode.White_Space, unicode.Cf)
	})
}

// isMostlyUTF8 reports whether most of the bytes beyond ASCII form characters, which few do by chance.
func isMostlyUTF8(data []byte) bool {
	lead := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			lead += size
		} else if r == utf8.RuneError {
			lead--
		}
		data = data[size:]
	}
	return lead > 0
}

func detectCodePage(data []byte) encoding.Encoding {
	// The detector is slow, so it gets a sample from where the text stops being ASCII.
	const lead, sample = 1 << 10, 64 << 10
	const sure = 0.75 // it rates any Latin script as Western, and lower than this
	start := max(slices.IndexFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })-lead, 0)
	found := chardet.Detect(data[start:min(start+sample, len(data))])
	codePage, err := htmlindex.Get(strings.NewReplacer("CP932", "Shift_JIS", "CP949", "EUC-KR").Replace(found.Charset))
	if own := usersCodePage(); err != nil || found.Confidence < sure && own != charmap.Windows1252 {
		return own
	}
	return codePage
}

// usersCodePage is the one in which Excel saves for the user's language, where the detector does not know it.
func usersCodePage() encoding.Encoding {
	language, _ := locale.GetLanguage() // an unknown one counts as Western
	switch language {
	case "bs", "cs", "hr", "hu", "pl", "ro", "sk", "sl", "sq":
		return charmap.Windows1250
	case "az", "tr":
		return charmap.Windows1254
	case "ar", "fa", "ur":
		return charmap.Windows1256
	case "et", "lt", "lv":
		return charmap.Windows1257
	}
	return charmap.Windows1252
}

// isBinary reports whether decoded data has control characters beyond the few that text may have.
func isBinary(decoded []byte) bool {
	controls := 0
	for _, b := range decoded {
		if b < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", rune(b)) {
			controls++
		}
	}
	return controls > max(len(decoded)/100, 1)
}
