package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"

	"agentdesk/agent"
	"agentdesk/agent/wire"
	"agentdesk/storage"
	"agentdesk/storage/export"
	"agentdesk/storage/imports"
)

// Backup writes every conversation, rule and setting to one file, with no secret.
func (c *Controller) Backup(ctx context.Context, path string) (conversations int, err error) {
	settings, err := c.settings.Load()
	if err != nil {
		return 0, err
	}
	// A file that was edited by hand may hold secrets in the open. Sifted ones are never written.
	for i, p := range settings.Agents {
		settings.Agents[i] = c.sift(p)
	}
	for i, server := range settings.Servers {
		server = siftServer(server)
		for _, values := range [][]agent.Value{server.Env, server.Headers} { // nothing says which of these are secrets
			for i, v := range values {
				values[i] = v.Concealed()
			}
		}
		settings.Servers[i] = server
	}
	settings.Voice = storage.Voice{} // devices and commands are this machine's
	for _, v := range allValues(&settings) {
		if holdsLogin(v.Text) {
			v.Text = ""
		}
		if v.Secret != "" {
			v.Keyring = v.Name // which has it asked for, in place of being sent empty
		}
	}
	err = storage.WriteWith(path, func(w io.Writer) (err error) {
		conversations, err = export.Backup(ctx, w, c.store, settings)
		return err
	})
	return conversations, err
}

// A Report says what an import did.
type Report struct {
	Imported, Updated, Unchanged int
	Skipped                      []imports.Skipped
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
// report says how much that is. progress is given the share that is done.
func (c *Controller) Import(ctx context.Context, paths []string, progress func(float64)) (Report, error) {
	source, err := imports.Open(ctx, paths, c.opts.Paths.Data)
	if err != nil {
		return Report{}, err
	}
	defer source.Close()
	defer wire.Signal(c.stale)
	// One batch is read while the one before it is stored.
	const batchBytes = 4 << 20
	batches := make(chan []imports.Item)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(batches)
		var batch []imports.Item
		size := 0
		send := func() error {
			select {
			case batches <- batch:
			case <-ctx.Done():
			}
			batch, size = nil, 0
			return ctx.Err()
		}
		if err := source.Each(ctx, func(item imports.Item) error {
			if batch, size = append(batch, item), size+item.Size; size >= batchBytes {
				return send()
			}
			return nil
		}); err != nil {
			return err
		}
		return send()
	})
	m := &merging{Controller: c, source: source, standIns: map[string]string{}}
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

// A merging is one import.
type merging struct {
	*Controller
	Report
	source   *imports.Source
	setups   []*export.Setup
	standIns map[string]string // by the agent that a conversation names
}

func (m *merging) batch(items []imports.Item) (err error) {
	var wholes []storage.Whole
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
	outcomes, err := m.store.Merge(wholes, m.source.Fill)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		switch outcome {
		case storage.Added:
			m.Imported++
		case storage.Updated:
			m.Updated++
		case storage.Unchanged:
			m.Unchanged++
		case storage.Answering:
			m.Skipped = append(m.Skipped, imports.Skipped{What: wholes[i].Title, Why: "its agent is answering here; import again when that has ended"})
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
	protocol, target, unknown := m.opts.Protocols.For(named)
	if used, err := m.store.UsesAgent(named); err != nil || used || unknown != nil || !protocol.Program {
		return named, err
	}
	m.standIns[named] = strings.ReplaceAll(agent.TitleOf(target), ":", " ") + " (imported)"
	return m.standIns[named], m.addOff(storage.Settings{Agents: []agent.Profile{{Name: m.standIns[named], Address: named}}})
}

func (m *merging) mergeSettings(setup *export.Setup) error {
	var offered storage.Settings
	err := toml.Unmarshal([]byte(setup.Settings), &offered)
	if err = errors.Join(err, offered.Validate()); err != nil {
		m.Skipped = append(m.Skipped, imports.Skipped{What: "The backup's settings", Why: err.Error()})
		return nil //nolint:nilerr // it is reported, and the conversations are still merged
	}
	return m.addOff(offered)
}

// addOff adds the agents and servers whose names are free. Preferences fill only what is unset here.
func (m *merging) addOff(offered storage.Settings) error {
	if reflect.ValueOf(offered).IsZero() {
		return nil
	}
	return m.updateSettings(func(s *storage.Settings) error {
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
		s.Theme, s.Zoom, s.Budget = cmp.Or(s.Theme, offered.Theme), cmp.Or(s.Zoom, offered.Zoom), cmp.Or(s.Budget, offered.Budget)
		s.CtrlEnterSends, s.Tray = s.CtrlEnterSends || offered.CtrlEnterSends, s.Tray || offered.Tray
		return nil
	})
}

// mergeRules comes last, since a rule may belong to a conversation.
func (m *merging) mergeRules() error {
	for _, setup := range m.setups {
		added, err := m.store.MergeRules(setup.Rules)
		if m.Off += added; err != nil {
			return err
		}
	}
	return nil
}
