package settings

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/gui/kit"
)

func (d *Dialog) agentsPage() page {
	var cards []fyne.CanvasObject
	for _, p := range d.saved.Agents {
		detail := small(p.Address)
		if protocol, target, err := d.opts.Editor.Protocols.For(p.Address); err == nil && target != "" {
			detail = small(protocol.Label, target)
		}
		cards = append(cards, card(strong(p.Name), []*kit.Text{detail, importedValues(p.Off, p.Env, p.Headers, p.Query)},
			kit.NewButton("Remove", kit.Quiet, func() { d.removeAgent(p.Name) }),
			d.switchOn(p.Off, func(ctx context.Context) error {
				on := p
				on.Off = false
				return d.opts.Editor.SaveAgent(ctx, p.Name, on)
			}),
			kit.NewButton("Edit", kit.Outlined, func() { d.EditAgent(p.Name) })))
	}
	return page{
		about:   "Kept in " + kit.FolderPath(string(d.opts.Editor.File)) + ", which holds no secrets.",
		actions: []fyne.CanvasObject{kit.NewButton("Add agent", kit.Primary, d.AddAgent)},
		content: list(cards, "No agents yet. Add a program on this machine, or the address of a server."),
	}
}

// importedValues lists the variables and secrets that an imported agent or server would get if it were switched on.
func importedValues(off bool, values ...[]agent.Value) *kit.Text {
	if !off {
		return small()
	}
	facts := []string{"Switched off: it came from an import"}
	for _, v := range slices.Concat(values...) {
		switch {
		case v.Variable != "":
			facts = append(facts, v.Name+" from your $"+v.Variable)
		case v.Keyring != "":
			facts = append(facts, v.Name+" from your keyring")
		default:
			facts = append(facts, v.Name+"="+v.Text)
		}
	}
	return small(facts...)
}

func (d *Dialog) removeAgent(name string) {
	kit.Confirm(d.canvas(), "Remove "+name+"?", "Its secrets and its rules go too. Its conversations stay, to be read.", "Remove", func() {
		d.change(func(ctx context.Context) error { return d.opts.Editor.RemoveAgent(ctx, name) }, d.complain)
	})
}

// An agentForm edits one agent. Which fields it shows follows from the chosen Protocol alone.
type agentForm struct {
	*form
	was       agent.Profile
	protocols agent.Protocols

	kind         *kit.Choice
	name, target *kit.Area
	targetField  *fyne.Container
	credentials  *credentials
	options      []option
	tools        *toolPicker

	policy            *kit.Choice
	inPrice, outPrice *kit.Area
}

func policies() []agent.Policy { return []agent.Policy{"", agent.Keep, agent.Cancel} }

func openAgentForm(d *Dialog, was agent.Profile) {
	own, target, _ := d.opts.Editor.Protocols.For(was.Address)
	a := &agentForm{was: was, name: entryWith(was.Name, ""), target: entryWith(target, ""), targetField: kit.Either()}
	title := "Add agent"
	if was.Name != "" {
		title = "Edit " + was.Name
	}
	a.form = newForm(d, title, func() { a.checkAgent(a.profile) }, a.submit)

	var labels []string
	for _, p := range d.opts.Editor.Protocols {
		if p.Example != "" || p.Kind == own.Kind { // with no target, there is nothing to set up
			a.protocols, labels = append(a.protocols, p), append(labels, p.Label)
		}
	}
	a.kind = kit.NewChoice(labels, max(a.indexOf(own.Kind), 0), func(int) { a.switchKind() })
	a.target.OnChanged = a.targetChanged
	a.target.OnSubmitted, a.name.OnSubmitted = func() { a.save.Tapped(nil) }, func() { a.save.Tapped(nil) }
	a.credentials, a.options, a.tools = newCredentials(a.form, was.Headers, was.Query, was.Env), a.newOptions(), newToolPicker(was, d.saved.Servers)
	a.policy = kit.NewChoice([]string{"As usual for this kind of agent", "Keep it running", "Stop it"}, slices.Index(policies(), was.Policy), nil)
	a.inPrice, a.outPrice = amountEntry(was.InputPrice, "Input"), amountEntry(was.OutputPrice, "Output")

	a.fields.Objects = []fyne.CanvasObject{
		a.offerServices(), a.offerFound(), a.manualHeading(),
		kit.Halves(12, kit.NewField("Kind", a.kind.Button, "").Container, kit.NewField("Name", a.name, "").Container),
		a.targetField,
	}
	for _, o := range a.options {
		a.fields.Objects = append(a.fields.Objects, o.view)
	}
	a.fields.Objects = append(a.fields.Objects, a.credentials.remote, a.credentials.local, a.tools.view,
		kit.Halves(12,
			kit.NewField("A run when the window closes", a.policy.Button, "").Container,
			kit.NewField("Dollars for a million tokens", kit.Halves(6, a.inPrice, a.outPrice), "For an agent that reports no cost. They take the place of the catalogue’s prices.").Container))
	a.switchKind()
	a.modal.OnRune = a.typeIntoTarget
	a.modal.Open()
	if was.Name == "" {
		d.canvas().FocusNext()
	} else {
		d.canvas().Focus(a.target)
	}
}

// typeIntoTarget takes what is typed while no field has the focus as the start of an address or a command.
func (a *agentForm) typeIntoTarget(r rune) {
	a.dialog.canvas().Focus(a.target)
	a.target.TypedRune(r)
}

// offerFound lists the agents on this machine, each a click away, when a new one is to be added.
func (a *agentForm) offerFound() *fyne.Container {
	view, d := kit.Column(8), a.dialog
	view.Hidden = true
	if a.was.Name != "" {
		return view
	}
	var found []agent.Profile
	d.opts.Pump.Go(func(ctx context.Context) (err error) {
		found, err = d.opts.Editor.FindAgents(ctx)
		return err
	}, func(error) {
		view.Hidden, view.Objects = len(found) == 0, []fyne.CanvasObject{kit.NewLabel("Found on this machine", kit.Style{Size: 13, Bold: true})}
		for _, p := range found {
			_, target, _ := strings.Cut(p.Address, ":")
			view.Objects = append(view.Objects, card(strong(p.Name), []*kit.Text{small(target)}, kit.NewButton("Use "+p.Name, kit.Outlined, func() { a.saveAs(p) })))
		}
		a.modal.Fit()
	})
	return view
}

// manualHeading is the heading between the agents that are offered and the form's own fields.
func (a *agentForm) manualHeading() fyne.CanvasObject {
	heading := kit.Inset(6, 0, 0, 0, kit.NewLabel("Or set up any agent", kit.Heading()))
	heading.Hidden = a.was.Name != ""
	return heading
}

func (a *agentForm) indexOf(kind string) int {
	return slices.IndexFunc(a.protocols, func(p agent.Protocol) bool { return p.Kind == kind })
}

func (a *agentForm) protocol() agent.Protocol { return a.protocols[a.kind.Index] }

func (a *agentForm) targetName() string {
	if a.protocol().Program {
		return "Command"
	}
	return "Address"
}

func (a *agentForm) switchKind() {
	p := a.protocol()
	a.targetField.Objects = []fyne.CanvasObject{kit.NewField(a.targetName(), a.target, "").Container}
	a.target.SetPlaceholder(p.Example)
	a.credentials.showFor(p.Program)
	for _, o := range a.options {
		o.view.Hidden = !slices.Contains(p.Settings, o.setting)
	}
	a.complain(nil)
	a.showTools()
}

// showTools offers the client tools if the agent, as it is set up so far, can call them.
func (a *agentForm) showTools() {
	var p agent.Profile
	_ = a.applyOptions(&p) // a mistake is reported on saving
	a.tools.view.Hidden = !a.protocol().Abilities(p).Tools
	a.modal.Fit()
}

// targetChanged takes a whole KIND:TARGET, as the command line does, and suggests a name.
func (a *agentForm) targetChanged() {
	text := a.target.Text()
	if kind, target, whole := strings.Cut(text, ":"); whole && a.indexOf(kind) >= 0 {
		a.kind.Select(a.indexOf(kind))
		a.target.Change(target)
		a.switchKind()
		return
	}
	a.name.SetPlaceholder(suggestedName(text))
}

// suggestedName is an address's host, or a command's program.
func suggestedName(target string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(target), " ")
	if strings.Contains(first, "://") {
		address, err := url.Parse(first)
		if err != nil {
			return ""
		}
		return strings.ReplaceAll(address.Hostname(), ":", ".")
	}
	if first == "" || strings.ContainsAny(filepath.Base(first), ":=@?") {
		return ""
	}
	return filepath.Base(first)
}

// profile starts from the saved one, so that what the form does not show is kept.
func (a *agentForm) profile() (agent.Profile, error) {
	p, protocol, target := a.was, a.protocol(), strings.TrimSpace(a.target.Text())
	if target == "" && protocol.Example != "" {
		a.dialog.canvas().Focus(a.target) // which scrolls it into sight
		return p, errors.New("Give the agent’s " + strings.ToLower(a.targetName()) + ", such as " + protocol.Example)
	}
	p.Name, p.Policy = cmp.Or(strings.TrimSpace(a.name.Text()), suggestedName(target)), policies()[a.policy.Index]
	// Rules are tied to the address, so one that was not touched must stay as it was written.
	if own, old, err := a.protocols.For(p.Address); err != nil || own.Kind != protocol.Kind || old != target {
		p.Address = protocol.Kind + ":" + target
	}
	a.tools.apply(&p)
	var values, in, out error
	p.Headers, p.Query, p.Env, values = a.credentials.values()
	p.InputPrice, in = parseAmount(a.inPrice.Text())
	p.OutputPrice, out = parseAmount(a.outPrice.Text())
	return p, cmp.Or(a.applyOptions(&p), values, in, out)
}

// checkAgent tests the connection of the agent that a form describes.
func (f *form) checkAgent(read func() (agent.Profile, error)) {
	p, err := read()
	if err != nil {
		f.complain(err)
		return
	}
	f.test(func(ctx context.Context) (string, error) { return f.dialog.opts.Editor.CheckAgent(ctx, p) })
}

func (a *agentForm) submit() {
	p, err := a.profile()
	if err != nil {
		a.complain(err)
		return
	}
	a.saveAs(p)
}

func (a *agentForm) saveAs(p agent.Profile) { a.saveAgent(a.was.Name, p, func() {}) }
