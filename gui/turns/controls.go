package turns

import (
	"fmt"
	"slices"

	"agentdesk/agent"
	"agentdesk/gui/transcript"
)

// withControls puts under a stored message what can be done with it. Where the server owns the
// history, that is only to send again what never arrived.
func (s *source) withControls(items []transcript.Item, e *agent.Entry, last bool) []transcript.Item {
	m, actions := &e.Message, s.switcher(e)
	switch {
	case m.Role == agent.Assistant && s.view.Abilities.Branches:
		actions = append(actions, transcript.Action{Label: "Regenerate", Do: func() { s.Regenerate(m) }})
	case s.view.Abilities.Branches:
		actions = append(actions, transcript.Action{Label: "Edit", Do: func() { s.Edit(m) }})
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
	if n := len(items) - 1; n >= 0 && items[n].Kind != transcript.Notice && items[n].Kind != transcript.Fold {
		items[n].Actions = slices.Concat(items[n].Actions, actions)
	} else if actions != nil {
		items = append(items, transcript.Item{Key: "controls", Kind: transcript.Markdown, Right: m.Role == agent.User, Actions: actions})
	}
	return items
}

// switcher reads ‹ 2/3 ›. An arrow that leads nowhere keeps its place, so the other stays under the pointer.
func (s *source) switcher(e *agent.Entry) []transcript.Action {
	if len(e.Versions) < 2 {
		return nil
	}
	at := slices.Index(e.Versions, e.ID)
	arrow := func(label string, to int) transcript.Action {
		if to < 0 || to == len(e.Versions) {
			return transcript.Action{Label: label}
		}
		return transcript.Action{Label: label, Primary: true, Repeats: true, Do: func() { s.ShowVersion(e.Versions[to]) }}
	}
	return []transcript.Action{arrow("‹", at-1), {Label: fmt.Sprintf("%d/%d", at+1, len(e.Versions))}, arrow("›", at+1)}
}
