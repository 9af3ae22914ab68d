package settings

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/agent/tools"
	"agentdesk/gui/kit"
)

func (d *Dialog) serversPage() page {
	var cards []*serverCard
	var views []fyne.CanvasObject
	for _, server := range d.saved.Servers {
		c := newServerCard(d, server)
		cards, views = append(cards, c), append(views, c.view)
	}
	d.refreshServers(func() {}, cards...)
	return page{
		about: "Tools for your agents. Enable a server in an agent’s form, or for one conversation under its prompt. Each call asks first, unless a rule allows it.",
		actions: []fyne.CanvasObject{
			kit.NewButton("Paste JSON", kit.Outlined, d.pasteServers), kit.NewButton("Add server", kit.Primary, d.addServer),
		},
		content: list(views, "No MCP servers yet."),
	}
}

func (d *Dialog) removeServer(name string) {
	kit.Confirm(d.canvas(), "Remove "+name+"?", "Its secrets go too, and no agent can use its tools any more.", "Remove", func() {
		d.change(func(context.Context) error { return d.opts.Editor.RemoveServer(name) }, d.complain)
	})
}

func (d *Dialog) checkServers(ctx context.Context, servers ...agent.Server) (string, error) {
	var lines []string
	for _, server := range servers {
		names, err := d.opts.Editor.CheckServer(ctx, server)
		if err != nil {
			return "", err
		}
		lines = append(lines, fmt.Sprintf("%s works. Tools (%d): %s", server.Name, len(names), strings.Join(names, ", ")))
	}
	return strings.Join(lines, "\n"), nil
}

// serverForm returns a form that tests and saves the servers that read finds in it.
func (d *Dialog) serverForm(title string, read func() ([]agent.Server, error)) (f *form) {
	with := func(use func([]agent.Server)) func() {
		return func() {
			if servers, err := read(); err != nil {
				f.complain(err)
			} else {
				use(servers)
			}
		}
	}
	test := func(servers []agent.Server) {
		f.test(func(ctx context.Context) (string, error) { return d.checkServers(ctx, servers...) })
	}
	save := func(servers []agent.Server) {
		store := func() { f.store(func(context.Context) error { return d.opts.Editor.SaveServers(servers) }, func() {}) }
		var taken []string
		for _, server := range servers {
			if _, ok := d.saved.Server(server.Name); ok {
				taken = append(taken, server.Name)
			}
		}
		if taken == nil {
			store()
			return
		}
		kit.Confirm(d.canvas(), "Replace "+strings.Join(taken, ", ")+"?", "A server of that name is set up already. Agents that use it will use the new one.", "Replace", store)
	}
	return newForm(d, title, with(test), with(save))
}

func (d *Dialog) pasteServers() {
	pasted := kit.NewCodeArea(`{"mcpServers": {"name": {"command": "…", "args": []}}}`, 10)
	f := d.serverForm("Paste MCP servers", func() ([]agent.Server, error) { return tools.ParseServers(pasted.Text()) })
	f.fields.Objects = []fyne.CanvasObject{kit.NewField("", pasted,
		"Each value of env and headers goes to the system keyring, unless it names a variable as ${NAME}.").Container}
	f.modal.Open()
	d.canvas().Focus(pasted)
}

func (d *Dialog) addServer() {
	var values *credentials
	name, target := kit.NewEntry(""), kit.NewEntry("npx -y @modelcontextprotocol/server-filesystem /some/folder")
	folder := kit.NewEntry("The conversation’s folder")
	folderField := kit.NewField("Working folder", folder, "").Container
	f := d.serverForm("Add MCP server", func() ([]agent.Server, error) {
		server, err := serverAt(strings.TrimSpace(name.Text()), strings.TrimSpace(target.Text()))
		if server.Command != "" {
			server.Folder = strings.TrimSpace(folder.Text())
		}
		if err == nil {
			server.Headers, server.Query, server.Env, err = values.values()
		}
		return []agent.Server{server}, err
	})
	values = newCredentials(f, nil, nil, nil)
	values.showFor(true)
	target.OnChanged = func() {
		isProgram := !isURL(strings.TrimSpace(target.Text()))
		values.showFor(isProgram)
		kit.SetVisible(folderField, isProgram)
		f.modal.Fit()
	}
	f.fields.Objects = []fyne.CanvasObject{
		kit.NewField("Name", name, "").Container,
		kit.NewField("Command or address", target, "A command starts with a minimal environment. An http or https address is reached over streamable HTTP.").Container,
		folderField, values.remote, values.local,
	}
	f.modal.Open()
	d.canvas().Focus(name)
}

func isURL(target string) bool {
	return strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://")
}

func serverAt(name, target string) (agent.Server, error) {
	if name == "" {
		return agent.Server{}, errors.New("Give the server a name.")
	}
	if isURL(target) {
		return agent.Server{Name: name, URL: target}, nil
	}
	words, err := child.Split(target)
	switch {
	case err != nil:
		return agent.Server{}, err
	case len(words) == 0:
		return agent.Server{}, errors.New("Give the server’s command or address.")
	}
	return agent.Server{Name: name, Command: words[0], Args: words[1:]}, nil
}
