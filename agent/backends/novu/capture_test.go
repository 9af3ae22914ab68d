package novu

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
)

// unstored is a Copy for an inbox that nobody reads.
type unstored struct{ agent.Copy }

func (unstored) SignalNews()         {}
func (unstored) Show(agent.Presence) {}

func nothingStored(agent.Key) (agent.Message, bool) { return agent.Message{}, false }

// A recorded state is that of Novu's own client.
type recorded struct {
	Run struct {
		IsRunning bool
		Typing    struct{ Status string }
	}
	ConversationStatus string
	Pending            []string
	Messages           []struct {
		ID, Role string
		Parts    []struct {
			Type, Text, State, ToolName, Name, URL, DisplayName string
			Input, Data                                         json.RawMessage
			Output                                              []struct{ Text string }
			Card                                                struct{ Title string }
		}
	}
}

// outline leaves out Novu's two known faults: it keeps empty messages, and after paging back it
// shows an answered approval as pending.
func (r recorded) outline(pagedBack bool) (lines []string) {
	for _, m := range r.Messages {
		for _, p := range m.Parts {
			words := p.Text + p.ToolName + p.Name + p.URL + p.DisplayName + p.Card.Title + string(p.Input) + string(p.Data)
			switch {
			case p.Type == "approval" && pagedBack:
				words += "approved"
			case p.Type == "tool":
				words += p.Output[0].Text
			case p.Type == "approval" || p.Type == "mcp-connection":
				words += p.State
			}
			lines = append(lines, fmt.Sprint(m.ID, " ", m.Role, " ", p.Type, " ", words))
		}
	}
	return lines
}

func (t *timeline) outline() (lines []string) {
	for _, m := range t.messages {
		held := m.fold.Message()
		id, _, _ := strings.Cut(m.id, "/")
		add := func(words ...any) {
			lines = append(lines, fmt.Sprint(id, " ", string(held.Role), " ", fmt.Sprint(words...)))
		}
		for _, p := range held.Parts {
			switch p.Kind {
			case agent.Tool:
				add("tool ", p.Tool.Name, string(p.Tool.Args), p.Tool.Output)
			case agent.Attached:
				add("file ", p.File.Name)
			case agent.Cited:
				add("source ", p.Source.URL)
			case agent.Carded:
				add("card ", p.Card.Title)
			case agent.Custom:
				add("data ", p.Datum.Name, string(p.Datum.Value))
			case agent.Connect:
				add("mcp-connection ", p.Connection.Name, map[agent.Progress]string{agent.Pending: "pending", agent.Completed: "connected"}[p.Connection.Progress])
			case agent.Request:
				add("approval ", p.Request.Request.Tool, string(p.Request.Request.Args), strings.ToLower(strings.Fields(p.Request.Decision.Summary())[0]))
			default:
				add(string(p.Kind), " ", p.Text)
			}
		}
		for _, open := range t.Open {
			if open.Message == m.id {
				add("approval ", open.Details.ToolName, string(open.Details.Input), "pending")
			}
		}
	}
	return lines
}

// A replay feeds the server's side of a capture to an inbox and a timeline.
type replay struct {
	inbox     *inbox
	t, older  *timeline
	reached   int64
	pagedBack bool
	refused   bool // the recorded state is that of another, unsent, conversation
}

func newReplay() *replay {
	return &replay{inbox: newInbox("conv_a1b2c3d4e5f6", "support", unstored{}), t: newTimeline(notes{}, nothingStored)}
}

func (r *replay) response(body string) {
	var answer struct {
		Data struct{ Events []json.RawMessage }
	}
	_ = json.Unmarshal([]byte(body), &answer) // only pages of history matter
	var page []*envelope
	for _, raw := range answer.Data.Events {
		if e, err := decodeEnvelope(raw); err == nil {
			page = append(page, e)
		}
	}
	if r.pagedBack {
		r.older = foldOlder(page, r.t.Later)
		return
	}
	r.inbox.fill(page, 0, nil)
}

func (r *replay) check(t *testing.T, name string, want recorded) {
	r.inbox.fill(nil, r.inbox.newest(), nil) // the catch-up after a gap, which the real client does not make
	for _, e := range r.inbox.after(r.reached) {
		r.t.take(e)
		r.reached = e.Sequence
	}
	got := r.t.outline()
	if r.pagedBack {
		got, want.Pending = append(r.older.outline(), got...), nil
	}
	if lines := want.outline(r.pagedBack); !slices.Equal(got, lines) {
		t.Errorf("%s:\n%s\nwant:\n%s", name, strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
	if r.t.Running != want.Run.IsRunning || r.inbox.presence.Typing != want.Run.Typing.Status || len(r.t.Open) != len(want.Pending) ||
		r.t.resolved != (want.ConversationStatus == "resolved") {
		t.Errorf("%s: running %v, typing %q, %d pending, resolved %v; want %+v", name, r.t.Running, r.inbox.presence.Typing, len(r.t.Open), r.t.resolved, want)
	}
}

func TestCapturesGiveTheRealClientsStates(t *testing.T) {
	for name, states := range map[string]int{"plain-websocket": 9, "socketio": 1} {
		file, err := os.Open("../../../../shared/protocols/captures/novu-js-3.19.2-" + name + ".jsonl")
		if err != nil {
			t.Skip("the captures are not beside this checkout")
		}
		defer file.Close()
		r, checked := newReplay(), 0
		for lines := bufio.NewScanner(file); lines.Scan(); {
			var line struct {
				Dir, Via, URL, Body, Text, Note, State string
				Status                                 any
			}
			_ = json.Unmarshal(lines.Bytes(), &line) // "status" and others differ in type between kinds of line
			switch {
			case line.State != "" && !r.refused:
				var want recorded
				if err := json.Unmarshal(lines.Bytes(), &want); err != nil {
					t.Fatal(err)
				}
				r.check(t, line.State, want)
				checked++
			case line.Note == "402":
				r.refused = true
			case line.Note == "local state cleared":
				r = newReplay()
			case line.Dir == "c>s":
				r.pagedBack = strings.Contains(line.URL, "before=")
			case line.Via == "http":
				r.response(line.Body)
			case line.Via == "ws":
				if f, err := parseFrame([]byte(line.Text)); err == nil && f.envelope != nil {
					r.inbox.deliver(f.envelope)
				}
			}
		}
		if checked != states {
			t.Errorf("%s: %d states were checked, not %d", name, checked, states)
		}
	}
}

func FuzzFrame(f *testing.F) {
	const head = `{"version":1,"conversationIdentifier":"c","agentId":"a","runId":"r","sequence":1,"timestamp":"2030-01-01T00:00:00Z","event":`
	for _, event := range []string{
		`{"type":"message","role":"assistant","messageId":"m","content":{"markdown":"x","card":{"children":[{"type":"actions","children":[{"type":"select"}]}]}},"files":[{"data":"AA=="}]}`,
		`{"type":"message-delta","messageId":"m","delta":"x"}`, `{"type":"tool-use-result","toolUseId":"t","content":[{"type":"json","value":1}]}`,
		`{"type":"tool-approval-request","approvalId":"p","input":{"command":"ls"}}`, `{"type":"channel.edit","messageId":"m"}`, `{"type":"run-error"}`,
	} {
		f.Add(`42["agent_event",`+head+event+`}]`, `{"event":"agent_event","data":`+head+event+`}}`)
	}
	f.Add("0{}", "41")
	f.Fuzz(func(t *testing.T, first, second string) {
		var page []*envelope
		for _, data := range []string{first, second, first} {
			if f, err := parseFrame([]byte(data)); err == nil && f.envelope != nil {
				f.envelope.Event.typing("")
				page = append(page, f.envelope)
			}
		}
		if _, err := json.Marshal(foldOlder(page, nil).takeChanged()); err != nil {
			t.Errorf("the messages cannot be stored: %v", err)
		}
	})
}
