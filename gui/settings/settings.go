// Package settings is the dialog in which agents, MCP servers, rules, the record of
// decisions, budgets, voice and the window are seen and changed.
package settings

import (
	"context"
	"image/color"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent/catalog"
	"agentdesk/gui/access"
	"agentdesk/gui/files"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/pump"
	"agentdesk/storage/settings"
)

const dialogWidth, dialogHeight, tabsWidth = 840, 580, 150

// Options connect the dialog to its window.
type Options struct {
	Window fyne.Window
	Editor settings.Editor
	Pump   *pump.Pump
	// Changed gets the settings each time that they have been read or saved.
	Changed func(settings.Settings)
	// Added gets the name of a new agent, after Changed.
	Added func(name string)
}

// A Dialog shows the settings. It belongs to the UI thread.
type Dialog struct {
	opts     Options
	chooser  *files.Chooser
	services []catalog.Service

	saved   settings.Settings
	mistake error // why the settings file cannot be read

	modal   *kit.Modal
	current int
	tabs    []*kit.Button
	page    *fyne.Container
	status  *kit.Text
	opening bool
}

// A tab is one page of the dialog.
type tab struct {
	name     string
	fromFile bool // it shows the settings file, and not the store
	build    func(*Dialog) page
}

// A page is what a tab shows under its name.
type page struct {
	about   string
	actions []fyne.CanvasObject
	pinned  fyne.CanvasObject // stays above the content; may be nil
	content fyne.CanvasObject
}

func tabs() []tab {
	return []tab{
		{"Agents", true, (*Dialog).agentsPage},
		{"MCP servers", true, (*Dialog).serversPage},
		{"Rules", false, (*Dialog).rulesPage},
		{"Decisions", false, (*Dialog).decisionsPage},
		{"Budgets", true, (*Dialog).budgetsPage},
		{"Voice", true, (*Dialog).voicePage},
		{"Window", true, (*Dialog).windowPage},
	}
}

// New returns a dialog that is not yet open.
func New(o Options) *Dialog {
	d := &Dialog{opts: o, chooser: files.New(o.Window, o.Pump), services: catalog.Services(),
		page: kit.Either(), status: kit.NewText("", kit.Style{})}
	d.status.MaxLines, d.status.Announced = 4, true
	names := kit.Column(2)
	for i, t := range tabs() {
		d.tabs = append(d.tabs, kit.NewButton(t.name, kit.Item, func() { d.turnTo(i) }))
		d.tabs[i].Annotate = func(n *access.Node) { n.Role, n.Description = access.Tab, "Settings" } // Orca names no dialog around a tab
		names.Objects = append(names.Objects, d.tabs[i])
	}
	list := kit.Column(2, kit.Inset(4, 10, 10, 10, kit.NewLabel("Settings", kit.Heading())), kit.Described(access.As(access.TabList, "Pages"), names))
	side := kit.NewBox(kit.Inset(10, 6, 6, 6, list), func(p look.Palette) (fill, edge color.NRGBA) { return p.Sidebar, edge })
	footer := kit.Buttons(d.status, kit.NewButton("Close", kit.Outlined, func() { d.modal.Close() }))
	main := kit.Inset(9, 8, 12, 0, kit.FlexColumn(10, d.page, d.page, kit.Inset(0, gutter, 0, 0, footer)))
	d.modal = kit.NewBareModal(d.canvas(), dialogWidth, kit.Inset(6, 0, 6, 6, kit.Split(tabsWidth, 20, side, main)))
	d.modal.Height, d.modal.OnKey, d.modal.OnFocusLost = dialogHeight, d.typedKey, d.focusTab
	return d
}

func (d *Dialog) focusTab() { d.canvas().Focus(d.tabs[d.current]) }

// typedKey turns the page for Up and Down on a tab. Other keys scroll it.
func (d *Dialog) typedKey(key *fyne.KeyEvent) {
	at := slices.IndexFunc(d.tabs, func(tab *kit.Button) bool { return tab == d.canvas().Focused() })
	if at < 0 || key.Name != fyne.KeyUp && key.Name != fyne.KeyDown {
		d.modal.ScrollKey(key.Name)
		return
	}
	d.turnTo((at + kit.Step(key.Name) + len(d.tabs)) % len(d.tabs))
	d.focusTab()
}

func (d *Dialog) canvas() fyne.Canvas { return d.opts.Window.Canvas() }

// Open shows the settings.
func (d *Dialog) Open() { d.open(d.show) }

// Reload reads the settings again, after something else has changed them.
func (d *Dialog) Reload() { d.reload(func() {}) }

// AddAgent shows the form for a new agent.
func (d *Dialog) AddAgent() { d.EditAgent("") }

// EditAgent shows the form of a saved agent, or an empty one if there is none of that name.
func (d *Dialog) EditAgent(name string) {
	d.open(func() {
		if d.mistake != nil {
			d.current = 0
			d.show()
			return
		}
		profile, _ := d.saved.Agent(name)
		openAgentForm(d, profile)
	})
}

// open reads the file afresh, since people edit it by hand, and makes one dialog of a double click.
func (d *Dialog) open(show func()) {
	if d.opening {
		return
	}
	d.opening = true
	d.reload(func() {
		d.opening = false
		show()
	})
}

func (d *Dialog) show() {
	d.turnTo(d.current)
	d.modal.Open()
	d.focusTab()
}

func (d *Dialog) reload(then func()) {
	var loaded settings.Settings
	d.opts.Pump.Do(func() (err error) {
		loaded, err = d.opts.Editor.File.Load()
		return err
	}, func(err error) {
		d.saved, d.mistake = loaded, err
		if err == nil {
			d.opts.Changed(loaded)
		}
		then()
	})
}

// change saves something slow, such as a secret, and then shows the page as it now is.
func (d *Dialog) change(save func(context.Context) error, done func(error)) {
	d.opts.Pump.Go(save, func(err error) {
		d.reload(func() {
			if d.modal.IsOpen() {
				d.turnTo(d.current)
			}
			done(err)
		})
	})
}

// update saves a change that a control already shows. Such changes keep their order.
func (d *Dialog) update(change func(*settings.Settings), saved string) {
	d.opts.Pump.Do(func() error {
		return d.opts.Editor.File.Update(func(s *settings.Settings) error {
			change(s)
			return nil
		})
	}, func(err error) {
		d.reload(func() { d.report(saved, err) })
	})
}

// report shows err, or else how something went well.
func (d *Dialog) report(success string, err error) {
	showOutcome(d.status, success, err)
	d.modal.Fit()
}

func (d *Dialog) complain(err error) { d.report("", err) }

func (d *Dialog) turnTo(index int) {
	d.current = index
	for i, b := range d.tabs {
		b.Chosen = i == index
		b.Refresh()
	}
	t := tabs()[index]
	if t.fromFile && d.mistake != nil {
		t.build = (*Dialog).mistakePage
	}
	p := t.build(d)
	top := kit.Column(6, kit.Buttons(kit.Inset(5, 0, 5, 0, kit.NewShrinkingLabel(t.name, kit.Heading())), p.actions...), kit.NewText(p.about, kit.Small()))
	if p.pinned != nil {
		top.Objects = append(top.Objects, kit.Inset(6, 0, 0, 0, p.pinned))
	}
	scroll := scrolling(p.content)
	d.page.Objects = []fyne.CanvasObject{kit.FlexColumn(12, scroll, kit.Inset(0, gutter, 0, 0, top), scroll)}
	d.complain(nil)
}

func (d *Dialog) mistakePage() page {
	text := kit.Column(4,
		kit.NewText("The settings file has a mistake in it", kit.Style{Bold: true, Tone: kit.Bad}),
		kit.NewText(d.mistake.Error(), kit.Style{}),
		kit.NewText("AgentDesk leaves the file as it is. Mend it in an editor, then read it again.", kit.Small()))
	return page{
		actions: []fyne.CanvasObject{kit.NewButton("Read it again", kit.Primary, func() { d.reload(func() { d.turnTo(d.current) }) })},
		content: kit.Column(0, kit.NewBox(kit.Inset(12, 14, 12, 14, text), func(p look.Palette) (fill, edge color.NRGBA) { return p.BadFill, edge })),
	}
}
