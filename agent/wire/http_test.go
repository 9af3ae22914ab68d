package wire

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"agentdesk/agent"
)

const secret = "s3cret/+key=0123456789"

func access() agent.Access {
	return agent.Access{
		Header:  http.Header{"Authorization": {"Bearer " + secret}, "X-Team": {"blue"}},
		Query:   url.Values{"token": {secret}},
		Secrets: agent.Secrets{secret},
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func answer(status int, media, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", media)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func newHTTP(t *testing.T, target string) *HTTP {
	t.Helper()
	h, err := NewHTTP(target, access())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

// post returns the error that ends the stream, or that keeps it from opening.
func post(t *testing.T, h *HTTP) error {
	t.Helper()
	r, err := h.NewRequest(t.Context(), http.MethodPost, "stream", "hi")
	if err != nil {
		t.Fatal(err)
	}
	events, err := h.Events(r)
	if err != nil {
		return err
	}
	defer events.Close()
	for err == nil {
		_, err = events.Next()
	}
	return err
}

// bothFail checks what an HTTP client and a dialer say of one server.
func bothFail(t *testing.T, target string, words ...string) {
	t.Helper()
	d, err := NewDialer("ws"+strings.TrimPrefix(target, "http"), access())
	if err != nil {
		t.Fatal(err)
	}
	_, dialErr := d.Dial(t.Context())
	for _, err := range []error{post(t, newHTTP(t, target)), dialErr} {
		wantFailure(t, err, agent.Transport, words...)
		if text := err.Error(); strings.Contains(text, "s3cret") || strings.Contains(text, "<") || len(text) > 600 {
			t.Errorf("a secret, markup or too much in %q", text)
		}
	}
}

func TestWrongResponsesAreWorded(t *testing.T) {
	const page = `<html><style>p{color:red}</style><title>Bad &amp; gateway</title><script>x<1</script><p>Try later`
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		words   []string
	}{
		"401":        {answer(401, "text/plain", "bad key "+secret), []string{"401", "token", "bad key [secret]"}},
		"403":        {answer(403, "text/plain", ""), []string{"403", "refused access"}},
		"404":        {answer(404, "application/json", `{"error":"not found"}`), []string{"404", "Check the address"}},
		"error page": {answer(502, "text/html; charset=utf-8", page), []string{"502", "HTML page", "said: Bad & gateway Try later"}},
		"web site":   {answer(200, "text/html", page), []string{"an HTML page instead of"}},
		"JSON":       {answer(200, "application/json", `{"error":{"message":"bad body"}}`), []string{"application/json", "bad body"}},
		"long body":  {answer(500, "text/plain", strings.Repeat("word ", 1e5)), []string{"500", "…"}},
		"cut secret": {answer(500, "text/plain", strings.Repeat(" ", 1024-12)+secret), []string{"500"}},
		"echoed URL": {func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, 400) }, []string{"token=[secret]"}},
		"hang-up":    {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, []string{"without answering"}},
	} {
		t.Run(name, func(t *testing.T) { bothFail(t, serve(t, test.handler).URL, test.words...) })
	}
}

func TestUnreachableServersAreWorded(t *testing.T) {
	plain := serve(t, http.NotFound)
	bothFail(t, strings.Replace(plain.URL, "http", "https", 1), "does not speak TLS")
	plain.Close()
	bothFail(t, plain.URL, "refused", plain.Listener.Addr().String())

	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	bothFail(t, untrusted.URL, "certificate")

	lookup := &net.OpError{Op: "dial", Err: &net.DNSError{Name: "agent.invalid", Err: "no such host"}}
	wantFailure(t, newHTTP(t, plain.URL).unreachable(lookup), agent.Transport, "Could not find the host agent.invalid")
}

func TestAccessIsApplied(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/old" {
			http.Redirect(w, r, "/api/new", http.StatusTemporaryRedirect)
			return
		}
		body, _ := io.ReadAll(r.Body)
		answer(200, "application/json", fmt.Sprintf("%q", fmt.Sprintln(r.URL.Path, r.URL.Query(), r.Header["Authorization"], r.Header["X-Team"], string(body))))(w, r)
	})
	h := newHTTP(t, server.URL+"/api/?v=2")
	r, _ := h.NewRequest(t.Context(), http.MethodPost, "old", 7)
	var got string
	err := h.JSON(r, &got)
	if want := "/api/new map[token:[" + secret + "] v:[2]] [Bearer " + secret + "] [blue] 7\n\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAccessStaysWithItsServer(t *testing.T) {
	seen := make(chan *http.Request, 8)
	other := serve(t, func(_ http.ResponseWriter, r *http.Request) { seen <- r })
	first := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.RequestURI, http.StatusTemporaryRedirect)
	})
	bothFail(t, first.URL, "redirects to "+other.URL)
	if len(seen) > 0 {
		t.Fatal("the redirect was followed")
	}

	resp, err := newHTTP(t, first.URL).Client().Get(other.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if r := <-seen; r.URL.RawQuery+r.Header.Get("Authorization")+r.Header.Get("X-Team") != "" {
		t.Errorf("another server got %v %v", r.URL, r.Header)
	}
}

func TestTargets(t *testing.T) {
	for target, refusal := range map[string]string{
		"http://127.0.0.1:1":             "",
		"http://[::1]:1":                 "",
		"http://LocalHost":               "",
		"https://agent.invalid":          "",
		"http://agent.invalid":           "unencrypted",
		"http://localhost.agent.invalid": "unencrypted",
		"agent.invalid:80":               "must be a URL",
		"http://":                        "must be a URL",
		"http://a b/?token=" + secret:    "must be a URL",
	} {
		_, httpErr := NewHTTP(target, access())
		_, wsErr := NewDialer(strings.Replace(target, "http", "ws", 1), access())
		for _, err := range []error{httpErr, wsErr} {
			if refusal != "" {
				wantFailure(t, err, agent.Setup, refusal)
			} else if err != nil {
				t.Errorf("%s: %v", target, err)
			}
		}
	}
	if _, err := NewHTTP("http://agent.invalid", agent.Access{}); err != nil {
		t.Errorf("with no secret: %v", err)
	}
	_, err := NewHTTP("http://me:pw@agent.invalid", agent.Access{})
	wantFailure(t, err, agent.Setup, "unencrypted")
	_, err = NewHTTP("https://agent.invalid", agent.Access{Header: http.Header{"X-Key": {"a\r\nHost: b"}}})
	wantFailure(t, err, agent.Setup, "X-Key")
}

func TestProxyVariablesSpareLoopback(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://proxy.invalid")
	t.Setenv("NO_PROXY", "direct.invalid")
	pick := newHTTP(t, "http://localhost").transport.Proxy
	for target, want := range map[string]bool{"http://agent.invalid": true, "http://direct.invalid": false, "http://LOCALHOST": false} {
		if via, err := pick(httptest.NewRequest(http.MethodGet, target, nil)); err != nil || (via != nil) != want {
			t.Errorf("%s goes by %v, %v", target, via, err)
		}
	}
}

func TestSilenceAndBreaks(t *testing.T) {
	stall := func(status int, then func(*http.Request)) *HTTP {
		return newHTTP(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			if status != 0 {
				answer(status, "text/event-stream", "data: 1\n\n")(w, r)
				_ = http.NewResponseController(w).Flush()
			}
			then(r)
		}).URL)
	}
	forever := func(r *http.Request) { <-r.Context().Done() }

	h := stall(0, forever)
	h.transport.ResponseHeaderTimeout = 10 * time.Millisecond
	wantFailure(t, post(t, h), agent.Transport, "did not answer in time")

	h = stall(200, forever)
	h.idle = 10 * time.Millisecond
	wantFailure(t, post(t, h), agent.Cut, "sent nothing")

	wantFailure(t, post(t, stall(500, forever)), agent.Transport, "500", "data: 1")
	wantFailure(t, post(t, stall(200, func(*http.Request) { panic(http.ErrAbortHandler) })), agent.Cut, "broke")
}
