package gui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/commands"
	"agentdesk/gui/files"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
	"agentdesk/storage/folders"
	"agentdesk/storage/imports"
)

// An exportFormat has the name by which controller.Export knows it.
type exportFormat struct{ name, label, extension string }

func exportFormats() []exportFormat {
	return []exportFormat{{"markdown", "Markdown", ".md"}, {"html", "a web page", ".html"}, {"json", "JSON", ".json"}}
}

func (w *window) exports(conv agent.Summary) (list []commands.Command) {
	for _, format := range exportFormats() {
		list = append(list, commands.Command{Label: "Export as " + format.label + "…", Do: func() { w.export(conv, format) }, Off: unused(conv)})
	}
	return list
}

// exportAs is for the conversation on screen.
func (w *window) exportAs(name string) error {
	conv := w.chat.Conversation().Summary
	i := slices.IndexFunc(exportFormats(), func(f exportFormat) bool { return f.name == name })
	switch {
	case i < 0:
		return errors.New("the formats are markdown, html and json")
	case unused(conv):
		return errors.New("there is nothing to export yet")
	}
	w.export(conv, exportFormats()[i])
	return nil
}

func (w *window) transfers() []commands.Command {
	return []commands.Command{
		{Label: "Import a ZIP or JSON file…", Do: func() { w.files.Open("A ChatGPT, Claude or AgentDesk export", w.withPath(w.importFrom)) }},
		{Label: "Import a folder…", Do: func() { w.files.Folder("The folder of an unpacked export", w.withPath(w.importFrom)) }},
		{Label: "Back up everything…", Do: func() {
			w.files.Save("Back up everything", time.Now().Format("AgentDesk 2006-01-02.zip"), w.withPath(w.backUp))
		}},
	}
}

// withPath returns what follows a file dialog. It calls use unless the user has cancelled.
func (w *window) withPath(use func(path string)) files.Chosen {
	return func(path string, err error) {
		w.chat.Focus()
		w.report(err)
		if path != "" {
			use(path)
		}
	}
}

func (w *window) export(conv agent.Summary, format exportFormat) {
	w.files.Save("Export the conversation", fileName(conv.Title)+format.extension, w.withPath(func(path string) {
		w.pump.Go(func(ctx context.Context) error {
			return folders.WriteWith(path, func(file io.Writer) error {
				_, err := w.controller.Copy(ctx, file, controller.Export{Conversation: conv.ID, Format: format.name})
				return err
			})
		}, w.reportOr("Exported to "+path))
	}))
}

// fileName keeps the words of a title, and nothing that means something in a path.
func fileName(title string) string {
	const longest = 120 // bytes
	name := strings.Join(strings.FieldsFunc(title, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }), " ")
	return cmp.Or(strings.ToValidUTF8(name[:min(len(name), longest)], ""), "Conversation")
}

func (w *window) backUp(path string) {
	w.notify("Backing up…")
	w.pump.Go(func(ctx context.Context) error {
		_, err := w.options.Settings.Backup(ctx, path)
		return err
	}, w.reportOr("Backed up to "+path))
}

func (w *window) importFrom(path string) {
	var (
		modal  *kit.Modal
		report imports.Report
	)
	heading, meter, summary := kit.NewLabel("Importing…", kit.Heading()), kit.NewMeter(), kit.NewText(path, kit.Style{Tone: kit.Muted})
	bar := kit.Sized(meter, func(float32) float32 { return 6 })
	reasons := transcript.NewPane()
	skipped := reasons.Fitted(220)
	skipped.Hidden = true
	button := kit.NewButton("Cancel", kit.Outlined, nil)
	modal = kit.NewModal(w.native.Canvas(), 560, kit.FlexColumn(14, skipped, heading, summary, bar, skipped, kit.Buttons(nil, button)))
	modal.OnClosed, modal.OnKey = w.chat.Focus, func(key *fyne.KeyEvent) { reasons.ScrollKey(key.Name) }
	button.OnTapped = w.pump.Go(func(ctx context.Context) (err error) {
		progress := func(share float64) { w.pump.Post(func() { meter.SetShare(share) }) }
		report, err = imports.Import(ctx, w.options.Settings, w.options.Paths.Data, []string{path}, progress)
		return err
	}, func(err error) {
		heading.SetText("Import finished")
		summary.Set(report.String(), kit.Normal)
		switch {
		case errors.Is(err, context.Canceled):
			heading.SetText("Import cancelled")
		case err != nil:
			heading.SetText("Import stopped")
			summary.Set(approvals.Visible(kit.Sentence(err))+".\n"+report.String(), kit.Bad)
		}
		var lines strings.Builder
		for _, s := range report.Skipped {
			fmt.Fprintf(&lines, "%s: %s\n", s.What, s.Why)
		}
		reasons.Display(path, transcript.Items{{Kind: transcript.Plain, Title: "Skipped", Text: approvals.Visible(strings.TrimSpace(lines.String()))}})
		bar.Hidden, skipped.Hidden, button.OnTapped, modal.OnEscape = true, len(report.Skipped) == 0, modal.Close, nil
		button.SetText("Close")
		modal.Fit()
		w.dialog.Reload()
	})
	modal.OnEscape = button.OnTapped
	modal.Open()
	w.native.Canvas().Focus(button)
}
