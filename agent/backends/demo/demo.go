// Package demo is the built-in tour: a script, not a model, that shows a coding task, an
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

func (t *tour) Run(ctx context.Context, _ agent.Turn, emit func(agent.Event)) error {
	t.client.Offer(agent.Offer{Manner: "a script, not a model"})
	s := scene{t, ctx, emit}
	s.write(agent.Thinking, "Whatever the prompt says, my lines are fixed. I will mend a flaky test, and then ask for a file.")
	s.write(agent.Text, "This is **a scripted tour, not a model**: it plays the same task for every prompt. "+
		"No file is touched, no command runs, and nothing leaves your machine.\n\n")
	s.mendTheShop()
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

func (s scene) after(pause time.Duration, e agent.Event) {
	select {
	case <-s.ctx.Done():
	case <-time.After(pause):
		s.emit(e)
	}
}

func (s scene) write(kind agent.Kind, text string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		s.after(wordTime, agent.Event{Kind: kind, Text: word})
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
