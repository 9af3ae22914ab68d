package turns

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/markdown"
	"agentdesk/agent/pattern"
	"agentdesk/gui/transcript"
)

// rich words the parts that are more than text and tools.
func (m *Mapper) rich(p agent.Part) (item transcript.Item, shown bool) {
	switch {
	case p.File != nil:
		return m.file(*p.File), true
	case p.Connection != nil:
		return m.connection(*p.Connection), true
	case p.Card != nil:
		return m.card(p.Card, p.Origin), true
	case p.Source != nil:
		return transcript.Item{Kind: transcript.Markdown, Text: "Source: " + link(p.Source.Label(), p.Source.URL)}, true
	case p.Datum != nil:
		return transcript.Item{Kind: transcript.Fold, Tone: transcript.Muted, Title: "Data", Subject: Gist(p.Datum.Name),
			Children: []transcript.Item{data("Value", string(p.Datum.Value))}}, true
	}
	return item, false
}

func (m *Mapper) file(f agent.File) transcript.Item {
	item := transcript.Item{Kind: transcript.File, Title: Gist(f.Name), Note: "not included"}
	if f.IsEmpty() {
		item.Note = "empty"
	}
	if _, openable := markdown.Openable(f.URL); f.Blob == "" && f.Data == nil && !openable {
		return item
	}
	item.Note = humanize.IBytes(uint64(max(f.Size, 0)))
	if f.Blob == "" && f.Data == nil {
		item.Note = Gist(f.URL)
	} else if f.IsImage() && f.Blob != "" {
		item.Image = m.Thumbnail(f)
		if m.Enlarge != nil {
			item.Enlarge = func() { m.Enlarge(f) }
		}
	}
	item.Actions = []transcript.Action{{Label: "Save as…", Do: func() { m.Save(f) }}}
	return item
}

func (m *Mapper) connection(c agent.Connection) transcript.Item {
	item := transcript.Item{Kind: transcript.Notice, Title: Gist(c.Summary()), Text: c.Note}
	item.Tone = StepSign(c.Progress).Tone
	if c.Progress == agent.Pending {
		item.Tone, item.Subject = transcript.Waiting, transcript.Describe(c.URL)
		item.Actions = []transcript.Action{{Label: "Connect…", Primary: true, Do: func() { m.Open(c.URL) }}}
	}
	return item
}

func (m *Mapper) card(c *agent.Card, origin string) transcript.Item {
	item := transcript.Item{Kind: transcript.Markdown, Text: strings.TrimSpace(wrapped("### ", c.Title, "\n") + literal(c.Subtitle))}
	for i, e := range c.Elements {
		child := transcript.Item{Key: "element " + strconv.Itoa(i), Kind: transcript.Markdown, Text: markdownOf(e)}
		if e.Kind == agent.ControlsElement {
			child.Kind = transcript.Notice
		}
		for _, control := range e.Controls {
			child.Actions = append(child.Actions, m.control(control, origin))
		}
		item.Children = append(item.Children, child)
	}
	return item
}

func (m *Mapper) control(c agent.Control, origin string) transcript.Action {
	action := transcript.Action{Label: Gist(c.Label), Primary: c.Style == agent.Primary && !c.Disabled, Do: func() { m.Use(origin, c) }}
	switch {
	case c.Disabled:
		action.Do = nil
	case c.URL != "":
		host, _, _ := strings.Cut(strings.TrimPrefix(transcript.Describe(c.URL), "https://"), "/")
		action.Label, action.Do = action.Label+" ("+host+")", func() { m.Open(c.URL) }
	case len(c.Options) > 0:
		action.Label += " ▾"
	}
	return action
}

// markdownOf leaves links, images and tables to the transcript, with its rules for what is fetched and opened.
func markdownOf(e agent.Element) string {
	var lines []string
	switch e.Kind {
	case agent.TextElement:
		if e.Style == agent.Bold {
			return wrapped("**", e.Text, "**")
		}
		return e.Text
	case agent.ImageElement:
		return "!" + link(e.Text, e.URL)
	case agent.LinkElement:
		return link(cmp.Or(e.Text, e.URL), e.URL)
	case agent.DividerElement:
		return "---"
	case agent.FieldsElement:
		for _, row := range e.Rows {
			if len(row) == 2 {
				lines = append(lines, wrapped("**", row[0], "** ")+literal(row[1])+"  ")
			}
		}
	case agent.TableElement:
		return table(e)
	}
	return strings.Join(lines, "\n")
}

func table(e agent.Element) string {
	columns := 0
	for _, row := range e.Rows {
		columns = max(columns, len(row))
	}
	var b strings.Builder
	for i, row := range e.Rows {
		for _, cell := range append(slices.Clone(row), make([]string, columns-len(row))...) {
			b.WriteString("| " + literal(cell) + " ")
		}
		b.WriteString("|\n")
		if i > 0 {
			continue
		}
		for _, align := range append(slices.Clone(e.Align), make([]string, columns)...)[:columns] {
			b.WriteString(cmp.Or(map[string]string{"center": "|:-:", "right": "|--:"}[align], "|---"))
		}
		b.WriteString("|\n")
	}
	return b.String()
}

var punctuation = pattern.Lazy("[!-'*+<=>@\\[-`{-~]|^-")

// literal is text as Markdown that shows it unchanged, on one line.
func literal(text string) string {
	escaped := punctuation().ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
	return strings.ReplaceAll(escaped, `\[`, "&#91;") // an escaped bracket can open a formula
}

func wrapped(before, text, after string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return before + literal(text) + after
}

func link(label, address string) string {
	if address == "" {
		return literal(label)
	}
	return "[" + literal(label) + "](<" + strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C", "\n", "", "\r", "").Replace(address) + ">)"
}
