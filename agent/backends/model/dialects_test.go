package model_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/document/documenttest"
	"agentdesk/agent/tools"
)

// A talk is a conversation with backends alone, which keeps the history as the host would.
type talk struct {
	*modeltest.Server
	t        *testing.T
	client   *agenttest.Client
	backend  agent.Backend
	chosen   map[string]string
	messages []agent.Message
}

func newTalk(t *testing.T, o modeltest.Options) *talk {
	c := &talk{t: t, client: agenttest.NewClient(), chosen: map[string]string{}}
	c.moveTo(modeltest.Start(t, o))
	return c
}

// moveTo opens a new backend, which knows only what is stored.
func (c *talk) moveTo(server *modeltest.Server) {
	c.Server = server
	protocol, target, err := agent.Protocols{model.OpenAI(), model.Anthropic()}.For(server.Address())
	if err != nil {
		c.t.Fatal(err)
	}
	config := agenttest.Config(c.t, target)
	config.Profile = agent.Profile{System: "Be brief.", Tools: &[]string{tools.GetTimeZone}}
	config.Tools = tools.New(tools.Options{Profile: config.Profile, Client: c.client, Progress: func(agent.ToolCall) {}, Log: config.Log})
	backend, err := protocol.Open(config, c.client)
	if err != nil {
		c.t.Fatal(err)
	}
	c.backend = backend
	c.t.Cleanup(func() { _, _ = backend.Close(), config.Tools.Close() })
}

func (c *talk) try(prompt string, files ...agent.File) (agent.Message, error) {
	turn := agent.Turn{RunID: agent.NewID(), Prompt: prompt, Files: files, Chosen: c.chosen,
		Earlier: func() ([]agent.Message, error) { return slices.Clone(c.messages), nil }}
	m, err := agenttest.Start(c.t, c.backend, turn).Wait(c.t)
	m.ID, m.Role, m.State = agent.NewID(), agent.Assistant, agent.Done
	c.messages = append(c.messages, turn.Message(), m)
	return m, err
}

func (c *talk) say(prompt string, files ...agent.File) agent.Message {
	c.t.Helper()
	m, err := c.try(prompt, files...)
	if err != nil {
		c.t.Fatal(err)
	}
	return m
}

func (c *talk) last() modeltest.Request {
	sent := c.Requests()
	return sent[len(sent)-1]
}

func eachDialect(t *testing.T, check func(*testing.T, modeltest.Dialect)) {
	for _, dialect := range modeltest.Dialects() {
		t.Run(string(dialect), func(t *testing.T) { check(t, dialect) })
	}
}

// worker thinks and calls two tools for each prompt, and then answers.
func worker(r *reply) {
	if r.Last().Role == "tool" {
		r.Text("Done.")
		return
	}
	r.Think("Hm.")
	r.Text("Let me look.")
	r.Call(tools.GetTimeZone, `{}`)
	r.Call(tools.GetTimeZone, `{}`)
}

func picture() agent.File {
	return agent.File{Name: "a.png", MediaType: "image/png", Data: documenttest.PNG(1, 1)}
}

func reasoned(r modeltest.Request) (n int) {
	for _, m := range r.Messages {
		if m.Reasoned {
			n++
		}
	}
	return n
}

func TestEachRequestExtendsTheLast(t *testing.T) {
	marks := regexp.MustCompile(`,"cache_control":\{[^}]*\}`)
	history := regexp.MustCompile(`^.*"(messages|input)":\[.*?\}\],"(tools|thinking)"`)
	eachDialect(t, func(t *testing.T, dialect modeltest.Dialect) {
		c := newTalk(t, modeltest.Options{Dialect: dialect, Model: worker})
		m := c.say("one", picture())
		if got := outline(m); got != "thinking Hm.|text Let me look.|tool get_time_zone{}|tool get_time_zone{}|text Done." || *m.Usage.InputTokens != 200 || *m.Usage.OutputTokens != 20 {
			t.Errorf("the answer is %q, for %+v", got, m.Usage)
		}
		c.moveTo(c.Server)
		c.say("two")
		var before string
		for i, sent := range c.Requests() {
			body := marks.ReplaceAllString(sent.Body, "")
			if !strings.HasPrefix(body, before) || sent.Messages[1].Files != 1 {
				t.Errorf("request %d is\n%s\nwhich does not start with\n%s", i, body, before)
			}
			before = history.FindString(body)
			before = before[:strings.LastIndex(before, "],")]
		}
		if got := reasoned(c.last()); got != 2 {
			t.Errorf("%d replies got their reasoning back", got)
		}
	})
}

func TestAConversationMovesBetweenServicesAndModels(t *testing.T) {
	c := newTalk(t, modeltest.Options{Dialect: modeltest.Messages, Model: worker})
	c.say("start", picture())
	for _, dialect := range slices.Concat(modeltest.Dialects(), modeltest.Dialects()) {
		c.moveTo(modeltest.Start(t, modeltest.Options{Dialect: dialect, Model: worker}))
		for _, name := range []string{"small", "large"} {
			c.chosen[agent.ModelChoice] = name
			c.say("next")
			if sent := c.last(); reasoned(sent) != 1 || sent.Model != name || len(sent.Messages) != len(c.messages)/2*5 {
				t.Fatalf("%s, %s: the request is %s", dialect, name, sent.Body)
			}
		}
	}
}

func TestThinkingGoesBackInItsPlace(t *testing.T) {
	for _, dialect := range []modeltest.Dialect{modeltest.Responses, modeltest.Messages} {
		c := newTalk(t, modeltest.Options{Dialect: dialect, Model: func(r *reply) {
			if r.N == 1 {
				r.Think("FIRST")
				r.Text("SECOND")
				r.Think("THIRD")
				r.Call(tools.GetTimeZone, `{}`)
			}
		}})
		c.say("go")
		c.say("again")
		if body := c.last().Body; !regexp.MustCompile(`FIRST.*SECOND.*THIRD.*call_0`).MatchString(body) {
			t.Errorf("%s: the request is %s", dialect, body)
		}
	}
}

func TestAConversationsOwnSettings(t *testing.T) {
	for dialect, want := range map[modeltest.Dialect][2]string{
		modeltest.Chat:      {"high", `"reasoning_effort":"high"`},
		modeltest.Responses: {"high", `"reasoning":{"effort":"high"`},
		modeltest.Messages:  {"high", `"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"high"}`},
		modeltest.Ollama:    {"off", `"think":false`},
	} {
		c := newTalk(t, modeltest.Options{Dialect: dialect})
		c.chosen = map[string]string{agent.EffortChoice: want[0], agent.InstructionsChoice: "Rhyme.", agent.TemperatureChoice: "0"}
		c.say("go")
		if sent := c.last(); !strings.Contains(sent.Body, want[1]) || !strings.Contains(sent.Body, `"temperature":0`) || sent.Messages[0].Text() != "Be brief.\n\nRhyme." {
			t.Errorf("%s: the request is %s", dialect, sent.Body)
		}
		c.chosen = map[string]string{agent.EffortChoice: "another model's"}
		c.say("go")
		if body := c.last().Body; strings.Contains(body, "another") || strings.Contains(body, "temperature") {
			t.Errorf("%s: the next request is %s", dialect, body)
		}
	}
}

func TestAReplyThatIsNotWholeRunsNoCall(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect modeltest.Dialect) {
		for want, end := range map[string]func(*reply){
			"output limit": func(r *reply) { r.Finish("length") },
			"ended before": (*reply).Cut,
			"overloaded":   func(r *reply) { r.Fail("overloaded") },
		} {
			c := newTalk(t, modeltest.Options{Dialect: dialect, Model: func(r *reply) {
				if r.N == 1 {
					r.Call(tools.GetTimeZone, `{}`)
					end(r)
				}
			}})
			if _, err := c.try("go"); err == nil || !strings.Contains(err.Error(), want) || len(c.Requests()) != 1 {
				t.Errorf("want %q; got %v after %d requests", want, err, len(c.Requests()))
			}
			c.say("The history must still be valid.")
		}
	})
}

func TestCachedTokensArePricedAsSuch(t *testing.T) {
	cost := func(dialect modeltest.Dialect, cached int) float64 {
		c := newTalk(t, modeltest.Options{Dialect: dialect, Models: []string{"claude-haiku-4-5"}, Model: func(r *reply) { r.Input, r.Cached = 1e6, cached }})
		u := c.say("go").Usage
		if *u.InputTokens != 1e6 || !u.Estimated || cached > 0 && *u.CachedTokens != int64(cached) {
			t.Errorf("%s: the usage is %+v", dialect, u)
		}
		if marks := strings.Count(c.last().Body, "ephemeral"); dialect == modeltest.Messages && marks != 2 {
			t.Errorf("the request has %d marks for the cache", marks)
		}
		return *u.CostUSD
	}
	for _, dialect := range []modeltest.Dialect{modeltest.Responses, modeltest.Messages} {
		if share := cost(dialect, 1e6) / cost(dialect, 0); math.Abs(share-0.1) > 0.01 {
			t.Errorf("%s: cached input costs %v of the other", dialect, share)
		}
	}
}

func TestSmallAndLargeEventsAreReadAlike(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect modeltest.Dialect) {
		for _, times := range []int{1, 2000} {
			text := strings.Repeat("é<\"\n🙂", times)
			c := newTalk(t, modeltest.Options{Dialect: dialect, Model: func(r *reply) {
				if r.N == 1 {
					r.Think(text)
					r.Text(text)
					r.Call("note", fmt.Sprintf(`{"text":%q}`, text))
				}
			}})
			round := c.say("go").Rounds()[0]
			if round.Thinking != text || round.Text != text || tools.ParseArguments(round.Calls[0].Args).Text("text") != text {
				t.Errorf("%d times: the reply is %.300v", times, round)
			}
		}
	})
}

func TestAnEventOfEndlessNestingIsAnError(t *testing.T) {
	c := newTalk(t, modeltest.Options{Model: func(r *reply) { r.Chunk(`{"x":` + strings.Repeat("[", 1<<20)) }})
	if _, err := c.try("go"); err == nil || !strings.Contains(err.Error(), "no part of a model's answer") {
		t.Error(err)
	}
}

func TestThinkingThatIsCountedOnlyInTheTotal(t *testing.T) {
	c := newTalk(t, modeltest.Options{Model: func(r *reply) {
		r.Chunk(`{"choices":[{"delta":{"content":"a"},"finish_reason":"stop"}],"usage":{"prompt_tokens":5,"completion_tokens":1,"total_tokens":50}}`)
		r.Cut()
	}})
	if got := *c.say("go").Usage.OutputTokens; got != 45 {
		t.Errorf("%d output tokens", got)
	}
}

func TestAModelThatCanChatIsPicked(t *testing.T) {
	c := newTalk(t, modeltest.Options{Models: []string{"tts-1", "whisper-1", "text-embedding-3-small", "talker"}})
	c.say("go")
	if offered := c.client.Offered().Choices[0].Values; c.last().Model != "talker" || len(offered) != 1 {
		t.Errorf("%s was asked, and %+v offered", c.last().Model, offered)
	}
}

func TestALocalServersConnectionIsNotReused(t *testing.T) {
	c := newTalk(t, modeltest.Options{})
	c.say("go")
	if got := c.last().Header.Get("Connection"); got != "close" {
		t.Errorf("the header is %q", got)
	}
}

func TestABearerKeyReachesAnthropicInItsOwnHeader(t *testing.T) {
	server := modeltest.Start(t, modeltest.Options{Dialect: modeltest.Messages})
	config := agenttest.Config(t, strings.TrimSuffix(server.URL, "/v1"))
	config.Access.Header = http.Header{"Authorization": {"Bearer sk-ant-api-dummy"}}
	backend, err := model.Anthropic().Open(config, agenttest.NewClient())
	if err != nil {
		t.Fatal(err)
	}
	defer backend.Close()
	scan := agent.File{Name: "scan.pdf", MediaType: "application/pdf", Data: []byte("%PDF-1.4")}
	if _, err := agenttest.Start(t, backend, agent.Turn{Files: []agent.File{scan}}).Wait(t); err != nil {
		t.Fatal(err)
	}
	if sent := server.Requests()[0]; sent.Header.Get("X-Api-Key") != "sk-ant-api-dummy" || sent.Header.Get("Authorization") != "" || sent.Last().Files != 1 {
		t.Errorf("the request is %s, with %v", sent.Body, sent.Header)
	}
}

func TestAToolsPictureReachesTheModel(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect modeltest.Dialect) {
		server := modeltest.Start(t, modeltest.Options{Dialect: dialect, Model: func(r *reply) {
			if r.N == 1 {
				worker(r)
			}
		}})
		protocol, target, _ := agent.Protocols{model.OpenAI(), model.Anthropic()}.For(server.Address())
		config := agenttest.Config(t, target)
		config.Tools = camera{}
		backend, err := protocol.Open(config, agenttest.NewClient())
		if err != nil {
			t.Fatal(err)
		}
		defer backend.Close()
		if _, err := agenttest.Start(t, backend, agent.Turn{Prompt: "go"}).Wait(t); err != nil {
			t.Fatal(err)
		}
		files := 0
		for _, m := range server.Requests()[1].Messages {
			files += m.Files
		}
		if files != 2 {
			t.Errorf("the request is %s", server.Requests()[1].Body)
		}
	})
}

// A camera is a toolbox whose one tool returns a picture.
type camera struct{ agent.Toolbox }

func (camera) List(context.Context) ([]agent.ToolSpec, error) {
	return []agent.ToolSpec{{Name: tools.GetTimeZone, Schema: []byte(`{"type":"object","properties":{}}`)}}, nil
}

func (camera) Call(context.Context, agent.ToolCall) (json.RawMessage, error) {
	return fmt.Appendf(nil, `{"content":[{"type":"image","mimeType":"image/png","data":%q}]}`, base64.StdEncoding.EncodeToString(picture().Data)), nil
}
