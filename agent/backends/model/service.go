package model

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/catalog"
	"agentdesk/agent/wire"
)

// A dialect is one of the APIs. Its value is stored in receipts.
type dialect string

const (
	chatDialect      dialect = "chat"
	responsesDialect dialect = "responses"
	messagesDialect  dialect = "messages"
	ollamaDialect    dialect = "ollama"
)

// The routes, from the base URL.
const (
	chatRoute      = "chat/completions"
	responsesRoute = "responses"
	messagesRoute  = "messages"
	ollamaRoutes   = "../api/"
)

// The hosts that get more than the usual request.
const (
	openAIHost     = "api.openai.com"
	anthropicHost  = "api.anthropic.com"
	openRouterHost = "openrouter.ai"
	deepSeekHost   = "api.deepseek.com"
	mistralHost    = "api.mistral.ai"
)

// silenceTimeout is how long a server may be silent. A local one may load its model and then read a long
// conversation, all before it sends a header.
const silenceTimeout = 30 * time.Minute

// A service is one server. It does not change, so that requests can run side by side.
type service struct {
	http    *wire.HTTP
	url     string // the base, with no user or query
	host    string
	dialect dialect // that a model starts with
	secrets agent.Secrets
}

func newService(config agent.Config, usual dialect) (*service, error) {
	target, route := splitRoute(config.Target)
	s := &service{dialect: usual, secrets: config.Access.Secrets}
	if u, err := url.Parse(target); err == nil { // or else NewHTTP says what is wrong
		s.url, s.host = u.Scheme+"://"+u.Host+u.Path, strings.ToLower(u.Hostname())
	}
	access := config.Access
	access.Header = http.Header{}
	for name, values := range config.Access.Header {
		access.Header[http.CanonicalHeaderKey(name)] = values
	}
	if strings.HasPrefix(s.url, "http:") {
		// llama.cpp closes a connection after a stream without saying so, which can fail the next request.
		access.Header.Set("Connection", "close")
	}
	switch {
	case usual == messagesDialect || s.host == anthropicHost:
		s.dialect = messagesDialect
		addAnthropicHeaders(access.Header)
	case route == responsesRoute:
		s.dialect = responsesDialect
	}
	var err error
	if s.http, err = wire.NewHTTP(target, access); err != nil {
		return nil, err
	}
	s.http.SetPatience(silenceTimeout)
	return s, nil
}

// splitRoute makes a base URL of the forms that people paste: the server alone, and the whole route.
func splitRoute(target string) (base, route string) {
	base, query, _ := strings.Cut(target, "?")
	base = strings.TrimRight(base, "/")
	if strings.Count(base, "/") == len("//") {
		base += "/v1"
	}
	for _, route := range []string{chatRoute, responsesRoute, messagesRoute} {
		if parent, whole := strings.CutSuffix(base, "/"+route); whole {
			return parent + "?" + query, route
		}
	}
	if strings.HasSuffix(base, "/anthropic") { // how other services publish their Messages API
		base += "/v1"
	}
	return base + "?" + query, ""
}

// addAnthropicHeaders adds the API's version, and passes a Bearer key on in the header that Anthropic reads.
func addAnthropicHeaders(header http.Header) {
	header.Set("Anthropic-Version", cmp.Or(header.Get("Anthropic-Version"), "2023-06-01"))
	key, isBearer := strings.CutPrefix(header.Get("Authorization"), "Bearer ")
	if isBearer && header.Get("X-Api-Key") == "" {
		header.Set("X-Api-Key", key)
		if strings.HasPrefix(key, "sk-ant-api") { // a gateway's token may be wanted in either header
			header.Del("Authorization")
		}
	}
}

// takesPDFs reports whether an openai: address is that of a service which documents PDFs. Other servers
// refuse the request, or drop the file without a word.
func takesPDFs(address string) bool {
	u, err := url.Parse(strings.TrimPrefix(address, "openai:"))
	return err == nil && slices.Contains([]string{openAIHost, openRouterHost, anthropicHost}, u.Hostname())
}

// name is the service's, to begin a sentence with.
func (s *service) name() string {
	known, _ := catalog.ServiceAt(s.url)
	return cmp.Or(known.Name, "The server")
}

// fetch sends a request once, and reads the answer into r.
func (s *service) fetch(ctx context.Context, q *request, r *reply) error {
	defer r.flushTags()
	switch q.model.dialect {
	case responsesDialect:
		return s.stream(ctx, responsesRoute, newResponsesRequest(q), &responsesReader{reply: r}, r)
	case messagesDialect:
		return s.stream(ctx, messagesRoute, newMessagesRequest(q), &messagesReader{reply: r}, r)
	case ollamaDialect:
		return s.streamOllama(ctx, q, r)
	default:
		return s.stream(ctx, chatRoute, newChatRequest(q, s.host), &chatReader{reply: r}, r)
	}
}
