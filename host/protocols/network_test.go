package protocols_test

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/tools"
	"agentdesk/host/protocols"
)

// checkAll tests the connection to host with each network protocol and with MCP, in the sender's environment.
func checkAll(t *testing.T, secure bool, host string, environ []string, verify func(t *testing.T, failure string)) {
	var access agent.Access
	encoded, _ := json.Marshal(agent.NetworkIn(environ))
	if err := json.Unmarshal(encoded, &access.Network); err != nil || !reflect.DeepEqual(access.Network, agent.NetworkIn(environ)) {
		t.Fatalf("the network does not survive JSON: %s, %v", encoded, err)
	}
	suffix := map[bool]string{true: "s"}[secure] + "://" + host
	checks := map[string]func() error{"mcp": func() error {
		_, err := tools.CheckServer(t.Context(), agent.ServerAccess{Name: "s", URL: "http" + suffix, Access: access}, tools.Options{Environ: environ})
		return err
	}}
	for _, p := range protocols.All() {
		target := "http" + suffix
		switch {
		case p.Program || p.Example == "", p.Kind == "novu" && !secure: // which always has a secret
			continue
		case strings.HasPrefix(p.Example, "ws"):
			target = "ws" + suffix
		case p.Kind == "novu":
			target += "?app=a&subscriber=s&agent=g"
		}
		checks[p.Kind] = func() error {
			config := agenttest.Config(t, target)
			config.Access = access
			b, err := p.Open(config, agenttest.NewClient())
			if err == nil {
				defer b.Close()
				_, err = b.Check(t.Context())
			}
			return err
		}
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			err := check()
			if err == nil {
				t.Fatal("the test of the connection passed")
			}
			verify(t, err.Error())
		})
	}
}

func TestTheErrorNamesTheProxy(t *testing.T) {
	refusing := func(status int) *httptest.Server {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "not with hunter2", status) }))
		t.Cleanup(proxy.Close)
		return proxy
	}
	wantsLogin, failing, down := refusing(http.StatusProxyAuthRequired), refusing(http.StatusBadGateway), refusing(0)
	down.Close()
	for name, proxy := range map[string]string{"down": down.URL, "socks": strings.Replace(down.URL, "http", "socks5", 1), "407": wantsLogin.URL, "502": failing.URL} {
		for scheme, secure := range map[string]bool{"plain": false, "secure": true} {
			t.Run(name+" "+scheme, func(t *testing.T) {
				// The name is given to the proxy, and is never looked up.
				checkAll(t, secure, "agent.invalid", []string{"ALL_PROXY=" + strings.Replace(proxy, "://", "://me:hunter2@", 1)}, func(t *testing.T, failure string) {
					if !strings.Contains(failure, "proxy "+proxy) || strings.Contains(failure, "hunter2") {
						t.Error(failure)
					}
				})
			})
		}
	}
}

func TestTheSendersCertificatesCount(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	file := filepath.Join(t.TempDir(), "own.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", file) // the host's own
	for _, variable := range []string{"UNRELATED=1", "SSL_CERT_FILE=" + file, "SSL_CERT_DIR=" + filepath.Dir(file)} {
		name, _, _ := strings.Cut(variable, "=")
		t.Run(name, func(t *testing.T) {
			checkAll(t, true, server.Listener.Addr().String(), []string{variable}, func(t *testing.T, failure string) {
				if strings.Contains(failure, "certificate") != (name == "UNRELATED") {
					t.Error(failure)
				}
			})
		})
	}
}
