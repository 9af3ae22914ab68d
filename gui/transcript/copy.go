package transcript

import (
	"strconv"
	"strings"

	"agentdesk/agent/markdown"
)

// Selection returns the selected text as it reads on screen. Folded code is whole in it.
func (v *View) Selection() string {
	start, end, ok := v.selected()
	if !ok {
		return ""
	}
	out := copier{content: &v.content, start: start, end: end}
	for i := start.message; i <= end.message; i++ {
		for j, p := range v.content.peek(i).parts {
			if first := (position{message: i, part: j}); !p.hidden && first.compare(end) <= 0 {
				out.part(p, first)
			}
		}
	}
	return out.String()
}

// A copier joins the text of the blocks between two positions.
type copier struct {
	strings.Builder
	content    *content
	start, end position
	begun      bool
	owed       string // the white space before the next text
}

func (c *copier) part(p *part, at position) {
	p.readAll()
	c.owed = "\n\n"
	for ; at.block < p.len() && at.compare(c.end) <= 0; at.block++ {
		if at.compare(c.start.at(0)) >= 0 && c.content.closedDetails(p, at.block) == nil {
			c.block(p, at)
		}
	}
}

func (c *copier) block(p *part, at position) {
	b, inBody := p.body(at.block)
	if b.Kind == markdown.CodeEnd {
		return
	}
	if inBody {
		c.owe(p, at.block-1)
	}
	text := p.text(at.block)
	from, to := within(at, text, c.start, c.end)
	if blankLine := b.Join == markdown.NextLine && text == ""; from == to && !blankLine {
		return
	}
	if c.begun {
		c.WriteString(c.owed)
	}
	c.begun, c.owed = true, ""
	if from == 0 && c.start.at(0) != c.end.at(0) {
		c.WriteString(markers(&p.doc, b.In, at.block-1))
	}
	if inBody && p.item.Kind == Markdown {
		c.WriteString(p.doc.Content(b).Copied(from, to))
	} else {
		c.WriteString(text[from:to])
	}
}

// owe notes the break before a block of p's document.
func (c *copier) owe(p *part, index int) {
	space := p.doc.Break(index)
	if p.item.Kind == Output { // a terminal's returns are no part of the text
		space = strings.TrimPrefix(space, "\r")
	}
	if len(space) > len(c.owed) {
		c.owed = space
	}
}

// markers writes out those of the items and footnotes that start with the block at index, which lies in in.
func markers(doc *markdown.Document, in *markdown.Container, index int) string {
	text, starts := "", false
	for ; in != nil; in = in.Parent {
		switch sign := markerText(doc, in); {
		case in.First == index && sign != "":
			text, starts = sign+taskText(in)+text, true
		case starts:
			text = strings.Repeat(" ", len(sign)) + text
		}
	}
	return text
}

func markerText(doc *markdown.Document, c *markdown.Container) string {
	switch {
	case c.IsFootnote():
		return "[" + doc.FootnoteNumber(c) + "] "
	case c.IsNumbered():
		return strconv.Itoa(c.Number) + ". "
	case c.IsItem():
		return "- "
	}
	return ""
}

func taskText(item *markdown.Container) string {
	switch {
	case item.Done:
		return "[x] "
	case item.Task:
		return "[ ] "
	}
	return ""
}
