package agui_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/agui"
	"agentdesk/agent/backends/agui/aguitest"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
)

type fields = aguitest.Fields

func chat(t *testing.T, play func(*aguitest.Run)) (d *hosttest.Desk, id string, relaunch func() *hosttest.Desk) {
	opts := hosttest.Options{Paths: folders.PathsIn(t.TempDir()), Protocols: agent.Protocols{agui.Protocol()}}
	d = hosttest.Open(t, opts)
	return d, d.Chat(aguitest.Start(t, aguitest.Options{Agent: play}).Address()), func() *hosttest.Desk {
		d.Quit()
		return hosttest.Open(t, opts)
	}
}

func TestEventsFoldInEachOfTheirForms(t *testing.T) {
	for name, c := range map[string]struct {
		events []fields
		want   string
	}{
		"start, content and end": {[]fields{
			{"type": "REASONING_MESSAGE_CONTENT", "messageId": "r", "delta": "Hm."},
			{"type": "TEXT_MESSAGE_START", "messageId": "m", "role": "assistant"}, {"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": "Hi"},
			{"type": "TEXT_MESSAGE_END", "messageId": "m"}, {"type": "NEW_IN_2030", "delta": 5},
		}, "thinking Hm.|text Hi"},
		"chunks": {[]fields{
			{"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "sum", "delta": `{"a":`}, {"type": "TOOL_CALL_CHUNK", "delta": `1}`},
			{"type": "TOOL_CALL_RESULT", "toolCallId": "c", "content": []fields{{"type": "text", "text": "one"}}},
			{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "It is "}, {"type": "TEXT_MESSAGE_CHUNK", "delta": "1."},
		}, `tool sum {"a":1} one|text It is 1.`},
		"a snapshot corrects the text": {[]fields{
			{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "Draft"},
			{"type": "MESSAGES_SNAPSHOT", "messages": []fields{{"id": "u", "role": "user", "content": "go"}, {"id": "m", "role": "assistant", "content": "Final"}}},
		}, "text Final"},
	} {
		t.Run(name, func(t *testing.T) {
			d, id, _ := chat(t, func(r *aguitest.Run) {
				for _, e := range c.events {
					r.Send(e)
				}
			})
			m := d.Ended(id, d.Say(id, "go"))
			var parts []string
			for _, p := range m.Parts {
				if p.Tool != nil {
					p.Text = fmt.Sprint(p.Tool.Name, " ", string(p.Tool.Args), " ", p.Tool.Output)
				}
				parts = append(parts, string(p.Kind)+" "+p.Text)
			}
			if tokens, _ := m.Usage.Tokens(); strings.Join(parts, "|") != c.want || tokens != 110 || m.State != agent.Done {
				t.Errorf("the answer is %q with %d tokens, %v", parts, tokens, m.Failure)
			}
		})
	}
}

func TestAFormSurvivesARelaunch(t *testing.T) {
	d, id, relaunch := chat(t, func(r *aguitest.Run) {
		if len(r.Resume) > 0 {
			r.Text(r.Resume[0].Status, " ", string(r.Resume[0].Payload))
			return
		}
		r.Text("One question.")
		r.Interrupt(fields{"id": "i", "reason": "input_required", "responseSchema": fields{"type": "object", "properties": fields{"seats": fields{"type": "integer"}}}})
	})
	run := d.Say(id, "Book")
	d.Waiting(1)
	d = relaunch()
	ticket := d.Waiting(1)[0]
	if ticket.Request.Kind != approvals.Form {
		t.Fatalf("the request is %+v", ticket.Request)
	}
	d.Must(d.Answer(ticket.Key, approvals.Decision{Approved: true, Args: []byte(`{"seats":2}`)}))
	d.Ended(id, run)
	d.Stored(id, "user: Book", "assistant: One question.\n\n"+`resolved {"seats":2}`)
}

func TestAClientToolRunsBetweenTwoRuns(t *testing.T) {
	d, id, _ := chat(t, func(r *aguitest.Run) {
		if last := r.Messages[len(r.Messages)-1]; last.Role == "tool" && last.ToolCallID == "c" {
			r.Text(r.Last())
		} else {
			r.Call("c", r.Tools[0].Name, `{"reason":"To read"}`)
		}
	})
	run := d.Say(id, "Read a file")
	d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{Approved: true, Name: "a.txt", Text: "marmalade"}))
	if m := d.Ended(id, run); !strings.Contains(m.Text(), "marmalade") {
		t.Errorf("the answer is %q, %v", m.Text(), m.Failure)
	}
}

func TestTheSharedStateGoesBack(t *testing.T) {
	d, id, _ := chat(t, func(r *aguitest.Run) {
		r.Text(string(r.State))
		r.Send(fields{"type": "STATE_SNAPSHOT", "snapshot": fields{"n": 1}})
		r.Send(fields{"type": "STATE_DELTA", "delta": []fields{{"op": "replace", "path": "/n", "value": 2}}})
	})
	d.Ended(id, d.Say(id, "one"))
	d.Ended(id, d.Say(id, "two"))
	d.Stored(id, "user: one", "assistant: {}", "user: two", `assistant: {"n":2}`)
}

func TestAnInterruptStaysOpenUntilTheServerHasItsResponse(t *testing.T) {
	for want, statuses := range map[string][]int{
		"cancelled i": {0, http.StatusBadGateway, http.StatusUnauthorized, 0},
		"nothing":     {0, http.StatusBadRequest, http.StatusBadRequest, 0}, // it has forgotten the interrupt
	} {
		var posts atomic.Int32
		server := aguitest.Start(t, aguitest.Options{Refuse: func(*http.Request) int { return statuses[posts.Add(1)-1] }, Agent: func(r *aguitest.Run) {
			switch {
			case r.Last() == "go":
				r.Interrupt(fields{"id": "i", "reason": "confirmation"})
			case len(r.Resume) == 1:
				r.Text(r.Resume[0].Status, " ", r.Resume[0].InterruptID)
			default:
				r.Text("nothing")
			}
		}})
		d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{agui.Protocol()}})
		id := d.Chat(server.Address())
		run := d.Say(id, "go")
		d.Must(d.Answer(d.Waiting(1)[0].Key, approvals.Decision{Approved: true}))
		d.Ended(id, run)
		d.Ended(id, d.Say(id, "again"))
		if m := d.Ended(id, d.Say(id, "once more")); m.Text() != want {
			t.Errorf("after %v the server got %q, %v", statuses, m.Text(), m.Failure)
		}
	}
}

func TestAStopThatIsRefusedSaysSo(t *testing.T) {
	for _, status := range []int{0, http.StatusInternalServerError} {
		server := aguitest.Start(t, aguitest.Options{Runtime: true, Agent: func(r *aguitest.Run) {
			r.Text("one")
			r.Wait(nil)
		}, Refuse: func(r *http.Request) int {
			if strings.Contains(r.URL.Path, "/stop/") {
				return status
			}
			return 0
		}})
		b, err := agui.Protocol().Open(agenttest.Config(t, strings.TrimPrefix(server.Address(), "agui:")), agenttest.NewClient())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { b.Close() })
		run := agenttest.Start(t, b, agent.Turn{RunID: "r", Prompt: "go"})
		agenttest.Eventually(t, "the first word", func() bool { return run.Message().Text() != "" })
		run.Cancel(nil)
		_, err = run.Wait(t)
		if failure, ok := errors.AsType[*agent.Failure](err); (ok && failure.Cause == agent.Unstopped) != (status != 0) {
			t.Errorf("with the status %d, the run ended with %v", status, err)
		}
	}
}
