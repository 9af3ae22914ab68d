// Package export writes a stored conversation as a document.
package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"agentdesk/agent"
	"agentdesk/storage"
)

// A Format is a kind of document.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	JSON     Format = "json"
)

// version is that of the JSON document.
const version = 1

// A Document is a conversation as JSON. It holds no secret and no server's handle.
type Document struct {
	Version int `json:"agentdesk"`
	storage.Conversation
	Messages []Message `json:"messages"`
	// Queued are prompts that were typed but have not been sent.
	Queued []string `json:"queued,omitempty"`
}

// A Message also has its text in one piece, for programs that need no more.
type Message struct {
	agent.Message
	Text string `json:"text"`
}

// Write exports one conversation, with an unfinished answer as far as it is stored.
func Write(w io.Writer, store *storage.Store, id string, format Format) error {
	doc, err := read(store, id)
	if err != nil {
		return err
	}
	// Written in one piece, so that a writer that filters text never sees half a character.
	out := new(bytes.Buffer)
	switch format {
	case Markdown:
		writeMarkdown(out, doc)
	case JSON:
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(doc); err != nil {
			return err
		}
	default:
		return fmt.Errorf("there is no format %q; choose %s or %s", format, Markdown, JSON)
	}
	_, err = out.WriteTo(w)
	return err
}

func read(store *storage.Store, id string) (Document, error) {
	state, err := store.Since(id, storage.Newest)
	if err != nil {
		return Document{}, err
	}
	messages, err := store.Transcript(id)
	doc := Document{Version: version, Conversation: state.Conversation, Messages: make([]Message, len(messages))}
	for i, m := range messages {
		doc.Messages[i] = Message{m, m.Text()}
	}
	for _, q := range state.Queued {
		if q.Prompt != "" {
			doc.Queued = append(doc.Queued, q.Prompt)
		}
	}
	return doc, err
}
