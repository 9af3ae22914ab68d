package agent

import (
	"fmt"
	"slices"
	"strings"
)

// maxRecap is how many bytes of a conversation a recap holds: some 75,000 tokens.
const maxRecap = 300 << 10

// Recap puts before a prompt what was said earlier, for an agent that keeps its own history and lacks
// that. Of a long conversation it has the end. A command gets none, so the next prompt must.
func Recap(earlier []Message, prompt string) string {
	if IsCommand(prompt) {
		return prompt
	}
	var turns []string
	left := maxRecap
	for _, m := range slices.Backward(earlier) {
		text := m.recapText()
		if keepEnd(&text, &left) > 0 {
			turns = append(turns, fmt.Sprintf("[%s, the end of it; all before is left out]\n%s\n\n", m.Role, text))
			break
		}
		if text != "" {
			turns = append(turns, fmt.Sprintf("[%s]\n%s\n\n", m.Role, text))
		}
	}
	if turns == nil {
		return prompt
	}
	slices.Reverse(turns)
	return "This continues a conversation that you have no record of. It went as follows.\n\n" + strings.Join(turns, "") + "[user, now]\n" + prompt
}

// recapText is a message's text, after a line for each command and edit in it.
func (m Message) recapText() string {
	var b strings.Builder
	for _, p := range m.Parts {
		if c := p.Tool; c != nil && (c.Kind == CommandCall || c.Kind == EditCall) {
			fmt.Fprintf(&b, "(%s, %s: %s)\n", c.Kind, c.Progress, c.Subject)
		}
	}
	text, files := m.Spoken()
	b.WriteString(text)
	for _, f := range files {
		b.WriteString("\n" + f.Mention())
	}
	return b.String()
}
