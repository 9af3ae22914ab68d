package document

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"agentdesk/agent/document/documenttest"
)

func checkText(t *testing.T, f format, data []byte) {
	if c, err := convert(f, data, noProgress); err == nil && !utf8.ValidString(c.Text) {
		t.Errorf("the text is not UTF-8: %q", c.Text)
	}
}

// FuzzArchive changes one part of a document at a time, since few changes to a ZIP file pass its checksums.
func FuzzArchive(f *testing.F) {
	samples := []documenttest.Parts{wordSample(), excelSample(), powerPointSample(),
		openDocumentParts("text", odtSample), openDocumentParts("spreadsheet", odsSample)}
	for i, sample := range samples {
		for j, name := range slices.Sorted(maps.Keys(sample)) {
			f.Add(uint8(i), uint8(j), sample[name])
		}
	}
	f.Fuzz(func(t *testing.T, sample, part uint8, xml string) {
		parts := maps.Clone(samples[int(sample)%len(samples)])
		parts[slices.Sorted(maps.Keys(parts))[int(part)%len(parts)]] = xml
		checkText(t, zipFormat, parts.Zip())
	})
}

// FuzzPDFContent gives the same text to the parsers of a page's content and of a font's map.
func FuzzPDFContent(f *testing.F) {
	for content := range pdfContents {
		f.Add(content)
	}
	f.Add("1 beginbfrange <01> <03> <0041> endbfrange " + line(50, 700, "\x01") + line(90, 700, "\x02") + line(50, 680, "a") + line(90, 680, "b"))
	f.Fuzz(func(t *testing.T, content string) {
		const font = "/Font << /F1 << /ToUnicode 3 0 R >> >>"
		for _, data := range [][]byte{fontSample(content), documenttest.PDFWith(font, []string{documenttest.Stream("", content)}, content)} {
			if c, err := convert(pdfFormat, data, noProgress); err != nil || !utf8.ValidString(c.Text) {
				t.Errorf("the text is %q, and the error %v", c.Text, err)
			}
		}
	})
}

func FuzzPDFFile(f *testing.F) {
	f.Add(fontSample(line(50, 700, "a") + "/Form Do"))
	for _, sample := range pdfSamples() {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, data []byte) { checkText(t, pdfFormat, data) })
}

func FuzzHTML(f *testing.F) {
	f.Add([]byte(htmlSample))
	f.Fuzz(func(t *testing.T, data []byte) { checkText(t, htmlFormat, data) })
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"plain", "R\xf6stkaffee \x80", "\xff\xfeh\x00i\x00", "\xef\xbb\xbfa\xff", "\x00\x01"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, _, _ := Decode(data); !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Errorf("%q reads as %q", data, text)
		}
	})
}
