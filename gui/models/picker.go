// Package models is the picker of a conversation's model and effort, and the dialog for its own
// instructions and temperature.
package models

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
	"agentdesk/gui/turns"
)

// freshFor is how long after asking a service for its models the picker does not ask it again.
const freshFor = time.Minute

// A Source is an agent whose models can be picked.
type Source struct {
	Name string
	// Service says that it has agent.Abilities.Models. Only such an agent is asked for its list, since
	// any other would have to be started.
	Service bool
}

// A Request says what the picker is opened for.
type Request struct {
	Under fyne.CanvasObject
	// Sources start with the conversation's own agent, of which Model is the one in use.
	Sources []Source
	Model   string
	// Offered is what that agent has offered in this conversation.
	Offered []agent.ChoiceValue
	Effort  string
	Search  string // is typed in already

	Pick      func(agent.Model)
	SetEffort func(string)
	Closed    func()
}

// A Picker opens on the models that it last read, and takes in newer lists as they arrive. It belongs
// to the UI thread.
type Picker struct {
	controller *controller.Controller
	pump       *pump.Pump
	known      []agent.Model
	fetches    map[string]*fetch // by agent

	request Request
	finder  *kit.Finder
	efforts *effortRow
	note    *kit.Text
}

// A fetch is the last request to a service for its models.
type fetch struct {
	ended time.Time // zero while it is under way
	err   error
}

// NewPicker returns a picker that reads nothing until it is opened.
func NewPicker(c *controller.Controller, p *pump.Pump) *Picker {
	return &Picker{controller: c, pump: p, fetches: map[string]*fetch{}}
}

// Open shows the picker at once.
func (p *Picker) Open(r Request) {
	p.request = r
	for _, source := range r.Sources {
		if source.Service {
			p.refresh(source.Name)
		}
	}
	p.show()
	p.read()
}

func (p *Picker) show() {
	r := p.request
	p.note = kit.NewText("", kit.Small())
	p.note.MaxLines = 3
	p.efforts = newEffortRow(r.Effort, func(effort string) {
		r.SetEffort(effort)
		p.finder.Focus()
	})
	p.efforts.Hidden = !r.Sources[0].Service
	p.finder = kit.ShowFinder(r.Under, "Search the models", p.picks(), kit.Column(4, kit.Inset(0, 10, 0, 10, p.note), p.efforts))
	p.finder.OnClosed = r.Closed
	p.finder.Search(r.Search)
	p.showProgress()
}

// read fetches the host's cache.
func (p *Picker) read() {
	var list controller.ListModels
	for _, source := range p.request.Sources {
		list.Agents = append(list.Agents, source.Name)
	}
	finder := p.finder
	p.pump.Ask(p.controller, list, func(models []agent.Model, err error) {
		if err != nil || finder != p.finder { // the window's banner says what is wrong with the host
			return
		}
		p.known = models
		if finder.IsOpen() {
			finder.SetPicks(p.picks())
			p.showProgress()
		}
	})
}

func (p *Picker) refresh(name string) {
	if last := p.fetches[name]; last != nil && last.err == nil && (last.ended.IsZero() || time.Since(last.ended) < freshFor) {
		return
	}
	f := &fetch{}
	p.fetches[name] = f
	p.pump.Ask(p.controller, controller.FetchModels{Agent: name}, func(_ link.Nothing, err error) {
		f.ended, f.err = time.Now(), err
		p.read()
	})
}

// showProgress names the services that have no models in the list yet, and those that failed to give theirs.
func (p *Picker) showProgress() {
	var awaited, notes []string
	for _, source := range p.request.Sources {
		switch f := p.fetches[source.Name]; {
		case f == nil:
		case f.err != nil:
			notes = append(notes, turns.Gist(source.Name+": "+f.err.Error()))
		case f.ended.IsZero() && !slices.ContainsFunc(p.known, func(m agent.Model) bool { return m.Agent == source.Name }):
			awaited = append(awaited, source.Name)
		}
	}
	if len(awaited) > 0 {
		notes = append(notes, turns.Gist("Asking "+strings.Join(awaited, ", ")+"…"))
	}
	p.note.SetText(strings.Join(notes, "\n"))
	p.finder.Fit()
}

// listed gives the recent models, then the rest of the conversation's own agent, and then all others.
func (p *Picker) listed() []agent.Model {
	own := p.request.Sources[0]
	unlisted := map[string]bool{}
	for _, value := range p.request.Offered {
		unlisted[value.ID] = true
	}
	var recent, owned, others []agent.Model
	for _, m := range p.known {
		isOwn := m.Agent == own.Name
		switch {
		case !slices.ContainsFunc(p.request.Sources, func(s Source) bool { return s.Name == m.Agent }):
		case isOwn && !own.Service && !unlisted[m.ID]: // a program's models differ from project to project
		case m.Recent:
			recent = append(recent, m)
		case isOwn:
			owned = append(owned, m)
		default:
			others = append(others, m)
		}
		if isOwn {
			delete(unlisted, m.ID)
		}
	}
	for _, value := range p.request.Offered {
		if unlisted[value.ID] {
			owned = append(owned, agent.Model{Agent: own.Name, ChoiceValue: value})
		}
	}
	return slices.Concat(recent, owned, others)
}

func (p *Picker) picks() []kit.Pick {
	r, models := p.request, p.listed()
	picks := make([]kit.Pick, len(models))
	for i := range models {
		m := &models[i]
		picks[i] = kit.Pick{Label: turns.Gist(m.Label), Detail: m.Agent, Hint: m.Facts.String(), Chosen: m.Agent == r.Sources[0].Name && m.ID == r.Model,
			Do: func() { r.Pick(*m) }, Reached: func() { p.efforts.show(m.Facts) }}
		if m.Description != "" {
			picks[i].Detail += " · " + turns.Gist(m.Description)
		}
	}
	return picks
}
