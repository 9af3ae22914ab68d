package chat

import (
	"strings"
	"testing"

	"agentdesk/agent"
)

func TestOnlyMuchNewTextIsTooFastToRead(t *testing.T) {
	answer := func(lengths ...int) *agent.Message {
		m := &agent.Message{}
		for _, n := range lengths {
			m.Parts = append(m.Parts, agent.Part{Kind: agent.Text, Text: strings.Repeat("a", n)})
		}
		return m
	}
	for name, c := range map[string]struct {
		before, now *agent.Message
		want        bool
	}{
		"a few words in a long answer": {answer(50_000), answer(50_030), false},
		"a short new part":             {answer(50_000), answer(50_000, 30), false},
		"an answer with no parts yet":  {nil, answer(), false},
		"an answer that has ended":     {answer(50_000), nil, false},
		"a page more":                  {answer(10, 500), answer(10, 4000), true},
		"a page at the start":          {nil, answer(4000), true},
	} {
		p := Pane{grown: textAdded(c.before, c.now)}
		if got := p.TooFastToRead(); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
