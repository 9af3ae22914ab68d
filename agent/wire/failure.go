package wire

import (
	"crypto/tls"
	"errors"
	"fmt"
	"html"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

const (
	maxErrorBody = 16 << 10 // bytes that are read of a body that is not what was wanted
	maxExcerpt   = 300      // characters that are shown of it
)

var markup = pattern.Lazy(`(?is)<(script|style)\b.*?(</(script|style)>|$)|<[^>]*(>|$)`)

// A StatusError is an HTTP response that was not what the protocol calls for.
type StatusError struct {
	Status  int
	Header  http.Header
	Body    string // the start of it, with the secrets blanked
	failure error
}

func (e *StatusError) Error() string { return e.failure.Error() }

// Unwrap returns the *agent.Failure.
func (e *StatusError) Unwrap() error { return e.failure }

// Denied reports whether the server refused the credentials.
func (e *StatusError) Denied() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
}

// Status is the HTTP status that err stands for, or 0.
func Status(err error) int {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

func (e endpoint) failf(cause agent.Cause, format string, args ...any) error {
	return &agent.Failure{Cause: cause, Text: e.secrets.Redact(fmt.Sprintf(format, args...))}
}

// unreachable words an error that came before any response.
func (e endpoint) unreachable(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper quotes the whole URL
	}
	var (
		host        = e.url.Host
		dns         *net.DNSError
		certificate *tls.CertificateVerificationError
		timeout     net.Error
	)
	switch {
	case e.Proxy() != "": // then the only connection that we make is to the proxy
		return e.failf(agent.Transport, "Could not reach %s through the proxy %s: %s. Check the proxy, and HTTPS_PROXY, HTTP_PROXY and ALL_PROXY.",
			host, e.Proxy(), Excerpt(innermost(err).Error(), e.secrets))
	case errors.As(err, &dns):
		return e.failf(agent.Transport, "Could not find the host %s (%s). Check the address and the network.", dns.Name, dns.Err)
	case errors.Is(err, syscall.ECONNREFUSED):
		return e.failf(agent.Transport, "Could not connect to %s: the connection was refused. Check the address, and that the agent is running.", host)
	case errors.As(err, &certificate):
		return e.failf(agent.Transport, "The TLS certificate of %s was not accepted: %v.", host, certificate.Err)
	case errors.Is(err, http.ErrSchemeMismatch), errors.As(err, new(tls.RecordHeaderError)):
		return e.failf(agent.Transport, "%s does not speak TLS. Check the port, or use %s://.", host, strings.TrimSuffix(e.url.Scheme, "s"))
	case errors.As(err, &timeout) && timeout.Timeout():
		return e.failf(agent.Transport, "%s did not answer in time.", host)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return e.failf(agent.Transport, "%s closed the connection without answering.", host)
	}
	return e.failf(agent.Transport, "Could not connect to %s: %s", host, Excerpt(err.Error(), e.secrets))
}

// unexpected words a response from u that is not what was wanted, such as "an event stream".
func (e endpoint) unexpected(u *url.URL, resp *http.Response, wanted string) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // whatever arrived will do
	said := e.secrets.Redact(string(body))
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
	refusal := &StatusError{Status: resp.StatusCode, Header: resp.Header, Body: said}
	got := Excerpt(mediaType(resp), e.secrets)
	if got == "text/html" {
		said, got = html.UnescapeString(markup().ReplaceAllString(said, " ")), "an HTML page"
		status += ", " + got
	}
	if proxy := e.Proxy(); proxy != "" { // which may have answered in the server's place
		status += ", through the proxy " + proxy
	}
	var text string
	switch location, err := resp.Location(); {
	case refusal.Denied():
		text = fmt.Sprintf("refused access (%s). Check the agent's token and headers.", status)
	case resp.StatusCode == http.StatusNotFound:
		text = fmt.Sprintf("was not found (%s). Check the address.", status)
	case resp.StatusCode/100 == 3 && err == nil:
		text, said = fmt.Sprintf("redirects to %s (%s). If that is the agent, use that address.", Excerpt(shown(location), e.secrets), status), ""
	case resp.StatusCode >= 300:
		text = fmt.Sprintf("answered with an error (%s).", status)
	case got == "":
		text = fmt.Sprintf("did not answer with %s (%s). Check the address.", wanted, status)
	default:
		text = fmt.Sprintf("answered with %s instead of %s. Check the address.", got, wanted)
	}
	said = Excerpt(said, e.secrets)
	if said != "" {
		text += " It said: " + said
	}
	refusal.failure = e.failf(agent.Transport, "%s %s", shown(u), text)
	return refusal
}

func mediaType(resp *http.Response) string {
	name, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return name
}

// Excerpt makes a server's words fit for an error or a log: one short line, with no secret.
func Excerpt(text string, secrets agent.Secrets) string {
	const telling = 8 // bytes of a secret that give it away
	text = secrets.Redact(text[:min(len(text), maxErrorBody)])
	for _, secret := range secrets {
		if len(secret) > telling { // the text may have been cut in the middle of it
			if i := strings.LastIndex(text, secret[:telling]); i >= 0 && strings.HasPrefix(secret, strings.TrimSpace(text[i:])) {
				text = text[:i]
			}
		}
	}
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > maxExcerpt {
		return string(line[:maxExcerpt]) + "…"
	}
	return string(line)
}

func tooLarge(what string) error {
	return agent.Failf(agent.Limit, "The agent sent %s larger than the limit of %d MiB.", what, agent.MaxFrame>>20)
}
