package document

import (
	"strings"
	"testing"

	"agentdesk/agent/document/documenttest"
)

func run(text string) string { return "<w:r><w:t>" + text + "</w:t></w:r>" }

func paragraph(properties, text string) string {
	return "<w:p><w:pPr>" + properties + "</w:pPr>" + run(text) + "</w:p>"
}

func wordSample() documenttest.Parts {
	clause := func(depth, text string) string {
		return paragraph(`<w:numPr><w:ilvl w:val="`+depth+`"/><w:numId w:val="1"/></w:numPr>`, text)
	}
	box := "<w:txbxContent>" + paragraph("", "In a box") + "</w:txbxContent>"
	parts := documenttest.WordParts(paragraph(`<w:pStyle w:val="berschrift2"/>`, "Terms") +
		clause("0", "Pay") + clause("1", "in cash") + clause("1", "at once") + clause("0", "Leave") + clause("1", "quietly") +
		`<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>` + run("Rö") + run("st ") + `<w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins>` + run("new ") + `</w:ins>
		<w:r><w:instrText>PAGE</w:instrText></w:r><w:hyperlink r:id="r3">` + run("shop") + `</w:hyperlink><w:r><w:footnoteReference w:id="2"/></w:r></w:p>
		<w:p><mc:AlternateContent><mc:Choice>` + box + `</mc:Choice><mc:Fallback>` + box + `</mc:Fallback></mc:AlternateContent></w:p>
		<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>` + paragraph("", "Item") + `</w:tc><w:tc>` + paragraph("", "Price") + `</w:tc></w:tr>
		<w:tr><w:tc><w:p/></w:tc><w:tc>` + paragraph("", "a|b") + paragraph("", "c") + `</w:tc><w:tc>` + paragraph("", "4") + `</w:tc></w:tr></w:tbl>
		<w:sectPr><w:headerReference r:id="r5"/><w:headerReference r:id="r5"/></w:sectPr>`)
	parts["word/_rels/document.xml.rels"] = documenttest.Relations("r1 styles styles.xml", "r2 numbering numbering.xml",
		"r3 hyperlink https://example.com/", "r4 footnotes footnotes.xml", "r5 header header.xml")
	parts["word/styles.xml"] = `<w:styles><w:style w:styleId="berschrift2"><w:name w:val="heading 2"/><w:basedOn w:val="berschrift2"/></w:style></w:styles>`
	parts["word/numbering.xml"] = `<w:numbering><w:abstractNum w:abstractNumId="7">
		<w:lvl w:ilvl="0"><w:start w:val="3"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
		<w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>
		</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num></w:numbering>`
	parts["word/footnotes.xml"] = `<w:footnotes><w:footnote w:id="0"><w:p/></w:footnote><w:footnote w:id="2">` + paragraph("", "Closed on Sundays") + `</w:footnote></w:footnotes>`
	parts["word/header.xml"] = "<w:hdr>" + paragraph("", "Draft") + "</w:hdr>"
	return parts
}

func TestWord(t *testing.T) {
	reads(t, zipFormat, wordSample().Zip(), `
## Terms

3. Pay
  3(a) in cash
  3(b) at once
4. Leave
  4(a) quietly

Röst new [shop](https://example.com/)[footnote 2]

In a box

| Item | | Price |
|---|---|---|
| | a\|b<br>c | 4 |

[footnote 2]: Closed on Sundays

Header: Draft`)
}

func excelSample() documenttest.Parts {
	parts := documenttest.ExcelParts(`<row r="1"><c r="A1" t="s"><v>0</v></c><c r="C1" t="b"><v>1</v></c><c r="XFD1" t="e"><v>#N/A</v></c></row>
		<row r="2"><c r="A2" s="1"/></row>
		<row r="9"><c r="A9" s="1"><v>45351</v></c><c r="B9" s="2"><v>4.5</v></c><c r="C9"><f>0.1+0.2</f><v>0.30000000000000004</v></c><c><f>SUM(B9)</f></c></row>`)
	parts["xl/strings.xml"] = `<sst><si><r><t>Röst</t></r><r><t>kaffee</t></r><rPh><t>reading</t></rPh></si></sst>`
	parts["xl/styles.xml"] = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="#,##0.00\ [$€-407]"/></numFmts>
		<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`
	return parts
}

func TestExcel(t *testing.T) {
	reads(t, zipFormat, excelSample().Zip(), `
## Sheet: Prices

| Röstkaffee | | TRUE | | #N/A |
|---|---|---|---|---|
| 2024-02-29 | 4.5 € | 0.3 | =SUM(B9) | |`)
}

func TestNumbersKeepTheirMeaning(t *testing.T) {
	for _, c := range []struct {
		code   string
		number float64
		want   string
	}{
		{"General", 1234567.891, "1234567.891"},
		{"0.0%", 0.07, "7%"},
		{"00000", 1067, "01067"},
		{`dd/mm/yy\ hh:mm`, 45351.75, "2024-02-29 18:00:00"},
		{`[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, 45351, "2024-02-29"},
		{"h:mm AM/PM", 0.5, "12:00:00"},
		{"[h]:mm", 1.5, "36:00:00"},
		{`0 "days"`, 3, "3 days"},
		{`[Red]0.00;[Blue]-0.00`, -2.5, "-2.5"},
		{`_("$"* #,##0.00_)`, 12, "$12"},
		{`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, -12, "-$12"},
		{`#,##0;(#,##0);"-"`, 0, "0"},
		{`"Yes";"Yes";"No"`, 0, "No"},
		{`0" DR";0" CR"`, -40, "40 CR"},
		{`0" kg";[Red]0" kg"`, -40, "-40 kg"},
		{`[>=50]"Pass";"Fail"`, 49, "Fail"},
		{`0.00\%`, 12.5, "12.5%"},
		{`mm:ss.00`, 83.45 / 86400, "00:01:23.45"},
		{`"INV-"0000`, 42, "INV-0042"},
		{`#,##0.00 USD`, 1234.5, "1234.5 USD"},
		{`#,##0,"k"`, 12000, "12000"},
		{`0.00E+00`, 1e21, "1e+21"},
	} {
		if got := parseNumberFormat(c.code).apply(c.number, false); got != c.want {
			t.Errorf("%v as %s is %q, not %q", c.number, c.code, got, c.want)
		}
	}
	if got := parseNumberFormat("yy").apply(1, true); got != "1904-01-02" {
		t.Errorf("day 1 from 1904 is %s", got)
	}
}

func powerPointSample() documenttest.Parts {
	shape := func(kind, properties, text string) string {
		return `<p:sp><p:nvPr><p:ph type="` + kind + `"/></p:nvPr><p:txBody><a:p>` + properties + `<a:r><a:t>` + text + `</a:t></a:r></a:p></p:txBody></p:sp>`
	}
	cell := func(text string) string { return "<a:tc><a:p><a:r><a:t>" + text + "</a:t></a:r></a:p></a:tc>" }
	return documenttest.Parts{
		"_rels/.rels":                     documenttest.Relations("r1 officeDocument ppt/presentation.xml"),
		"ppt/_rels/presentation.xml.rels": documenttest.Relations("r1 slide slides/a.xml", "r2 slide slides/b.xml"),
		"ppt/presentation.xml":            `<p:presentation><p:sldIdLst><p:sldId id="256" r:id="r2"/><p:sldId id="257" r:id="r1"/></p:sldIdLst></p:presentation>`,
		"ppt/slides/b.xml":                "<p:sld><p:cSld>" + shape("title", "", "Plan") + shape("body", `<a:pPr lvl="1"/>`, "Roast") + shape("sldNum", "", "1") + "</p:cSld></p:sld>",
		"ppt/slides/_rels/b.xml.rels":     documenttest.Relations("r1 notesSlide ../notes.xml"),
		"ppt/notes.xml":                   "<p:notes>" + shape("body", "", "Speak up") + "</p:notes>",
		"ppt/slides/a.xml":                `<p:sld show="0"><p:cSld><a:tbl><a:tr>` + cell("Tea") + cell("3") + "</a:tr></a:tbl></p:cSld></p:sld>",
	}
}

func TestPowerPoint(t *testing.T) {
	reads(t, zipFormat, powerPointSample().Zip(), `
## Slide 1

### Plan

  - Roast

Notes: Speak up

## Slide 2 (hidden)

| Tea | 3 |
|---|---|`)
}

func openDocumentParts(kind, body string) documenttest.Parts {
	return documenttest.Parts{
		"META-INF/manifest.xml": "<manifest/>",
		"content.xml": `<office:document-content><text:list-style style:name="L1"><text:list-level-style-number text:level="1" style:num-format="1"/></text:list-style>
			<office:body><office:` + kind + ">" + body + "</office:" + kind + "></office:body></office:document-content>",
	}
}

func openDocument(kind, body string) []byte { return openDocumentParts(kind, body).Zip() }

const (
	odtSample = `<text:tracked-changes><text:p>old</text:p></text:tracked-changes><text:h text:outline-level="2">Terms</text:h>
		<text:p>a<text:s text:c="2"/><text:span>b</text:span><text:note text:note-class="footnote"><text:note-citation>1</text:note-citation><text:p>c</text:p></text:note></text:p>
		<text:list text:style-name="L1"><text:list-item><text:p>Pay</text:p><text:list><text:list-item><text:p>now</text:p></text:list-item></text:list></text:list-item>
		<text:list-item><text:p>Leave</text:p></text:list-item></text:list>`
	odsSample = `<table:table table:name="Prices"><table:table-row table:number-rows-repeated="2">
		<table:table-cell office:date-value="2024-02-01"><text:p>01/02/24</text:p></table:table-cell>
		<table:table-cell table:number-columns-repeated="2"><text:p>4,50 €</text:p></table:table-cell><table:table-cell table:number-columns-repeated="16000"/></table:table-row>
		<table:table-row table:number-rows-repeated="1048574"><table:table-cell/></table:table-row></table:table>`
)

func TestOpenDocument(t *testing.T) {
	reads(t, zipFormat, openDocument("text", odtSample), "## Terms\n\na  b[footnote: c]\n\n1. Pay\n  - now\n2. Leave")
	reads(t, zipFormat, openDocument("spreadsheet", odsSample), `
## Sheet: Prices

| 2024-02-01 | 4,50 € | 4,50 € |
|---|---|---|
| 2024-02-01 | 4,50 € | 4,50 € |`)
}

const htmlSample = `<title>Shop</title><style>p {}</style><script>track()</script><h2>Prices &amp; <b>terms</b></h2>
	<p>Rö<i>st</i>kaffee,
	see <a href="https://example.com/">this</a><br>or <img alt="a cup"> <span hidden>secret</span></p>
	<ol start="3"><li>Pay<ul><li><p>now</ul><li>Leave</ol><pre>a
  b</pre><table><tr><td><table><tr><th rowspan="2">Tea<th colspan="2">Price<tr><td>3<td>4</table></table>`

func TestRaisedLoweredAndStruckTextIsMarked(t *testing.T) {
	const want = "10^12 units, H_(2)O, ~~50~~40, 5 µg"
	styled := func(properties, text string) string {
		return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
	}
	const raised = `<w:vertAlign w:val="superscript"/>`
	reads(t, zipFormat, documenttest.WordParts("<w:p>"+run("10")+styled(raised, "1")+styled(`<w:position w:val="8"/>`, "2")+run(" units, H")+
		styled(`<w:vertAlign w:val="subscript"/>`, "2")+run("O, ")+styled("<w:strike/>", "50")+styled(`<w:strike w:val="0"/>`, "40, 5 ")+
		`<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g </w:t><w:sym w:font="Wingdings" w:char="F0FC"/><w:sym w:font="Symbol" w:char="F0B3"/></w:r></w:p>`).Zip(),
		want+" [symbol]≥")

	slides := powerPointSample()
	slides["ppt/presentation.xml"] = `<p:presentation><p:sldIdLst><p:sldId r:id="r1"/></p:sldIdLst></p:presentation>`
	span := func(attributes, text string) string {
		return "<a:r><a:rPr " + attributes + `><a:sym typeface="Symbol"/></a:rPr><a:t>` + text + "</a:t></a:r>"
	}
	slides["ppt/slides/a.xml"] = "<p:sld><p:cSld><p:sp><a:p>" + span("", "10") + span(`baseline="30000"`, "12") + span("", " units, H") +
		span(`baseline="-25000"`, "2") + span("", "O, ") + span(`strike="sngStrike"`, "50") + span("", "40, 5 \uf06dg") + "</a:p></p:sp></p:cSld></p:sld>"
	reads(t, zipFormat, slides.Zip(), "## Slide 1\n\n"+want)

	reads(t, zipFormat, openDocument("text", `<style name="up"><text-properties text-position="super 58%"/></style>
		<style name="down"><text-properties text-position="-33% 58%"/></style><style name="out"><text-properties text-line-through-style="solid"/></style>
		<p>10<span style-name="up">12</span> units, H<span style-name="down">2</span>O, <span style-name="out">50</span>40, 5 µg</p>`), want)
	reads(t, htmlFormat, []byte("10<sup>12</sup> units, H<sub>2</sub>O, <s>50</s>40, 5 µg"), want)
	reads(t, pdfFormat, documenttest.PDF("BT /F1 12 Tf 50 700 Td (10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 12 Tf 0 Ts ( units) Tj ET"), "## Page 1\n\n10^6 units")
}

func TestFormulasKeepTheirShape(t *testing.T) {
	const want = "(1)/(2)x^(3)"
	reads(t, zipFormat, documenttest.WordParts("<w:p><m:oMath><m:f><m:num>"+run("1")+"</m:num><m:den>"+run("2")+"</m:den></m:f><m:sSup><m:e>"+
		run("x")+"</m:e><m:sup>"+run("3")+"</m:sup></m:sSup></m:oMath></w:p>").Zip(), want)
	const formula = "<math><mfrac><mn>1</mn> <mn>2</mn></mfrac><msup><mi>x</mi><mn>3</mn></msup><annotation>again</annotation></math>"
	reads(t, htmlFormat, []byte(formula), want)
	parts := openDocumentParts("text", `<p><frame><object href="./Object 1"/></frame></p>`)
	parts["Object 1/content.xml"] = formula
	reads(t, zipFormat, parts.Zip(), want)
}

func TestHiddenTextIsLeftOut(t *testing.T) {
	reads(t, zipFormat, documenttest.WordParts("<w:p>"+run("Pay ")+`<w:r><w:rPr><w:vanish/></w:rPr><w:t>twice </w:t></w:r>`+
		`<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>now</w:t></w:r></w:p>`).Zip(), "Pay now")
	reads(t, zipFormat, openDocument("text", `<style name="h"><text-properties display="none"/></style>
		<p>Pay <span style-name="h">twice </span>now</p>`), "Pay now")
	reads(t, htmlFormat, []byte(`<table><tr hidden><td>a<tr><td style="DISPLAY: none">b<td>c<tbody hidden><tr><td>d</table><pre>e<b hidden>f</b></pre>`),
		"| c |\n|---|\n\n```\ne\n```")
}

func TestHTML(t *testing.T) {
	reads(t, htmlFormat, []byte(htmlSample), strings.ReplaceAll(`
Title: Shop

## Prices & terms

Röstkaffee, see [this](https://example.com/)
or [Picture: a cup]

3. Pay
  - now
4. Leave

~~~
a
  b
~~~

| Tea | Price | |
|---|---|---|
| | 3 | 4 |`, "~", "`"))
	reads(t, htmlFormat, encoded(t, "iso-8859-2", `<meta charset="iso-8859-2">Łódź`), "Łódź")
	const shell = `<title>App</title><div id="root"></div><script src="app.js"></script>`
	reads(t, htmlFormat, []byte(shell), shell)
}
