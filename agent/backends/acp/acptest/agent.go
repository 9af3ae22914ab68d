package acptest

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

type object = map[string]any

type message struct {
	ID            json.RawMessage
	Method        string
	Result, Error json.RawMessage
	Params        struct {
		SessionID, ConfigID, Value, ModeID, ModelID, Cwd string
		Prompt                                           []struct{ Text string }
		MCPServers                                       json.RawMessage
		Meta                                             json.RawMessage `json:"_meta"`
	}
}

// A scripted agent has one session at a time.
type scripted struct {
	Options
	session, model string
	servers, meta  json.RawMessage
	cancel         context.CancelFunc
	unreplayed     []string
	authenticated  bool
	steered        chan string

	mu      sync.Mutex
	waiting map[string]chan message
	deaf    bool
}

func serve(o Options) {
	a := &scripted{Options: o, model: "small", cancel: func() {}, steered: make(chan string, 1), waiting: map[string]chan message{}}
	a.Mode = cmp.Or(a.Mode, "default")
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var m message
		_ = json.Unmarshal(lines.Bytes(), &m)
		a.mu.Lock()
		reply, deaf := a.waiting[string(m.ID)], a.deaf
		a.mu.Unlock()
		switch {
		case deaf:
		case m.Method == "" && reply != nil:
			reply <- m
		case m.Method == "session/cancel":
			a.cancel()
		case m.Method == "session/prompt":
			ctx, cancel := context.WithCancel(context.Background())
			a.cancel = cancel
			a.replay(len(a.unreplayed))
			go a.play(ctx, m)
		case strings.HasPrefix(m.Method, "session/") && !a.isLoggedIn():
			a.refuse(m, -32000, "Authentication required")
		default:
			a.answer(m)
		}
	}
}

func (a *scripted) answer(m message) {
	switch p := m.Params; m.Method {
	case "initialize":
		a.reply(m, object{"protocolVersion": 1, "agentInfo": object{"name": cmp.Or(a.Name, "scripted"), "version": "1.0"},
			"agentCapabilities": object{"loadSession": !a.CannotLoad, "mcpCapabilities": object{"http": true},
				"sessionCapabilities": object{"list": object{}, "close": object{}}, "auth": object{"logout": object{}}},
			"authMethods": a.loginMethods(), "_meta": object{"steering": object{"supported": a.Steers}}})
	case "authenticate":
		a.authenticate(m)
	case "logout":
		_ = os.Remove(a.loginFile())
		a.reply(m, object{})
	case "session/close":
		a.reply(m, object{})
	case "session/list":
		a.list(m)
	case "_session/steering":
		a.reply(m, object{"outcome": "injected"})
		appendLine(a.steersFile(), p.Prompt[0].Text)
		a.steered <- p.Prompt[0].Text
	case "session/new":
		a.session, a.servers, a.meta = rand.Text(), p.MCPServers, p.Meta
		_ = os.WriteFile(filepath.Join(a.Folder, a.session+".cwd"), []byte(p.Cwd), 0o600)
		a.reply(m, a.description())
		if a.Commands {
			review := object{"name": "review", "description": "Read the changes", "input": object{"hint": "branch"}}
			a.write(Update(encode(object{"sessionUpdate": "available_commands_update", "availableCommands": []object{review}})))
		}
	case "session/load":
		a.session, a.servers, a.meta = p.SessionID, p.MCPServers, p.Meta
		if a.history() == "" {
			a.refuse(m, -32002, "no such session")
			return
		}
		a.load(m)
	case "session/set_config_option", "session/set_mode", "session/set_model":
		a.change(m)
	}
}

func (a *scripted) load(m message) {
	recorded, _ := os.ReadFile(a.updatesFile())
	a.unreplayed = slices.Collect(strings.Lines(string(recorded)))
	all := len(a.unreplayed)
	a.replay(map[Replay]int{BeforeReply: all, Straddling: all / 2}[a.Replay])
	a.reply(m, a.description())
	if a.Replay == AfterReply {
		a.replay(all)
	}
}

func (a *scripted) replay(updates int) {
	for _, u := range a.unreplayed[:updates] {
		a.write(Update(strings.TrimSpace(u)))
	}
	a.unreplayed = a.unreplayed[updates:]
}

func (a *scripted) updatesFile() string {
	return filepath.Join(a.Folder, filepath.Base(a.session)+".updates")
}

// keep stores an update for replays.
func (a *scripted) keep(u object) { appendLine(a.updatesFile(), encode(u)) }

func appendLine(path, line string) {
	if f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_, _ = f.WriteString(line + "\n")
		_ = f.Close()
	}
}

func (a *scripted) change(m message) {
	switch p := m.Params; {
	case p.ConfigID == "model" || p.ModelID != "":
		a.model = cmp.Or(p.Value, p.ModelID)
	case a.Stubborn:
		a.refuse(m, -32603, "the mode stays")
		return
	default:
		a.Mode = cmp.Or(p.Value, p.ModeID)
	}
	a.reply(m, a.description())
}

func (a *scripted) description() object {
	if a.OldStyle {
		return object{"sessionId": a.session,
			"modes":  object{"currentModeId": a.Mode, "availableModes": []object{{"id": "auto", "name": "Auto"}, {"id": "default", "name": "Default"}}},
			"models": object{"currentModelId": a.model, "availableModels": []object{{"modelId": "small", "name": "Small"}, {"modelId": "large", "name": "Large"}}}}
	}
	models := []object{{"group": "all", "name": "All", "options": []object{{"value": "small", "name": "Small"}, {"value": "large", "name": "Large"}}}}
	return object{"sessionId": a.session, "configOptions": []object{
		{"id": "mode", "name": "Mode", "category": "mode", "type": "select", "currentValue": a.Mode,
			"options": []object{{"value": "auto", "name": "Auto"}, {"value": "default", "name": "Default"}}},
		{"id": "fast", "name": "Fast", "type": "boolean", "currentValue": false},
		{"id": "model", "name": "Model", "category": "model", "type": "select", "currentValue": a.model, "options": models}}}
}

func (a *scripted) history() string {
	prompts, _ := os.ReadFile(filepath.Join(a.Folder, filepath.Base(a.session)))
	return string(prompts)
}

func (a *scripted) record(prompt string) {
	a.keep(object{"sessionUpdate": "user_message_chunk", "content": object{"type": "text", "text": prompt}})
	firstLine, _, _ := strings.Cut(prompt, "\n")
	_ = os.WriteFile(filepath.Join(a.Folder, filepath.Base(a.session)), []byte(a.history()+firstLine+"\n"), 0o600)
}

func (a *scripted) write(line string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, _ = os.Stdout.WriteString(strings.ReplaceAll(line, "$SESSION", a.session) + "\n")
}

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func (a *scripted) reply(m message, result object) {
	a.write(encode(object{"jsonrpc": "2.0", "id": m.ID, "result": result}))
}

func (a *scripted) refuse(m message, code int, text string) {
	a.write(encode(object{"jsonrpc": "2.0", "id": m.ID, "error": object{"code": code, "message": text}}))
}

func (a *scripted) update(u object) {
	if u["sessionUpdate"] != "usage_update" {
		a.keep(u)
	}
	a.write(Update(encode(u)))
}

func (a *scripted) say(text string) {
	a.update(object{"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": text}})
}

// send writes a line. If that is a request, the channel yields its reply.
func (a *scripted) send(line string) (reply chan message) {
	var m message
	if json.Unmarshal([]byte(line), &m) == nil && m.ID != nil && m.Method != "" {
		reply = make(chan message, 1)
		a.mu.Lock()
		a.waiting[string(m.ID)] = reply
		a.mu.Unlock()
	}
	a.write(line)
	return reply
}
