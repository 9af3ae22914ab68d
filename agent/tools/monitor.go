package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"agentdesk/agent"
)

// A Monitor keeps the state and the log of each MCP server, across conversations and in memory only.
// Its zero value is ready, and it is safe for concurrent use.
type Monitor struct {
	mu      sync.Mutex
	records map[string]*record
}

// States gives each server's, by its Identity.
func (m *Monitor) States() map[string]agent.ServerState {
	m.mu.Lock()
	defer m.mu.Unlock()
	states := map[string]agent.ServerState{}
	for identity, r := range m.records {
		states[identity] = r.snapshot()
	}
	return states
}

func (m *Monitor) recordOf(server agent.ServerAccess) *record {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.records == nil {
		m.records = map[string]*record{}
	}
	r := m.records[server.Identity()]
	if r == nil {
		r = &record{}
		m.records[server.Identity()] = r
	}
	r.addSecrets(server.Access.Secrets...)
	return r
}

const (
	logShown = 16 << 10
	logKept  = 4 * logShown // so that no secret is cut before it is blanked
)

// A record is what is known of one server.
type record struct {
	mu    sync.Mutex
	state agent.ServerState
	log   []byte
	// known has each secret that the server was given, the tokens of its login included.
	known agent.Secrets
}

func (r *record) addSecrets(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, secret := range secrets {
		if secret != "" && !slices.Contains(r.known, secret) {
			r.known = append(r.known, secret)
		}
	}
}

func (r *record) secrets() agent.Secrets {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.known)
}

func (r *record) redact(text string) string { return r.secrets().Redact(text) }

// Write adds to the log.
func (r *record) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, p...)
	if len(r.log) > 2*logKept {
		r.log = slices.Clone(r.log[len(r.log)-logKept:])
	}
	return len(p), nil
}

// note adds a line with the time to the log.
func (r *record) note(text string) {
	fmt.Fprintf(r, "[%s] %s\n", time.Now().Format(time.TimeOnly), text)
}

func (r *record) update(change func(*agent.ServerState)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.state)
}

func (r *record) listed(tools []tool, instructions string) {
	var shown []agent.ServerTool
	for _, t := range tools {
		shown = append(shown, agent.ServerTool{Name: t.name, Description: t.spec.Description})
	}
	r.note(fmt.Sprint("Listed its tools: ", len(tools)))
	r.update(func(s *agent.ServerState) {
		s.Worked, s.Failure, s.NeedsLogin = true, "", false
		s.Tools, s.Instructions = shown, instructions
	})
}

func (r *record) failed(err error) {
	reason := r.redact(err.Error())
	firstLine, _, _ := strings.Cut(reason, "\n") // the rest quotes the log
	r.note("Failed: " + strings.TrimSuffix(firstLine, " Its last words:"))
	r.update(func(s *agent.ServerState) {
		s.Failure = reason
		_, s.NeedsLogin = errors.AsType[loginNeeded](err)
	})
}

func (r *record) snapshot() agent.ServerState {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := r.state
	log := r.known.Redact(string(r.log))
	state.Log = strings.ToValidUTF8(log[max(0, len(log)-logShown):], "")
	return state
}
