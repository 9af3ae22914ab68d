package a2a_test

import (
	"strings"
	"testing"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"agentdesk/agent"
	"agentdesk/agent/a2a"
	"agentdesk/agent/a2a/a2atest"
	"agentdesk/agent/control"
	"agentdesk/agent/control/controltest"
)

func chat(t *testing.T, o a2atest.Options) (*a2atest.Server, *controltest.Desk, string) {
	server := a2atest.Start(t, o)
	d := controltest.Open(t, control.Options{Protocols: agent.Protocols{a2a.Protocol()}})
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
	run, err := d.Send(id, "Shout this", agent.File{Name: "a.txt", MediaType: "text/plain", Data: []byte("hello")})
	d.Must(err)
	files := d.Ended(id, run).Files()
	if len(files) != 1 {
		t.Fatalf("the answer has the files %+v", files)
	}
	if f, err := d.Store().WithData(id, files[0]); err != nil || f.Name != "loud-a.txt" || string(f.Data) != "HELLO" {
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
