// Package export writes a stored conversation as a document, and the whole store as a backup.
package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"agentdesk/storage"
)

// A Format is a kind of document.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	JSON     Format = "json"
	HTML     Format = "html"
)

// Write exports one conversation, with an unfinished answer as far as it is stored.
func Write(w io.Writer, store *storage.Store, id string, format Format) error {
	whole, err := store.Whole(id)
	if err != nil {
		return err
	}
	for _, f := range whole.Files() {
		if format == JSON || format == HTML {
			if *f, err = store.WithData(id, *f); err != nil {
				return err
			}
		}
	}
	doc, out := documentOf(whole), bufio.NewWriterSize(w, 64<<10)
	switch format {
	case Markdown:
		writeMarkdown(out, doc)
	case JSON:
		err = writeJSON(out, doc)
	case HTML:
		err = page().Execute(out, doc)
	default:
		err = fmt.Errorf("there is no format %q; choose %s, %s or %s", format, Markdown, JSON, HTML)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
