// Package login is the dialog in which the user logs an agent in or out.
package login

import (
	"context"
	"errors"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
	"agentdesk/gui/turns"
)

// Options say which agent the dialog is for, and tie it to its window.
type Options struct {
	Canvas     fyne.Canvas
	Controller *controller.Controller
	Pump       *pump.Pump
	Agent      string
	Environ    []string // for a terminal
	OpenLink   func(address string)
	Closed     func()
}

type dialog struct {
	Options
	modal  *kit.Modal
	body   *fyne.Container
	status *kit.Text
	logOut *kit.Button
	back   *kit.Button
	logins agent.Logins
	cancel func() // ends what the agent is doing for the dialog
}

// Show opens the dialog, and asks the agent for its ways to log in.
func Show(options Options) {
	d := &dialog{Options: options, body: kit.Column(12), status: kit.NewText("", kit.Style{}), cancel: func() {}}
	d.logOut, d.back = kit.NewButton("Log out", kit.Outlined, d.signOut), kit.NewButton("Back", kit.Outlined, d.showMethods)
	d.status.Announced = true
	scroll := kit.NewScroll(d.body)
	d.modal = kit.NewModal(d.Canvas, 520, kit.FlexColumn(14, scroll,
		kit.NewShrinkingLabel("Log in to "+d.Agent, kit.Heading()), d.status, scroll,
		kit.Buttons(nil, d.logOut, d.back, kit.NewButton("Close", kit.Outlined, func() { d.modal.Close() }))))
	d.modal.OnClosed = func() {
		d.cancel()
		d.Closed()
	}
	d.modal.Open()
	d.show("Asking how it logs in…", kit.Muted)
	d.work(func(ctx context.Context) (err error) {
		logins, err := d.Controller.Get(ctx, controller.ListLogins{Agent: d.Agent})
		d.Pump.Post(func() { d.logins = logins })
		return err
	}, d.showMethods)
}

// work waits for the agent. done is called if that went well, and the dialog has not moved on.
func (d *dialog) work(do func(context.Context) error, done func()) {
	abandoned := false
	stop := d.Pump.Go(do, func(err error) {
		switch {
		case abandoned:
		case err != nil:
			d.show(approvals.Visible(err.Error()), kit.Bad)
		default:
			done()
		}
	})
	d.cancel = func() {
		abandoned = true
		stop()
	}
}

// show replaces all that the dialog says.
func (d *dialog) show(status string, tone kit.Tone, body ...fyne.CanvasObject) {
	d.status.Set(status, tone)
	d.body.Objects = body
	kit.SetVisible(d.logOut, false)
	kit.SetVisible(d.back, len(d.logins.Methods) > 0)
	d.modal.Fit()
}

func (d *dialog) showMethods() {
	d.cancel()
	var rows []fyne.CanvasObject
	for _, method := range d.logins.Methods {
		button := kit.NewButton(turns.Gist(method.Name), kit.Outlined, func() { d.begin(method) })
		rows = append(rows, kit.Column(4, button, kit.NewText(approvals.Visible(method.Description), kit.Small())))
	}
	status := ""
	if len(rows) == 0 {
		status = "This agent offers no way to log in from here."
	}
	d.show(status, kit.Muted, rows...)
	kit.SetVisible(d.back, false)
	kit.SetVisible(d.logOut, d.logins.CanLogOut)
	d.modal.Fit()
}

func (d *dialog) begin(method agent.LoginMethod) {
	if len(method.Command) > 0 {
		d.showCommand(method)
		return
	}
	d.show("Waiting for the agent…", kit.Muted)
	d.work(func(ctx context.Context) error {
		return d.Controller.Stream(ctx, controller.LogIn{Agent: d.Agent, Method: method.ID}, func(step agent.LoginStep) error {
			d.Pump.Post(func() {
				if ctx.Err() == nil {
					d.addStep(step)
				}
			})
			return nil
		})
	}, func() { d.show("You are logged in.", kit.Good) })
}

// addStep shows an address, which opens only when asked.
func (d *dialog) addStep(step agent.LoginStep) {
	d.body.Objects = append(d.body.Objects, kit.NewText(approvals.Visible(step.Note), kit.Style{}))
	if step.URL != "" {
		open := kit.NewButton("Open the address", kit.Primary, func() { d.OpenLink(step.URL) })
		d.body.Objects = append(d.body.Objects, kit.NewSnippet(step.URL), kit.Buttons(kit.Guard(open), open))
	}
	d.modal.Fit()
}

func (d *dialog) showCommand(method agent.LoginMethod) {
	run := kit.NewButton("Run it in a terminal", kit.Primary, func() {
		d.Pump.Do(func() error { return runInTerminal(method, d.Environ) }, func(err error) {
			switch {
			case errors.Is(err, errNoTerminal):
				d.status.Set("No terminal program was found. Copy the command, and run it yourself.", kit.Waiting)
			case err != nil:
				d.status.Set(err.Error(), kit.Bad)
			default:
				d.status.Set("Finish in the terminal, then come back and send your prompt.", kit.Normal)
			}
			d.modal.Fit()
		})
	})
	d.show("This command logs the agent in.", kit.Normal, kit.NewSnippet(commandLine(method)), kit.Buttons(kit.Guard(run), run))
}

func (d *dialog) signOut() {
	d.show("Logging out…", kit.Muted)
	d.work(func(ctx context.Context) error {
		return d.Controller.Do(ctx, controller.LogOut{Agent: d.Agent})
	}, func() { d.show("You are logged out.", kit.Good) })
}
