package settings

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/requests"
	"agentdesk/gui/transcript"
	"agentdesk/storage/folders"
)

const (
	dateAndTime = "2 Jan 2006, 15:04"
	// longSubject is how much of a subject a row is given to wrap, in characters.
	longSubject = 400
)

// paged fills a list from the store, listPage rows at a time.
type paged[T any] struct {
	dialog *Dialog
	view   *fyne.Container
	none   string
	card   func(T) fyne.CanvasObject
	asked  int // counts the fetches, so that only the last one shows
}

// fill shows up to limit of the rows that fetch, which is asked for one more, finds.
func (p *paged[T]) fill(limit int, fetch func(ctx context.Context, limit int) ([]T, error)) {
	var rows []T
	p.asked++
	asked := p.asked
	p.dialog.opts.Pump.Go(func(ctx context.Context) (err error) {
		rows, err = fetch(ctx, limit+1)
		return err
	}, func(err error) {
		if asked != p.asked {
			return
		}
		var cards []fyne.CanvasObject
		for _, row := range rows[:min(limit, len(rows))] {
			cards = append(cards, p.card(row))
		}
		if len(rows) > limit {
			cards = append(cards, kit.NewButton("Show more", kit.Outlined, func() { p.fill(limit+listPage, fetch) }))
		}
		p.view.Objects = []fyne.CanvasObject{list(cards, p.none)}
		p.dialog.modal.Fit()
		if err != nil {
			p.dialog.complain(err)
		}
	})
}

func subject(text string) *kit.Text {
	return kit.NewText(approvals.Visible(fmt.Sprintf("%.*s", longSubject, text)), kit.Style{Mono: true, Size: 13})
}

func verdict(text string, approved, answered bool) *kit.Badge {
	switch {
	case approved:
		return kit.NewBadge(text, kit.Good)
	case answered:
		return kit.NewBadge(text, kit.Bad)
	}
	return kit.NewBadge(text, kit.Muted)
}

func (d *Dialog) decisionsPage() page {
	log := &paged[agent.Logged]{dialog: d, view: kit.Either(), card: d.decisionCard, none: "No decisions found."}
	search := kit.NewEntry("Search commands, tools, agents and reasons")
	search.OnChanged = func() {
		text := search.Text()
		log.fill(listPage, func(ctx context.Context, limit int) ([]agent.Logged, error) {
			return d.opts.Editor.Controller.Get(ctx, controller.ListDecisions{Text: text, Limit: limit})
		})
	}
	search.OnChanged()
	return page{
		about:   "What each request showed, what was answered, when, and by whom.",
		actions: []fyne.CanvasObject{kit.NewButton("Export JSON…", kit.Outlined, func() { d.chooseExport(search.Text()) })},
		pinned:  search, content: log.view,
	}
}

func (d *Dialog) decisionCard(l agent.Logged) fyne.CanvasObject {
	facts := []string{l.Agent, l.Title, l.Decision.At.Local().Format(dateAndTime)}
	for _, rule := range l.Decision.Rules {
		facts = append(facts, rule.Name)
	}
	return card(subject(cmp.Or(l.Request.Subject(), l.Request.Heading())),
		[]*kit.Text{small(facts...)},
		verdict(l.Decision.Summary(), l.Decision.Approved, l.Decision.Answered()),
		kit.NewButton("View", kit.Outlined, func() { d.viewDecision(l) }))
}

func (d *Dialog) viewDecision(l agent.Logged) {
	var items transcript.Items
	d.opts.Pump.Do(func() error {
		items = requests.Items(l.Record)
		return nil
	}, func(error) { // a diff can take a while
		var m *kit.Modal
		view := transcript.NewPane()
		view.Display(l.Key, items)
		pane := view.Fitted(dialogHeight)
		m = kit.NewModal(d.canvas(), 660, kit.FlexColumn(13, pane,
			kit.Column(1, kit.NewShrinkingLabel(l.Request.Heading(), kit.Heading()), small(l.Agent, l.Title, "asked "+l.Asked.Local().Format(dateAndTime))),
			pane, kit.Buttons(nil, kit.NewButton("Close", kit.Outlined, func() { m.Close() }))))
		m.OnKey = func(key *fyne.KeyEvent) { view.ScrollKey(key.Name) }
		m.Open()
	})
}

func (d *Dialog) chooseExport(search string) {
	d.chooser.Save("Export decisions", "decisions.json", func(path string, err error) {
		if path == "" {
			d.complain(err)
			return
		}
		d.export(search, path)
	})
}

// export writes every decision that the search finds, and not only those in the list.
func (d *Dialog) export(search, path string) {
	var found []agent.Logged
	d.opts.Pump.Go(func(ctx context.Context) (err error) {
		if found, err = d.opts.Editor.Controller.Get(ctx, controller.ListDecisions{Text: search, Limit: -1}); err != nil {
			return err
		}
		encoded, err := json.MarshalIndent(append([]agent.Logged{}, found...), "", "  ")
		if err != nil {
			return err
		}
		return folders.WriteFile(path, append(encoded, '\n'))
	}, func(err error) { d.report(fmt.Sprintf("Exported %d to %s", len(found), path), err) })
}
