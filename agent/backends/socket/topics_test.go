package socket

import (
	"slices"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/socket/sockettest"
	"agentdesk/approvals"
)

// withTopics runs a test with text in the run's events and on its topic, and then on the topic only.
func withTopics(t *testing.T, test func(*testing.T, *rig, *agenttest.Run, *sockettest.Run)) {
	for name, topicOnly := range map[string]bool{"events and topic": false, "topic only": true} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t, sockettest.Guide, func(c *agent.Config) { c.Profile.Topics = true })
			run, served := g.start(agent.Turn{})
			served.SetTopicOnly(topicOnly)
			g.awaitTopics("run:r-1:status", "run:r-1:tokens")
			test(t, g, run, served)
		})
	}
}

func (g *rig) awaitTopics(want ...string) {
	g.t.Helper()
	agenttest.Eventually(g.t, "the subscriptions", func() bool { return slices.Equal(g.server.Topics(), want) })
}

func TestTokensAreSubscribedToOnlyWhileWatched(t *testing.T) {
	withTopics(t, func(t *testing.T, g *rig, run *agenttest.Run, served *sockettest.Run) {
		served.Text("la ", "la ")
		g.awaitText(run, "la la ")
		g.backend.SetWatched(false)
		g.awaitTopics("run:r-1:status")
		served.Text("di ")
		call := served.Call("approve_tool", map[string]any{"summary": "Go on?"})
		_ = g.client.Queue.Answer(g.client.Waiting(t, 1)[0].Key, approvals.Decision{Approved: true, By: approvals.ByUser})
		call.Wait()

		g.backend.SetWatched(true)
		g.awaitText(run, "la la di ")
		g.awaitTopics("run:r-1:status", "run:r-1:tokens")
		g.backend.SetWatched(false)
		g.awaitTopics("run:r-1:status")
		served.Text("da ")
		served.Done("end")
		g.ends(run, "la la di da end", "")
	})
}

func TestSwitchingAtAnyTimeLosesAndDoublesNothing(t *testing.T) {
	withTopics(t, func(_ *testing.T, g *rig, run *agenttest.Run, served *sockettest.Run) {
		for i := range 300 {
			g.backend.SetWatched(i%3 == 0)
			served.Text(string(rune('a' + i%26)))
			if i == 150 {
				g.server.Drop()
			}
		}
		served.Done("")
		g.ends(run, served.Answer(), "")
	})
}

func TestTextFromATopicSurvivesARelaunch(t *testing.T) {
	withTopics(t, func(t *testing.T, g *rig, run *agenttest.Run, served *sockettest.Run) {
		served.Text("one ")
		g.awaitText(run, "one ")
		g.leave(run)
		served.Text("two")
		served.Done("")
		g.ends(agenttest.Start(t, g.backend, agent.Turn{RunID: "r-1", Resume: true, After: run.Offset(), Held: run.Message()}), "one two", "")
	})
}
