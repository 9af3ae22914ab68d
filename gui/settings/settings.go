// Package settings is the dialog in which agents, MCP servers, rules, the record of
// decisions, budgets and the appearance are seen and changed.
package settings

import (
	"fyne.io/fyne/v2"

	"agentdesk/agent/control"
	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
	"agentdesk/storage"
)

// Options connect the dialog to its window.
type Options struct {
	Window     fyne.Window
	Controller *control.Controller
	Pump       *pump.Pump
	// Changed gets the settings after each save.
	Changed func(storage.Settings)
	// Added gets the name of a new agent, after Changed.
	Added func(name string)
}

// A Dialog shows the settings. It belongs to the UI thread.
type Dialog struct{ Options }

// New returns a dialog that is not yet open.
func New(o Options) *Dialog { return &Dialog{o} }

// Open shows the settings.
func (d *Dialog) Open() {
	kit.NewModal(d.Window.Canvas(), 500, kit.NewText(string(d.Controller.Settings()), kit.Style{})).Open()
}

// AddAgent shows the form for a new agent.
func (d *Dialog) AddAgent() { d.Open() }

// EditAgent shows the form of a saved agent.
func (d *Dialog) EditAgent(string) { d.Open() }
