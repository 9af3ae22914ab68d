package agent

import (
	"cmp"
	"encoding/json"
	"strings"
)

// A Connection is a service that the agent may use once the user has signed in to it.
type Connection struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	URL      string   `json:"url,omitempty"`  // where the user signs in
	Progress Progress `json:"progress"`       // Pending, Completed or Errored
	Note     string   `json:"note,omitempty"` // what the agent says of the result
}

// Summary says how the connection stands.
func (c Connection) Summary() string {
	switch c.Progress {
	case Completed:
		return "Connected to " + c.Name
	case Errored:
		return "Could not connect to " + c.Name
	}
	return "The agent asks you to connect " + c.Name
}

// A Source is a page or a document that an answer cites.
type Source struct {
	Title    string `json:"title,omitempty"`
	URL      string `json:"url,omitempty"`
	Filename string `json:"filename,omitempty"`
}

// Label is the best name that the source has.
func (s Source) Label() string { return cmp.Or(s.Title, s.Filename, s.URL, "untitled") }

// A Datum is a named value that the agent sends for apps of its own.
type Datum struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value,omitempty"`
}

// A Card is structured content, with controls that answer the agent.
type Card struct {
	Title    string    `json:"title,omitempty"`
	Subtitle string    `json:"subtitle,omitempty"`
	Elements []Element `json:"elements,omitempty"`
}

// An ElementKind says what an Element is, and which of its fields are set.
type ElementKind string

// The kinds of element.
const (
	TextElement     ElementKind = "text"     // Text, which is Markdown, in Style
	ImageElement    ElementKind = "image"    // URL, and Text in its place
	LinkElement     ElementKind = "link"     // URL, labelled Text
	DividerElement  ElementKind = "divider"  // a rule
	FieldsElement   ElementKind = "fields"   // Rows of a label and a value
	TableElement    ElementKind = "table"    // Rows, of which the first is the header, and Align
	ControlsElement ElementKind = "controls" // Controls, side by side
)

// An Element is one block of a card.
type Element struct {
	Kind     ElementKind `json:"type"`
	Text     string      `json:"text,omitempty"`
	Style    Style       `json:"style,omitempty"`
	URL      string      `json:"url,omitempty"`
	Rows     [][]string  `json:"rows,omitempty"`
	Align    []string    `json:"align,omitempty"` // of each column: left, center or right
	Controls []Control   `json:"controls,omitempty"`
}

// A Style sets a text or a button apart.
type Style string

// The styles.
const (
	Bold    Style = "bold"
	Muted   Style = "muted"
	Primary Style = "primary"
	Danger  Style = "danger"
)

// A Control is a link if it has a URL, a select if it has Options, and otherwise a button.
type Control struct {
	ID       string        `json:"id,omitempty"`
	Label    string        `json:"label"`
	Value    string        `json:"value,omitempty"` // what a button sends, or the ID of the option that a select starts on
	Style    Style         `json:"style,omitempty"`
	Disabled bool          `json:"disabled,omitempty"`
	URL      string        `json:"url,omitempty"`
	Options  []ChoiceValue `json:"options,omitempty"`
}

// Plain words a connection, a card, a source or a datum as plain text, with every address in
// full. It is empty for any other part.
func (p Part) Plain() string {
	switch {
	case p.Connection != nil && p.Connection.Progress == Pending:
		return joined(": ", p.Connection.Summary(), p.Connection.URL)
	case p.Connection != nil:
		return joined(": ", p.Connection.Summary(), p.Connection.Note)
	case p.Source != nil:
		return "Source: " + joined(" ", p.Source.Title, p.Source.Filename, p.Source.URL)
	case p.Datum != nil:
		return joined(": ", p.Datum.Name, string(p.Datum.Value))
	case p.Card != nil:
		lines := []string{p.Card.Title, p.Card.Subtitle}
		for _, e := range p.Card.Elements {
			lines = append(lines, e.plain())
		}
		return joined("\n", lines...)
	}
	return ""
}

func (e Element) plain() string {
	var pieces []string
	switch e.Kind {
	case ImageElement:
		return joined(" ", "Image:", e.Text, e.URL)
	case DividerElement:
		return "---"
	case FieldsElement:
		for _, row := range e.Rows {
			pieces = append(pieces, strings.Join(row, ": "))
		}
	case TableElement:
		for _, row := range e.Rows {
			pieces = append(pieces, strings.Join(row, " | "))
		}
	case ControlsElement:
		for _, c := range e.Controls {
			var options []string
			for _, o := range c.Options {
				options = append(options, o.Label)
			}
			pieces = append(pieces, "["+joined(": ", c.Label, c.URL, strings.Join(options, " / "))+"]")
		}
		return strings.Join(pieces, " ")
	default:
		return joined(" ", e.Text, e.URL)
	}
	return joined("\n", pieces...)
}

// joined leaves out the pieces that are empty.
func joined(separator string, pieces ...string) string {
	var b strings.Builder
	for _, piece := range pieces {
		if piece != "" && b.Len() > 0 {
			b.WriteString(separator)
		}
		b.WriteString(piece)
	}
	return b.String()
}
