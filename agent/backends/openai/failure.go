package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const (
	maxTries = 5
	maxWait  = 2 * time.Minute
)

// No server has a code for these that another shares, so they are known by their words.
var (
	overflowWords = regexp.MustCompile(`(?i)context[ _](length|size|window)|maximum context|(prompt|input) is too long`)
	tokenWords    = regexp.MustCompile(`(?i)too many (input )?tokens|maximum number of tokens`) // also said of a rate limit
	noFilesWords  = regexp.MustCompile(`(?i)image|audio|multimodal`)
	tooLargeWords = regexp.MustCompile(`(?i)request too large`) // for a whole minute's allowance
	noToolsWords  = regexp.MustCompile(`(?i)not support (tools|tool use|tool call|function call)|tools? (calling )?(is|are) not supported|enable-auto-tool-choice|tools param requires|support tool use`)
	noCreditWords = regexp.MustCompile(`insufficient_quota`)
)

// An apiError is an error in the API's own form, in a stream or in the body of a refusal.
type apiError struct {
	message string
	raw     string
	status  int
	late    bool // output came before it
}

func (c *apiError) Error() string { return c.message }

func (c *apiError) UnmarshalJSON(data []byte) error {
	var fields struct {
		Message string
		Code    json.RawMessage
	}
	c.raw = string(data)
	if json.Unmarshal(data, &c.message) != nil {
		_ = json.Unmarshal(data, &fields) // any other shape is shown as it is
		c.message = cmp.Or(fields.Message, c.raw)
		c.status, _ = strconv.Atoi(string(fields.Code))
	}
	return nil
}

// apiErrorIn finds what the server said, or nil if it did not answer. The message is empty for
// a refusal that is not in the API's form.
func apiErrorIn(err error) *apiError {
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok {
		var body struct {
			Error   apiError
			Message string
		}
		_ = json.Unmarshal([]byte(refusal.Body), &body)
		return &apiError{message: cmp.Or(body.Error.message, body.Message), raw: refusal.Body, status: refusal.Status}
	}
	c, _ := errors.AsType[*apiError](err)
	return c
}

func refusesTools(err error) bool {
	c := apiErrorIn(err)
	return c != nil && !c.late && noToolsWords.MatchString(c.raw)
}

func (c *apiError) overflows() bool {
	return overflowWords.MatchString(c.raw) || c.status != http.StatusTooManyRequests && tokenWords.MatchString(c.raw)
}

func (c *apiError) unpaid() bool {
	return c.status == http.StatusPaymentRequired || noCreditWords.MatchString(c.raw)
}

// permanent reports whether a request will never work, although its status may be 429 or 500.
func (c *apiError) permanent() bool {
	return c.overflows() || c.unpaid() || noToolsWords.MatchString(c.raw) || tooLargeWords.MatchString(c.raw) ||
		c.status == http.StatusInternalServerError && noFilesWords.MatchString(c.message)
}

// busy reports whether the server turned a request away for now, before any output.
func busy(err error) bool {
	c := apiErrorIn(err)
	return c != nil && !c.late && (c.status == http.StatusTooManyRequests || c.status/100 == 5) && !c.permanent()
}

// retryWhileBusy repeats a request while the server is busy.
func (b *backend) retryWhileBusy(ctx context.Context, once func() error) error {
	for try := 1; ; try++ {
		err := once()
		if !busy(err) || try == maxTries {
			return err
		}
		wait := wire.Backoff(try, err)
		if wait > maxWait {
			return agent.Failf(agent.Transport, "The server asks for a wait of %s. %v", agent.Elapsed(wait), b.explain(err))
		}
		b.client.Status(fmt.Sprintf("The server is busy (HTTP %d). Trying again in %s…", apiErrorIn(err).status, agent.Elapsed(wait)))
		if err := wire.Pause(ctx, wait); err != nil {
			return err
		}
		b.client.Status("")
	}
}

// explain words what the server said for the user. The causes Own and Limit blame the prompt, which
// then loses its files (see agent.Message.Spoken).
func (b *backend) explain(err error) error {
	c := apiErrorIn(err)
	if c == nil {
		return err
	}
	said := wire.Excerpt(cmp.Or(c.message, c.raw), b.config.Access.Secrets)
	switch {
	case c.overflows():
		return agent.Failf(agent.Limit, "The conversation no longer fits the model's context window. Start a new one, or choose a model or a server setting with a larger context. The server said: %s", said)
	case c.message == "":
		return err
	case c.status == http.StatusUnauthorized || c.status == http.StatusForbidden:
		return agent.Failf(agent.Setup, "The server refused access (HTTP %d). Check the agent's key. It said: %s", c.status, said)
	case c.unpaid():
		return agent.Failf(agent.Setup, "Check the account's credit. The server said: %s", said)
	case busy(err), c.status == http.StatusRequestTimeout:
		return agent.Failf(agent.Transport, "%s (HTTP %d)", said, c.status)
	case c.status == http.StatusNotFound:
		b.models = nil // the next turn looks again
		return agent.Failf(agent.Setup, "Check the model's name and the address. The server said: %s (HTTP %d)", said, c.status)
	case c.status != 0:
		return agent.Failf(agent.Own, "%s (HTTP %d)", said, c.status)
	}
	return agent.Failf(agent.Own, "%s", said)
}
