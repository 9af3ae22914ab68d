// Package wire is the plumbing that the network backends share: an HTTP client, a reader
// of server-sent events and a WebSocket that reconnects.
//
// It applies an agent.Access, and keeps its secrets to the one server that they are for.
// Its errors are, or wrap, an *agent.Failure that is worded for a person and holds no secret.
package wire

import (
	"encoding/base64"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/http/httpproxy"

	"agentdesk/agent"
)

// An endpoint is an address together with what gives access to it.
type endpoint struct {
	url     *url.URL // with neither user nor query, so that it can be shown
	header  http.Header
	query   url.Values
	secrets agent.Secrets
	network *agent.Network
	proxy   func(*http.Request) (*url.URL, error)
}

// newEndpoint accepts a target in the plain scheme, http or ws, or in its secure form.
func newEndpoint(target string, access agent.Access, plain string) (endpoint, error) {
	u, err := url.Parse(target)
	if err != nil || u.Hostname() == "" || (u.Scheme != plain && u.Scheme != plain+"s") {
		// The target is not quoted: where it cannot be parsed, a secret in it cannot be found.
		return endpoint{}, agent.Failf(agent.Setup, "The address must be a URL that begins with %[1]s:// or %[1]ss:// and names a host.", plain)
	}
	if access.Network == nil {
		access.Network = agent.NetworkIn(os.Environ())
	}
	e := endpoint{
		url:    &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath},
		header: http.Header{}, query: u.Query(), secrets: slices.Clone(access.Secrets),
		network: access.Network, proxy: ProxyPicker(access.Network),
	}
	maps.Copy(e.query, access.Query)
	if u.User != nil {
		password, _ := u.User.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		e.header.Set("Authorization", "Basic "+basic)
		e.secrets = append(e.secrets, basic, password)
	}
	for name, values := range access.Header {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
			return endpoint{}, e.failf(agent.Setup, "The header %q has a character that HTTP does not allow in its name or value.", name)
		}
		e.header[http.CanonicalHeaderKey(name)] = values
	}
	if len(e.secrets) > 0 && u.Scheme == plain && !loopback(u) {
		return endpoint{}, e.failf(agent.Setup, "A secret is never sent unencrypted to %s. Use %ss://, or a tunnel to localhost.", u.Host, plain)
	}
	if via := e.proxyURL(); via != nil && via.User != nil { // a proxy may quote them in a refusal
		password, _ := via.User.Password()
		e.secrets = append(e.secrets, password, base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	return e, nil
}

func (e endpoint) proxyURL() *url.URL {
	via, _ := e.proxy(&http.Request{URL: &url.URL{Scheme: strings.Replace(e.url.Scheme, "ws", "http", 1), Host: e.url.Host}})
	return via
}

// Proxy returns the address of the proxy that connections go through, without its login, or "".
func (e endpoint) Proxy() string {
	if via := e.proxyURL(); via != nil {
		return via.Scheme + "://" + via.Host
	}
	return ""
}

func loopback(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return (err == nil && ip.IsLoopback()) || strings.EqualFold(u.Hostname(), "localhost")
}

// ProxyPicker follows n, or this process's environment if that is nil. It never picks a proxy for loopback, to which secrets travel unencrypted.
func ProxyPicker(n *agent.Network) func(*http.Request) (*url.URL, error) {
	if n == nil {
		n = agent.NetworkIn(os.Environ())
	}
	p := n.Proxy
	pick := (&httpproxy.Config{HTTPProxy: p.HTTP, HTTPSProxy: p.HTTPS, NoProxy: p.Except}).ProxyFunc()
	return func(r *http.Request) (*url.URL, error) {
		if loopback(r.URL) {
			return nil, nil
		}
		via, err := pick(r.URL)
		if via != nil && via.Scheme == "socks5h" { // gorilla knows only socks5, which in Go is the same
			via = &url.URL{Scheme: "socks5", User: via.User, Host: via.Host}
		}
		return via, err
	}
}

// owns reports whether u is on the endpoint's own server, and no less secure.
func (e endpoint) owns(u *url.URL) bool {
	return strings.EqualFold(u.Host, e.url.Host) && (u.Scheme == e.url.Scheme || u.Scheme == "https")
}

// withQuery returns a copy of u that carries the endpoint's query.
func (e endpoint) withQuery(u *url.URL) *url.URL {
	full := *u
	if len(e.query) > 0 {
		query := u.Query()
		maps.Copy(query, e.query)
		full.RawQuery = query.Encode()
	}
	return &full
}

// shown is u without the parts that may hold a secret.
func shown(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }
