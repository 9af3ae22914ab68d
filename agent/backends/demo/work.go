package demo

import (
	"crypto/rand"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
)

// The shop that the tour mends exists only in these texts.
const (
	testCommand = "go test -count=50 ./cart"

	totalBefore = "func (c Cart) Total() Money {\n\tvar total float64\n\tfor _, line := range c.lines {\n\t\ttotal += line.Price\n\t}\n"
	totalAfter  = "func (c Cart) Total() Money {\n\tvar total Cents\n\tfor _, line := range c.lines {\n\t\ttotal += inCents(line.Price)\n\t}\n"
	centsFile   = "package cart\n\nimport \"math\"\n\n// Cents add up exactly, in any order.\ntype Cents int64\n\n" +
		"func inCents(price float64) Cents {\n\treturn Cents(math.Round(price * 100))\n}\n"

	passedRun = "\x1b[32m--- PASS: TestCheckout\x1b[0m (0.00s)\n"
	failedRun = "\x1b[31m--- FAIL: TestCheckout\x1b[0m (0.00s)\n    checkout_test.go:31: got 12.299999, want 12.30\n" +
		"\x1b[31mFAIL\x1b[0m\tshop/cart\t0.412s\n"
)

// mendTheShop plays a coding task: a look around, a failing test, an edit that needs leave, and the test again.
func (s scene) mendTheShop() {
	s.plan(0)
	s.look(agent.SearchCall, "func TestCheckout", "cart/checkout_test.go:18:func TestCheckout(t *testing.T) {\n")
	s.look(agent.ReadCall, "cart/checkout_test.go", "func TestCheckout(t *testing.T) {\n\tcart := sampleCart()\n\twantTotal(t, cart, \"12.30\")\n}\n")
	s.look(agent.ReadCall, "cart/checkout.go", totalBefore)
	s.test(strings.Repeat(passedRun, 9)+failedRun, 1)
	s.plan(1)
	s.write(agent.Text, "The total is summed over a **map**, so rounding depends on the order. I will count in cents. "+
		"An agent asks before it acts; this request is only for show.\n\n")
	if !s.askToEdit(approvals.Edit{Path: "cart/checkout.go", Line: 41, Old: totalBefore, New: totalAfter}) {
		s.write(agent.Text, "You did not approve, so a real agent would have to do without.\n\n")
		return
	}
	created := approvals.Edit{Path: "cart/cents.go", New: centsFile, Created: true}
	s.call(agent.ToolCall{ID: rand.Text(), Name: "write", Kind: agent.EditCall, Edits: []approvals.Edit{created}, Progress: agent.Completed})
	s.plan(2)
	s.test(strings.Repeat(passedRun, 9)+"\x1b[32mok\x1b[0m\tshop/cart\t0.398s\n", 0)
	s.plan(3)
	s.write(agent.Text, "You approved, and all 50 runs pass.\n\n")
}

// plan shows the steps, with that many of them done.
func (s scene) plan(done int) {
	steps := []agent.Step{{Text: "Find the cause"}, {Text: "Count in cents"}, {Text: "Run the tests"}}
	for i := range steps {
		switch {
		case i < done:
			steps[i].Progress = agent.Completed
		case i == done:
			steps[i].Progress = agent.Working
		default:
			steps[i].Progress = agent.Pending
		}
	}
	s.after(wordTime, agent.Event{Kind: agent.Plan, Plan: steps})
}

func (s scene) call(c agent.ToolCall) {
	const callTime = 60 * time.Millisecond
	s.after(callTime, agent.Event{Kind: agent.Tool, Tool: &c})
}

func (s scene) look(kind agent.CallKind, subject, found string) {
	s.call(agent.ToolCall{ID: rand.Text(), Name: string(kind), Kind: kind, Subject: subject, Output: found, Progress: agent.Completed})
}

func (s scene) test(output string, exit int) {
	id := rand.Text()
	s.call(agent.ToolCall{ID: id, Name: "shell", Kind: agent.CommandCall, Subject: testCommand})
	for line := range strings.Lines(output) {
		s.after(2*wordTime, agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: id}, Text: line})
	}
	s.call(agent.ToolCall{ID: id, Progress: agent.Completed, Exit: &exit})
}

func (s scene) askToEdit(edit approvals.Edit) (approved bool) {
	id, edits := rand.Text(), []approvals.Edit{edit}
	s.call(agent.ToolCall{ID: id, Name: "edit", Kind: agent.EditCall, Edits: edits, Progress: agent.Pending})
	if s.ctx.Err() != nil {
		return false
	}
	d := <-s.client.Ask(s.ctx, approvals.Request{ID: id, Call: id, Kind: approvals.Approval, Tool: "edit", Edits: edits,
		Title: "A pretend edit, to show how approvals work", TakesReason: true})
	if !d.Approved {
		s.call(agent.ToolCall{ID: id, Progress: agent.Errored})
		return false
	}
	s.call(agent.ToolCall{ID: id, Progress: agent.Working})
	s.call(agent.ToolCall{ID: id, Progress: agent.Completed})
	return true
}
