// Package document reads the files that people attach, so that any model can be given them. Documents
// become text, and pictures are turned upright and scaled.
//
// A face calls [Open] to show what will be sent, and to refuse what cannot be. The store keeps a document's
// own bytes, and the host has a [Converter] make the text again for each agent.
package document

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"

	"agentdesk/agent"
)

// Limits on one file, beside agent.MaxFile. docs/reference/limits.md lists them.
const (
	maxUnpacked = 256 << 20
	maxText     = agent.MaxFile
	maxPages    = 5000
	// maxWholePages is the most pages that model services take in a PDF.
	maxWholePages = 100
)

const plainText = "text/plain"

// A Document is a file that has been read.
type Document struct {
	// File is what to attach to a prompt. Plain text has become UTF-8, and a picture has been fitted.
	// Any other file keeps its bytes.
	File agent.File
	// Text is what a model is given. A picture has none.
	Text string
	// Tokens is a rough count of what the file takes of a model's context.
	Tokens int
	// Note is a sentence on what may be missing from Text or wrong in it. Most files have none.
	Note string

	format format
	// pages and unread count a PDF's pages, and those among them that have something other than readable text.
	pages, unread int
}

// Progress is told how many of a file's pages, sheets or slides have been read.
type Progress func(done, total int)

// Open reads the file at path, as [Read] does.
func Open(ctx context.Context, path string, progress Progress) (Document, error) {
	data, err := Load(path)
	if err != nil {
		return Document{}, err
	}
	return Read(ctx, filepath.Base(path), data, progress)
}

// Read reads a file's content. Its errors name the file and the cause, in words for the person who chose it.
// Whether an agent can be sent the result is for [Document.Check] to say. progress may be nil.
func Read(ctx context.Context, name string, data []byte, progress Progress) (Document, error) {
	d, err := read(ctx, name, data, progress)
	if ctx.Err() != nil {
		return Document{}, context.Cause(ctx)
	}
	if err != nil {
		return Document{}, fmt.Errorf("%s %w", name, err)
	}
	d.File.Name, d.File.Size = name, int64(len(d.File.Data))
	return d, nil
}

func read(ctx context.Context, name string, data []byte, progress Progress) (Document, error) {
	if len(data) > agent.MaxFile {
		return Document{}, errTooLarge
	}
	format, err := formatOf(name, data)
	if err != nil {
		return Document{}, err
	}
	if format == textFormat {
		return readPlain(data)
	}
	c, err := convertInChild(ctx, job{Format: format, Data: data, Limits: defaultLimits}, progress)
	if err != nil {
		return Document{}, err
	}
	d := Document{File: agent.File{MediaType: c.MediaType, Data: data}, Text: c.Text, Tokens: Tokens(c.Text), Note: c.Note,
		format: format, pages: c.Pages, unread: c.Unread}
	switch {
	case format == pictureFormat:
		d.File.Data, d.Tokens = c.Picture, pictureTokens(c.Size)
	case c.MediaType == zipType:
		d.format = otherFormat
	}
	return d, nil
}

// readPlain reads a file that is in none of the known formats: text, or else something to be sent as it is.
func readPlain(data []byte) (Document, error) {
	text, note, isText := Decode(data)
	if !isText {
		return Document{File: agent.File{MediaType: http.DetectContentType(data), Data: data}, format: otherFormat}, nil
	}
	if len(text) > maxText {
		return Document{}, errTooMuchText
	}
	d := Document{File: agent.File{MediaType: plainText, Data: []byte(text)}, Text: text, Tokens: Tokens(text), Note: note, format: textFormat}
	if text == "" {
		d.Note = "It is empty."
	}
	return d, nil
}

// Check returns the reason, if any, why an agent with these abilities cannot be sent the document.
func (d Document) Check(can agent.Abilities) error {
	name := d.File.Name
	switch {
	case d.format == otherFormat && !can.Files:
		return fmt.Errorf("%s is not text, a document or a picture", name)
	case d.format == pdfFormat && d.Text == "" && !d.goesWhole(can):
		return fmt.Errorf("%s has no text that can be read, as with a scan; run it through text recognition (OCR), or attach its pages as pictures", name)
	}
	return can.Takes(d.File)
}

// goesWhole reports whether the agent gets a PDF itself. That costs more than its text, so it is kept for
// those whose text would leave pages out.
func (d Document) goesWhole(can agent.Abilities) bool {
	return can.PDFs && d.unread > 0 && d.pages <= maxWholePages
}

// Caveat is Note, as it holds for an agent with these abilities.
func (d Document) Caveat(can agent.Abilities) string {
	if d.goesWhole(can) {
		return "It has pages without text, so it goes whole."
	}
	return d.Note
}

// sent is the file as a backend gets it.
func (d Document) sent(can agent.Abilities) agent.File {
	if d.format == pictureFormat || d.format == otherFormat || d.goesWhole(can) {
		return d.File
	}
	text := cmp.Or(d.Text, "\n") // a file without Data would count as one whose content is lost
	return agent.File{Name: d.File.Name, MediaType: plainText, Size: int64(len(text)), Data: []byte(text)}
}
