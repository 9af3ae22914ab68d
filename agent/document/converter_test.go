package document

import (
	"bytes"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/document/documenttest"
)

func TestOnlyAPDFWithPagesWithoutTextGoesWhole(t *testing.T) {
	text := agent.File{Name: "text.pdf", Blob: "1", Data: documenttest.PDF(line(50, 700, "marmalade"))}
	mixed := agent.File{Name: "mixed.pdf", Blob: "2", Data: documenttest.PDF(line(50, 700, "marmalade"), documenttest.Scan)}
	var c Converter
	for _, takesPDFs := range []bool{false, true} {
		turn, err := c.Turn(t.Context(), agent.Turn{Files: []agent.File{text, mixed}}, agent.Abilities{Images: true, PDFs: takesPDFs})
		if err != nil {
			t.Fatal(err)
		}
		isWhole := turn.Files[1].MediaType == "application/pdf" && bytes.Equal(turn.Files[1].Data, mixed.Data)
		if !turn.Files[0].IsText() || isWhole != takesPDFs || turn.Files[1].IsText() == isWhole {
			t.Errorf("PDFs %v: they go as %s and %s", takesPDFs, turn.Files[0].MediaType, turn.Files[1].MediaType)
		}
	}
}

// Earlier versions stored each file as it came, with the type that its first bytes suggested.
func TestFilesStoredUnconvertedStillGo(t *testing.T) {
	earlier := agent.Turn{Files: []agent.File{
		{Name: "a.docx", MediaType: "application/zip", Data: documenttest.Word("marmalade")},
		{Name: "b.csv", MediaType: "text/plain; charset=utf-8", Data: encoded(t, "windows-1252", "Röstkaffee;4,50 €")},
		{Name: "c.pdf", MediaType: "application/pdf", Data: []byte("%PDF-1.4 and no more")},
		{Name: "d.jpg", MediaType: "image/jpeg", Data: photo(t)},
	}}
	turn, err := new(Converter).Turn(t.Context(), agent.Turn{Earlier: earlier.Conversation}, agent.Abilities{Images: true})
	if err != nil {
		t.Fatal(err)
	}
	messages, err := turn.Earlier()
	text, files := messages[0].Spoken()
	for _, want := range []string{"marmalade", "Röstkaffee;4,50 €", "[The file c.pdf was attached here.]"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q lacks %q", text, want)
		}
	}
	if err != nil || len(files) != 1 || !isFitted(files[0].Data) {
		t.Errorf("%d other files go, and the error is %v", len(files), err)
	}
}

func TestATextOnlyProtocolGetsDocumentsInThePrompt(t *testing.T) {
	var c Converter
	turn, err := c.Turn(t.Context(), agent.Turn{Prompt: "Sum up", Files: []agent.File{{Name: "a.docx", Data: documenttest.Word("marmalade")}}}, agent.Abilities{})
	if want := "Sum up\n\n<file name=\"a.docx\">\nmarmalade\n</file>"; err != nil || turn.Prompt != want || turn.Files != nil {
		t.Errorf("the prompt is %q, with %d files: %v", turn.Prompt, len(turn.Files), err)
	}
	_, err = c.Turn(t.Context(), agent.Turn{Files: []agent.File{{Name: "a.png", MediaType: pngType, Data: documenttest.PNG(1, 1)}}}, agent.Abilities{})
	failsWith(t, err, "The prompt was not sent: a.png is a picture")
}
