package catalog

import (
	"testing"

	"agentdesk/agent"
)

// No test here opens a connection: the addresses are only looked up.
const loopback = "http://127.0.0.1:8080/v1"

func urlOf(t *testing.T, name string) string {
	for _, s := range Services() {
		if s.Name == name {
			return s.URL
		}
	}
	t.Fatalf("there is no service %s", name)
	return ""
}

func TestEachHostedServicePricesItsUsualModel(t *testing.T) {
	for _, s := range Services() {
		if !s.Hosted() {
			continue
		}
		if at, _ := ServiceAt(s.URL + "/?a=1"); at.Name != s.Name {
			t.Errorf("the address of %s is taken for %q", s.Name, at.Name)
		}
		if facts := Complete(s.URL, usualModel(s.URL), agent.ModelFacts{}); facts.Price == nil || facts.Context == 0 || facts.Local {
			t.Errorf("%s has for %q: %+v", s.Name, usualModel(s.URL), facts)
		}
	}
}

func TestAModelIsKnownByTheNamesThatServersGiveIt(t *testing.T) {
	for _, c := range []struct{ target, model, sameAs string }{
		{urlOf(t, "OpenAI"), "gpt-4o-2024-08-06", "gpt-4o"},
		{urlOf(t, "Anthropic"), "claude-haiku-4-5", "claude-haiku-4-5-20251001"},
		{urlOf(t, "Gemini"), "models/gemini-2.5-pro", "gemini-2.5-pro"},
		{urlOf(t, "Mistral"), "mistral-large-latest", "mistral-large-4"},
		{loopback, "anthropic/claude-sonnet-4.6", "claude-sonnet-4-6"},
	} {
		got, _ := lookUp(c.target, c.model)
		if want, found := lookUp(c.target, c.sameAs); !found || got.Price != want.Price {
			t.Errorf("%s has the price %v, and %s %v", c.model, got.Price, c.sameAs, want.Price)
		}
	}
	for _, model := range []string{"gpt-4", "gpt-4o-unheard-of", "claude", ""} {
		if facts, found := lookUp(urlOf(t, "OpenAI"), model); found {
			t.Errorf("%q is taken for a model with %v", model, facts)
		}
	}
}

func TestTheServersWordComesFirst(t *testing.T) {
	said := agent.ModelFacts{Context: 1234, Price: &agent.Price{Input: 7}}
	if got := Complete(urlOf(t, "OpenAI"), "gpt-4o", said); got.Context != 1234 || got.Price.Input != 7 || !got.Pictures {
		t.Errorf("it has %+v", got)
	}
}

func TestALocalModelHasNoPrice(t *testing.T) {
	for _, model := range []string{"qwen/qwen3-32b", "openai/gpt-oss-120b", "deepseek-v4-pro"} {
		if got := Complete(loopback, model, agent.ModelFacts{}); !got.Local || got.Price != nil {
			t.Errorf("%s has %+v", model, got)
		}
	}
}

func TestCachedInputIsCheaperAndCacheWritesDearer(t *testing.T) {
	for id, l := range allLists().byID {
		for name, facts := range l.models {
			if p := facts.Price; p != nil && (p.CacheRead > p.Input || p.CacheWrite != 0 && p.CacheWrite < p.Input) {
				t.Errorf("%s of %s costs %+v", name, id, p)
			}
		}
	}
	price := Complete(urlOf(t, "Anthropic"), "claude-sonnet-4-6", agent.ModelFacts{}).Price
	if got := agent.Dollars(price.Cost(1e6, 1e6, 1e6, 1e6)); got != "$22.05" { // 3 + 0.30 + 3.75 + 15
		t.Errorf("a million tokens of each kind cost %s", got)
	}
}

func TestTheDefaultModelCanChat(t *testing.T) {
	for _, c := range []struct {
		target string
		models []string
		want   string
	}{
		{loopback, []string{"whisper-large-v3", "tts-1", "nomic-embed-text:latest", "dall-e-3", "qwen3:8b", "llama3"}, "qwen3:8b"},
		{loopback, []string{"gpt-4o-mini-tts"}, ""},
		{urlOf(t, "OpenAI"), []string{"gpt-3.5-turbo", "gpt-4o", usualModel(urlOf(t, "OpenAI"))}, usualModel(urlOf(t, "OpenAI"))},
		{urlOf(t, "OpenAI"), []string{"gpt-realtime", "unheard-of", "gpt-4o"}, "gpt-4o"},
	} {
		if got := Default(c.target, c.models); got != c.want {
			t.Errorf("of %q it picks %q", c.models, got)
		}
	}
}

func TestAnAzureEndpointGetsItsPath(t *testing.T) {
	const want = "https://shop.openai.azure.com/openai/v1"
	for _, typed := range []string{"https://shop.openai.azure.com/", want, "https://shop.openai.azure.com/openai/deployments/d/chat/completions?api-version=1"} {
		if got := BaseURL(typed); got != want {
			t.Errorf("%s became %s", typed, got)
		}
	}
	if got := BaseURL(loopback); got != loopback {
		t.Errorf("another address became %s", got)
	}
}

// BenchmarkFirstUse is what the first look-up of a hosted model costs.
func BenchmarkFirstUse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		readLists()
	}
}
