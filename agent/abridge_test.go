package agent_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"agentdesk/agent"
)

func TestSplitKeepsCharactersWhole(t *testing.T) {
	long := "x" + strings.Repeat("中", 2<<20)
	fold := agent.NewFold(agent.Message{})
	for _, whole := range []agent.Event{{Kind: agent.Restate, Parts: []agent.Part{{Kind: agent.Text, Text: long}}}, {Kind: agent.Final, Text: "y" + long}} {
		for _, e := range agent.Split(whole) {
			if err := fold.Apply(e); err != nil || len(e.Text) > 2<<20 || !utf8.ValidString(e.Text) {
				t.Fatalf("a piece of %d bytes: %v", len(e.Text), err)
			}
		}
	}
	if fold.Message().Text() != "y"+long {
		t.Error("the pieces fold to another text")
	}
}

func TestAnAbridgedAnswerIsTheEndOfTheWholeOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	blank := agent.Message{Role: agent.Assistant}
	whole, short := agent.NewFold(blank), agent.NewAbridgingFold(blank)
	for i := range 400 {
		piece := strings.Repeat(fmt.Sprint("é", i, []string{"\n", " "}[i/200]), random.IntN(10_000))
		e := agent.Event{Kind: []agent.Kind{agent.Text, agent.Text, agent.Thinking}[random.IntN(3)], Text: piece}
		if random.IntN(4) == 0 {
			e = agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: fmt.Sprint(random.IntN(20)), Name: "run", Output: piece}}
		}
		if err := errors.Join(whole.Apply(e), short.Apply(e)); err != nil {
			t.Fatal(err)
		}
	}
	content := func(p agent.Part) string {
		if p.Tool != nil {
			return p.Tool.Output
		}
		return p.Text
	}
	all, kept, size := whole.Message().Parts, short.Message().Parts, 0
	if len(kept) != len(all) || !short.Cut {
		t.Fatalf("%d of %d parts are left", len(kept), len(all))
	}
	for i, p := range kept {
		size += len(content(p))
		if !strings.HasSuffix(content(all[i]), content(p)) || !utf8.ValidString(content(p)) || p.Tool == nil && p.Omitted+len(p.Text) != len(all[i].Text) {
			t.Errorf("part %d keeps %d bytes and omits %d, of %d", i, len(content(p)), p.Omitted, len(content(all[i])))
		}
	}
	if size > 3*agent.AbridgedSize {
		t.Errorf("it holds %d bytes", size)
	}
}
