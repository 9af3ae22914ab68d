package agent

import (
	"cmp"
	"path/filepath"
	"strings"
)

// A Network is what an environment says about reaching servers. It travels with each prompt, so
// that a run goes by the environment of its sender and not by that of the host.
type Network struct {
	Proxy Proxy
	// CertFile and CertDirs are SSL_CERT_FILE and SSL_CERT_DIR, as absolute paths.
	CertFile string   `json:",omitempty"`
	CertDirs []string `json:",omitempty"`
}

// NetworkIn reads the network's variables. The sender calls it, since paths in them may be
// relative to its working folder.
func NetworkIn(environ []string) *Network {
	values := variables(environ)
	n := &Network{Proxy: *ProxyIn(environ)}
	if file := values["SSL_CERT_FILE"]; file != "" {
		n.CertFile = absolute(file)
	}
	for _, folder := range filepath.SplitList(values["SSL_CERT_DIR"]) {
		if folder != "" {
			n.CertDirs = append(n.CertDirs, absolute(folder))
		}
	}
	return n
}

func absolute(path string) string {
	full, _ := filepath.Abs(path) // it fails only if the working folder is gone
	return cmp.Or(full, path)
}

func variables(environ []string) map[string]string {
	values := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	return values
}

// A Proxy is what the usual variables of an environment say. It may hold a password.
type Proxy struct{ HTTP, HTTPS, Except string }

// ProxyIn reads HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, in either case.
func ProxyIn(environ []string) *Proxy {
	values := variables(environ)
	get := func(name string) string { return cmp.Or(values[name], values[strings.ToLower(name)]) }
	all := get("ALL_PROXY")
	return &Proxy{cmp.Or(get("HTTP_PROXY"), all), cmp.Or(get("HTTPS_PROXY"), all), get("NO_PROXY")}
}

// Environ passes the proxy on to a program. Loopback is left out, as it is for our own
// connections, since what travels there is not encrypted.
func (p Proxy) Environ() (environ []string) {
	if p.HTTP == "" && p.HTTPS == "" {
		return nil
	}
	if p.Except != "*" { // which most programs understand only by itself
		p.Except = strings.TrimPrefix(p.Except+",localhost,127.0.0.1,::1", ",")
	}
	for _, v := range [][2]string{{"HTTP_PROXY", p.HTTP}, {"HTTPS_PROXY", p.HTTPS}, {"NO_PROXY", p.Except}} {
		if v[1] != "" {
			environ = append(environ, v[0]+"="+v[1], strings.ToLower(v[0])+"="+v[1])
		}
	}
	return environ
}
