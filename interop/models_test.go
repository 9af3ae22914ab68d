package interop

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/controller"
	"agentdesk/agent/document/documenttest"
	"agentdesk/agent/tools"
	"agentdesk/approvals"
	"agentdesk/interop/peers"
)

// The generated models give the same reply to every prompt, so the caller never stops calling.
func reciters(t *testing.T) (talker, caller string) {
	talk := []string{"<think>", "\nLet me", " think.\n", "</think>", "\n\nHello", " there."}
	call := `{"name": "` + tools.PickFile + `", `
	return peers.Reciter(t, talk...), peers.Reciter(t, slices.Concat(talk,
		[]string{"\n<tool_call>\n", call, `"arguments": {}}`, "\n</tool_call>\n<tool_call>\n" + call, `"arguments": {}}` + "\n</tool_call>"})...)
}

func isFound(t *testing.T, address, name string) {
	_, port, _ := strings.Cut(address, ":")
	if found := model.OpenAI().Find(t.Context(), []string{model.PortsVariable + "=" + port}); len(found) != 1 || found[0].Name != name {
		t.Errorf("the look-up found %+v", found)
	}
}

// wantDialect checks the receipt that is stored with an answer.
func wantDialect(t *testing.T, m agent.Message, dialect string) {
	t.Helper()
	if receipt := string(m.Rounds()[0].Opaque); !strings.Contains(receipt, `"dialect":"`+dialect+`"`) {
		t.Errorf("the receipt is %s", receipt)
	}
}

func talks(t *testing.T, dialect string, p agent.Profile) *desk {
	p.System = "Be brief."
	d := newDesk(t, p)
	for _, prompt := range []string{"Hi", "Again"} {
		m := d.ends(d.Say(d.id, prompt), "Hello there.")
		wantDialect(t, m, dialect)
		if tokens, _ := m.Usage.Tokens(); strings.TrimSpace(m.Parts[0].Text) != "Let me think." || tokens == 0 {
			t.Errorf("the answer is %+v, for %v", m.Parts, m.Usage)
		}
	}
	agenttest.Eventually(t, "the model's title", func() bool {
		conv, err := d.Store().Conversation(d.id)
		return err == nil && conv.Title != "Hi"
	})
	return d
}

func (d *desk) refusesPictures() {
	picture := agent.File{Name: "a.png", MediaType: "image/png", Data: documenttest.PNG(1, 1)}
	err := d.Try(controller.Send{Conversation: d.id, Run: agent.NewID(), Files: []agent.File{picture}})
	if err == nil || !strings.Contains(err.Error(), "sees none") {
		d.t.Errorf("a picture for a model of text alone: %v", err)
	}
}

// calls allows one call and denies the next. The server shows that it took their results by calling again.
func calls(t *testing.T, dialect string, p agent.Profile) {
	d := newDesk(t, p)
	run := d.Say(d.id, "Read two files.")
	var answered string
	for _, approved := range []bool{true, false, false} {
		agenttest.Eventually(t, "a request", func() bool {
			waiting := d.Overview().Waiting
			if len(waiting) == 0 || waiting[0].Key == answered {
				return false
			}
			answered = waiting[0].Key
			return true
		})
		d.Must(d.Answer(answered, approvals.Decision{Approved: approved}))
	}
	d.Stop(d.id)
	m := d.Ended(d.id, run)
	rounds := m.Rounds()
	if len(rounds) < 2 || len(rounds[0].Calls) != 2 || rounds[0].Calls[0].Progress != agent.Completed || rounds[0].Calls[1].Progress != agent.Errored {
		t.Fatalf("the answer is %+v, and ends with %v", rounds, m.Failure)
	}
	wantDialect(t, m, dialect)
}

// summarises sends prompts of 1,500 tokens to a model that holds 4,096.
func summarises(t *testing.T, p agent.Profile) {
	p.Tools = &[]string{}
	d := newDesk(t, p)
	summaries := 0
	for range 4 {
		m := d.ends(d.Say(d.id, strings.Repeat("lorem", 300)), "Hello there.")
		if m.Parts[0].Kind == agent.Summarized {
			summaries++
		}
	}
	if conv, err := d.Store().Conversation(d.id); summaries == 0 || conv.Offer.Context.Size != 4096 {
		t.Errorf("%d summaries, and the meter is %+v, %v", summaries, conv.Offer.Context, err)
	}
}

// addresses gives an agent's address for each dialect that both servers have.
func addresses(server string) map[string]string {
	return map[string]string{
		"chat":      "openai:http://" + server + "/v1",
		"responses": "openai:http://" + server + "/v1/responses",
		"messages":  "anthropic:http://" + server,
	}
}

func TestLlamaCpp(t *testing.T) {
	program := peers.Program(t, "llamacpp", "llama-server")
	serve := func(file string) string {
		address := peers.FreeAddress(t)
		host, port, _ := strings.Cut(address, ":")
		peers.Serve(t, peers.Command(t, nil, program, "--offline", "-m", file, "--host", host, "--port", port, "-t", "1", "-c", "4096", "-np", "1", "--jinja", "--no-webui"),
			"http://"+address+"/health")
		return address
	}
	talker, caller := reciters(t)
	talker, caller = serve(talker), serve(caller)
	isFound(t, talker, "llama.cpp")
	for dialect, address := range addresses(talker) {
		t.Run(dialect, func(t *testing.T) {
			talks(t, dialect, agent.Profile{Address: address}).refusesPictures()
			calls(t, dialect, agent.Profile{Address: addresses(caller)[dialect]})
			summarises(t, agent.Profile{Address: address})
		})
	}
}

const ollamaTemplate = `{{ if .Tools }}<|im_start|>system
{{ range .Tools }}{{ . }}{{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`

// onlyV1 is a proxy that hides Ollama's own API, which leaves chat completions.
func onlyV1(t *testing.T, address string) string {
	mux := http.NewServeMux()
	mux.Handle("/v1/", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address}))
	proxy := httptest.NewServer(mux)
	t.Cleanup(proxy.Close)
	return "openai:" + proxy.URL
}

func TestOllama(t *testing.T) {
	program, address := peers.Program(t, "ollama", "ollama"), peers.FreeAddress(t)
	variables := []string{"OLLAMA_HOST=" + address, "OLLAMA_NO_CLOUD=1"}
	peers.Serve(t, peers.Command(t, variables, program, "serve"), "http://"+address)
	talker, caller := reciters(t)
	for name, weights := range map[string]string{"talker": talker, "caller": caller, "watcher": peers.Watcher(t)} {
		file := filepath.Join(t.TempDir(), "Modelfile")
		if err := os.WriteFile(file, []byte("FROM "+weights+"\nPARAMETER num_thread 1\nTEMPLATE \"\"\""+ollamaTemplate+"\"\"\"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := peers.Command(t, variables, program, "create", name, "-f", file).CombinedOutput(); err != nil {
			t.Fatalf("ollama create: %v\n%s", err, out)
		}
	}
	isFound(t, address, "Ollama")
	all := addresses(address)
	all["ollama"], all["chat"] = all["chat"], onlyV1(t, address)
	for dialect, address := range all {
		t.Run(dialect, func(t *testing.T) {
			d := talks(t, dialect, agent.Profile{Address: address, Model: "talker"})
			calls(t, dialect, agent.Profile{Address: address, Model: "caller"})
			if dialect == "ollama" {
				d.refusesPictures()
				summarises(t, agent.Profile{Address: address, Model: "talker"})
			}
		})
	}
	for dialect, want := range map[string]string{"ollama": peers.Seen, "chat": peers.NotSeen} {
		t.Run("the start of 20,000 tokens by "+dialect, func(t *testing.T) {
			d := newDesk(t, agent.Profile{Address: all[dialect], Model: "watcher", Tools: &[]string{}})
			m := d.ends(d.Say(d.id, "Remember "+peers.Watchword), peers.Seen)
			for range 7 {
				m = d.Ended(d.id, d.Say(d.id, strings.Repeat("lorem", 600))) // each letter is a token
			}
			if m.Text() != want || want == peers.Seen && *m.Usage.InputTokens < 20_000 {
				t.Fatalf("the answer is %q, for %+v, %v", m.Text(), m.Usage, m.Failure)
			}
			held, err := d.Store().Transcript(d.id)
			d.Must(err)
			warned := slices.ContainsFunc(held, func(m agent.Message) bool { return m.Parts[0].Kind == agent.Notice })
			if warned != (want == peers.NotSeen) {
				t.Errorf("the user was warned: %v", warned)
			}
			t.Logf("the model was given %d tokens, and says %s", *m.Usage.InputTokens, m.Text())
		})
	}
}
