package settings

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/zalando/go-keyring"

	"agentdesk/agent"
	"agentdesk/agent/backends/model"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
	"agentdesk/storage/settings"
)

// newServiceBench points every named service at one on loopback, which takes only "dummy-key".
func newServiceBench(t *testing.T) (*bench, *atomic.Int32) {
	keyring.MockInit()
	t.Setenv(model.PortsVariable, "")
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("Authorization") != "Bearer dummy-key" && r.Header.Get("x-api-key")+r.Header.Get("api-key") != "dummy-key" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = w.Write([]byte(`{"data": [{"id": "small"}]}`))
	}))
	t.Cleanup(server.Close)
	b := &bench{Desk: kittest.New(t), t: t}
	b.c = hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model.OpenAI(), model.Anthropic()}})
	t.Cleanup(b.Pump.Close)
	b.d = New(Options{Window: b.Window, Editor: b.c.Settings, Pump: b.Pump,
		Changed: func(s settings.Settings) { b.saved = s }, Added: func(name string) { b.added = append(b.added, name) }})
	for i, service := range b.d.services {
		b.d.services[i].URL = server.URL + "/v1"
		for _, name := range service.Variables {
			t.Setenv(name, "")
		}
	}
	return b, requests
}

func (b *bench) waitForAgents(n int) {
	b.t.Helper()
	b.Until("the agent", func() bool { return len(b.added) == n })
	if b.Window.Canvas().Overlays().Top() != nil {
		b.t.Errorf("a form stays open: %s", b.Text())
	}
}

func TestPickAServiceAndPasteItsKey(t *testing.T) {
	b, _ := newServiceBench(t)
	b.d.AddAgent()
	b.See("DeepSeek")
	b.Fits("services", "OpenAI", "vLLM")
	b.Click("Anthropic", "Save")
	b.See("Paste a key from")
	b.fill("Paste the key", "wrong-key")
	b.Click("Save")
	b.See("Save anyway")
	b.Fits("service", "Save anyway")
	if len(b.added) > 0 {
		t.Fatal("a wrong key was saved")
	}
	b.fill("Paste the key", ` "dummy-key" `)
	b.Click("Save")
	b.waitForAgents(1)
	if p := b.saved.Agents[0]; p.Name != "Anthropic" || !strings.HasPrefix(p.Address, "anthropic:") || b.secret(p.Headers[0]) != "dummy-key" || strings.Contains(b.file(), "dummy-key") {
		t.Errorf("the file is:\n%s", b.file())
	}

	b.d.AddAgent()
	b.Click("Anthropic")
	b.Type("wrong-key")
	b.Click("Save", "Save anyway")
	b.waitForAgents(2)
	if b.added[1] != "Anthropic 2" {
		t.Errorf("it added %q", b.added)
	}
}

func TestAzureNeedsItsEndpointAndADeployment(t *testing.T) {
	b, _ := newServiceBench(t)
	b.d.AddAgent()
	b.Click("Azure")
	b.Type(b.d.services[0].URL)
	b.fill("Paste the key", "dummy-key")
	b.Click("Save")
	b.See("Give the name of a deployment")
	b.fill("Its name in your resource", "shop")
	b.Click("Save")
	b.waitForAgents(1)
	if p := b.saved.Agents[0]; p.Model != "shop" || p.Headers[0].Name != "api-key" {
		t.Errorf("it saved %+v", p)
	}
}

func TestAKeyInTheUsualVariableIsUsedOnlyOnceChosen(t *testing.T) {
	b, requests := newServiceBench(t)
	t.Setenv("GROQ_API_KEY", "dummy-key")
	b.d.AddAgent()
	b.Click("Groq", "Test connection", "Save")
	b.See("Paste a key from")
	b.Fits("service-variable", "Save")
	if requests.Load() > 0 {
		t.Error("the service was contacted before a key was chosen")
	}
	b.Tick("Use the key in GROQ_API_KEY")
	b.Click("Save")
	b.waitForAgents(1)
	if got := b.saved.Agents[0].Headers[0]; got != (agent.Value{Name: "Authorization", Text: "Bearer ", Variable: "GROQ_API_KEY"}) {
		t.Errorf("it saved %+v", got)
	}
}

func TestWithNoKeyringTheKeyIsHeldInMemory(t *testing.T) {
	b, _ := newServiceBench(t)
	keyring.MockInitWithError(errors.New("no keyring runs"))
	b.d.AddAgent()
	b.Click("Mistral")
	b.Type("dummy-key")
	b.Press(fyne.KeyReturn)
	b.See("until you quit")
	b.Fits("memory", "Hold it in memory")
	b.Press(fyne.KeyReturn)
	b.waitForAgents(1)
	if launch := b.c.Settings.Launch("Mistral", ""); launch.Access.Header.Get("Authorization") != "Bearer dummy-key" || strings.Contains(b.file(), "dummy-key") {
		t.Errorf("it launches with %v, and the file is:\n%s", launch.Failure, b.file())
	}
	if failure := b.c.Another().Settings.Launch("Mistral", "").Failure; failure == nil || !strings.Contains(failure.Text, "Paste it again") {
		t.Errorf("the next launch has %v", failure)
	}
}

func TestTitlesCanBeSwitchedOff(t *testing.T) {
	b := newBench(t, "")
	b.d.Open()
	b.Click("Window")
	b.Tick("Have a model give each new chat a title")
	b.Until("the change", func() bool { return b.saved.NoTitles })
}
