package settings

import (
	"context"
	"errors"

	"agentdesk/agent"
	"agentdesk/agent/catalog"
	"agentdesk/gui/kit"
	"agentdesk/storage/secrets"
	"agentdesk/storage/settings"
)

// saveAgent stores an agent in place of the one named previous, if any, and then calls saved. Where there
// is no keyring for its key, it offers to hold that in memory.
func (f *form) saveAgent(previous string, p agent.Profile, saved func()) {
	with := func(editor settings.Editor) func(context.Context) error {
		return func(ctx context.Context) error { return editor.SaveAgent(ctx, previous, p) }
	}
	done := func() {
		saved()
		if previous == "" {
			f.dialog.opts.Added(p.Name)
		}
	}
	editor := f.dialog.opts.Editor
	f.storeOr(with(editor), done, func(err error) {
		f.complain(err)
		if errors.Is(err, secrets.ErrNoKeyring) {
			f.offerMemory(p, func() { f.store(with(editor.InMemory()), done) })
		}
	})
}

func (f *form) offerMemory(p agent.Profile, accepted func()) {
	variable := "an environment variable"
	if _, target, err := f.dialog.opts.Editor.Protocols.For(p.Address); err == nil {
		if service, named := catalog.ServiceAt(target); named {
			variable = service.Variables[0]
		}
	}
	var m *kit.Modal
	hold := kit.NewButton("Hold it in memory", kit.Primary, func() {
		m.Close()
		accepted()
	})
	muted := kit.Style{Tone: kit.Muted}
	m = kit.NewModal(f.dialog.canvas(), 480, kit.Column(16,
		kit.Column(8, kit.NewText("There is no keyring for the key", kit.Heading()),
			kit.NewText("AgentDesk can hold it in memory until you quit. After that you paste it again. Terminal commands cannot use it.", kit.Style{}),
			kit.NewText("To keep it, put it in "+variable+" before you start AgentDesk, and choose that variable here. "+
				"Or unlock or install a keyring, such as GNOME Keyring or KeePassXC.", muted)),
		kit.Buttons(nil, kit.NewButton("Back", kit.Outlined, func() { m.Close() }), hold)))
	m.Open()
	f.dialog.canvas().Focus(hold)
}
