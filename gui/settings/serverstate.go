package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize/english"

	"agentdesk/agent"
	"agentdesk/agent/markdown"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/transcript"
	"agentdesk/storage/settings"
)

// A serverCard is one MCP server in the list, with what the host has seen of it.
type serverCard struct {
	dialog *Dialog
	server agent.Server
	state  agent.ServerState

	view    fyne.CanvasObject
	status  *kit.Text
	logIn   *kit.Button
	testing bool
}

func newServerCard(d *Dialog, server agent.Server) *serverCard {
	c := &serverCard{dialog: d, server: server, status: small()}
	c.logIn = kit.NewButton("Log in…", kit.Primary, c.showLogin)
	test, details := kit.NewButton("Test", kit.Outlined, c.test), kit.NewButton("Details", kit.Outlined, c.showDetails)
	c.logIn.Hidden = true
	test.Hidden, details.Hidden = server.Off, server.Off // a test would start it
	where := server.URL + strings.Join(append([]string{server.Command}, server.Args...), " ")
	if server.Folder != "" {
		where += " · in " + server.Folder
	}
	name := kit.Inset(6, 0, 6, 0, kit.NewShrinkingLabel(approvals.Visible(server.Name), kit.Style{Bold: true}))
	text := kit.Column(2, kit.Buttons(name, kit.NewButton("Remove", kit.Quiet, func() { d.removeServer(server.Name) }),
		d.switchOn(server.Off, func(context.Context) error { return d.opts.Editor.SwitchOnServer(server.Name) }), details, test, c.logIn))
	for _, line := range []*kit.Text{small(where), importedValues(server.Off, server.Env, server.Headers, server.Query), c.status} {
		line.MaxLines = 4
		text.Objects = append(text.Objects, line)
	}
	c.view = kit.NewBox(kit.Inset(9, 10, 9, 12, text), kit.Framed)
	return c
}

// refreshServers shows the cards' states as they are now. It starts no server.
func (d *Dialog) refreshServers(then func(), cards ...*serverCard) {
	var servers []agent.Server
	for _, c := range cards {
		servers = append(servers, c.server)
	}
	var states map[string]agent.ServerState
	d.opts.Pump.Go(func(ctx context.Context) (err error) {
		states, err = d.opts.Editor.ServerStates(ctx, servers...)
		return err
	}, func(err error) {
		if err != nil { // a host in trouble has its banner
			return
		}
		for _, c := range cards {
			c.show(states[c.server.Name])
		}
		d.modal.Fit()
		then()
	})
}

func (c *serverCard) show(state agent.ServerState) {
	c.state = state
	if !c.server.Off && !c.testing {
		c.status.Set(describeState(state))
		kit.SetVisible(c.logIn, state.NeedsLogin)
	}
}

func describeState(state agent.ServerState) (string, kit.Tone) {
	switch {
	case state.NeedsLogin:
		return state.Summary(), kit.Waiting
	case state.Failure != "":
		return state.Summary() + ": " + approvals.Visible(state.Failure), kit.Bad
	case !state.Worked:
		return state.Summary(), kit.Muted
	case state.LoggedIn:
		return state.Summary() + " · logged in · " + english.Plural(len(state.Tools), "tool", ""), kit.Good
	}
	return state.Summary() + " · " + english.Plural(len(state.Tools), "tool", ""), kit.Good
}

// test starts the server and stops it again. The host gives up on one that stays silent.
func (c *serverCard) test() {
	if c.testing {
		return
	}
	d := c.dialog
	c.testing = true
	c.status.Set("Testing…", kit.Muted)
	d.modal.Fit()
	d.opts.Pump.Go(func(ctx context.Context) error {
		_, err := d.opts.Editor.CheckServer(ctx, c.server)
		return err
	}, func(err error) {
		c.testing = false
		d.refreshServers(func() {
			if err != nil && c.state.Failure == "" { // the host never got as far as the server
				showOutcome(c.status, "", err)
				d.modal.Fit()
			}
		}, c)
	})
}

// showDetails opens the server's tools, instructions and log.
func (c *serverCard) showDetails() {
	d, view, status := c.dialog, transcript.NewPane(), kit.NewText("", kit.Style{})
	status.MaxLines = 3
	var modal *kit.Modal
	leaveFor := func(label string, do func()) *kit.Button {
		b := kit.NewButton(label, kit.Outlined, func() {
			modal.Close()
			do()
		})
		b.Hidden = true
		return b
	}
	logIn, logOut := leaveFor("Log in…", c.showLogin), leaveFor("Log out", c.signOut)
	refresh := func() {
		d.refreshServers(func() {
			status.Set(describeState(c.state))
			kit.SetVisible(logIn, c.server.URL != "" && !c.state.LoggedIn)
			kit.SetVisible(logOut, c.state.LoggedIn)
			view.Display(c.server.Name, detailItems(c.state))
			modal.Fit()
		}, c)
	}
	const tallest = 380
	pane := view.Fitted(tallest)
	modal = kit.NewModal(d.canvas(), 640, kit.FlexColumn(12, pane, kit.NewShrinkingLabel(approvals.Visible(c.server.Name), kit.Heading()), status, pane,
		kit.Buttons(leftAligned(logIn, logOut), kit.NewButton("Refresh", kit.Outlined, refresh), kit.NewButton("Close", kit.Outlined, func() { modal.Close() }))))
	modal.Open()
	refresh()
}

func detailItems(state agent.ServerState) transcript.Items {
	text := func(key, words string) transcript.Item {
		return transcript.Item{Key: key, Kind: transcript.Plain, Tone: transcript.Muted, Text: approvals.Visible(words)}
	}
	if state.Log == "" {
		return transcript.Items{text("none", "Its tools and its log show here once a conversation or a test has started it.")}
	}
	const few = 8
	tools := transcript.Item{Key: "tools", Kind: transcript.Fold, Title: "Tools", Note: fmt.Sprint(len(state.Tools)), Open: len(state.Tools) <= few}
	for i, tool := range state.Tools {
		tools.Children = append(tools.Children, transcript.Item{Key: fmt.Sprint("tool ", i), Kind: transcript.Fold, Title: approvals.Visible(tool.Name),
			Children: []transcript.Item{text("about", cmp.Or(tool.Description, "It has no description."))}})
	}
	items := transcript.Items{tools}
	if state.Instructions != "" {
		items = append(items, transcript.Item{Key: "instructions", Kind: transcript.Fold, Title: "Instructions for models",
			Children: []transcript.Item{text("text", state.Instructions)}})
	}
	log := strings.TrimSpace(strings.ReplaceAll(state.Log, "\r\n", "\n"))
	return append(items, transcript.Item{Key: "log", Kind: transcript.Code, Title: "Log", Text: approvals.Visible(log)})
}

// showLogin shows the login address, which opens only when asked, and waits for the browser.
func (c *serverCard) showLogin() {
	d, body := c.dialog, kit.Column(10)
	status, scroll := kit.NewText("Asking the server where to log in…", kit.Style{Tone: kit.Muted}), kit.NewScroll(body)
	var modal *kit.Modal
	open, cancel := kit.NewButton("Open the address", kit.Primary, nil), kit.NewButton("Cancel", kit.Outlined, func() { modal.Close() })
	how := kit.Guard(open)
	open.Hidden, how.Hidden, status.Announced = true, true, true
	modal = kit.NewModal(d.canvas(), 560, kit.FlexColumn(14, scroll,
		kit.NewShrinkingLabel("Log in to "+approvals.Visible(c.server.Name), kit.Heading()), status, scroll, kit.Buttons(how, cancel, open)))
	showAddress := func(address string) {
		link, _ := markdown.Openable(address) // LogIn gives only web addresses
		status.Set("The login is at "+transcript.Describe(link.Scheme+"://"+link.Host)+". Open this address, and come back when you have finished.", kit.Normal)
		body.Objects = []fyne.CanvasObject{kit.NewSnippet(address)}
		app := fyne.CurrentApp()
		open.OnTapped = func() {
			d.opts.Pump.Go(func(context.Context) error { return app.OpenURL(link) }, func(err error) {
				if err != nil {
					status.Set("No browser opened. Copy the address into one.", kit.Waiting)
				}
			})
		}
		kit.SetVisible(open, true)
		kit.SetVisible(how, true)
		modal.Fit()
	}
	modal.OnClosed = d.opts.Pump.Go(func(ctx context.Context) error {
		return d.opts.Editor.LogIn(ctx, c.server, func(address string) { d.opts.Pump.Post(func() { showAddress(address) }) })
	}, func(err error) {
		held := errors.Is(err, settings.ErrNoKeyring)
		if err != nil && !held {
			showOutcome(status, "", err)
			body.Objects, open.Hidden = nil, true
			cancel.SetText("Close")
			modal.Fit()
			return
		}
		modal.Close()
		c.test()
		if held {
			d.report("You are logged in until this window closes. To keep a login, set up a system keyring.", nil)
		}
	})
	modal.Open()
}

func (c *serverCard) signOut() {
	d := c.dialog
	d.opts.Pump.Go(func(ctx context.Context) error { return d.opts.Editor.LogOut(ctx, c.server) }, func(err error) {
		d.report("You are logged out of "+c.server.Name+".", err)
		c.test()
	})
}
