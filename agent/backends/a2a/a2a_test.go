package a2a_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/a2a"
	"agentdesk/agent/backends/a2a/a2atest"
	"agentdesk/host/hosttest"
)

func chat(t *testing.T, o a2atest.Options) (*a2atest.Server, *hosttest.Desk, string) {
	server := a2atest.Start(t, o)
	d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{a2a.Protocol()}})
	return server, d, d.Chat(server.Address())
}

func TestAQuestionIsAnsweredInItsTask(t *testing.T) {
	for name, o := range map[string]a2atest.Options{"1.0": {}, "0.3": {Old: true}, "no streaming": {NoStreaming: true}} {
		t.Run(name, func(t *testing.T) {
			o.Agent = func(r *a2atest.Run) {
				if r.StoredTask != nil {
					r.Text("Booked ", "for ", r.Prompt)
					return
				}
				r.Text("Two trains run.")
				r.Status(sdk.TaskStateInputRequired, sdk.NewTextPart("Which day?"))
			}
			_, d, id := chat(t, o)
			for _, prompt := range []string{"Book a train", "Monday", "Another"} {
				d.Ended(id, d.Say(id, prompt))
			}
			d.Stored(id, "user: Book a train", "assistant: Two trains run.\n\nWhich day?", "user: Monday", "assistant: Booked for Monday",
				"user: Another", "assistant: Two trains run.\n\nWhich day?")
		})
	}
}

func TestWhatAgentsSendReadsAsOneAnswer(t *testing.T) {
	working := func(r *a2atest.Run, texts ...string) {
		for _, text := range texts {
			r.Status(sdk.TaskStateWorking, sdk.NewTextPart(text))
		}
	}
	thought := func() *sdk.Part {
		return sdk.NewDataPart(map[string]any{"subject": "Printer", "description": "Jammed"})
	}
	for name, c := range map[string]struct {
		play func(*a2atest.Run)
		want string
	}{
		"tokens as statuses": {func(r *a2atest.Run) { working(r, "Pi is 3.", "14", " or", " so") }, "Pi is 3.14 or so"},
		"progress, then a result": {func(r *a2atest.Run) {
			working(r, "Looking up rates...", "Working them out...")
			r.Text("1.08")
		}, "Looking up rates...\n\nWorking them out...\n\n1.08"},
		"an artifact that is replaced": {func(r *a2atest.Run) {
			for _, text := range []string{"A draft", "Final, and long", "Final"} {
				e := sdk.NewArtifactEvent(r, sdk.NewTextPart(text))
				e.Artifact.ID = "report"
				r.Send(e)
			}
		}, "Final"},
		"data that looks like a thought": {func(r *a2atest.Run) { r.Status(sdk.TaskStateWorking, thought()) },
			"```json\n{\n  \"description\": \"Jammed\",\n  \"subject\": \"Printer\"\n}\n```\n\n"},
		"a thought of Gemini's": {func(r *a2atest.Run) {
			e := sdk.NewStatusUpdateEvent(r, sdk.TaskStateWorking, sdk.NewMessageForTask(sdk.MessageRoleAgent, r, thought()))
			e.Metadata = map[string]any{"coderAgent": map[string]any{"kind": "thought"}}
			r.Send(e)
			r.Text("Open it.")
		}, "Open it."},
		"data": {func(r *a2atest.Run) { r.Send(sdk.NewArtifactEvent(r, sdk.NewDataPart(map[string]any{"a": 1}))) }, "```json\n{\n  \"a\": 1\n}\n```\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			_, d, id := chat(t, a2atest.Options{Agent: c.play})
			if m := d.Ended(id, d.Say(id, "go")); m.Text() != c.want || m.State != agent.Done {
				t.Errorf("the answer is %q, %s, %v", m.Text(), m.State, m.Failure)
			}
		})
	}
}

func TestFilesGoBothWays(t *testing.T) {
	_, d, id := chat(t, a2atest.Options{Agent: func(r *a2atest.Run) {
		got := r.Message.Parts[1]
		r.Send(sdk.NewArtifactEvent(r, &sdk.Part{Content: sdk.Raw(strings.ToUpper(string(got.Raw()))), Filename: "loud-" + got.Filename}))
	}})
	run := d.Say(id, "Shout this", agent.File{Name: "a.bin", Data: []byte("hello\x00\x01")})
	files := d.Ended(id, run).Files()
	if len(files) != 1 {
		t.Fatalf("the answer has the files %+v", files)
	}
	if f, err := d.Store().WithData(id, files[0]); err != nil || f.Name != "loud-a.bin" || string(f.Data) != "HELLO\x00\x01" {
		t.Errorf("the file is %+v, %v", f, err)
	}
}

func TestADroppedStreamIsRejoined(t *testing.T) {
	gate := make(chan struct{})
	server, d, id := chat(t, a2atest.Options{Agent: func(r *a2atest.Run) {
		r.Text("la ", "la ")
		r.Wait(gate)
		r.Text("di ", "da")
	}})
	run := d.Say(id, "sing")
	d.Shows(id, "la la ")
	server.CloseClientConnections()
	close(gate)
	d.Ended(id, run)
	d.Stored(id, "user: sing", "assistant: la la di da")
}

// A line is a conversation with no controller, so that a test can go back to an earlier handle.
type line struct {
	*agenttest.Client
	t      *testing.T
	server *a2atest.Server
}

func dial(t *testing.T, o a2atest.Options) line {
	return line{agenttest.NewClient(), t, a2atest.Start(t, o)}
}

// start plays a turn as a new process would.
func (l line) start(handle string, turn agent.Turn) *agenttest.Run {
	config := agenttest.Config(l.t, l.server.URL)
	config.Handle = handle
	b, err := a2a.Protocol().Open(config, l)
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() { b.Close() })
	return agenttest.Start(l.t, b, turn)
}

func (l line) shows(run *agenttest.Run, text string) {
	agenttest.Eventually(l.t, text, func() bool { return strings.Contains(run.Message().Text(), text) })
}

func causeOf(err error) agent.Cause {
	if failure, ok := errors.AsType[*agent.Failure](err); ok {
		return failure.Cause
	}
	return ""
}

func TestAWaitingTaskThatIsOverTakesNoMorePrompts(t *testing.T) {
	for name, o := range map[string]a2atest.Options{"1.0": {}, "0.3": {Old: true}, "0.3 over REST": {Old: true, REST: true},
		"REST": {REST: true}, "REST with no streaming": {REST: true, NoStreaming: true}} {
		t.Run(name, func(t *testing.T) {
			o.Agent = func(r *a2atest.Run) {
				r.Text("Re: ", r.Prompt)
				if r.Prompt == "ask" {
					r.Status(sdk.TaskStateInputRequired)
				}
			}
			l := dial(t, o)
			say := func(handle, prompt, want string, cause agent.Cause) {
				t.Helper()
				if m, err := l.start(handle, agent.Turn{RunID: prompt, Prompt: prompt}).Wait(t); m.Text() != want || causeOf(err) != cause {
					t.Errorf("%s gave %q, %v", prompt, m.Text(), err)
				}
			}
			say("", "ask", "Re: ask", "")
			waiting := l.Handle()
			say(waiting, "reply", "Re: reply", "")
			say(waiting, "reply", "Re: reply", "") // as if its answer had been lost
			for _, stale := range []string{waiting, `{"context":"c","task":"forgotten","waits":true}`} {
				l.Remember(stale)
				say(stale, "late", "", agent.Cut)
				say(l.Handle(), "next", "Re: next", "")
			}
		})
	}
}

func TestChunksWithOneIDAreToldOnce(t *testing.T) {
	for name, o := range map[string]a2atest.Options{"a whole history": {}, "first chunks": {FirstChunks: true}} {
		for _, breach := range []string{"a drop", "a relaunch"} {
			t.Run(name+" and "+breach, func(t *testing.T) {
				gate := make(chan struct{})
				o.Agent = func(r *a2atest.Run) {
					for _, text := range []string{"one ", "two ", "three ", "four"} {
						if text == "four" {
							r.Wait(gate)
						}
						m := sdk.NewMessageForTask(sdk.MessageRoleAgent, r, sdk.NewTextPart(text))
						m.ID = "same"
						r.Send(sdk.NewStatusUpdateEvent(r, sdk.TaskStateWorking, m))
					}
				}
				l := dial(t, o)
				run := l.start("", agent.Turn{RunID: "r", Prompt: "count"})
				l.shows(run, "three")
				if breach == "a drop" {
					l.server.CloseClientConnections()
				} else {
					run.Cancel(agent.ErrLeaving)
					held, _ := run.Wait(t)
					run = l.start(l.Handle(), agent.Turn{RunID: "r", Resume: true, Held: held})
				}
				// The status is cleared at each look at the task, and at each event since.
				agenttest.Eventually(t, "the subscription", func() bool { return len(l.Statuses()) > 1 })
				close(gate)
				if m, err := run.Wait(t); m.Text() != "one two three four" || err != nil {
					t.Errorf("the answer is %q, %v", m.Text(), err)
				}
			})
		}
	}
}

func TestAStopThatIsRefusedSaysSo(t *testing.T) {
	for refuses, want := range map[bool]agent.Cause{false: "", true: agent.Unstopped} {
		l := dial(t, a2atest.Options{Unstoppable: refuses, Agent: func(r *a2atest.Run) {
			r.Text("one")
			r.Wait(nil)
		}})
		run := l.start("", agent.Turn{RunID: "r", Prompt: "go"})
		l.shows(run, "one")
		run.Cancel(nil)
		if _, err := run.Wait(t); causeOf(err) != want {
			t.Errorf("want the cause %q; got %v", want, err)
		}
	}
}

func TestChunksThatRepeatSurvive(t *testing.T) {
	for name, o := range map[string]a2atest.Options{"a whole history": {}, "first chunks": {FirstChunks: true}} {
		for _, breach := range []string{"no break", "a drop", "a relaunch"} {
			for _, before := range []int{1, 2, 3} {
				t.Run(fmt.Sprint(name, " and ", breach, " after ", before), func(t *testing.T) {
					gate, o := make(chan struct{}), o
					o.Agent = func(r *a2atest.Run) {
						for i, text := range []string{"la ", "la ", "la ", "la ", "di"} {
							if i == before {
								r.Wait(gate)
							}
							m := sdk.NewMessageForTask(sdk.MessageRoleAgent, r, sdk.NewTextPart(text))
							m.ID = "same"
							r.Send(sdk.NewStatusUpdateEvent(r, sdk.TaskStateWorking, m))
						}
					}
					t.Parallel()
					l := dial(t, o)
					run := l.start("", agent.Turn{RunID: "r", Prompt: "sing"})
					l.shows(run, strings.Repeat("la ", before))
					switch breach {
					case "a drop":
						l.server.CloseClientConnections()
					case "a relaunch":
						run.Cancel(agent.ErrLeaving)
						held, _ := run.Wait(t)
						run = l.start(l.Handle(), agent.Turn{RunID: "r", Resume: true, Held: held})
					}
					agenttest.Eventually(t, "the subscription", func() bool { return breach == "no break" || len(l.Statuses()) > 1 })
					close(gate)
					if m, err := run.Wait(t); m.Text() != "la la la la di" || err != nil {
						t.Errorf("the answer is %q, %v", m.Text(), err)
					}
				})
			}
		}
	}
}

// The SDK's own server for 0.3 checks our client for that version, in each binding.
func TestVersion03CarriesEveryPartAndCanBeRejoinedAndStopped(t *testing.T) {
	for name, o := range map[string]a2atest.Options{"JSON-RPC": {}, "REST": {REST: true},
		"JSON-RPC with no streaming": {NoStreaming: true}, "REST with no streaming": {REST: true, NoStreaming: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o.Old = true
			o.Agent = func(r *a2atest.Run) {
				thought := &sdk.Part{Content: sdk.Text("Hm."), Metadata: map[string]any{"adk_thought": true}}
				r.Send(sdk.NewArtifactEvent(r, thought, r.Message.Parts[1], sdk.NewFileURLPart("https://example.invalid/b", "image/png"), sdk.NewDataPart(map[string]any{"a": 1})))
				r.Text("Re: ", r.Prompt)
				r.Wait(nil)
			}
			l := dial(t, o)
			run := l.start("", agent.Turn{RunID: "r", Prompt: "go", Files: []agent.File{{Name: "a.bin", Data: []byte("\x00\x01")}}})
			l.shows(run, "Re: go")
			run.Cancel(agent.ErrLeaving)
			first, _ := run.Wait(t)
			run = l.start(l.Handle(), agent.Turn{RunID: "r", Resume: true})
			l.shows(run, "Re: go")
			run.Cancel(nil)
			again, err := run.Wait(t)
			if causeOf(err) != "" {
				t.Errorf("the stop gave %v", err)
			}
			for _, m := range []agent.Message{first, again} {
				files := m.Files()
				if m.Text() != "```json\n{\n  \"a\": 1\n}\n```\n\nRe: go" || len(files) != 2 || files[0].Name != "a.bin" || files[0].Size != 2 || files[1].URL != "https://example.invalid/b" {
					t.Errorf("the answer is %q, with the files %+v", m.Text(), files)
				}
			}
		})
	}
}
