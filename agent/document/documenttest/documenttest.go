// Package documenttest writes small documents and pictures for tests.
package documenttest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"image"
	"image/png"
	"maps"
	"slices"
	"strings"
)

// Parts are the files of a ZIP archive, by their names.
type Parts map[string]string

// Zip packs the parts.
func (p Parts) Zip() []byte {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		w, _ := archive.Create(name) // writing to memory does not fail
		_, _ = w.Write([]byte(p[name]))
	}
	_ = archive.Close()
	return b.Bytes()
}

// Relations is an Office part's list of relations. Each is given as "ID TYPE TARGET".
func Relations(relations ...string) string {
	var b strings.Builder
	for _, r := range relations {
		fields := strings.Fields(r)
		mode := "Internal"
		if strings.Contains(fields[2], ":") {
			mode = "External"
		}
		fmt.Fprintf(&b, `<Relationship Id=%q Type="relationships/%s" Target=%q TargetMode=%q/>`, fields[0], fields[1], fields[2], mode)
	}
	return "<Relationships>" + b.String() + "</Relationships>"
}

// WordParts are those of a .docx file whose body is this XML.
func WordParts(body string) Parts {
	return Parts{
		"_rels/.rels":       Relations("r1 officeDocument word/document.xml"),
		"word/document.xml": "<w:document><w:body>" + body + "</w:body></w:document>",
	}
}

// Word is a .docx file with one paragraph.
func Word(text string) []byte {
	return WordParts("<w:p><w:r><w:t>" + html.EscapeString(text) + "</w:t></w:r></w:p>").Zip()
}

// ExcelParts are those of an .xlsx file with one sheet, named Prices, whose rows are this XML.
func ExcelParts(rows string) Parts {
	return Parts{
		"_rels/.rels":                Relations("r1 officeDocument xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": Relations("r1 worksheet /xl/sheet.xml", "r2 styles styles.xml", "r3 sharedStrings strings.xml"),
		"xl/workbook.xml":            `<workbook><sheets><sheet name="Prices" sheetId="1" r:id="r1"/></sheets></workbook>`,
		"xl/sheet.xml":               "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
	}
}

// Excel is an .xlsx file with one cell.
func Excel(text string) []byte {
	return ExcelParts(`<row><c t="inlineStr"><is><t>` + html.EscapeString(text) + "</t></is></c></row>").Zip()
}

// Scan is the content of a PDF page that is all picture.
const Scan = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"

// Line is the content of a PDF page that shows one line of ASCII, at a place given in points.
func Line(x, y int, text string) string {
	return fmt.Sprintf("BT /F1 10 Tf %d %d Td <%x> Tj ET\n", x, y, text)
}

// PDF is a file with a page for each content. Its font F1 is Courier.
func PDF(pages ...string) []byte {
	return PDFWith("/Font << /F1 << /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >> >>", nil, pages...)
}

// PDFWith is PDF with other resources, and with further objects, which are numbered from 3.
func PDFWith(resources string, extra []string, pages ...string) []byte {
	objects := append([]string{"<< /Type /Catalog /Pages 2 0 R >>", ""}, extra...)
	var kids strings.Builder
	for _, content := range pages {
		objects = append(objects, Stream("", content), fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R >>", len(objects)+1))
		fmt.Fprintf(&kids, "%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 595 842] /Resources << %s >> >>", &kids, len(pages), resources)

	file := []byte("%PDF-1.4\n")
	index := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, len(file))
}

// Stream is a PDF stream with further entries in its dictionary.
func Stream(entries, content string) string {
	return fmt.Sprintf("<< %s /Length %d >>\nstream\n%s\nendstream", entries, len(content), content)
}

// PNG is a black picture.
func PNG(width, height int) []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, width, height))) // writing to memory does not fail
	return b.Bytes()
}
