package model_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/backends/model"
	"agentdesk/agent/backends/model/modeltest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
	"agentdesk/storage/settings"
)

var facts = regexp.MustCompile(`fact\d+`)

// narrow is a model that holds so many tokens of four bytes. Its summaries keep the facts that it is told.
func narrow(limit int) func(*reply) {
	return func(r *reply) {
		r.Input = len(r.Body) / 4
		switch {
		case r.Input > limit:
			r.Refuse(http.StatusBadRequest, "the input length exceeds the context length")
		case r.AsksForSummary():
			r.Text(strings.Join(facts.FindAllString(r.Body, -1), " "))
		default:
			r.Think("Hm.")
			r.Text("Noted.")
		}
	}
}

func longPrompt(n int) string { return fmt.Sprint("fact", n, strings.Repeat(" and so on", 150)) }

func isSummary(p agent.Part) bool { return p.Kind == agent.Summarized }

func TestALongConversationGoesOn(t *testing.T) {
	const limit, turns = 4000, 22
	eachDialect(t, func(t *testing.T, dialect modeltest.Dialect) {
		for _, announced := range []int{limit, 0} {
			c := newTalk(t, modeltest.Options{Dialect: dialect, Context: announced, Model: narrow(limit)})
			summaries := 0
			for n := range turns {
				before := len(c.Requests())
				m := c.say(longPrompt(n))
				if got := len(facts.FindAllString(c.last().Body, -1)); got != n+1 || m.Text() != "Noted." {
					t.Fatalf("turn %d was sent %d facts, and answered %q", n, got, m.Text())
				}
				if !slices.ContainsFunc(m.Parts, isSummary) {
					continue
				}
				summaries++
				if asked := len(c.Requests()) - before; announced > 0 && *m.Usage.OutputTokens != int64(10*asked) {
					t.Errorf("%d requests are counted as %d tokens", asked, *m.Usage.OutputTokens)
				}
				if reasoned(c.last()) > 0 {
					t.Error("reasoning from before the summary went back")
				}
			}
			meter := c.client.Offered().Context
			if summaries < 2 || summaries > 4 || meter.Size != int64(announced) || meter.Used != int64(len(c.last().Body)/4+10) {
				t.Errorf("with a limit of %d: %d summaries, and the meter is %+v", announced, summaries, meter)
			}
		}
	})
}

func TestAMoveToASmallModelIsSummarisedInParts(t *testing.T) {
	c := newTalk(t, modeltest.Options{Model: narrow(1e6)})
	c.say(longPrompt(0) + strings.Repeat(" "+longPrompt(1), 20) + " fact2")
	c.moveTo(modeltest.Start(t, modeltest.Options{Model: narrow(2000)}))
	c.say("fact3")
	if body := c.last().Body; !regexp.MustCompile(`fact0.*fact2.*fact3`).MatchString(body) {
		t.Errorf("the request is %s", body)
	}
}

func TestOllamasContextFitsTheConversation(t *testing.T) {
	c := newTalk(t, modeltest.Options{Dialect: modeltest.Ollama, Context: 100_000, Model: func(r *reply) {
		if r.Last().Text() == "denser than it looks" && !strings.Contains(r.Body, `"num_ctx":100000`) {
			r.Refuse(http.StatusBadRequest, "the input length exceeds the context length")
		}
		r.Text("Noted.")
	}})
	for _, turn := range [][2]string{{"hi", "16384"}, {strings.Repeat("words ", 20_000), "65536"}, {"hi", "65536"}, {"denser than it looks", "100000"}} {
		if m := c.say(turn[0]); !strings.Contains(c.last().Body, `"num_ctx":`+turn[1]) || len(m.Parts) != 1 {
			t.Errorf("want %s; got %s", turn[1], regexp.MustCompile(`"num_ctx":\d+`).FindString(c.last().Body))
		}
	}
}

func TestOllamasContextShrinksToFitTheMemory(t *testing.T) {
	c := newTalk(t, modeltest.Options{Dialect: modeltest.Ollama, Context: 100_000, Model: func(r *reply) {
		if !strings.Contains(r.Body, `"num_ctx":4096`) {
			r.Refuse(http.StatusInternalServerError, "model requires more system memory (9 GiB) than is available (8 GiB)")
		}
	}})
	c.say("hi")
	if size := c.client.Offered().Context.Size; size != 4096 {
		t.Errorf("the meter's size is %d", size)
	}
}

func TestASummaryIsStoredBesideTheWholeHistory(t *testing.T) {
	server := modeltest.Start(t, modeltest.Options{Context: 1000, Model: narrow(1000)})
	d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model.OpenAI()}})
	d.SaveAgent(agent.Profile{Name: "model", Address: server.Address(), Tools: &[]string{}})
	id := d.Chat("model")
	var want []string
	for _, prompt := range []string{longPrompt(0), longPrompt(1), longPrompt(2), "short"} {
		d.Ended(id, d.Say(id, prompt))
		want = append(want, "user: "+prompt, "assistant: Noted.")
	}
	d.Stored(id, want...)
	sent := server.Requests()
	if start := sent[len(sent)-1].Messages[0].Text(); !strings.Contains(start, "<summary>\nfact0") {
		t.Errorf("the last request starts with %q", start)
	}
}

func TestANewChatGetsATitleFromItsModel(t *testing.T) {
	gate := make(chan struct{})
	server := modeltest.Start(t, modeltest.Options{Titles: true, Model: func(r *reply) {
		if r.AsksForTitle() && r.Wait(gate) {
			r.Text(`**Title: "Growing apples."**`)
		} else {
			r.Text("Slowly.")
		}
	}})
	d := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{model.OpenAI()}})
	named := d.Chat(server.Address())
	d.Tell(controller.Rename{Conversation: named, Title: "Mine"})
	d.Ended(named, d.Say(named, "hi"))

	id := d.Chat(server.Address())
	d.Ended(id, d.Say(id, "How do apples grow?"))
	d.Ended(id, d.Say(id, "The next turn does not wait."))
	close(gate)
	agenttest.Eventually(t, "the title, and its cost", func() bool {
		conv, err := d.Store().Conversation(id)
		d.Must(err)
		spent, err := d.Store().SpentSince(time.Time{}, "")
		d.Must(err)
		return conv.Title == "Growing apples" && *spent.CostUSD == 4*0.25
	})

	d.Must(d.Settings.File.Update(func(s *settings.Settings) error {
		s.NoTitles = true
		return nil
	}))
	plain := d.Chat(server.Address())
	d.Ended(plain, d.Say(plain, "hi"))
	d.Quit()
	if n := len(server.Requests()); n != 5 {
		t.Errorf("%d requests for four turns and one title", n)
	}
}

func TestOnlyAWholeSummaryIsKept(t *testing.T) {
	for name, end := range map[string]func(*reply){
		"length":  func(r *reply) { r.Finish("length") },
		"filter":  func(r *reply) { r.Finish("content_filter") },
		"refusal": func(r *reply) { r.Delta(`{"refusal":"No."}`) },
	} {
		c := newTalk(t, modeltest.Options{})
		c.say(longPrompt(0) + longPrompt(1) + longPrompt(2) + strings.Repeat(" and so on", 450))
		c.moveTo(modeltest.Start(t, modeltest.Options{Context: 2000, Model: func(r *reply) {
			if r.N > 1 {
				narrow(2000)(r)
				return
			}
			r.Text("Half a")
			end(r)
		}}))
		if m := c.say("fact3"); strings.Contains(outline(m)+c.last().Body, "Half a") || !strings.Contains(c.last().Body, "fact0") {
			t.Errorf("%s: the answer is %q, to %.300s", name, outline(m), c.last().Body)
		}
		sent := c.Requests()
		if smaller := sent[1].AsksForSummary() && len(sent[1].Body) < len(sent[0].Body); smaller != (name == "length") {
			t.Errorf("%s: the second request is %.300s", name, sent[1].Body)
		}
	}
}

func TestOnlyAWholeTitleIsKept(t *testing.T) {
	for reason, want := range map[string]string{"length": "Apples", "content_filter": ""} {
		c := newTalk(t, modeltest.Options{Titles: true, Model: func(r *reply) {
			r.Text("Apples")
			if r.N == 2 {
				r.Text(" and")
				r.Finish(reason)
			}
		}})
		c.say("hi")
		if title, _, err := c.backend.(agent.Titler).Title(t.Context()); title != want {
			t.Errorf("%s: the title is %q, %v", reason, title, err)
		}
	}
}

func TestATurnThatCannotFitPaysForNoSummary(t *testing.T) {
	for _, announced := range []int{2000, 0} {
		c := newTalk(t, modeltest.Options{Context: announced, Model: narrow(2000)})
		c.say("fact0")
		_, err := c.try("Read it", agent.File{Name: "a.txt", MediaType: "text/plain", Data: []byte(strings.Repeat("words ", 5000))})
		if err == nil || !strings.Contains(err.Error(), "even by itself") || len(c.Requests()) != 2 {
			t.Errorf("with a limit of %d: %v, after %d requests", announced, err, len(c.Requests()))
		}
	}
}

func TestALargerModelGetsTheWholeConversation(t *testing.T) {
	c := newTalk(t, modeltest.Options{Context: 1000, Model: narrow(1000)})
	for n := range 4 {
		c.say(longPrompt(n))
	}
	for _, size := range []int{1200, 4000} {
		c.moveTo(modeltest.Start(t, modeltest.Options{Context: size, Model: narrow(size)}))
		c.say("short")
		if whole := strings.Contains(c.last().Body, longPrompt(0)); whole != (size == 4000) {
			t.Errorf("with a limit of %d, the request is %.300s", size, c.last().Body)
		}
	}
	for n := 4; ; n++ {
		if m := c.say(longPrompt(n)); slices.ContainsFunc(m.Parts, isSummary) {
			break
		}
		if !strings.Contains(c.last().Body, longPrompt(0)) {
			t.Fatalf("turn %d went back to the old summary", n)
		}
	}
	if m := c.say("short"); slices.ContainsFunc(m.Parts, isSummary) || strings.Contains(c.last().Body, longPrompt(0)) {
		t.Error("the new summary was not used")
	}
}
