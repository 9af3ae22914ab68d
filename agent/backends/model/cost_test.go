package model_test

import (
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/host/hosttest"
)

func TestACutAnswerHasAnEstimate(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect modeltest.Dialect) {
		c := newTalk(t, modeltest.Options{Dialect: dialect, Model: func(r *reply) {
			r.Text(strings.Repeat("word ", 200))
			r.Cut()
		}})
		m, _ := c.try("go")
		if u := m.Usage; !strings.Contains(u.String(), "about") || *u.InputTokens == 0 || *u.OutputTokens < 150 {
			t.Errorf("the usage is %v", u)
		}
	})
}

func TestAStoppedAnswerCountsTowardsBudgets(t *testing.T) {
	server := modeltest.Start(t, modeltest.Options{Models: []string{"claude-haiku-4-5"}, Model: func(r *reply) {
		r.Text("Once upon a time")
		r.Wait(nil)
	}})
	d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model.OpenAI()}})
	id := d.Chat(server.Address())
	run := d.Say(id, "go")
	d.Shows(id, "Once upon a time")
	d.StopAndWait(id, run)
	shown := d.Ended(id, run).Usage
	spent, err := d.Store().SpentSince(time.Time{}, "")
	if err != nil || !spent.Estimated || spent.CostUSD == nil || *spent.CostUSD == 0 || shown.String() != spent.String() {
		t.Errorf("%v is stored and %v is shown: %v", spent, shown, err)
	}
}
