package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/tools"
	"agentdesk/gui/kit"
)

// An option is the control of one setting that only some protocols have.
type option struct {
	setting agent.Setting
	view    *fyne.Container
	// apply writes the control's value into p, or no value if the protocol has no use for it.
	apply func(p *agent.Profile, used bool) error
}

// newOptions makes a control for each agent.Setting.
func (a *agentForm) newOptions() []option {
	folder := kit.NewEntry("Where AgentDesk was started")
	browse := kit.NewButton("Browse…", kit.Outlined, func() {
		a.dialog.chooser.Folder("Choose the agent’s working folder", func(path string, err error) {
			if path != "" {
				folder.SetText(path)
			}
			a.complain(err)
		})
	})
	model := kit.NewEntry("The service’s usual one, or the first that can chat")
	voice, transcriber := kit.NewEntry("The server’s default"), kit.NewEntry("gpt-transcribe")
	return []option{
		a.text(agent.SetFolder, "Working folder", folder, kit.Buttons(folder, browse), func(p *agent.Profile) *string { return &p.Folder }),
		a.text(agent.SetModel, "Model", model, model, func(p *agent.Profile) *string { return &p.Model }),
		a.systemPrompt(),
		a.text(agent.SetVoice, "Voice (Realtime only)", voice, voice, func(p *agent.Profile) *string { return &p.Voice }),
		a.text(agent.SetTranscriber, "Model that writes down your words (Realtime only)", transcriber, transcriber, func(p *agent.Profile) *string { return &p.Transcriber }),
		a.flag(agent.SetUnasked, "Let it act without asking", "Otherwise it is started so that it asks before it edits a file or runs a command.",
			func(p *agent.Profile) *bool { return &p.Unasked }),
		a.flag(agent.SetOneOff, "Send one-off prompts, for a server with no resumable runs", "", func(p *agent.Profile) *bool { return &p.OneOff }),
		a.flag(agent.SetHello, "Say hello on each connection", "", func(p *agent.Profile) *bool { return &p.Hello }),
		a.flag(agent.SetHeartbeat, "Check the connection with “ping” messages", "", func(p *agent.Profile) *bool { return &p.Heartbeat }),
		a.flag(agent.SetTopics, "Follow each run’s status topic, to learn its cost", "", func(p *agent.Profile) *bool { return &p.Topics }),
		a.callTimeout(),
	}
}

func (a *agentForm) applyOptions(p *agent.Profile) (err error) {
	for _, o := range a.options {
		err = errors.Join(err, o.apply(p, slices.Contains(a.protocol().Settings, o.setting)))
	}
	return err
}

func (a *agentForm) text(s agent.Setting, label string, entry *kit.Area, control fyne.CanvasObject, field func(*agent.Profile) *string) option {
	entry.SetText(*field(&a.was))
	return option{s, kit.NewField(label, control, "").Container, func(p *agent.Profile, used bool) error {
		*field(p) = ""
		if used {
			*field(p) = strings.TrimSpace(entry.Text())
		}
		return nil
	}}
}

func (a *agentForm) systemPrompt() option {
	area := kit.NewTextArea("", 3)
	area.SetText(a.was.System)
	area.OnResized = func() { a.modal.Fit() }
	return option{agent.SetSystem, kit.NewField("System prompt", area, "").Container, func(p *agent.Profile, used bool) error {
		p.System = ""
		if used {
			p.System = strings.TrimSpace(area.Text())
		}
		return nil
	}}
}

func (a *agentForm) flag(s agent.Setting, label, hint string, field func(*agent.Profile) *bool) option {
	box := kit.NewCheck(label, *field(&a.was), func(bool) { a.showTools() })
	return option{s, kit.NewField("", box, hint).Container, func(p *agent.Profile, used bool) error {
		*field(p) = used && box.Checked
		return nil
	}}
}

func (a *agentForm) callTimeout() option {
	entry := kit.NewEntry("No limit; or 90s, 5m")
	if a.was.CallTimeout != 0 {
		entry.SetText(time.Duration(a.was.CallTimeout).String())
	}
	view := kit.NewField("Time to answer a request that names none", entry, "").Container
	return option{agent.SetCallTimeout, view, func(p *agent.Profile, used bool) error {
		typed := strings.TrimSpace(entry.Text())
		p.CallTimeout = 0
		if !used || typed == "" {
			return nil
		}
		if err := p.CallTimeout.UnmarshalText([]byte(typed)); err != nil || p.CallTimeout < 0 {
			return fmt.Errorf("%q is not a length of time such as 90s or 5m.", typed)
		}
		return nil
	}}
}

// A toolPicker enables client tools and MCP servers for an agent.
type toolPicker struct {
	view           *fyne.Container
	tools, servers []string
	touched        bool // until then the agent keeps the default tools, whatever they become
}

func newToolPicker(p agent.Profile, servers []agent.Server) *toolPicker {
	t := &toolPicker{tools: tools.Enabled(p), servers: slices.Clone(p.Servers)}
	boxes := kit.Column(0)
	add := func(label, name string, enabled *[]string) {
		boxes.Objects = append(boxes.Objects, kit.NewCheck(label, slices.Contains(*enabled, name), func(on bool) {
			t.touched = t.touched || enabled == &t.tools
			*enabled = slices.DeleteFunc(*enabled, func(other string) bool { return other == name })
			if on {
				*enabled = append(*enabled, name)
			}
		}))
	}
	uses := map[string]string{
		tools.PickFile:      "ask you for a text file",
		tools.GetSelection:  "read what you select in its conversation, unasked",
		tools.GetTimeZone:   "read your time zone, unasked",
		tools.ReadClipboard: "ask you for the clipboard",
	}
	for _, spec := range tools.Builtins() {
		add(spec.Name+": "+uses[spec.Name], spec.Name, &t.tools)
	}
	for _, server := range servers {
		add("MCP server "+server.Name+", asking before each call", server.Name, &t.servers)
	}
	t.view = kit.NewField("Tools that it may use on this machine", boxes, "").Container
	return t
}

func (t *toolPicker) apply(p *agent.Profile) {
	p.Servers = slices.Clone(t.servers)
	if t.touched {
		p.Tools = new(append([]string{}, t.tools...))
	}
}
