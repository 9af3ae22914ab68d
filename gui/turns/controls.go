package turns

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/gui/icons"
	"agentdesk/gui/transcript"
)

// withControls puts under a stored message what can be done with it. Where the server owns the
// history, that is only to send again what never arrived.
func (s *source) withControls(items []transcript.Item, e *agent.Entry, last bool) []transcript.Item {
	m, actions := &e.Message, s.switcher(e)
	switch {
	case m.Role == agent.Assistant && s.view.Abilities.Branches:
		actions = append(actions, transcript.Action{Label: "Regenerate", Icon: icons.Again, Do: func() { s.Regenerate(m) }})
	case s.view.Abilities.Branches:
		actions = append(actions, transcript.Action{Label: "Edit", Icon: icons.Pencil, Do: func() { s.Edit(m) }})
	case !s.view.Abilities.Mirror:
	case m.Delivery == agent.Sending:
		actions = append(actions, transcript.Action{Label: "Sending…"})
	case m.Delivery == agent.Unsent && !last: // the last has its Retry
		actions = append(actions, transcript.Action{Label: "Not sent"}, transcript.Action{Label: "Send again", Primary: true, Do: func() { s.Resend(m) }})
	case m.Delivery == agent.Unsent:
		actions = append(actions, transcript.Action{Label: "Not sent"})
	case m.Delivery == agent.Sent:
		actions = append(actions, transcript.Action{Label: "Sent"})
	}
	if m.Role == agent.Assistant {
		return append(items, footer(m, actions))
	}
	if n := len(items) - 1; n >= 0 && items[n].Kind != transcript.Fold {
		items[n].Actions = slices.Concat(items[n].Actions, actions)
	} else if actions != nil {
		items = append(items, transcript.Item{Key: "controls", Kind: transcript.Markdown, Right: true, Actions: actions})
	}
	return items
}

// footer ends an answer with Copy, the other actions, and its time, model, duration and cost.
func footer(m *agent.Message, actions []transcript.Action) transcript.Item {
	actions = slices.Insert(actions, 0, transcript.Action{Label: "Copy", Icon: icons.Copy, Copies: true})
	var facts []string
	if !m.Created.IsZero() {
		facts = append(facts, clockTime(m.Created.Local(), time.Now()))
	}
	if m.Model != "" {
		facts = append(facts, Gist(m.Model))
	}
	if took := (agent.Part{Started: m.Created, Ended: m.Ended}).Took(); took > 0 {
		facts = append(facts, agent.Elapsed(took))
	}
	if m.Usage.CostUSD != nil {
		facts = append(facts, m.Usage.Cost())
	}
	if facts != nil {
		actions = append(actions, transcript.Action{Label: strings.Join(facts, " · ")})
	}
	return transcript.Item{Key: "controls", Kind: transcript.Markdown, Actions: actions}
}

// clockTime adds as much of the date as differs from now.
func clockTime(t, now time.Time) string {
	switch {
	case t.Year() != now.Year():
		return t.Format("2 Jan 2006, 15:04")
	case t.YearDay() != now.YearDay():
		return t.Format("2 Jan, 15:04")
	}
	return t.Format("15:04")
}

// switcher reads ‹ 2/3 ›. An arrow that leads nowhere keeps its place, so the other stays under the pointer.
func (s *source) switcher(e *agent.Entry) []transcript.Action {
	if len(e.Versions) < 2 {
		return nil
	}
	at := slices.Index(e.Versions, e.ID)
	arrow := func(label string, icon icons.Icon, to int) transcript.Action {
		if to < 0 || to == len(e.Versions) {
			return transcript.Action{Label: label, Icon: icon}
		}
		return transcript.Action{Label: label, Icon: icon, Primary: true, Repeats: true, Do: func() { s.ShowVersion(e.Versions[to]) }}
	}
	return []transcript.Action{
		arrow("Earlier version", icons.Left, at-1),
		{Label: fmt.Sprintf("%d/%d", at+1, len(e.Versions))},
		arrow("Later version", icons.Right, at+1),
	}
}
