package interop

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/controller"
	"agentdesk/agent/document/documenttest"
	"agentdesk/agent/tools"
	"agentdesk/interop/peers"
)

// The generated models give the same reply to every prompt, so the caller never stops calling.
func reciters(t *testing.T) (talker, caller string) {
	talk := []string{"<think>", "\nLet me", " think.\n", "</think>", "\n\nHello", " there."}
	call := `{"name": "` + tools.GetTimeZone + `", `
	return peers.Reciter(t, talk...), peers.Reciter(t, slices.Concat(talk,
		[]string{"\n<tool_call>\n", call, `"arguments": {}}`, "\n</tool_call>\n<tool_call>\n" + call, `"arguments": {}}` + "\n</tool_call>"})...)
}

func talks(t *testing.T, address, name, foundAs string) {
	_, port, _ := strings.Cut(address, ":")
	if found := model.OpenAI().Find(t.Context(), []string{model.PortsVariable + "=" + port}); len(found) != 1 || found[0].Name != foundAs {
		t.Errorf("the look-up found %+v", found)
	}
	d := newDesk(t, agent.Profile{Address: "openai:http://" + address + "/v1", Model: name, System: "Be brief."})
	for _, prompt := range []string{"Hi", "Again"} {
		m := d.ends(d.Say(d.id, prompt), "Hello there.")
		if _, counted := m.Usage.Tokens(); strings.TrimSpace(m.Parts[0].Text) != "Let me think." || !counted {
			t.Errorf("the answer is %+v, for %v", m.Parts, m.Usage)
		}
	}
	picture := agent.File{Name: "a.png", MediaType: "image/png", Data: documenttest.PNG(1, 1)}
	err := d.Try(controller.Send{Conversation: d.id, Run: agent.NewID(), Files: []agent.File{picture}})
	if err == nil || !strings.Contains(err.Error(), "sees none") {
		t.Errorf("a picture for a model of text alone: %v", err)
	}
}

func calls(t *testing.T, address, model, limit string) {
	d := newDesk(t, agent.Profile{Address: "openai:http://" + address + "/v1", Model: model, Tools: &[]string{tools.GetTimeZone}})
	m := d.Ended(d.id, d.Say(d.id, "What time is it?"))
	if rounds := m.Rounds(); len(rounds) < 2 || len(rounds[0].Calls) != 2 || rounds[0].Calls[1].Progress != agent.Completed ||
		m.Failure == nil || !strings.Contains(m.Failure.Text, limit) {
		t.Errorf("the answer is %+v, and ends with %v", rounds[:min(len(rounds), 2)], m.Failure)
	}
}

func TestLlamaCpp(t *testing.T) {
	program := peers.Program(t, "llamacpp", "llama-server")
	serve := func(model string) string {
		address := peers.FreeAddress(t)
		host, port, _ := strings.Cut(address, ":")
		peers.Serve(t, peers.Command(t, nil, program, "--offline", "-m", model, "--host", host, "--port", port, "-t", "1", "-c", "4096", "--jinja", "--no-webui"),
			"http://"+address+"/health")
		return address
	}
	talker, caller := reciters(t)
	talks(t, serve(talker), "", "llama.cpp")
	calls(t, serve(caller), "", "context window")
}

const ollamaTemplate = `{{ if .Tools }}<|im_start|>system
{{ range .Tools }}{{ . }}{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`

func TestOllama(t *testing.T) {
	program, address := peers.Program(t, "ollama", "ollama"), peers.FreeAddress(t)
	variables := []string{"OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1"}
	peers.Serve(t, peers.Command(t, variables, program, "serve"), "http://"+address)
	talker, caller := reciters(t)
	for name, model := range map[string]string{"talker": talker, "caller": caller} {
		file := filepath.Join(t.TempDir(), "Modelfile")
		if err := os.WriteFile(file, []byte("FROM "+model+"\nPARAMETER num_thread 1\nTEMPLATE \"\"\""+ollamaTemplate+"\"\"\"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := peers.Command(t, variables, program, "create", name, "-f", file).CombinedOutput(); err != nil {
			t.Fatalf("ollama create: %v\n%s", err, out)
		}
	}
	talks(t, address, "talker", "Ollama")
	calls(t, address, "caller", "25 steps")
}
