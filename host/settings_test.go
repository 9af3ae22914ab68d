package host_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
)

// openProgram has an agent that counts as a program, and answers with its folder and its prompt.
func openProgram(t *testing.T) *hosttest.Desk {
	program := agenttest.Scripted(func(p agenttest.Play) error {
		if !slices.Contains(p.Config.Environ, "PATH="+os.Getenv("PATH")) || len(p.Config.Access.Secrets) > 0 {
			t.Errorf("it has no PATH, or the secrets %q", p.Config.Access.Secrets)
		}
		p.Say(p.Config.Folder, " ", p.Prompt)
		return nil
	})
	program.Program, program.Abilities = true, func(agent.Profile) agent.Abilities { return agent.Abilities{Files: true} }
	return hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{program}})
}

func TestOrdinaryValuesAreNoSecrets(t *testing.T) {
	d := openProgram(t)
	plain := []agent.Value{{Name: "MAX_THINKING_TOKENS", Text: "32000"}, {Name: "NODE_ENV", Text: "production"}, {Name: "PATH", Text: "/opt:", Variable: "PATH"}}
	args := []string{"--max-tokens", "5", "--key", "id.pem", "--token", "--verbose", "ssh://me@box", "--max-token", "9", "https://h/?", "Authorization:${AUTH}"}
	d.Must(d.Settings.SaveServers([]agent.Server{{Name: "s", Command: "x", Args: args, Env: plain}}))
	d.SaveAgent(agent.Profile{Name: "a", Address: "script", Env: plain})
	saved, err := d.Settings.File.Load()
	if d.Must(err); !slices.Equal(saved.Servers[0].Env, plain) || !slices.Equal(saved.Servers[0].Args, args) {
		t.Errorf("saved as %v", saved.Servers[0])
	}
	id := d.Chat("a")
	d.Ended(id, d.Say(id, "hi"))
}

func TestASecretArgumentStillReachesItsServer(t *testing.T) {
	d, told := openProgram(t), t.TempDir()+"/told"
	secrets := []string{"postgresql://me:hunter2@db/${DB}", "--api-key=hunter23", "--header", "Authorization: Bearer hunter24"}
	args := append([]string{"-c", `echo "$@" >"$0"; echo "$1" "${2#*=}" "${4##* }" >&2`, told}, secrets...)
	d.Must(d.Settings.SaveServers([]agent.Server{{Name: "s", Command: "sh", Args: args}}))
	saved, err := d.Settings.File.Load()
	d.Must(err)
	_, err = d.Settings.CheckServer(t.Context(), saved.Servers[0])
	if got, _ := os.ReadFile(told); string(got) != strings.Join(secrets, " ")+"\n" || err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("it was given %q, and failed with: %v", got, err)
	}
}

func TestASecretThatCannotBeTakenOutIsRefused(t *testing.T) {
	d := openProgram(t)
	_, typed := d.Settings.Identify("script:x --api-key hunter2")
	for _, err := range []error{typed, d.Settings.SaveServers([]agent.Server{{Name: "s", Command: "x", Env: []agent.Value{{Name: "DB", Text: "pg://me:hunter2@db/${DB}"}}}}),
		d.Settings.SaveAgent(t.Context(), "", agent.Profile{Name: "a", Address: "script:env MY_TOKEN=hunter2 x"})} {
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("it was met with: %v", err)
		}
	}
}

func TestAnotherProgramGoesOnInTheSameFolderWithTheSameFiles(t *testing.T) {
	d, folder := openProgram(t), t.TempDir()
	from := d.Chat("script")
	d.Tell(controller.SetFolder{Conversation: from, Folder: folder})
	run := d.Say(from, "review", agent.File{Name: "spec.md", MediaType: "text/plain", Data: []byte("the spec")})
	d.Ended(from, run)
	id := agent.NewID()
	d.Tell(controller.ContinueWith{Conversation: id, From: from, Agent: "script:other"})
	if got := d.Ended(id, d.Say(id, "go on")).Text(); !strings.HasPrefix(got, folder+" ") || !strings.Contains(got, "the spec") {
		t.Errorf("it answered %q", got)
	}
}
