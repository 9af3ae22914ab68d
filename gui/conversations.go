package gui

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"

	"agentdesk/gui/commands"
	"agentdesk/gui/kit"
	"agentdesk/storage"
	"agentdesk/storage/export"
)

// organising is what can be done with any conversation.
func (w *window) organising(conv storage.Conversation) []commands.Command {
	return []commands.Command{
		{Label: "Rename…", Keys: commands.Plain(fyne.KeyF2), Do: func() { w.rename(conv) }},
		{Label: "Reset…", Do: func() { w.reset(conv) }, Off: unused(conv)},
		{Label: "Delete…", Do: func() { w.delete(conv) }},
	}
}

func (w *window) exports(conv storage.Conversation) []commands.Command {
	return []commands.Command{
		{Label: "Export as Markdown…", Do: func() { w.export(conv, export.Markdown, ".md") }, Off: unused(conv)},
		{Label: "Export as JSON…", Do: func() { w.export(conv, export.JSON, ".json") }, Off: unused(conv)},
	}
}

func unused(conv storage.Conversation) bool { return conv.State == "" && conv.Title == "" }

func (w *window) confirm(title, text, action string, confirmed func()) {
	kit.Confirm(w.native.Canvas(), title, text, action, confirmed).OnClosed = w.chat.Focus
}

func (w *window) rename(conv storage.Conversation) {
	kit.Prompt(w.native.Canvas(), "Rename the conversation", conv.Title, "Rename", func(title string) {
		w.pump.Do(func() error { return w.controller.Rename(conv.ID, title) }, w.report)
	}).OnClosed = w.chat.Focus
}

func (w *window) delete(conv storage.Conversation) {
	text := fmt.Sprintf("“%s” is removed for good, and its run is stopped if it has one.", cmp.Or(conv.Title, "Draft"))
	w.confirm("Delete this conversation?", text, "Delete", func() {
		w.pump.Go(func(context.Context) error { return w.controller.Delete(conv.ID) }, func(err error) {
			if w.report(err); err == nil {
				w.replace(conv.ID, func() { w.openNewest(conv.ID) })
			}
		})
	})
}

func (w *window) reset(conv storage.Conversation) {
	text := fmt.Sprintf("The messages of “%s” are removed for good, and the agent starts afresh.", conv.Title)
	w.confirm("Reset this conversation?", text, "Reset", func() {
		var fresh string
		w.pump.Go(func(context.Context) (err error) {
			fresh, err = w.controller.Reset(conv.ID)
			return err
		}, func(err error) {
			if w.report(err); err == nil {
				w.replace(conv.ID, func() { w.open(fresh) })
			}
		})
	})
}

// replace has the chat pane leave a conversation that is gone, without leaving the Runs view.
func (w *window) replace(gone string, openAnother func()) {
	if w.chat.ID() != gone {
		return
	}
	inRuns := w.runs.Visible()
	w.chat.Drafts.Discard()
	if openAnother(); inRuns {
		w.showRuns()
	}
}

func (w *window) export(conv storage.Conversation, format export.Format, extension string) {
	w.files.Save("Export the conversation", fileName(conv.Title)+extension, func(path string, err error) {
		w.chat.Focus()
		if w.report(err); path == "" {
			return
		}
		w.pump.Go(func(context.Context) error {
			var document bytes.Buffer
			if err := export.Write(&document, w.controller.Store(), conv.ID, format); err != nil {
				return err
			}
			return storage.WriteFile(path, document.Bytes())
		}, func(err error) {
			if w.report(err); err == nil {
				w.notify("Exported to " + path)
			}
		})
	})
}

// fileName keeps the words of a title, and nothing that means something in a path.
func fileName(title string) string {
	const longest = 120 // bytes
	name := strings.Join(strings.FieldsFunc(title, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }), " ")
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), longest)], ""), "Conversation")
}
