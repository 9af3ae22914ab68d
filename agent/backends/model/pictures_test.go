package model_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/controller"
	"agentdesk/agent/document/documenttest"
	"agentdesk/host/hosttest"
)

func TestAModelThatSeesNoPicturesIsSentNone(t *testing.T) {
	for server, listing := range map[string]string{
		"OpenRouter": `{"data":[{"id":"m","architecture":{"input_modalities":["text"]}}]}`,
		"llama.cpp":  `{"data":[{"id":"m"}],"models":[{"model":"m","capabilities":["completion"]}]}`,
		"Ollama":     `{"data":[{"id":"m","owned_by":"library"}]}`,
	} {
		answers := map[string]string{"/v1/models": listing, "/api/show": `{"capabilities":["completion"]}`}
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, answers[r.URL.Path])
		}))
		defer s.Close()
		backend, err := model.OpenAI().Open(agenttest.Config(t, s.URL), agenttest.NewClient())
		if err != nil {
			t.Fatal(err)
		}
		defer backend.Close()
		picture := agent.File{Name: "a.png", MediaType: "image/png", Data: documenttest.PNG(1, 1)}
		err = backend.Run(t.Context(), agent.Turn{Files: []agent.File{picture}}, func(agent.Event) {})
		if err == nil || !strings.Contains(err.Error(), "a.png is a picture, and the model m sees none") {
			t.Errorf("%s: %v", server, err)
		}
	}
}

func TestOnlyKnownServicesGetPDFsWhole(t *testing.T) {
	for address, want := range map[string]bool{"openai:https://api.openai.com/v1": true, "openai:http://127.0.0.1:11434/v1?api.openai.com": false} {
		if got := model.OpenAI().Abilities(agent.Profile{Address: address}).PDFs; got != want {
			t.Errorf("%s: %v", address, got)
		}
	}
}

func TestAFileThatTheNextModelCannotTakeIsNotedOnce(t *testing.T) {
	d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model.OpenAI(), model.Anthropic()}})
	from, id := d.Chat(modeltest.Start(t, modeltest.Options{Dialect: modeltest.Messages}).Address()), agent.NewID()
	d.Ended(from, d.Say(from, "Read it", picture(), agent.File{Name: "scan.pdf", MediaType: "application/pdf", Data: documenttest.PDF(documenttest.Scan)}))
	d.Tell(controller.ContinueWith{Conversation: id, From: from, Agent: modeltest.Start(t, modeltest.Options{}).Address()})
	for _, want := range []bool{true, false} {
		if got := outline(d.Ended(id, d.Say(id, "go"))); strings.Contains(got, "only their names: “scan.pdf”.") != want {
			t.Errorf("the answer is %q", got)
		}
	}
}
