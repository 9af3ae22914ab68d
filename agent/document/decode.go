package document

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/lookup"
)

// Decode gives text in UTF-8, UTF-16 or a legacy code page as UTF-8 with LF line ends. ok is false for
// what is not text.
func Decode(data []byte) (text string, ok bool) {
	text, _, ok = decode(data)
	return text, ok
}

// decode also names the code page, where it had to guess one.
func decode(data []byte) (text, guessed string, ok bool) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 && isBinary(data) {
		charset := detectCharset(data)
		encoding, _ := lookup.LookupEncoding(charset)
		if encoding == nil {
			return "", "", false
		}
		decoded, err := encoding.NewDecoder().Bytes(data)
		if err != nil || isBinary(decoded) {
			return "", "", false
		}
		data = decoded
		if !strings.HasPrefix(charset, "UTF-") {
			guessed = charset
		}
	}
	text = strings.TrimPrefix(string(data), "\ufeff")
	text = strings.ReplaceAll(text, "\x00", "")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if !strings.Contains(text, "\n") { // as Excel for Mac saves CSV
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text, guessed, true
}

func detectCharset(data []byte) string {
	// The detector is slow, so it gets a sample from where the text stops being ASCII.
	const lead, sample = 1 << 10, 64 << 10
	first := slices.IndexFunc(data, func(b byte) bool { return b == 0 || b >= utf8.RuneSelf })
	start := max(first-lead, 0)
	name := chardet.Detect(data[start:min(start+sample, len(data))]).Charset
	switch name { // these have their decoders under other names
	case "CP932":
		return "Shift_JIS"
	case "CP949":
		return "EUC-KR"
	case "TIS-620":
		return "Windows-874"
	case "UTF-8-SIG":
		return "UTF-8"
	case "ISO-8859-1":
		return "Windows-1252"
	}
	return cmp.Or(name, "Windows-1252")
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
