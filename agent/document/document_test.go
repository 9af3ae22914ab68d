package document

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"agentdesk/agent"
	"agentdesk/agent/document/documenttest"
)

func noProgress(int, int) {}

// parsed reads a file without the child process, which is slow to start under the race detector.
func parsed(t *testing.T, f format, data []byte) content {
	t.Helper()
	c, err := convert(f, data, noProgress)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func reads(t *testing.T, f format, data []byte, want string) {
	t.Helper()
	if got := parsed(t, f, data).Text; got != strings.TrimSpace(want) {
		t.Errorf("the text is\n%s\n\nand should be\n%s", got, want)
	}
}

func mustRead(t *testing.T, name string, data []byte) Document {
	t.Helper()
	d, err := Read(t.Context(), name, data, nil)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, and should say %q", err, want)
	}
}

func encoded(t *testing.T, charset, text string) []byte {
	t.Helper()
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		t.Fatal(err)
	}
	data, err := encoding.NewEncoder().Bytes([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTextReadsTheSameInAnyEncoding(t *testing.T) {
	t.Setenv("LC_ALL", "C")
	const prices = "item;price\r\nRöstkaffee;4,50 €\r\n"
	late := strings.Repeat("plain;1\r\n", 20_000) + prices
	for _, c := range []struct{ charset, text string }{
		{"utf-8", prices}, {"utf-8", "\ufeff" + prices}, {"utf-8", late}, {"utf-8", "a stray\x00 zero"},
		{"utf-16le", "\ufeff" + prices}, {"utf-16be", "\ufeff" + prices}, {"utf-16le", prices},
		{"windows-1252", prices}, {"windows-1252", late}, {"windows-1252", "café"}, {"windows-1252", "It’s “20°C” – £4"},
		{"windows-1251", "товар;цена\nКофе жареный;450\nЧай зелёный;300\n"},
		{"utf-16le", "товар;цена\nКофе;450\n"}, {"utf-16be", "名称,价格\n咖啡,45\n"},
		{"windows-1252", "Crème brûlée à la carte\n"}, {"windows-1252", "id,name\n1,Zoë\n2,René\n3,Åsa\n4,Iñigo\n"},
		{"windows-1251", "имя;город\nИван;Москва\n"}, {"gbk", "姓名,城市\n张三,北京\n"}, {"big5", "姓名,城市\n張三,台北\n"},
		{"shift_jis", "品名,価格\nコーヒー,450\nお茶,300\nこれは日本語のファイルです,0\n"},
		{"gbk", "名称,价格\n咖啡,45\n这是一个中文文件,30\n"},
		{"euc-kr", "이름,가격\n커피,4500\n안녕하세요,3\n"},
	} {
		want := strings.NewReplacer("\ufeff", "", "\r", "", "\x00", "").Replace(c.text)
		d := mustRead(t, "a.csv", encoded(t, c.charset, c.text))
		if d.Text != want || string(d.File.Data) != want || !d.File.IsText() {
			t.Errorf("%s: %.60q reads as %.60q", c.charset, c.text, d.Text)
		}
		if isGuess := !strings.HasPrefix(c.charset, "utf"); isGuess != (d.Note != "") {
			t.Errorf("%s: the note is %q", c.charset, d.Note)
		}
	}
}

func TestTheUsersOwnCodePageReadsRightly(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the language does not come from the environment here")
	}
	t.Setenv("LANGUAGE", "")
	for _, c := range []struct{ locale, charset, text string }{
		{"pl_PL", "windows-1250", "imię;miasto\nŁukasz;Łódź\nMałgorzata;Świnoujście\n"},
		{"cs_CZ", "windows-1250", "zboží;cena\nžluťoučký kůň;45\nčerstvý chléb;30\n"},
		{"hu_HU", "windows-1250", "név;város\nErnő;Győr\nGergő;Hódmezővásárhely\n"},
		{"tr_TR", "windows-1254", "ad;şehir\nÇağrı;İstanbul\nIşıl;Muğla\n"},
		{"lt_LT", "windows-1257", "prekė;kaina\nsūris;4\nąžuolinė dėžė;9\n"},
		{"ar_EG", "windows-1256", "الاسم;المدينة\nأحمد;القاهرة\nفاطمة;الإسكندرية\n"},
		{"pl_PL", "windows-1251", "товар;цена\nКофе жареный;450\nЧай зелёный;300\n"},
		{"tr_TR", "shift_jis", "品名,価格\nコーヒー,450\nお茶,300\nこれは日本語のファイルです,0\n"},
	} {
		t.Setenv("LC_ALL", c.locale+".UTF-8")
		for _, want := range []string{c.text, strings.Repeat(c.text, 200)} {
			if got := mustRead(t, "a.csv", encoded(t, c.charset, want)).Text; got != want {
				t.Errorf("%s, %d bytes of %s: %.40q reads as %.40q", c.locale, len(want), c.charset, want, got)
			}
		}
	}
}

func TestAStrayByteLeavesTheRestOfUTF8(t *testing.T) {
	d := mustRead(t, "a.diff", []byte("+ Zürich — 5 €\n- caf\xe9\n"))
	if d.Text != "+ Zürich — 5 €\n- caf\ufffd\n" || d.Note == "" {
		t.Errorf("it reads as %q, with the note %q", d.Text, d.Note)
	}
}

func TestContentDecidesWhatAFileIs(t *testing.T) {
	for name, data := range map[string][]byte{
		"health.csv":   []byte("BMI,age\nmarmalade,3\n"),
		"App.vue":      []byte("<script>marmalade</script>"),
		"download":     documenttest.Word("marmalade"),
		"misnamed.doc": documenttest.PDF(documenttest.Line(50, 700, "marmalade")),
	} {
		if d := mustRead(t, name, data); !strings.Contains(d.Text, "marmalade") || !bytes.Equal(d.File.Data, data) || d.Tokens == 0 {
			t.Errorf("%s reads as %q, in %d tokens", name, d.Text, d.Tokens)
		}
	}
}

func TestWhatCannotBeReadHasItsCause(t *testing.T) {
	word, pdf := documenttest.Word("marmalade"), documenttest.PDF(documenttest.Line(50, 700, "marmalade"))
	cut := documenttest.WordParts("<w:p>")
	locked := documenttest.Parts{"content.xml": "\x01", "META-INF/manifest.xml": "<manifest><manifest:encryption-data/></manifest>"}
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"half.docx", word[:len(word)/2], "half.docx is damaged"},
		{"cut.docx", cut.Zip(), "cut.docx is damaged"},
		{"none.docx", nil, "none.docx is empty"},
		{"page.pdf", []byte("<html>"), "page.pdf is damaged"},
		{"empty.docx", documenttest.Word(" "), "empty.docx has no text"},
		{"half.pdf", pdf[:len(pdf)/2], "half.pdf is damaged"},
		{"half.png", documenttest.PNG(50, 50)[:60], "half.png is damaged"},
		{"locked.odt", locked.Zip(), "locked.odt is locked"},
		{"locked.xlsx", append([]byte(compoundFile), encoded(t, "utf-16le", "EncryptedPackage")...), "locked.xlsx is locked"},
		{"old.doc", []byte(compoundFile), "save it as .docx"},
		{"photo.heic", []byte("\x00\x00\x00\x18ftypheic"), "save it as JPEG"},
		{"big.txt", make([]byte, agent.MaxFile+1), "limit of 20 MiB"},
	} {
		_, err := Read(t.Context(), c.name, c.data, nil)
		failsWith(t, err, c.want)
	}
	_, err := Open(t.Context(), t.TempDir(), nil)
	failsWith(t, err, "is a folder")
}

func TestCheckGoesByWhatTheAgentTakes(t *testing.T) {
	scan := mustRead(t, "scan.pdf", documenttest.PDF(documenttest.Scan))
	picture := mustRead(t, "a.png", documenttest.PNG(4, 4))
	program := mustRead(t, "a.bin", []byte("\x7fELF\x02\x01\x01\x00\x00\x00"))
	archive := mustRead(t, "a.zip", documenttest.Parts{"a.txt": "a"}.Zip())
	for _, c := range []struct {
		d    Document
		can  agent.Abilities
		want string
	}{
		{scan, agent.Abilities{PDFs: true}, "as with a scan"},
		{picture, agent.Abilities{Images: true}, "sees none"},
		{program, agent.Abilities{Files: true}, "is not text"},
		{archive, agent.Abilities{Files: true}, "is not text"},
	} {
		if err := c.d.Check(c.can); err != nil {
			t.Error(err)
		}
		failsWith(t, c.d.Check(agent.Abilities{Images: !c.can.Images, PDFs: !c.can.PDFs, Files: !c.can.Files}), c.want)
	}
}

func TestProgressCountsPages(t *testing.T) {
	path := filepath.Join(t.TempDir(), "three.pdf")
	page := documenttest.Line(50, 700, "marmalade")
	if err := os.WriteFile(path, documenttest.PDF(page, page, page), 0o600); err != nil {
		t.Fatal(err)
	}
	var told []string
	_, err := Open(t.Context(), path, func(done, total int) { told = append(told, fmt.Sprint(done, "/", total)) })
	if err != nil || !slices.Equal(told, []string{"1/3", "2/3", "3/3"}) {
		t.Errorf("progress was %v, and the error %v", told, err)
	}
}

// endlessPDF maps all the codes of a font 10,000 times, which takes minutes.
func endlessPDF() []byte {
	ranges := strings.Repeat("<0000> <ffff> <0041> ", 10_000) + "endbfrange"
	return documenttest.PDFWith("/Font << /F1 << /ToUnicode 3 0 R >> >>", []string{documenttest.Stream("", ranges)}, line(0, 0, "a"))
}

func TestAReaderThatRunsAwayIsEnded(t *testing.T) {
	_, err := convertInChild(t.Context(), job{pdfFormat, endlessPDF(), limits{50 * time.Millisecond, 1 << 30}}, nil)
	failsWith(t, err, "takes longer than the limit of 50ms")

	wide := documenttest.WordParts(strings.Repeat("<w:p/>", 500_000)).Zip()
	_, err = convertInChild(t.Context(), job{zipFormat, wide, limits{time.Minute, 16 << 20}}, nil)
	failsWith(t, err, "more than the limit of 16 MiB of memory")

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Read(ctx, "endless.pdf", endlessPDF(), nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("after the context ended: %v", err)
	}
}

func TestLimitsAreNamed(t *testing.T) {
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	if _, err := w.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", UncompressedSize64: maxUnpacked + 1}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	_, err := convert(zipFormat, bomb.Bytes(), noProgress)
	failsWith(t, err, "unpacks to more than the limit of 256 MiB")

	_, err = convert(pdfFormat, documenttest.PDF(make([]string, maxPages+1)...), noProgress)
	failsWith(t, err, "limit of 5000 pages")

	repeated := `<table:table-row table:number-rows-repeated="2000000000"><table:table-cell table:number-columns-repeated="9"><text:p>` +
		strings.Repeat("x", 5000) + `</text:p></table:table-cell></table:table-row>`
	_, err = convert(zipFormat, openDocument("spreadsheet", "<table:table>"+repeated+"</table:table>"), noProgress)
	failsWith(t, err, "more text than the limit of 20 MiB")

	_, err = convert(zipFormat, documenttest.WordParts(strings.Repeat("<w:sdt>", 1000)+strings.Repeat("</w:sdt>", 1000)).Zip(), noProgress)
	failsWith(t, err, "is damaged")
}

func TestTokensGrowWithDenserText(t *testing.T) {
	prose := Tokens("The quick brown fox jumps over the lazy dog.") // common tokenizers make 10 of it
	if prose < 8 || prose > 12 {
		t.Errorf("a sentence has %d tokens", prose)
	}
	if digits := Tokens(strings.Repeat("1,", 22)); digits < 2*prose {
		t.Errorf("as many digits and commas have %d", digits)
	}
}
