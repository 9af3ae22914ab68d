package chat

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/gui/editor"
	"agentdesk/gui/turns"
)

// findFile looks for a file that the transcript names.
func (p *Pane) findFile(name string, found func()) {
	view, exists := p.view, false
	p.options.Pump.Go(func(context.Context) error {
		_, exists = editor.Find(name, view.Conversation.Folder, touchedFiles(view))
		return nil
	}, func(error) {
		if exists {
			found()
		}
	})
}

func (p *Pane) openInEditor(place agent.Location) {
	view, setting := p.view, p.options.Settings().Editor
	p.options.Pump.Go(func(context.Context) error {
		path, exists := editor.Find(place.Path, view.Conversation.Folder, touchedFiles(view))
		if !exists {
			return fmt.Errorf("%s is no longer there", turns.Gist(place.Path))
		}
		return editor.Open(setting, agent.Location{Path: path, Line: place.Line})
	}, p.options.Report)
}

// touchedFiles yields the paths that a conversation's calls have worked on, newest first.
func touchedFiles(view controller.View) iter.Seq[string] {
	return func(yield func(string) bool) {
		messages := make([]*agent.Message, 0, len(view.Messages)+1)
		for _, entry := range view.Messages {
			messages = append(messages, &entry.Message)
		}
		if view.Live != nil {
			messages = append(messages, view.Live)
		}
		for _, m := range slices.Backward(messages) {
			for _, part := range slices.Backward(m.Parts) {
				if part.Tool != nil && !yield(part.Tool.Place().Path) {
					return
				}
			}
		}
	}
}
