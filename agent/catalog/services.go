package catalog

import (
	"net/netip"
	"net/url"
	"strings"

	"agentdesk/agent"
)

// A Service is a model server that can be set up by its name.
type Service struct {
	Name string
	Kind string // of the agent's address
	// URL is where it is. For one with OwnURL it is only an example, as each customer has their own.
	URL    string
	OwnURL bool
	// Header carries the key, after its Text. A server that needs no key has none.
	Header agent.Value
	// Variables are where people usually keep the key, and KeyPage is where they get one.
	Variables []string
	KeyPage   string

	lists []string // Catwalk's ids of the lists that have its models, best first
	usual string   // the model to start with, where that is not the first list's
}

// Services lists the hosted services, and then the servers that run on the user's machine.
func Services() []Service {
	bearer := agent.Value{Name: "Authorization", Text: "Bearer "}
	return []Service{
		{Name: "OpenAI", Kind: "openai", URL: "https://api.openai.com/v1", Header: bearer,
			Variables: []string{"OPENAI_API_KEY"}, KeyPage: "platform.openai.com/api-keys", lists: []string{"openai"}},
		{Name: "Anthropic", Kind: "anthropic", URL: "https://api.anthropic.com", Header: agent.Value{Name: "x-api-key"},
			Variables: []string{"ANTHROPIC_API_KEY"}, KeyPage: "console.anthropic.com/settings/keys", lists: []string{"anthropic"}},
		{Name: "Gemini", Kind: "openai", URL: "https://generativelanguage.googleapis.com/v1beta/openai", Header: bearer,
			Variables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, KeyPage: "aistudio.google.com/apikey", lists: []string{"gemini"}},
		{Name: "OpenRouter", Kind: "openai", URL: "https://openrouter.ai/api/v1", Header: bearer,
			Variables: []string{"OPENROUTER_API_KEY"}, KeyPage: "openrouter.ai/keys", lists: []string{"openrouter"}},
		{Name: "Azure", Kind: "openai", URL: "https://NAME.openai.azure.com/openai/v1", OwnURL: true, Header: agent.Value{Name: "api-key"},
			Variables: []string{"AZURE_OPENAI_API_KEY"}, KeyPage: "portal.azure.com", lists: []string{"azure", "openai"}},
		{Name: "Groq", Kind: "openai", URL: "https://api.groq.com/openai/v1", Header: bearer,
			Variables: []string{"GROQ_API_KEY"}, KeyPage: "console.groq.com/keys", lists: []string{"groq", "openrouter"}},
		{Name: "Mistral", Kind: "openai", URL: "https://api.mistral.ai/v1", Header: bearer,
			Variables: []string{"MISTRAL_API_KEY"}, KeyPage: "console.mistral.ai/api-keys", lists: []string{"vercel", "openrouter"}, usual: "mistral-medium-latest"},
		{Name: "DeepSeek", Kind: "openai", URL: "https://api.deepseek.com/v1", Header: bearer,
			Variables: []string{"DEEPSEEK_API_KEY"}, KeyPage: "platform.deepseek.com/api_keys", lists: []string{"deepseek"}},
		{Name: "Ollama", Kind: "openai", URL: "http://127.0.0.1:11434/v1"},
		{Name: "LM Studio", Kind: "openai", URL: "http://127.0.0.1:1234/v1"},
		{Name: "llama.cpp", Kind: "openai", URL: "http://127.0.0.1:8080/v1"},
		{Name: "vLLM", Kind: "openai", URL: "http://127.0.0.1:8000/v1"},
	}
}

// Hosted reports whether the service runs elsewhere, and so needs a key.
func (s Service) Hosted() bool { return s.Header.Name != "" }

// ServiceAt finds the hosted service that a URL belongs to.
func ServiceAt(target string) (Service, bool) {
	host := hostOf(target)
	for _, s := range Services() {
		if s.Hosted() && (host == hostOf(s.URL) || s.OwnURL && isAzure(host)) {
			return s, true
		}
	}
	return Service{}, false
}

func isAzure(host string) bool { return strings.HasSuffix(host, ".azure.com") }

// BaseURL completes the address that Azure's portal shows for a resource, which lacks the API's path.
func BaseURL(typed string) string {
	u, err := url.Parse(typed)
	if err != nil || !isAzure(hostOf(typed)) || strings.HasPrefix(u.Path, "/openai/v1") {
		return typed
	}
	return u.Scheme + "://" + u.Host + "/openai/v1"
}

// IsLocal reports whether a URL leads to this machine.
func IsLocal(target string) bool {
	host := hostOf(target)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

func hostOf(target string) string {
	u, err := url.Parse(target)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}
