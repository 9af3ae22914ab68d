// Package demo is the built-in tour: a script, not a model, that shows thinking, a tool, an
// approval and a file pick through the same controller as any agent.
package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// Name is the demo's address.
const Name = "demo"

// wordTime is the pause after each word: slow enough to watch, quick enough not to wait for.
const wordTime = 18 * time.Millisecond

// Protocol describes the demo.
func Protocol() agent.Protocol {
	return agent.Protocol{
		Kind: Name, Label: "Demo (a script, not a model)", Policy: agent.Keep,
		Abilities: func(agent.Profile) agent.Abilities { return agent.Abilities{Tools: true} },
		Open: func(config agent.Config, client agent.Client) (agent.Backend, error) {
			return &tour{client, config.Tools}, nil
		},
	}
}

type tour struct {
	client agent.Client
	tools  agent.Toolbox
}

func (*tour) Check(context.Context) (string, error) { return "The demo is built in.", nil }

func (*tour) Close() error { return nil }

func (t *tour) Run(ctx context.Context, turn agent.Turn, emit func(agent.Event)) error {
	t.client.Offer(agent.Offer{Manner: "a script, not a model"})
	s := scene{t, ctx, emit}
	s.write(agent.Thinking, "Whatever the prompt says, my lines are fixed. I will show a tool, then an approval, then a file pick.")
	s.write(agent.Text, "This is **a scripted tour, not a model**: it gives the same answer to every prompt, and nothing leaves your machine.\n\n"+
		"Agents use tools. Each call shows here and under *Activity*, with its arguments and output.\n\n")
	s.countWords(turn.Prompt)
	s.write(agent.Text, "Before an agent acts, it asks. This request is only for show: nothing runs either way.\n\n")
	s.askLeave()
	s.write(agent.Text, "An agent can also ask for a file. It gets only the one that you choose.\n\n")
	s.askFile()
	s.write(agent.Text, "That is the tour. To talk to a real agent, choose **Add agent** in the window, or give its address in a terminal:\n\n"+
		"```sh\nagentdesk --agent \"acp:opencode acp\"\n```\n")
	return context.Cause(ctx)
}

// A scene is one playing of the tour. Once ctx ends, each step does nothing.
type scene struct {
	*tour
	ctx  context.Context
	emit func(agent.Event)
}

func (s scene) write(kind agent.Kind, text string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(wordTime):
			s.emit(agent.Event{Kind: kind, Text: word})
		}
	}
}

func (s scene) countWords(prompt string) {
	if s.ctx.Err() != nil {
		return
	}
	args, _ := json.Marshal(struct { // a string always encodes
		Text string `json:"text"`
	}{prompt})
	s.emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "count", Name: "count_words", Args: args}})
	words := len(strings.Fields(prompt))
	s.emit(agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "count", Progress: agent.Completed, Output: fmt.Sprintf(`{"words": %d}`, words)}})
}

func (s scene) askLeave() {
	if s.ctx.Err() != nil {
		return
	}
	const command = "echo hello from the tour"
	d := <-s.client.Ask(s.ctx, approvals.Request{ID: rand.Text(), Kind: approvals.Approval, Title: "A pretend command, to show how approvals work",
		Tool: "shell", Command: command, Args: json.RawMessage(`{"command":"` + command + `"}`), TakesReason: true})
	if d.Approved {
		s.write(agent.Text, "You approved, so a real agent would run it now. ")
	} else {
		s.write(agent.Text, "You did not approve, so a real agent would have to do without. ")
	}
}

func (s scene) askFile() {
	if s.ctx.Err() != nil {
		return
	}
	var file struct{ Text string }
	result, err := s.tools.Call(s.ctx, agent.ToolCall{ID: rand.Text(), Name: "pick_file",
		Args: json.RawMessage(`{"reason":"Choose any text file, and the tour will count its words."}`)})
	if err != nil || json.Unmarshal(result, &file) != nil {
		s.write(agent.Text, "You gave no file, which is fine too. ")
		return
	}
	s.write(agent.Text, fmt.Sprintf("Words in your file: %d. ", len(strings.Fields(file.Text))))
}
