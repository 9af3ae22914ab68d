package chat

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
)

// labelsIn lists the texts in sight, from the top.
func labelsIn(o fyne.CanvasObject) (texts []string) {
	if !o.Visible() {
		return nil
	}
	if label, ok := o.(*kit.Label); ok {
		return []string{label.Text}
	}
	if w, ok := o.(fyne.Widget); ok {
		for _, child := range test.WidgetRenderer(w).Objects() {
			texts = append(texts, labelsIn(child)...)
		}
	}
	return texts
}

func TestActivityShowsThePlanTheCallsTheContextAndTheCost(t *testing.T) {
	test.NewTempApp(t)
	a := newActivity(func(string, string) {}, func(string) {}, func() {})
	test.NewTempWindow(t, a).Resize(fyne.NewSize(activityWidth, 700))
	call := func(c agent.ToolCall) agent.Part { return agent.Part{Kind: agent.Tool, Tool: &c} }
	plan := func(step string) agent.Part { return agent.Part{Kind: agent.Plan, Plan: []agent.Step{{Text: step}}} }
	busy := controller.View{
		Conversation: agent.Conversation{Offer: agent.Offer{Context: agent.Context{Used: 62_000, Size: 200_000}}},
		Messages: []*agent.Entry{{Parts: []agent.Part{plan("Look around"),
			call(agent.ToolCall{ID: "1", Kind: agent.CommandCall, Subject: "make", Progress: agent.Completed, Exit: new(1)})}}},
		Live: &agent.Message{Usage: agent.Usage{CostUSD: new(0.12)}, Parts: []agent.Part{plan("Count in cents"),
			call(agent.ToolCall{ID: "2", Kind: agent.EditCall, Subject: "cart/checkout.go", Progress: agent.Errored}),
			{Kind: agent.Request, Request: &approvals.Record{Request: approvals.Request{Kind: approvals.Approval, Call: "2"},
				Decision: &approvals.Decision{By: approvals.ByUser}}}}},
	}
	busyTexts := []string{"Activity", "Plan", "Count in cents", "", "Tool calls", "make", "exit 1", "Edit checkout.go", "denied",
		"Context", "62,000 of 200,000 tokens", "Cost", "This run: $0.12 of $0.50"}
	for _, c := range []struct {
		view controller.View
		want []string
	}{{busy, busyTexts}, {controller.View{}, []string{"Activity", "Tool calls", "No tool has been called yet."}}, {busy, busyTexts}} {
		a.update(c.view, agent.Usage{}, agent.Budget{Run: 0.5})
		if got := labelsIn(a); !slices.Equal(got, c.want) {
			t.Errorf("\n got %q\nwant %q", got, c.want)
		}
	}
}
