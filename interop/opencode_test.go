package interop

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/interop/peers"
)

func show(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

const opencodeConfig = ".config/opencode/opencode.json"

func TestOpencodeKeepsTheUsersDenyRules(t *testing.T) {
	const rules = `{"bash":{"touch denied*":"deny"}}`
	for name, set := range map[string]func(*testing.T, *peers.Agent){
		"in the configuration": func(t *testing.T, a *peers.Agent) { a.WriteFile(t, opencodeConfig, `{"permission":`+rules+`}`) },
		"in the environment":   func(_ *testing.T, a *peers.Agent) { a.Environ = append(a.Environ, "OPENCODE_PERMISSION="+rules) },
		"of one agent, among rules that allow": func(t *testing.T, a *peers.Agent) {
			a.WriteFile(t, opencodeConfig, `{"permission":"allow","agent":{"build":{"permission":{"bash":{"*":"allow","touch denied*":"deny"}}}}}`)
		},
		"for all but what is allowed": func(t *testing.T, a *peers.Agent) {
			a.WriteFile(t, opencodeConfig, `{"permission":{"*":"deny","bash":{"touch other":"allow"}}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := peers.Opencode(t)
			set(t, &a)
			c := newChat(t, a, agent.Profile{})
			if _, asked := c.send(t, peers.Run("touch denied"), approve()); len(asked) != 0 || c.has("denied") {
				t.Errorf("a denied command was offered (%s) or ran", show(asked))
			}
			if _, asked := c.send(t, peers.Run("touch other"), deny()); len(asked) != 1 || c.has("other") {
				t.Errorf("another command got the requests %s, or ran", show(asked))
			}
		})
	}
}

func wrapped(t *testing.T, a peers.Agent, before string) peers.Agent {
	script := filepath.Join(t.TempDir(), "my-agent")
	if err := os.WriteFile(script, []byte("#!/bin/sh\n"+before+"\n"+a.Target+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	a.Target = script
	return a
}

func TestOpencodeAsksBehindAWrapper(t *testing.T) {
	a := peers.Opencode(t)
	var own string
	for _, variable := range a.Environ {
		if strings.HasPrefix(variable, "OPENCODE_CONFIG_CONTENT=") {
			own = "export '" + variable + "'"
		}
	}
	obeys(t, newChat(t, wrapped(t, a, own), agent.Profile{}), "bash", "file")
}

func TestOpencodeStartsWithNoRegistry(t *testing.T) {
	a, registry := peers.Opencode(t), httptest.NewServer(nil)
	registry.Close()
	a.Environ = append(a.Environ, "npm_config_offline=false", "npm_config_registry="+registry.URL)
	m, _ := newChat(t, a, agent.Profile{}).send(t, peers.Run("echo retries=$npm_config_fetch_retries."), approve())
	if !strings.Contains(m.Text(), "retries=.") {
		t.Errorf("the answer is %q", m.Text())
	}
}

func TestOpencodeIsNotPromptedIfItWouldNotAsk(t *testing.T) {
	a := peers.Opencode(t)
	a.Target += " --pure"
	c := newChat(t, a, agent.Profile{})
	if _, _, err := c.try(t, peers.Run("touch file"), deny()); err == nil || !strings.Contains(err.Error(), "Nothing was sent") || c.has("file") {
		t.Errorf("the run ended with %v", err)
	}
}

func TestOpencodeModesAndSubagents(t *testing.T) {
	c := newChat(t, peers.Opencode(t), agent.Profile{})
	if m, _ := c.send(t, peers.Delegate("touch file"), approve()); !strings.HasPrefix(m.Text(), "No such tool") {
		t.Errorf("a subagent, whose requests cannot reach us, was started: %s", show(m))
	}
	if _, asked := c.send(t, peers.Call("bash", `{"command":"ls","description":"List","workdir":"`+c.config.Folder+`/."}`), deny()); !strings.Contains(show(asked), "workdir") {
		t.Errorf("the request leaves out the command's folder: %s", show(asked))
	}
	c.chosen = map[string]string{"mode": "plan", "model": "mock/other"}
	if _, asked := c.send(t, peers.Write(c.path("note")), approve()); len(asked) != 0 || c.has("note") {
		t.Errorf("plan mode offered (%s) or made an edit", show(asked))
	}
	for _, choice := range c.Offered().Choices {
		if choice.Current != c.chosen[choice.ID] {
			t.Errorf("%s is %q", choice.ID, choice.Current)
		}
	}
}

func TestOpencodeUnaskedAndItsCommandsEndWithIt(t *testing.T) {
	c := newChat(t, peers.Opencode(t), agent.Profile{Unasked: true})
	agenttest.Start(t, c.backend, agent.Turn{Prompt: peers.Run("trap '' TERM; echo $$ >pid; exec sleep 600")})
	var pid int
	agenttest.Eventually(t, "the command to run", func() bool {
		text, _ := os.ReadFile(c.path("pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid != 0
	})
	if manner := c.Offered().Manner; manner != "acts without asking" {
		t.Errorf("the manner is %q", manner)
	}
	c.backend.Close()
	agenttest.Eventually(t, "the command to end", func() bool {
		p, err := os.FindProcess(pid)
		return err != nil || p.Signal(syscall.Signal(0)) != nil
	})
}
