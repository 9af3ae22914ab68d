package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"agentdesk/agent"
)

const (
	connectTimeout = 15 * time.Second
	headerTimeout  = 2 * time.Minute
	idleTimeout    = 10 * time.Minute // a tool may work in silence, and streams need not send keep-alives
	maxRedirects   = 5
	readBuffer     = 64 << 10
)

// An HTTP is a client of one server. It sets no limit on a whole request, which would cut
// off long answers, and never repeats one.
type HTTP struct {
	endpoint
	transport *http.Transport
	idle      time.Duration
	// secure is transport with the certificates, which are read when first needed and after a failure.
	secure atomic.Pointer[http.Transport]
}

// NewHTTP refuses a target that is no http or https URL, or that would expose a secret.
// It does no I/O.
func NewHTTP(target string, access agent.Access) (*HTTP, error) {
	e, err := newEndpoint(target, access, "http")
	if err != nil {
		return nil, err
	}
	return &HTTP{endpoint: e, idle: idleTimeout, transport: &http.Transport{
		Proxy:                 e.proxy,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		ForceAttemptHTTP2:     true,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: headerTimeout,
		IdleConnTimeout:       time.Minute,
		ReadBufferSize:        readBuffer,
	}}, nil
}

// SetPatience sets how long the server may be silent, before its response and within it. Call it before
// the first request.
func (h *HTTP) SetPatience(patience time.Duration) {
	h.transport.ResponseHeaderTimeout, h.idle = patience, patience
}

// Close ends the connections that are kept for the next request.
func (h *HTTP) Close() {
	h.transport.CloseIdleConnections()
	if secure := h.secure.Load(); secure != nil {
		secure.CloseIdleConnections()
	}
}

// Client is for a library that makes its own requests. Only those to the target's server
// get the headers and the query. A redirect to another server is not followed: it would
// take the prompt, and any query that it echoes, to someone whom the user never chose.
func (h *HTTP) Client() *http.Client {
	return &http.Client{Transport: h, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		first := endpoint{url: via[0].URL}
		if len(via) > maxRedirects || !first.owns(next.URL) || next.Method != via[0].Method {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// RoundTrip implements http.RoundTripper.
func (h *HTTP) RoundTrip(r *http.Request) (*http.Response, error) {
	if h.owns(r.URL) {
		r = r.Clone(r.Context())
		r.URL = h.withQuery(r.URL)
		maps.Copy(r.Header, h.header)
		if host := h.header.Get("Host"); host != "" {
			r.Host = host
		}
	}
	if r.URL.Scheme != "https" && !strings.HasPrefix(h.Proxy(), "https:") {
		return h.transport.RoundTrip(r)
	}
	secure := h.secure.Load()
	if secure == nil {
		secure = h.transport.Clone()
		secure.TLSClientConfig, secure.TLSNextProto = tlsConfig(h.network), nil
		h.secure.CompareAndSwap(nil, secure)
	}
	resp, err := secure.RoundTrip(r)
	if errors.As(err, new(*tls.CertificateVerificationError)) { // the user may now mend the file
		h.secure.CompareAndSwap(secure, nil)
		secure.CloseIdleConnections()
	}
	return resp, err
}

// NewRequest makes a request for a path below the target. A body, unless nil, goes as JSON.
func (h *HTTP) NewRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var content bytes.Buffer
	if body != nil {
		encoder := json.NewEncoder(&content)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(body); err != nil {
			return nil, h.failf(agent.Setup, "Could not write the request: %v.", err)
		}
	}
	u := h.url
	if path != "" { // joining nothing would drop a final slash
		u = u.JoinPath(path)
	}
	r, err := http.NewRequestWithContext(ctx, method, u.String(), &content)
	if err != nil {
		return nil, h.failf(agent.Setup, "Could not make the request: %v.", err)
	}
	if body != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	return r, nil
}

// Do returns the response, whatever its status. Reading its body fails after a long silence.
func (h *HTTP) Do(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(r.Context())
	resp, err := h.Client().Do(r.WithContext(ctx))
	if err != nil {
		cancel(nil)
		return nil, h.unreachable(err)
	}
	silence := time.AfterFunc(h.idle, func() {
		cancel(h.failf(agent.Cut, "%s sent nothing for %v.", h.url.Host, h.idle))
	})
	resp.Body = &watchedBody{ReadCloser: resp.Body, client: h, ctx: ctx, cancel: cancel, silence: silence}
	return resp, nil
}

// JSON decodes a successful response into result. Any other is a *StatusError.
func (h *HTTP) JSON(r *http.Request, result any) error {
	resp, err := h.expect(r, "application/json", "JSON")
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, agent.MaxFrame+1))
	switch {
	case err != nil:
		return err
	case len(body) > agent.MaxFrame:
		return tooLarge("a response")
	case json.Unmarshal(body, result) != nil:
		return h.failf(agent.Transport, "%s answered with JSON that could not be read: %s", shown(r.URL), Excerpt(string(body), h.secrets))
	}
	return nil
}

// Events opens the event stream that answers r. Any other response is a *StatusError.
func (h *HTTP) Events(r *http.Request) (*Events, error) {
	resp, err := h.expect(r, "text/event-stream", "an event stream") //nolint:bodyclose // Events.Close does
	if err != nil {
		return nil, err
	}
	return NewEvents(resp.Body), nil
}

func (h *HTTP) expect(r *http.Request, media, inWords string) (*http.Response, error) {
	r.Header.Set("Accept", media)
	resp, err := h.Do(r)
	if err != nil || (resp.StatusCode/100 == 2 && mediaType(resp) == media) {
		return resp, err
	}
	return nil, h.Refusal(r, resp, inWords)
}

// AllowsPost finds a route whose framework answers a wrong method with 404.
func (h *HTTP) AllowsPost(ctx context.Context, path string) bool {
	request, err := h.NewRequest(ctx, http.MethodOptions, path, nil)
	if err != nil {
		return false
	}
	resp, err := h.Do(request)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode/100 == 2 && strings.Contains(resp.Header.Get("Allow"), http.MethodPost)
}

// Get decodes the JSON at a path below the target.
func (h *HTTP) Get(ctx context.Context, path string, result any) error {
	request, err := h.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return h.JSON(request, result)
}

// Post sends JSON to a path below the target, and opens the event stream that answers it.
func (h *HTTP) Post(ctx context.Context, path string, body any) (*Events, error) {
	request, err := h.NewRequest(ctx, http.MethodPost, path, body)
	if err != nil {
		return nil, err
	}
	return h.Events(request)
}

// Refusal closes a response that is not what was wanted, and words it as a *StatusError.
func (h *HTTP) Refusal(r *http.Request, resp *http.Response, wanted string) error {
	defer resp.Body.Close()
	const patience = 2 * time.Second // for an error body that never ends
	defer time.AfterFunc(patience, func() { _ = resp.Body.Close() }).Stop()
	return h.unexpected(r.URL, resp, wanted)
}

// A watchedBody ends its request after a long silence, and words its errors.
type watchedBody struct {
	io.ReadCloser
	client  *HTTP
	ctx     context.Context
	cancel  context.CancelCauseFunc
	silence *time.Timer
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.silence.Reset(b.client.idle)
	n, err := b.ReadCloser.Read(p)
	b.silence.Stop()
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if failure, ok := errors.AsType[*agent.Failure](context.Cause(b.ctx)); ok {
		return n, failure
	}
	return n, b.client.failf(agent.Cut, "The connection to %s broke before the answer was complete (%v).", b.client.url.Host, innermost(err))
}

func (b *watchedBody) Close() error {
	b.silence.Stop()
	b.cancel(nil)
	return b.ReadCloser.Close()
}

// innermost leaves out the addresses and system calls that wrap a network error.
func innermost(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
