package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/catalog"
	"agentdesk/agent/pattern"
	"agentdesk/agent/wire"
)

func words(expr string) func() *regexp.Regexp { return pattern.Lazy("(?i)" + expr) }

// No server has a code for these that another shares, so they are known by their words.
var (
	overflowWords = words(`context[ _](length|size|window|limit)|maximum context|(prompt|input) is too long`)
	tokenWords    = words(`too many (input )?tokens|maximum number of tokens`) // also said of a rate limit
	limitWords    = words(`(?:maximum context length is|available context size|tokens >|tokens allowed) \(?(\d+)`)
	noFilesWords  = words(`image|audio|multimodal`)
	tooLargeWords = words(`request too large`) // for a whole minute's allowance
	noToolsWords  = words(`not support (tools|tool use|tool call|function call)|tools?( calling)?.? (is|are) not supported|enable-auto-tool-choice|tools param requires|support tool use`)
	noCreditWords = words(`insufficient[_ ](quota|balance|credits)|credit balance is too low|credits are depleted`)
	wrongKeyWords = words(`api[_ ]key[_ ](not valid|invalid|expired)|(a valid|incorrect|invalid) api key`)
	noModelWords  = words(`model_not_found|DeploymentNotFound|(invalid|unknown|not a valid|no such) model|"model: |\bmodels?\b.{0,120}(not found|not exist)`)
	noMemoryWords = words(`requires more system memory`)
	dailyWords    = words(`PerDay`) // in the name of one of Gemini's quotas
	minuteWords   = words(`per.?minute`)
	waitWords     = words(`(?:"retryDelay":\s*"|(?:retry|try again) in )(\d[\d.hms]*s)`)
)

// An apiError is an error in the API's own form, in a stream or in the body of a refusal.
type apiError struct {
	message string
	raw     string
	status  int
	late    bool          // output came before it
	wait    time.Duration // that the server asks for, if it does
}

func (e *apiError) Error() string { return e.message }

// UnmarshalJSON takes each form that an error comes in. It leaves the message empty for any other.
func (e *apiError) UnmarshalJSON(data []byte) error {
	var list []apiError // Gemini
	if json.Unmarshal(data, &e.message) != nil && json.Unmarshal(data, &list) == nil && len(list) > 0 {
		*e = list[0]
	}
	e.raw = string(data)
	var fields struct {
		Error, Message, Detail *apiError
		Msg, Type              string
		Code                   json.RawMessage
		Metadata               struct{ Raw *apiError }
	}
	_ = json.Unmarshal(data, &fields) // a field of another type stays empty
	if inner := cmp.Or(fields.Error, fields.Message, fields.Detail); inner != nil {
		e.message, e.status = inner.message, inner.status
	}
	e.message = cmp.Or(e.message, fields.Msg)
	e.status = cmp.Or(statusOf(strings.Trim(string(fields.Code), `"`)), statusOf(fields.Type), e.status)
	if reason := fields.Metadata.Raw; reason != nil { // OpenRouter quotes its provider's body
		e.message += ": " + cmp.Or(parseError(reason.message).message, reason.message, reason.raw)
	}
	return nil
}

func parseError(body string) *apiError {
	const longest = 16 << 10 // each level of nesting is parsed anew
	e := &apiError{raw: body}
	if len(body) <= longest {
		_ = json.Unmarshal([]byte(body), e) // it may be no JSON at all
	}
	return e
}

// streamError is an error that has come as an event.
func streamError(data []byte) error {
	e := parseError(string(data))
	e.message = cmp.Or(e.message, e.raw)
	return e
}

// statusOf gives the HTTP status that an error's code or type stands for, or 0.
func statusOf(code string) int {
	switch code {
	case "rate_limit_error", "rate_limit_exceeded":
		return http.StatusTooManyRequests
	case "overloaded_error", "server_is_overloaded":
		return http.StatusServiceUnavailable
	case "api_error", "server_error":
		return http.StatusInternalServerError
	}
	status, _ := strconv.Atoi(code)
	if http.StatusText(status) == "" {
		return 0
	}
	return status
}

// apiErrorIn finds what the server said, or nil if it did not answer. The message is empty for
// a refusal that is not in the API's form.
func apiErrorIn(err error) *apiError {
	refusal, ok := errors.AsType[*wire.StatusError](err)
	if !ok {
		e, _ := errors.AsType[*apiError](err)
		return e
	}
	e := parseError(refusal.Body)
	e.status = refusal.Status
	switch asked := waitWords().FindStringSubmatch(e.raw); {
	case refusal.Header.Get("Retry-After") != "":
		e.wait = wire.Backoff(1, err)
	case asked != nil:
		e.wait, _ = time.ParseDuration(asked[1]) // or else the usual wait applies
	case minuteWords().MatchString(e.raw):
		e.wait = time.Minute / (maxTries - 2) // so that the last try falls in another minute
	}
	return e
}

func (e *apiError) overflows() bool {
	return overflowWords().MatchString(e.raw) || e.status != http.StatusTooManyRequests && tokenWords().MatchString(e.raw)
}

// contextLimit is the size of the context that an overflow names, or 0.
func (e *apiError) contextLimit() int64 {
	named := limitWords().FindStringSubmatch(e.message)
	if named == nil {
		return 0
	}
	limit, _ := strconv.ParseInt(named[1], 10, 32) // too many digits give the largest
	return limit
}

func (e *apiError) unpaid() bool {
	return e.status == http.StatusPaymentRequired || noCreditWords().MatchString(e.raw)
}

func (e *apiError) wrongKey() bool {
	return e.status == http.StatusUnauthorized || wrongKeyWords().MatchString(e.raw)
}

func (e *apiError) unknownModel() bool {
	return e.status/100 == 4 && e.message != "" && noModelWords().MatchString(e.raw)
}

// permanent reports whether a request will never work, although its status may be 429 or 500.
func (e *apiError) permanent() bool {
	return e.overflows() || e.unpaid() || noToolsWords().MatchString(e.raw) || tooLargeWords().MatchString(e.raw) ||
		noMemoryWords().MatchString(e.raw) || e.status == http.StatusInternalServerError && noFilesWords().MatchString(e.message)
}

// busy reports whether the server turned a request away for now, before any output.
func (e *apiError) busy() bool {
	return !e.late && (e.status == http.StatusTooManyRequests || e.status/100 == 5) && !e.permanent() && !dailyWords().MatchString(e.raw)
}

// explain words what the server said for the user. The causes Own and Limit blame the prompt, which
// then loses its files (see agent.Message.Spoken).
func (b *backend) explain(err error) error {
	e := apiErrorIn(err)
	if e == nil {
		return err
	}
	said := wire.Excerpt(cmp.Or(e.message, e.raw), b.service.secrets)
	if e.status != 0 {
		said = strings.TrimSpace(fmt.Sprintf("%s (HTTP %d)", said, e.status))
	}
	if cause, advice := b.advise(e); advice != "" {
		return agent.Failf(cause, "%s It said: %s", advice, said)
	}
	switch {
	case e.message == "":
		return err
	case e.busy() && e.wait > maxWait:
		return agent.Failf(agent.Transport, "The server asks for a wait of %s. %s", agent.Elapsed(e.wait), said)
	case e.busy(), e.status == http.StatusRequestTimeout:
		return agent.Failf(agent.Transport, "%s", said)
	}
	return agent.Failf(agent.Own, "%s", said)
}

// advise says what has happened and what to do, for the errors that the user can do something about.
func (b *backend) advise(e *apiError) (agent.Cause, string) {
	name := b.service.name()
	switch {
	case e.overflows():
		return agent.Limit, "This turn does not fit the model's context window, even by itself. Send less at a time, or choose a model or a server setting with a larger context."
	case e.unpaid():
		return agent.Setup, name + " says that the account is out of credit. Add credit or raise its spending limit, and try again."
	case e.status == http.StatusTooManyRequests && !e.permanent():
		return agent.Transport, rateLimitAdvice(name, e)
	case e.message == "": // it may be from a proxy, or from something else at that address
		return "", ""
	case e.wrongKey():
		advice := name + " did not accept the key. Paste it again in the agent's settings"
		if known, ok := catalog.ServiceAt(b.service.url); ok {
			advice += ", or make a new one at " + known.KeyPage
		}
		return agent.Setup, advice + "."
	case e.unknownModel() && b.isOllama:
		return agent.Setup, "Ollama does not have this model. Pick another, or download it with `ollama pull`."
	case e.unknownModel():
		return agent.Setup, name + " does not know this model, or the key may not use it. Pick another model."
	case e.status == http.StatusForbidden:
		return agent.Setup, name + " refused access. Check the agent's key, and what it is allowed to do."
	case e.status == http.StatusNotFound:
		return agent.Setup, name + " did not find what was asked for. Check the model's name and the address."
	case noMemoryWords().MatchString(e.raw):
		return agent.Setup, "The model does not fit in memory with this conversation. Close other programs, pick a smaller model, or start a new chat."
	}
	return "", ""
}

func rateLimitAdvice(name string, e *apiError) string {
	switch {
	case dailyWords().MatchString(e.raw):
		return name + " says that today's rate limit is reached. Try again tomorrow, or pick another model."
	case e.wait > maxWait:
		return fmt.Sprintf("%s says that the rate limit is reached, and asks for a wait of %s. Try again then, or pick another model.", name, agent.Elapsed(e.wait))
	}
	return name + " says that the rate limit is reached. Wait a minute and try again, or pick another model."
}
