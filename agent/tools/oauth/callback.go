package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
)

// A callback is the page on loopback to which the browser comes back.
type callback struct {
	address string
	show    func(address string)
	server  *http.Server
	serving sync.WaitGroup
	state   atomic.Pointer[string] // of the login that is awaited
	answers chan url.Values
}

func listen(port int, show func(address string)) (*callback, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("the browser has no port to come back to: %w", err)
	}
	c := &callback{address: "http://" + listener.Addr().String() + "/callback", show: show, answers: make(chan url.Values, 1)}
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: time.Minute}
	c.serving.Go(func() { _ = c.server.Serve(listener) }) // it ends with close
	return c, nil
}

// close lets the browser have its page first.
func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if c.server.Shutdown(ctx) != nil {
		_ = c.server.Close()
	}
	c.serving.Wait()
}

// ServeHTTP takes only the answer to our own login, so that no other page can end it.
func (c *callback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	state, answer := c.state.Load(), r.URL.Query()
	if state == nil || subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(*state)) != 1 {
		http.Error(w, "This is not the login that AgentDesk is waiting for.", http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, "You can close this page and go back to AgentDesk.")
	select {
	case c.answers <- answer:
	default: // the page was loaded twice
	}
}

// await is the SDK's auth.AuthorizationCodeFetcher.
func (c *callback) await(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(args.URL)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.User != nil {
		return nil, errors.New("the server's login address is not a plain web address")
	}
	c.state.Store(new(address.Query().Get("state")))
	c.show(address.String())
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case answer := <-c.answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the login was refused: %s", cmp.Or(answer.Get("error_description"), answer.Get("error"), "no reason was given"))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	}
}
