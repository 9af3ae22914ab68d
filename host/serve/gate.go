package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
)

// A Gate says who may use an offered agent.
type Gate struct {
	Token string
	// Origins are the web pages that may connect, such as "https://app.example.com". A client
	// that is no browser names none.
	Origins []string
}

func (g Gate) admit(w http.ResponseWriter, r *http.Request) bool {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	origin := r.Header.Get("Origin")
	switch {
	case !g.isToken(r.URL.Query().Get("token")) && (!strings.EqualFold(scheme, "Bearer") || !g.isToken(bearer)):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the token is missing or wrong", http.StatusUnauthorized)
	case origin != "" && !slices.ContainsFunc(g.Origins, func(listed string) bool { return strings.EqualFold(strings.TrimSuffix(listed, "/"), origin) }):
		http.Error(w, "this origin is not listed", http.StatusForbidden)
	default:
		return true
	}
	return false
}

// isToken compares digests, so that the time tells neither the token's bytes nor its length.
func (g Gate) isToken(given string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.Token))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// Listen binds an address for a Server, and returns its URL. Off loopback it needs a
// certificate, since the token and every approval would otherwise cross the network in the clear.
func Listen(address, certFile, keyFile string) (listener net.Listener, url string, err error) {
	where, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("listen on %s: %w", address, err)
	}
	var secure *tls.Config
	switch {
	case certFile != "" || keyFile != "":
		certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, "", fmt.Errorf("load the certificate and its key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	case !where.IP.IsLoopback():
		return nil, "", fmt.Errorf("%s is not a loopback address, so it needs TLS: give --tls-cert and --tls-key, or listen on 127.0.0.1 and connect over SSH", address)
	}
	if listener, err = net.ListenTCP("tcp", where); err != nil {
		return nil, "", err
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "wss://" + listener.Addr().String(), nil
	}
	return listener, "ws://" + listener.Addr().String(), nil
}
