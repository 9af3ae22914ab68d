package turns

import (
	"cmp"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/markdown"
	"agentdesk/gui/kit"
)

// longestSpoken is how many bytes of an answer are read out unasked. That is about two minutes.
const longestSpoken = 2000

// SpokenEnding says in a few words how an answer has ended.
func SpokenEnding(m agent.Message) string {
	switch {
	case m.Failure != nil:
		return "Error: " + m.Failure.Heading()
	case m.State != agent.Done:
		return kit.Capitalized(cmp.Or(m.State, agent.Failed).Words())
	}
	return "Answer finished"
}

// Spoken is what a screen reader says of an answer that has ended: what went wrong, or else its last text, without
// markup. Code and tables are only named, since they are better read line by line.
func Spoken(m agent.Message) string {
	if m.Failure != nil {
		return SpokenEnding(m) + ". " + Gist(m.Explanation())
	}
	for _, p := range slices.Backward(m.Parts) {
		if m.State == agent.Done && p.Kind == agent.Text && strings.TrimSpace(p.Text) != "" {
			return "Answer: " + spokenText(p.Text)
		}
	}
	return SpokenEnding(m)
}

func spokenText(source string) string {
	const more = "The rest is in the conversation."
	var doc markdown.Document
	doc.Update(source, false)
	var out strings.Builder
	for i := range doc.Len() {
		var text string
		switch b := doc.Block(i); {
		case b.Kind == markdown.CodeStart:
			text = strings.TrimSpace(doc.Listing(b).Language + " code block.")
		case b.Kind == markdown.TableHeader:
			text = "Table."
		case b.Kind < markdown.CodeStart:
			text = doc.Content(b).Plain
		}
		if room := max(longestSpoken-out.Len(), 0); len(text) > room {
			lastSpace := strings.LastIndexByte(text[:room], ' ')
			if lastSpace < 0 { // some scripts have none
				lastSpace = room
			}
			return out.String() + strings.ToValidUTF8(text[:lastSpace], "") + "\n" + more
		}
		if text != "" {
			out.WriteString(text + "\n")
		}
	}
	return strings.TrimSpace(out.String())
}
