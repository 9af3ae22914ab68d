package host_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
)

func TestWhatAnAgentSaysAndAsksAfterItsTurnIsKept(t *testing.T) {
	for _, delay := range []string{"0s", "1s"} {
		t.Run(delay, func(t *testing.T) {
			t.Parallel()
			d, made := open(t, newPaths(t), nil), filepath.Join(t.TempDir(), "made")
			id := d.Chat("acp:" + acptest.Target(t, acptest.Options{}))
			prompt := "later " + delay + " touch " + made
			d.Ended(id, d.Say(id, prompt))
			ticket := d.Waiting(1)[0]
			agenttest.Eventually(t, "the late text", func() bool {
				live := d.View(id).Live
				return live != nil && strings.HasPrefix(live.Text(), acptest.Later)
			})
			if resumed := d.Another().Ask(controller.FindRun{}); resumed.ID != ticket.Run {
				t.Errorf("resume would follow %+v", resumed)
			}
			d.Must(d.Answer(ticket.Key, yes))
			m := d.Ended(id, ticket.Run)
			d.Stored(id, "user: "+prompt, "assistant: "+acptest.Started, "assistant: "+m.Text())
			if _, err := os.Stat(made); err != nil || !strings.HasSuffix(m.Text(), acptest.Ran) || !slices.ContainsFunc(m.Parts, func(p agent.Part) bool { return p.Tool != nil }) {
				t.Errorf("the answer is %+v; the file: %v", m.Parts, err)
			}
		})
	}
}

func TestAPromptWaitsForALateRequestButNotForLateText(t *testing.T) {
	clients := make(chan agent.Client, 3)
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		clients <- p.Client
		return echo(p)
	})
	id := d.Chat("script")
	d.Ended(id, d.Say(id, "one"))
	client := <-clients
	client.Emit(agent.Event{Kind: agent.Text, Text: "by the way"})
	d.Ended(id, d.Say(id, "two"))

	decided := client.Ask(t.Context(), approvals.Request{ID: "late", Kind: approvals.Approval, Tool: "shell", Command: "ls"})
	ticket := d.Waiting(1)[0]
	run := d.Say(id, "three")
	if v := d.View(id); len(v.Queued) != 1 || len(decided) > 0 {
		t.Fatalf("the prompt is not queued: %+v", v)
	}
	d.Must(d.Answer(ticket.Key, yes))
	d.Ended(id, run)
	d.Stored(id, "user: one", "assistant: re: one", "assistant: by the way", "user: two", "assistant: re: two", "assistant: ", "user: three", "assistant: re: three")
	if !(<-decided).Approved {
		t.Error("the approval did not reach the agent")
	}
}

func TestARequestThatCrossesAPromptIsAnswered(t *testing.T) {
	clients, decided := make(chan agent.Client, 1), make(chan bool)
	d := open(t, newPaths(t), func(p agenttest.Play) error {
		if p.Prompt == "first" {
			clients <- p.Client
		} else {
			p.Say(fmt.Sprint(<-decided))
		}
		return nil
	})
	id, random := d.Chat("script"), rand.New(rand.NewPCG(1, 2))
	d.Ended(id, d.Say(id, "first"))
	late := agenttest.Play{Ctx: t.Context(), Client: <-clients}
	for range 30 {
		time.AfterFunc(time.Duration(random.IntN(8000))*time.Microsecond, func() { decided <- late.Shell("ls").Approved })
		run := d.Say(id, "next")
		d.Must(d.Answer(d.Waiting(1)[0].Key, yes))
		if got := d.Ended(id, run).Text(); got != "true" {
			t.Fatalf("the agent heard %q", got)
		}
	}
}
