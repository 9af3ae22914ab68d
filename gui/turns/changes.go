package turns

import (
	"slices"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/gui/icons"
	"agentdesk/gui/transcript"
)

// CountMarks shows the lines that a change adds and removes.
func CountMarks(added, removed int) []transcript.Mark {
	plus, minus := agent.LineCounts(added, removed)
	marks := []transcript.Mark{{Text: plus, Tone: transcript.Good}, {Text: minus, Tone: transcript.Bad}}
	return slices.DeleteFunc(marks, func(m transcript.Mark) bool { return m.Text == "" })
}

// withChanges ends an answer with what its turn has changed in the folder.
func (s *source) withChanges(items []transcript.Item, m *agent.Message) []transcript.Item {
	changes := s.view.Changes
	i := slices.IndexFunc(changes.Turns, func(t agent.TurnChanges) bool { return t.Run == m.ID })
	if i < 0 {
		return items
	}
	t := changes.Turns[i]
	note := approvals.Visible(t.Note)
	if t.Files == 0 {
		if i+1 < len(changes.Turns) && changes.Turns[i+1].Note == t.Note { // the later turn says it
			return items
		}
		return append(items, aside("changes", note))
	}
	card := transcript.Item{Key: "changes", Kind: transcript.Card, Title: agent.Count(t.Files, "file") + " changed", Marks: CountMarks(t.Added, t.Removed), Note: note}
	if t.Rewound {
		card.Marks = append(card.Marks, transcript.Mark{Text: "rewound", Tone: transcript.Muted})
	} else {
		card.Actions = []transcript.Action{{Label: "Rewind…", Icon: icons.Back, Do: func() { s.Rewind(t.Turn) }}}
	}
	if t.Rewound && changes.Undoable == agent.Rewind && t.Turn == changes.LastTurn(false) {
		card.Actions = []transcript.Action{{Label: "Undo the rewind…", Do: s.UndoRewind}}
	}
	card.Actions = append(card.Actions, transcript.Action{Label: "Review", Do: func() { s.ShowChanges(t.Turn) }})
	return append(items, card)
}
