package models

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
)

// A service lists its models only once its gate is closed.
type service struct {
	agent.Backend
	client agent.Client
	gate   <-chan struct{}
}

func (s service) Check(ctx context.Context) (string, error) {
	select {
	case <-s.gate:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	s.client.Offer(agent.Offer{Choices: []agent.Choice{{ID: agent.ModelChoice, Values: append(manyModels(1000), agent.ChoiceValue{ID: "new", Label: "qwen-new"})}}})
	return "", nil
}

func manyModels(n int) []agent.ChoiceValue {
	values := make([]agent.ChoiceValue, n)
	for i := range values {
		id := fmt.Sprintf("maker-%d/%s-%d-instruct", i%40, []string{"qwen", "llama", "gemma", "mistral"}[i%4], i)
		values[i] = agent.ChoiceValue{ID: id, Label: id, Facts: agent.ModelFacts{Context: 262144, Tools: true, Pictures: i%2 == 0,
			Efforts: []string{"low", "medium", "high"}, DefaultEffort: "medium", Price: &agent.Price{Input: 0.3, Output: 2}}}
	}
	return values
}

type bench struct {
	*kittest.Desk
	picker  *Picker
	request Request
	gate    chan struct{}
	picked  agent.Model
	effort  string
}

// newBench has 1,000 models of the service "script:big" in the host's cache.
func newBench(t testing.TB) *bench {
	b := &bench{Desk: kittest.New(t), gate: make(chan struct{})}
	protocol := agenttest.Scripted(nil)
	open := protocol.Open
	protocol.Open = func(config agent.Config, client agent.Client) (agent.Backend, error) {
		if config.Target == "down" {
			return nil, agent.Failf(agent.Transport, "It is not running.")
		}
		backend, err := open(config, client)
		return service{backend, client, b.gate}, err
	}
	host := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{protocol}})
	t.Cleanup(b.Pump.Close)
	host.Must(host.Store().SetModels("script:big", manyModels(1000)))
	host.Must(host.Store().UseModel("script:big", "maker-30/gemma-990-instruct"))
	button := kit.NewButton("Model", kit.Quiet, nil)
	b.Window.SetContent(kit.Column(0, button))
	b.Window.Resize(fyne.NewSize(1280, 800))
	b.picker = NewPicker(host.Controller, b.Pump)
	b.request = Request{Under: button, Sources: []Source{{Name: "script:big", Service: true}},
		Pick: func(m agent.Model) { b.picked = m }, SetEffort: func(effort string) { b.effort = effort }}
	return b
}

func TestThePickerDoesNotWaitForAService(t *testing.T) {
	b := newBench(t)
	b.request.Sources = append(b.request.Sources, Source{Name: "script:down", Service: true})
	b.picker.Open(b.request)
	b.See("maker-30/gemma-990-instruct script:big 262K · tools · pictures · $0.30 in, $2 out maker-0/qwen-0-instruct")
	b.See("script:down: It is not running.")
	b.Fits("models", "High")
	b.Type("qwen")
	b.See("250 of 1000")
	b.Press(fyne.KeyDown)

	close(b.gate)
	b.See("251 of 1001")
	b.Press(fyne.KeyReturn)
	if b.picked.ID != "maker-4/qwen-4-instruct" {
		t.Errorf("after the list had grown, Enter picked %q", b.picked.ID)
	}
}

func TestAnEffortIsChosenAndLeftToTheModelAgain(t *testing.T) {
	b := newBench(t)
	b.picker.Open(b.request)
	for _, want := range []struct{ effort, lit string }{{"high", "High"}, {"", "Medium"}} {
		b.Click("High")
		if b.effort != want.effort || b.Button(want.lit).Kind != kit.Primary {
			t.Errorf("the effort is %q, and not %q", b.effort, want.effort)
		}
	}
}

func TestAProgramListsWhatItOffersHere(t *testing.T) {
	b := newBench(t)
	b.request.Sources[0].Service = false
	b.request.Offered = append(manyModels(1), agent.ChoiceValue{ID: "own", Label: "The project’s own"})
	b.picker.Open(b.request)
	b.Until("the cache", func() bool { return len(b.picker.known) > 0 })
	if text := b.Text(); strings.Count(text, "maker-") != 1 || !strings.Contains(text, "The project’s own") || strings.Contains(text, "Effort") {
		t.Errorf("it shows: %s", text)
	}
}

func TestInstructionsAndTemperature(t *testing.T) {
	d, chosen := kittest.New(t), map[string]string{}
	EditInstructions(d.Window.Canvas(), nil, func(choice, value string) { chosen[choice] = value })
	d.Type("Be brief.")
	entry := kittest.All[*kit.Area](d)[1]
	for _, wrong := range []string{"warm", "3", "NaN"} {
		entry.Change(wrong)
		d.Click("Save")
		d.See(`not "` + wrong)
	}
	d.Fits("instructions", "Save")
	entry.Change("0,7")
	d.Click("Save")
	if chosen[agent.InstructionsChoice] != "Be brief." || chosen[agent.TemperatureChoice] != "0.7" {
		t.Errorf("it chose %q", chosen)
	}
}

func BenchmarkPicker(tb *testing.B) {
	b := newBench(tb)
	b.picker.Open(b.request)
	b.See("gemma-990")
	tb.Run("key", func(tb *testing.B) {
		for i := 0; tb.Loop(); i++ {
			b.picker.finder.Search([]string{"q", "qwen 3"}[i%2])
		}
	})
	tb.Run("open", func(tb *testing.B) {
		for tb.Loop() {
			b.picker.finder.Close()
			b.picker.show()
		}
	})
}
