//go:build unix

package cli

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"agentdesk/storage/folders"
)

func TestASecretGoesToItsServerAndNowhereElse(t *testing.T) {
	const canary = "canary-5d1e09"
	var arrived atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("a redirect was followed, with %v", r.Header)
	}))
	defer other.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") == canary {
			arrived.Add(1)
		}
		if strings.HasPrefix(r.URL.Path, "/moved") {
			http.Redirect(w, r, other.URL+"/?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
			return
		}
		http.Error(w, fmt.Sprintf(`{"error":{"message":"bad key %s in %s"}}`, r.Header.Get("X-Key"), r.URL.RawQuery), http.StatusUnauthorized)
	}))
	defer server.Close()

	h := newHome(t)
	h.env = append(h.env, "KEY="+canary, "XDG_CONFIG_HOME="+h.dir)
	host := server.Listener.Addr().String()
	var shown strings.Builder
	for _, address := range []string{"stream:http://%s", "socket:ws://%s", "openai:http://%s", "agui:http://%s", "a2a:http://%s", "novu:http://%s?app=a&subscriber=s&agent=g"} {
		for _, path := range []string{"/echo", "/moved"} {
			h.must(folders.WriteFile(filepath.Join(h.dir, "agentdesk", "settings.toml"), fmt.Appendf(nil,
				"[[agents]]\nname = 'a'\naddress = '"+address+"'\nheaders = [{name = 'X-Key', variable = 'KEY'}]\nquery = [{name = 'agentHash', variable = 'KEY'}]\n", host+path)))
			arrived.Store(0)
			stdout, stderr, status := h.run("", "ask", "hi")
			if status != 1 || arrived.Load() == 0 {
				t.Errorf("%s%s: status %d after %d requests with the secret: %s", address, path, status, arrived.Load(), stderr)
			}
			fmt.Fprint(&shown, stdout, stderr, h.newest())
		}
	}
	h.signalHost(syscall.SIGTERM)
	if strings.Contains(shown.String(), canary) || !strings.Contains(shown.String(), "bad key [secret]") {
		t.Errorf("printed and exported: %s", &shown)
	}
	h.must(filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), canary) {
			t.Errorf("%s has the secret", entry.Name())
		}
		return err
	}))
}
