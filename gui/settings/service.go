package settings

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/catalog"
	"agentdesk/gui/kit"
)

// offerServices has a button for each model service that can be set up by name.
func (a *agentForm) offerServices() *fyne.Container {
	const across = 4
	var buttons []fyne.CanvasObject
	for _, service := range a.dialog.services {
		if a.indexOf(service.Kind) >= 0 {
			buttons = append(buttons, kit.NewButton(service.Name, kit.Outlined, func() { openServiceForm(a, service) }))
		}
	}
	view := kit.Column(6, kit.NewLabel("Model services", kit.Style{Size: 13, Bold: true}))
	view.Hidden = a.was.Name != "" || len(buttons) == 0
	for row := range slices.Chunk(buttons, across) {
		for len(row) < across {
			row = append(row, &fyne.Container{})
		}
		view.Objects = append(view.Objects, kit.Halves(6, kit.Halves(6, row[0], row[1]), kit.Halves(6, row[2], row[3])))
	}
	return view
}

// A serviceForm asks for only what one named service needs, which is mostly its key.
type serviceForm struct {
	*form
	below   *agentForm
	service catalog.Service

	address, deployment, key *kit.Area
	variable                 string // the usual one, if it is set
	useVariable              *kit.Check
}

func openServiceForm(below *agentForm, service catalog.Service) {
	s := &serviceForm{below: below, service: service, address: entryWith(service.URL, service.URL), key: kit.NewEntry("Paste the key"),
		deployment: kit.NewEntry("Its name in your resource, such as gpt-5")}
	s.form = newForm(below.dialog, "Add "+service.Name, func() { s.checkAgent(s.profile) }, s.submit)
	s.key.Secret = true
	for _, entry := range []*kit.Area{s.address, s.deployment, s.key} {
		entry.OnSubmitted = func() { s.save.Tapped(nil) }
		entry.OnChanged = func() { s.save.SetText("Save") }
	}
	first := s.address
	switch {
	case service.OwnURL:
		s.address.SetText("")
		s.fields.Objects = []fyne.CanvasObject{kit.NewField("Endpoint", s.address, "").Container,
			kit.NewField("Deployment", s.deployment, "").Container, s.keyField()}
	case service.Hosted():
		first = s.key
		s.fields.Objects = []fyne.CanvasObject{s.keyField(), small("Your prompts go to " + service.URL + ".")}
	default:
		s.fields.Objects = []fyne.CanvasObject{kit.NewField("Address", s.address, service.Name+" must be running, with a model. It needs no key.").Container}
	}
	s.modal.Open()
	s.dialog.canvas().Focus(first)
}

// keyField offers a key that is in the environment, which nothing uses until the box is ticked.
func (s *serviceForm) keyField() fyne.CanvasObject {
	view := kit.Column(8, kit.NewField("API key", s.key, "Get one at "+s.service.KeyPage+". It goes to the system keyring, and to no file.").Container)
	i := slices.IndexFunc(s.service.Variables, func(name string) bool { return strings.TrimSpace(os.Getenv(name)) != "" })
	if i < 0 {
		return view
	}
	s.variable = s.service.Variables[i]
	s.useVariable = kit.NewCheck("Use the key in "+s.variable, false, func(on bool) {
		if on {
			s.key.Disable()
		} else {
			s.key.Enable()
		}
		s.save.SetText("Save")
	})
	view.Objects = append(view.Objects, kit.NewField("", s.useVariable,
		"It is read from AgentDesk’s environment. Coding agents then no longer inherit it, unless you add it to their own.").Container)
	return view
}

func (s *serviceForm) profile() (agent.Profile, error) {
	address := strings.TrimSpace(s.address.Text())
	p := agent.Profile{Name: s.freeName(), Address: s.service.Kind + ":" + catalog.BaseURL(address), Model: strings.TrimSpace(s.deployment.Text())}
	key := s.service.Header
	if s.useVariable != nil && s.useVariable.Checked {
		key.Variable = s.variable
	} else {
		key.Secret = pastedKey(s.key.Text())
	}
	switch {
	case address == "":
		return p, errors.New("Give the address, such as " + s.service.URL)
	case s.service.OwnURL && p.Model == "":
		return p, errors.New("Give the name of a deployment.")
	case !s.service.Hosted():
		return p, nil
	case key.Secret == "" && key.Variable == "":
		return p, errors.New("Paste a key from " + s.service.KeyPage + ".")
	case strings.ContainsFunc(key.Secret, func(r rune) bool { return r <= ' ' || r > '~' }):
		return p, errors.New("That is not a key: it has a space or an unusual character in it. Copy it again.")
	}
	p.Headers = []agent.Value{key}
	return p, nil
}

// pastedKey drops what is often copied along with a key: quotes, and the scheme of its header.
func pastedKey(pasted string) string {
	return strings.TrimPrefix(strings.Trim(strings.TrimSpace(pasted), `"'`), "Bearer ")
}

// freeName numbers a second agent of the same service.
func (s *serviceForm) freeName() string {
	name := s.service.Name
	for n := 2; slices.ContainsFunc(s.dialog.saved.Agents, func(p agent.Profile) bool { return p.Name == name }); n++ {
		name = fmt.Sprint(s.service.Name, " ", n)
	}
	return name
}

// submit tries the key first, so that a wrong one is mended here and not in the first chat.
func (s *serviceForm) submit() {
	p, err := s.profile()
	if err != nil {
		s.complain(err)
		return
	}
	save := func() { s.saveAgent("", p, s.below.modal.Close) }
	if s.save.Text == saveAnyway {
		save()
		return
	}
	s.testThen(func(ctx context.Context) (string, error) { return s.dialog.opts.Editor.CheckAgent(ctx, p) }, func(err error) {
		if err == nil {
			save()
		} else {
			s.save.SetText(saveAnyway)
		}
	})
}

const saveAnyway = "Save anyway"
