package imports

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/storage/export"
	"agentdesk/storage/settings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"
)

// A Report says what an import did.
type Report struct {
	Imported, Updated, Unchanged int
	Skipped                      []Skipped
	// Off counts the rules, agents and MCP servers that were added, all switched off.
	Off int
}

// String words the counts.
func (r Report) String() string {
	text := fmt.Sprintf("Imported %d, updated %d, already here %d, skipped %d.", r.Imported, r.Updated, r.Unchanged, len(r.Skipped))
	if r.Off > 0 {
		text += fmt.Sprintf(" Rules, agents and MCP servers added, switched off until you turn them on in the settings: %d.", r.Off)
	}
	return text
}

// Import merges exports and backups into the store. What it has stored stays if ctx ends, and the
// report says how much that is. progress is given the share that is done. ZIPs within ZIPs are unpacked in the
// folder scratch.
func Import(ctx context.Context, editor settings.Editor, scratch string, paths []string, progress func(float64)) (Report, error) {
	source, err := Open(ctx, paths, scratch)
	if err != nil {
		return Report{}, err
	}
	defer source.Close()
	// One batch is read while the one before it is stored.
	const batchBytes = 4 << 20
	batches := make(chan []Item)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(batches)
		var batch []Item
		size := 0
		send := func() error {
			select {
			case batches <- batch:
			case <-ctx.Done():
			}
			batch, size = nil, 0
			return ctx.Err()
		}
		if err := source.Each(ctx, func(item Item) error {
			batch, size = append(batch, item), size+item.Size+source.fillFiles(item.Conversation)
			if size >= batchBytes {
				return send()
			}
			return nil
		}); err != nil {
			return err
		}
		return send()
	})
	// A batch that has left is stored, so it is waited for and counted.
	m := &merging{Editor: editor, ctx: context.WithoutCancel(ctx), standIns: map[string]string{}}
	group.Go(func() error {
		for batch := range batches {
			if err := m.batch(batch); err != nil {
				return err
			}
			if len(batch) > 0 {
				progress(batch[len(batch)-1].Progress)
			}
		}
		return m.mergeRules()
	})
	err = group.Wait()
	return m.Report, err
}

// fillFiles gives a backup's conversation, if there is one, the content of its files, and counts the bytes.
func (s *Source) fillFiles(w *agent.Whole) (size int) {
	if w == nil {
		return 0
	}
	for _, f := range w.Files() {
		if f.Data == nil && f.Blob != "" {
			s.Fill(f)
			size += len(f.Data)
		}
	}
	return size
}

// A merging is one import.
type merging struct {
	settings.Editor
	Report
	ctx      context.Context
	setups   []*export.Setup
	standIns map[string]string // by the agent that a conversation names
}

func (m *merging) batch(items []Item) (err error) {
	var wholes []agent.Whole
	for _, item := range items {
		switch {
		case item.Skipped != nil:
			m.Skipped = append(m.Skipped, *item.Skipped)
		case item.Setup != nil:
			m.setups, err = append(m.setups, item.Setup), m.mergeSettings(item.Setup)
		default:
			item.Conversation.Agent, err = m.standIn(item.Conversation.Agent)
			wholes = append(wholes, *item.Conversation)
		}
		if err != nil {
			return err
		}
	}
	outcomes, err := m.Controller.Get(m.ctx, controller.Merge{Conversations: wholes})
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		switch outcome {
		case agent.Added:
			m.Imported++
		case agent.Updated:
			m.Updated++
		case agent.Unchanged:
			m.Unchanged++
		case agent.Answering:
			m.Skipped = append(m.Skipped, Skipped{What: wholes[i].Title, Why: "its agent is answering here; import again when that has ended"})
		}
	}
	return nil
}

// standIn keeps a conversation from bringing a command that the next prompt would run: it gives
// the command a name, under which it is saved switched off.
func (m *merging) standIn(named string) (string, error) {
	if name, known := m.standIns[named]; known {
		return name, nil
	}
	m.standIns[named] = named
	protocol, target, unknown := m.Protocols.For(named)
	if used, err := m.Controller.Get(m.ctx, controller.UsesAgent{Agent: named}); err != nil || used || unknown != nil || !protocol.Program {
		return named, err
	}
	m.standIns[named] = strings.ReplaceAll(agent.TitleOf(target), ":", " ") + " (imported)"
	return m.standIns[named], m.addOff(settings.Settings{Agents: []agent.Profile{{Name: m.standIns[named], Address: named}}})
}

func (m *merging) mergeSettings(setup *export.Setup) error {
	var offered settings.Settings
	err := toml.Unmarshal([]byte(setup.Settings), &offered)
	if err = errors.Join(err, offered.Validate()); err != nil {
		m.Skipped = append(m.Skipped, Skipped{What: "The backup's settings", Why: err.Error()})
		return nil //nolint:nilerr // it is reported, and the conversations are still merged
	}
	return m.addOff(offered)
}

// addOff adds the agents, servers and prompts whose names are free. Preferences fill only what is unset here.
func (m *merging) addOff(offered settings.Settings) error {
	if reflect.ValueOf(offered).IsZero() {
		return nil
	}
	return m.Update(func(s *settings.Settings) error {
		for _, p := range offered.Agents {
			if _, taken := s.Agent(p.Name); !taken {
				p.Off, m.Off = true, m.Off+1
				s.Agents = append(s.Agents, p)
			}
		}
		for _, server := range offered.Servers {
			if _, taken := s.Server(server.Name); !taken {
				server.Off, m.Off = true, m.Off+1
				s.Servers = append(s.Servers, server)
			}
		}
		for _, prompt := range offered.Prompts {
			if _, taken := s.Prompt(prompt.Name); !taken {
				s.Prompts = append(s.Prompts, prompt)
			}
		}
		s.Theme, s.Zoom, s.Budget = cmp.Or(s.Theme, offered.Theme), cmp.Or(s.Zoom, offered.Zoom), cmp.Or(s.Budget, offered.Budget)
		s.CtrlEnterSends, s.Tray = s.CtrlEnterSends || offered.CtrlEnterSends, s.Tray || offered.Tray
		return nil
	})
}

// mergeRules comes last, since a rule may belong to a conversation.
func (m *merging) mergeRules() error {
	for _, setup := range m.setups {
		added, err := m.Controller.Get(m.ctx, controller.MergeRules{Rules: setup.Rules})
		m.Off += added
		if err != nil {
			return err
		}
	}
	return nil
}
