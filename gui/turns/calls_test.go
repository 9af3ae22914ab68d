package turns_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/turns"
)

func called(c agent.ToolCall) agent.Event { return agent.Event{Kind: agent.Tool, Tool: &c} }

func done(id string, kind agent.CallKind, subject string) agent.Event {
	return called(agent.ToolCall{ID: id, Kind: kind, Subject: subject, Progress: agent.Completed})
}

func asked(id, call string, d *approvals.Decision) agent.Event {
	return agent.Event{Kind: agent.Request, Request: &approvals.Record{Request: approvals.Request{ID: id, Call: call, Kind: approvals.Approval}, Decision: d}}
}

func liveView(fold *agent.Fold) controller.View {
	return controller.View{Live: new(fold.Message())}
}

func newFold() *agent.Fold {
	return agent.NewFold(agent.Message{ID: "answer", Role: agent.Assistant, State: agent.Running})
}

func TestHowWorkShows(t *testing.T) {
	yes, no := &approvals.Decision{By: approvals.ByUser, Approved: true}, &approvals.Decision{By: approvals.ByUser}
	const twelveLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"
	for name, c := range map[string]struct {
		events []agent.Event
		want   []string
	}{
		"looks in a row fold, across their approvals": {[]agent.Event{
			done("1", agent.ReadCall, "a"), asked("r", "1", yes), done("2", agent.SearchCall, "x"), done("3", agent.ReadCall, "a"),
			called(agent.ToolCall{ID: "4", Kind: agent.ReadCall, Subject: "b", Progress: agent.Errored}),
			{Kind: agent.Notice, Text: "Compacted"}, done("5", agent.ReadCall, "c")},
			[]string{"Read 2 files, searched once (1 failed)", "Compacted", "Read c"}},
		"a failure stays open on its last lines": {[]agent.Event{done("1", agent.CommandCall, "make"), asked("r", "1", yes),
			called(agent.ToolCall{ID: "1", Output: twelveLines, Exit: new(2)})},
			[]string{"Ran make (exit 2) (Approved by you)", "  4 earlier lines", "  5 6 7 8 9 10 11 12"}},
		"a success folds": {[]agent.Event{done("1", agent.CommandCall, "make"), called(agent.ToolCall{ID: "1", Output: twelveLines, Exit: new(0)})},
			[]string{"Ran make (Succeeded)"}},
		"a denial is no failure, and no row of its own": {[]agent.Event{asked("r", "1", no),
			called(agent.ToolCall{ID: "1", Kind: agent.CommandCall, Subject: "rm x", Progress: agent.Errored})},
			[]string{"Run rm x (denied) (Denied by you)"}},
		"each file has its row": {[]agent.Event{done("1", agent.EditCall, ""), called(agent.ToolCall{ID: "1", Edits: []approvals.Edit{
			{Path: "a", Line: 42, Old: "x\n", New: "y\n"}, {Path: "b", New: "z\n", Created: true}, {Path: "c", Old: "z\n", Deleted: true}}})},
			[]string{"Edited a (+1) (−1)", "  @@ -42 +42 @@ -x +y", "Created b (+1)", "Deleted c (−1)"}},
		"an edit is folded while its request shows the diff": {[]agent.Event{asked("r", "1", nil),
			called(agent.ToolCall{ID: "1", Kind: agent.EditCall, Edits: []approvals.Edit{{Path: "a", Line: 42, Old: "x\n", New: "y\n"}}})},
			[]string{"Edit a (+1) (−1) (waiting)"}},
		"a subagent's work nests": {[]agent.Event{called(agent.ToolCall{ID: "1", Kind: agent.SubagentCall, Subject: "Explore"}),
			done("2", agent.FetchCall, "a.example"), done("3", agent.ReadCall, "a"), called(agent.ToolCall{ID: "3", Parent: "1"})},
			[]string{"Delegating: Explore (running)", "  Read a", "Fetched a.example (Succeeded)"}},
	} {
		fold := newFold()
		for _, e := range c.events {
			if err := fold.Apply(e); err != nil {
				t.Fatal(err)
			}
		}
		if got := outline(new(turns.Mapper).Source(liveView(fold), nil)); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestAGrowingAnswerReadsAsIfItWereWordedAfresh(t *testing.T) {
	ids := rapid.Map(rapid.IntRange(0, 40), func(n int) string { return fmt.Sprint(n) })
	event := rapid.Custom(func(t *rapid.T) agent.Event {
		switch rapid.IntRange(0, 9).Draw(t, "kind") {
		case 0:
			return agent.Event{Kind: rapid.SampledFrom([]agent.Kind{agent.Text, agent.Thinking, agent.Final}).Draw(t, "text"), Text: "la"}
		case 1, 2:
			id := ids.Draw(t, "call")
			decisions := []*approvals.Decision{nil, {By: approvals.ByUser}, {By: approvals.ByRule, Approved: true}}
			return asked(id, id, rapid.SampledFrom(decisions).Draw(t, "decision"))
		case 3:
			return called(agent.ToolCall{ID: ids.Draw(t, "call"), Parent: ids.Draw(t, "parent")})
		}
		return called(agent.ToolCall{ID: ids.Draw(t, "call"), Subject: "x", Output: strings.Repeat("\nx", rapid.IntRange(0, 12).Draw(t, "lines")),
			Kind:     rapid.SampledFrom([]agent.CallKind{"", agent.ReadCall, agent.CommandCall}).Draw(t, "sort"),
			Progress: rapid.SampledFrom([]agent.Progress{"", agent.Completed, agent.Errored}).Draw(t, "progress")})
	})
	rapid.Check(t, func(t *rapid.T) {
		var kept turns.Mapper
		fold := newFold()
		for _, e := range rapid.SliceOfN(event, 30, 80).Draw(t, "events") {
			if err := fold.Apply(e); err != nil {
				t.Fatal(err)
			}
			got := linesOf(kept.Source(liveView(fold), nil).Items(0), "", true)
			want := linesOf(new(turns.Mapper).Source(liveView(fold), nil).Items(0), "", true)
			if !slices.Equal(got, want) {
				t.Fatalf("\n got %q\nwant %q", got, want)
			}
		}
	})
}
