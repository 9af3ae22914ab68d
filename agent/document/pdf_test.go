package document

import (
	"bytes"
	"compress/zlib"
	"encoding/ascii85"
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent/document/documenttest"
)

var line = documenttest.Line

func TestPDFKeepsPagesParagraphsAndTables(t *testing.T) {
	first := line(50, 700, "One paragraph") + line(50, 688, "of two lines.") + line(50, 660, "1.") + line(80, 660, "An item")
	second := line(50, 700, "Item") + line(200, 700, "Size") + line(300, 700, "Price") +
		line(50, 680, "Roasted") + line(50, 668, "coffee") + line(306, 680, "4.50") +
		line(50, 650, "Tea") + line(200, 650, "very") + line(200, 638, "large") + line(324, 650, "3")
	reads(t, pdfFormat, documenttest.PDF(first, "", second), `
## Page 1

One paragraph
of two lines.

1. An item

## Page 2

## Page 3

| Item | Size | Price |
|---|---|---|
| Roasted coffee | | 4.50 |
| Tea | very large | 3 |`)
}

// fontSample has a composite font F2 with its own map to Unicode, a font F3 with named glyphs, and a form.
func fontSample(content string) []byte {
	const toUnicode = `2 beginbfchar <0001> <FB01> <0002> <D83DDE00> endbfchar
		2 beginbfrange <0010> <0012> <05D0> <0020> <0021> [<65E5> <672C>] endbfrange`
	return documenttest.PDFWith(`/XObject << /Form 4 0 R >> /Font << /F1 << /BaseFont /Courier >>
		/F2 << /Subtype /Type0 /Encoding /Identity-H /ToUnicode 3 0 R /DescendantFonts [<< /W [1 [500 500] 16 33 600] >>] >>
		/F3 << /BaseFont /Courier /Encoding << /Differences [1 /odieresis /uni20AC /f_f] >> >>
		/F4 << /Subtype /Type0 /Encoding /90ms-RKSJ-H >> >>`,
		[]string{documenttest.Stream("", toUnicode), documenttest.Stream("/Subtype /Form", line(0, 0, "in a form"))}, content)
}

var pdfContents = map[string]string{
	`BT /F1 10 Tf (a\(b\) \366\
c) Tj ET`: "a(b) öc",
	"BT /F1 10 Tf [(ker) 20 (ned) -300 (gap)] TJ ET":                     "kerned gap",
	"BT /F1 10 Tf 12 TL (one) Tj (two) ' 0 0 (three) \" ET":              "one\ntwo\nthree",
	"BT /F1 10 Tf 0 1 -1 0 100 100 Tm (tur) Tj (ned) Tj ET":              "turned",
	"BT /F2 10 Tf <0001 0002 0020 0021> Tj ET":                           "fi😀日本",
	"BT /F2 10 Tf <0012 0011 0010> Tj /F1 10 Tf ET":                      "אבג",
	"BT /F1 10 Tf (12 ) Tj /F2 10 Tf <0011 0010> Tj ET":                  "אב 12",
	"BT /F3 10 Tf <010203 41> Tj ET":                                     "ö€ffA",
	"BT /F4 10 Tf <93FA967B> Tj ET":                                      "日本",
	"/Span << /ActualText <FEFF00DF> >> BDC BT /F1 10 Tf (ss) Tj ET EMC": "ß",
	"BI /W 1 /H 4 ID ( EI \xff\xff EI Q /Form Do":                        "in a form",
	"Q Q ] >> ) Tj Tf Do EMC BT /F1 10 Tf (after nonsense) Tj ET":        "after nonsense",
}

func TestPDFTextInEachForm(t *testing.T) {
	for content, want := range pdfContents {
		reads(t, pdfFormat, fontSample(content), "## Page 1\n\n"+want)
	}
}

// pdfSamples all show the word "marmalade".
func pdfSamples() map[string][]byte {
	content := line(50, 700, "marmalade")
	plain, old := documenttest.PDF(content), documenttest.PDF(line(50, 700, "jam"))
	saved := func(object string) []byte {
		return slices.Concat(old, []byte(object+"\nendobj\ntrailer << /Root 1 0 R >>\nstartxref\n0\n%%EOF"))
	}
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	text := make([]byte, ascii85.MaxEncodedLen(packed.Len()))
	text = text[:ascii85.Encode(text, packed.Bytes())]
	return map[string][]byte{
		"version 2.0":    bytes.Replace(plain, []byte("1.4"), []byte("2.0"), 1),
		"stray bytes":    slices.Concat([]byte("\r\n"), plain, make([]byte, 500)),
		"a wrong length": bytes.Replace(plain, []byte("/Length "), []byte("/Length 1"), 1),
		"saved again":    saved("3 0 obj " + documenttest.Stream("", content)),
		"two filters":    saved("3 0 obj " + documenttest.Stream("/Filter [/ASCII85Decode /FlateDecode]", string(text)+"~>")),
		"packed objects": saved("8 0 obj " + documenttest.Stream("", content) + " endobj 9 0 obj " +
			documenttest.Stream("/Type /ObjStm /N 2 /First 8", "7 0 4 2 0 << /Contents 8 0 R >>")),
	}
}

func TestPDFsThatViewersAccept(t *testing.T) {
	for name, data := range pdfSamples() {
		t.Run(name, func(t *testing.T) { reads(t, pdfFormat, data, "## Page 1\n\nmarmalade") })
	}
}

func TestPDFFieldsAndCommentsAreRead(t *testing.T) {
	const annotations = "/Annots [<< /Subtype /Widget /T (Name) /V <FEFF00D6> >> << /Subtype /Text /Contents (Too dear) >>] /Contents"
	reads(t, pdfFormat, bytes.Replace(documenttest.PDF(""), []byte("/Contents"), []byte(annotations), 1), "## Page 1\n\nField Name: Ö\n\nComment: Too dear")
}

func TestAPDFThatWantsAPasswordIsLocked(t *testing.T) {
	for _, revision := range []string{"2", "4", "6"} {
		lock := "/Encrypt << /Filter /Standard /R " + revision + " /U (" + strings.Repeat("u", 48) + ") /UE (" + strings.Repeat("e", 32) + ") >> /Root"
		_, err := convert(pdfFormat, bytes.Replace(documenttest.PDF(""), []byte("/Root"), []byte(lock), 1), noProgress)
		failsWith(t, err, "is locked with a password")
	}
}

func TestPDFPagesWithoutTextAreNamed(t *testing.T) {
	stamped := documenttest.Scan + "\n" + line(50, 20, "Scanned with a phone")
	c := parsed(t, pdfFormat, documenttest.PDF(line(50, 700, "marmalade"), documenttest.Scan, "", stamped))
	if c.Note != "Pages 2 and 4 have no text that can be read." || strings.Count(c.Text, "could not be read") != 2 {
		t.Errorf("the note is %q, and the text %q", c.Note, c.Text)
	}
	if c := parsed(t, pdfFormat, fontSample("BT /F2 10 Tf <0100 0101> Tj ET")); c.Text != "" || c.Unread != 1 {
		t.Errorf("glyphs that name no characters read as %q", c.Text)
	}
}

func BenchmarkTwoHundredPages(b *testing.B) {
	var page strings.Builder
	for i := range 50 {
		page.WriteString(line(50, 780-14*i, fmt.Sprint(i, strings.Repeat(" roasted coffee", 6))))
	}
	data := documenttest.PDF(slices.Repeat([]string{page.String()}, 200)...)
	for b.Loop() {
		if _, err := Read(b.Context(), "long.pdf", data, noProgress); err != nil {
			b.Fatal(err)
		}
	}
}
