package host_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/acp"
	"agentdesk/agent/backends/acp/acptest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/host/hosttest"
)

// A project is a desk with a conversation whose agent, "coder", is the scripted program.
type project struct {
	*hosttest.Desk
	options    acptest.Options
	profile    agent.Profile
	id, folder string
}

func openProject(t *testing.T, o acptest.Options) *project {
	t.Parallel()
	o.Folder = t.TempDir()
	p := &project{Desk: hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{acp.Protocol()}}), options: o}
	p.folder, _ = filepath.EvalSymlinks(t.TempDir())
	p.profile = agent.Profile{Name: "coder", Address: "acp:" + acptest.Target(t, o), Folder: p.folder}
	p.SaveAgent(p.profile)
	p.id = p.Chat("coder")
	return p
}

func (p *project) sendNow(prompt string) (run string) {
	run = agent.NewID()
	p.Tell(controller.Send{Conversation: p.id, Run: run, Prompt: prompt, Now: true})
	return run
}

func (p *project) conversation() agent.Conversation {
	conv, err := p.Store().Conversation(p.id)
	p.Must(err)
	return conv
}

func TestSteeringSplitsTheAnswerWhereTheAgentTakesThePromptUp(t *testing.T) {
	p := openProject(t, acptest.Options{Steers: true})
	first := p.Say(p.id, "heed .")
	p.Shows(p.id, "one ")
	queued := p.Say(p.id, "recall")
	steer := p.sendNow("touch file")
	p.Must(p.Answer(p.Waiting(1)[0].Key, approvals.Decision{Approved: true}))
	p.Ended(p.id, steer)
	p.Ended(p.id, queued)
	p.Stored(p.id, "user: heed .", "assistant: one ", "user: touch file", "assistant: heard \n\n"+acptest.Ran,
		"user: recall", "assistant: heed .\nrecall\n")
	if call := p.Ended(p.id, first).Parts[1].Tool; call.Progress != agent.Completed {
		t.Errorf("the call that was running is %s", call.Progress)
	}
}

func TestAStopKeepsASteeringPromptAndNeverSendsItAgain(t *testing.T) {
	p := openProject(t, acptest.Options{Steers: true})
	p.Say(p.id, "heed never")
	p.Shows(p.id, "one ")
	steer := p.sendNow("hello")
	agenttest.Eventually(t, "the agent to be steered", p.options.WasSteered)
	p.Stop(p.id)
	p.Ended(p.id, steer)
	p.Ended(p.id, p.Say(p.id, "recall"))
	p.Stored(p.id, "user: heed never", "assistant (stopped): one ", "user (interrupted): hello", "user: recall", "assistant: heed never\nrecall\n")
}

func TestAStopEndsTheAnswerToASteeringPrompt(t *testing.T) {
	p := openProject(t, acptest.Options{Steers: true})
	p.Say(p.id, "heed .")
	p.Shows(p.id, "one ")
	steer := p.sendNow("wait never")
	p.Shows(p.id, "heard one ")
	p.StopAndWait(p.id, steer)
	if m := p.Ended(p.id, p.Say(p.id, "hello")); m.Text() != acptest.Greeting {
		t.Errorf("the next answer is %q", m.Text())
	}
}

func TestNowStopsAnAgentThatCannotBeSteered(t *testing.T) {
	p := openProject(t, acptest.Options{})
	p.Say(p.id, "wait never")
	p.Shows(p.id, "one ")
	queued := p.Say(p.id, "recall")
	p.Tell(controller.SendQueued{Conversation: p.id, Run: queued, Now: true})
	p.Ended(p.id, queued)
	p.Stored(p.id, "user: wait never", "assistant (stopped): one ", "user: recall", "assistant: wait never\nrecall\n")
}

func TestOnlyWarmingStartsTheProgramInTheProject(t *testing.T) {
	p := openProject(t, acptest.Options{})
	p.Tell(controller.FetchOffer{Conversation: p.id})
	p.Ask(controller.ListSessions{Agent: "coder", Folder: p.folder})
	p.Ask(controller.ListLogins{Agent: "coder"})
	if starts := p.options.Starts(); len(starts) != 3 || slices.Contains(starts, p.folder) {
		t.Fatalf("it was started in %q", starts)
	}
	p.Tell(controller.Warm{Conversation: p.id}, controller.Warm{Conversation: p.id})
	agenttest.Eventually(t, "the program to start", func() bool { return len(p.options.Starts()) > 3 })
	p.Ended(p.id, p.Say(p.id, "hello"))
	if starts := p.options.Starts()[3:]; !slices.Equal(starts, []string{p.folder}) {
		t.Errorf("for the prompt it was started in %q", starts)
	}
}

func TestASessionFromElsewhereContinuesWithItsMessages(t *testing.T) {
	p := openProject(t, acptest.Options{})
	elsewhere := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{acp.Protocol()}})
	elsewhere.SaveAgent(p.profile)
	begun := elsewhere.Chat("coder")
	elsewhere.Ended(begun, elsewhere.Say(begun, "hello"))

	list := controller.ListSessions{Agent: "coder", Folder: p.folder, New: true}
	sessions := p.Ask(list)
	if len(sessions) != 1 || sessions[0].Title != "hello" || len(p.Ask(controller.ListSessions{Agent: "coder", Folder: t.TempDir()})) > 0 {
		t.Fatalf("the sessions are %+v, or another folder has them too", sessions)
	}
	open := controller.OpenSession{Agent: "coder", Session: sessions[0]}
	id := p.Ask(open)
	if cost := p.Ended(id, p.Say(id, "hello")).Usage.CostUSD; cost != nil {
		t.Errorf("the first turn is charged %v of a total that holds the earlier ones", *cost)
	}
	if cost := p.Ended(id, p.Say(id, "hello")).Usage.CostUSD; cost == nil || *cost != 0.25 {
		t.Errorf("the second turn costs %v", cost)
	}
	p.Stored(id, slices.Repeat([]string{"user: hello", "assistant: " + acptest.Greeting}, 3)...)
	if again := p.Ask(open); again != id || len(p.Ask(list)) > 0 {
		t.Errorf("the session is opened again as %s, or is still listed as new", again)
	}
	open.Session.ID = "unknown"
	if _, err := p.Get(t.Context(), open); err == nil || len(p.Ask(controller.List{})) != 1 {
		t.Errorf("an unknown session gave %v, or left a conversation", err)
	}
}

func TestLoggingInAndOut(t *testing.T) {
	p := openProject(t, acptest.Options{Login: acptest.Lasting})
	wantsLogin := func() bool {
		failure := p.Ended(p.id, p.Say(p.id, "hello")).Failure
		return failure != nil && failure.Cause == agent.LoggedOut
	}
	if !wantsLogin() {
		t.Fatal("no login was asked for")
	}
	logins := p.Ask(controller.ListLogins{Agent: "coder"})
	self, _ := os.Executable()
	if m := logins.Methods; !logins.CanLogOut || len(m) != 2 || m[0].Command != nil || m[1].Command[0] != self {
		t.Fatalf("the logins are %+v", logins)
	}
	var steps []agent.LoginStep
	p.Must(p.Stream(t.Context(), controller.LogIn{Agent: "coder", Method: "browser"}, func(step agent.LoginStep) error {
		steps = append(steps, step)
		return nil
	}))
	if !slices.Equal(steps, []agent.LoginStep{{Note: "Enter ABCD", URL: acptest.LoginURL}}) || wantsLogin() {
		t.Fatalf("after the steps %+v, it may still want a login", steps)
	}
	p.Tell(controller.LogOut{Agent: "coder"})
	if !wantsLogin() {
		t.Error("the program that was running is still logged in")
	}
}

func TestTheAgentsTitleNeverReplacesTheUsers(t *testing.T) {
	p := openProject(t, acptest.Options{})
	titled := func(title string) string {
		p.Ended(p.id, p.Say(p.id, "raw "+acptest.Update(`{"sessionUpdate":"session_info_update","title":"`+title+`"}`)))
		return p.conversation().Title
	}
	if title := titled("raw…"); !strings.HasPrefix(title, "raw {") {
		t.Errorf("an echo of the prompt made the title %q", title)
	}
	for _, want := range []string{"First", "Second"} {
		if title := titled(want); title != want {
			t.Errorf("the title is %q, want %q", title, want)
		}
	}
	p.Tell(controller.Rename{Conversation: p.id, Title: "Mine"})
	if title := titled("Third"); title != "Mine" {
		t.Errorf("the title is %q", title)
	}
}

func TestAnAnswerKeepsItsModelAndTheOfferItsContext(t *testing.T) {
	p := openProject(t, acptest.Options{})
	p.Tell(controller.Choose{Conversation: p.id, Choice: agent.ModelChoice, Value: "large"})
	run := p.Say(p.id, "hello")
	p.Ended(p.id, run)
	p.Tell(controller.FetchOffer{Conversation: p.id})
	answer, err := p.Store().Entry(run)
	p.Must(err)
	if context := p.conversation().Offer.Context; answer.Model != "Large" || context != (agent.Context{Used: 110, Size: 1000}) {
		t.Errorf("the model is %q, and the context %+v", answer.Model, context)
	}
}

func TestListingSessionsAsksForALoginOnlyIfTheAgentDoes(t *testing.T) {
	for name, c := range map[string]struct {
		options          acptest.Options
		fails, loggedOut bool
	}{
		"logged out":                    {acptest.Options{Login: acptest.Lasting}, true, true},
		"a crash":                       {acptest.Options{Crashes: 1}, true, false},
		"opencode loses its first race": {acptest.Options{Program: "opencode", Crashes: 1}, false, false},
		"opencode keeps crashing":       {acptest.Options{Program: "opencode", Crashes: 2}, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := openProject(t, c.options)
			_, err := p.Get(t.Context(), controller.ListSessions{Agent: "coder", Folder: p.folder})
			if (err != nil) != c.fails || errors.Is(err, agent.ErrLoggedOut) != c.loggedOut {
				t.Errorf("the listing gave %v", err)
			}
		})
	}
}
