package agent

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Spoken is a prompt as a model is given it: its text with the text files quoted in it, and its
// other files. A file is only named if its content is not held, as in an imported conversation,
// or if the agent refused the prompt, which would otherwise fail every later turn too.
func (m Message) Spoken() (text string, files []File) {
	var texts []string
	if text := m.Text(); text != "" {
		texts = append(texts, text)
	}
	for _, f := range m.Files() {
		switch {
		case f.Data == nil || m.Refused():
			texts = append(texts, f.Mention())
		case f.IsText():
			texts = append(texts, f.Quoted())
		default:
			files = append(files, f)
		}
	}
	return strings.Join(texts, Paragraph), files
}

// WasSpokenAs reports whether text is this prompt with its files quoted in it, as a server that takes only
// text hands it back.
func (m Message) WasSpokenAs(text string) bool {
	rest, found := strings.CutPrefix(text, m.Text())
	files := m.Files()
	if !found || m.Role != User || len(files) == 0 {
		return false
	}
	rest = strings.TrimPrefix(rest, Paragraph)
	return strings.HasPrefix(rest, files[0].openingTag()) || strings.HasPrefix(rest, files[0].mentionStart())
}

// Refused reports whether the agent turned the prompt down for what it holds.
func (m Message) Refused() bool {
	return m.Failure != nil && m.State != OverBudget && (m.Failure.Cause == Own || m.Failure.Cause == Limit)
}

// RefusesPrompt reports whether m is an answer that holds a refusal, and at most some notes.
func (m Message) RefusesPrompt() bool {
	return m.Role == Assistant && m.Refused() && len(m.Rounds()) == 0
}

// AnsweredBy returns the prompt with its answer's refusal, which is stored with it only if no answer is kept.
func (m Message) AnsweredBy(answer Message) Message {
	if m.Role == User && answer.RefusesPrompt() {
		m.Failure = answer.Failure
	}
	return m
}

// LeftOut tells the user which files of a refused prompt later turns go without. It is empty for any other message.
func (m Message) LeftOut() string {
	var names []string
	for _, f := range m.Files() {
		names = append(names, f.Name)
	}
	if m.Role != User || !m.Refused() || names == nil {
		return ""
	}
	return "Later turns go without " + english.WordSeries(names, "and") + "."
}

// Explanation is the text of the message's Failure, and what follows from it for its files.
func (m Message) Explanation() string {
	return strings.TrimSpace(m.Failure.Text + " " + m.LeftOut())
}

// BareType is the file's media type without parameters.
func (f File) BareType() string {
	bare, _, _ := strings.Cut(f.MediaType, ";")
	return cmp.Or(bare, "application/octet-stream")
}

// Mention stands in a prompt for a file that is not sent, or has nothing to send.
func (f File) Mention() string {
	if f.IsEmpty() {
		return f.mentionStart() + " It is empty.]"
	}
	return f.mentionStart() + "]"
}

func (f File) mentionStart() string { return "[The file " + f.Name + " was attached here." }

// Quoted is a text file as part of a prompt.
func (f File) Quoted() string { return fmt.Sprintf("%s\n%s\n</file>", f.openingTag(), f.Data) }

func (f File) openingTag() string { return fmt.Sprintf("<file name=%q>", f.Name) }

// Conversation is Earlier, followed by the prompt.
func (t Turn) Conversation() (messages []Message, err error) {
	if t.Earlier != nil {
		messages, err = t.Earlier()
	}
	messages = append(messages, t.Message())
	for i, next := range messages[1:] {
		messages[i] = messages[i].AnsweredBy(next)
	}
	return messages, err
}

// Message is the prompt with its files.
func (t Turn) Message() Message {
	prompt := Message{ID: cmp.Or(t.PromptID, t.RunID), Role: User, Parts: []Part{{Kind: Text, Text: t.Prompt}}}
	for _, f := range t.Files {
		prompt.Parts = append(prompt.Parts, Part{Kind: Attached, File: &f})
	}
	return prompt
}
