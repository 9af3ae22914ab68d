package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/interop/peers"
)

// playTask approves each request of the task with the rule that is proposed for it, and counts those answers.
func (p *project) playTask() (answer agent.Message, answers int) {
	_ = os.Remove(filepath.Join(p.folder, peers.TaskNew)) // it is there if the task was played before
	run := p.Say(p.id, peers.Task(p.t, p.folder))
	for ended := false; !ended; {
		agenttest.Eventually(p.t, "a request or the end of the run", func() bool {
			stored, _ := p.Store().Run(run) // it may not have begun
			ended = !stored.Ended.IsZero()
			return ended || len(p.Overview().Waiting) > 0
		})
		if waiting := p.Overview().Waiting; len(waiting) > 0 {
			p.t.Logf("%s: %s", waiting[0].Request.Subject(), show(waiting[0].Advice.Proposal(true)))
			p.Must(p.AnswerAlways(waiting[0], approve(), approvals.InProject))
			answers++
		}
	}
	return p.approveAll(run), answers
}

// moveTo starts a conversation with another agent, in the same folder and store.
func (p *project) moveTo(name string, a peers.Agent) {
	p.options.Wrap = func(l controller.Launcher) controller.Launcher { return cleanLauncher{l, a.Environ} }
	p.relaunch()
	p.SaveAgent(agent.Profile{Name: name, Address: "acp:" + a.Target, Folder: p.folder})
	p.id = p.Chat(name)
}

func TestEveryAgentSharesTheRules(t *testing.T) {
	p := newProject(t, peers.Opencode(t))
	p.playTask()
	for name, a := range map[string]peers.Agent{"opencode": peers.Opencode(t), "claude": peers.Claude(t), "codex": peers.Codex(t)} {
		p.moveTo(name, a)
		if m, answers := p.playTask(); answers > 0 || m.Text() != peers.TaskAnswer {
			t.Errorf("%s took %d answers, and said %q", name, answers, m.Text())
		}
	}
}

func TestEveryAgentObeysRulesOnCommandsAndHearsWhatToDoInstead(t *testing.T) {
	p := newProject(t, peers.Opencode(t))
	for _, rule := range []approvals.Rule{{Allow: true, Words: []string{"touch"}}, {Words: []string{"git", "push"}}} {
		rule.Kind = approvals.CommandRule
		p.Ask(controller.SaveRule{Rule: rule, Folder: p.folder})
	}
	for name, a := range map[string]peers.Agent{"opencode": peers.Opencode(t), "claude": peers.Claude(t), "codex": peers.Codex(t), "gemini": peers.Gemini(t), "qwen": peers.Qwen(t)} {
		p.moveTo(name, a)
		p.Ended(p.id, p.Say(p.id, peers.Run("touch "+name+" 2>&1")))
		p.Ended(p.id, p.Say(p.id, peers.Run("touch denied; git push")))
		if !exists(filepath.Join(p.folder, name)) || exists(filepath.Join(p.folder, "denied")) {
			t.Errorf("%s did not do as the rules say", name)
		}

		first, instead := p.Say(p.id, peers.Run("touch a > b")), agent.NewID()
		p.Tell(controller.Answer{Key: p.Waiting(1)[0].Key, Decision: approvals.Decision{Reason: peers.Recall}, Run: instead})
		p.Ended(p.id, first)
		if m := p.Ended(p.id, instead); !strings.HasSuffix(m.Text(), "run recall") || exists(filepath.Join(p.folder, "b")) {
			t.Errorf("told what to do instead, %s answered %s", name, show(m))
		}
	}
}
