package tools

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/agent/wire"
)

// argvOf puts, in the place of an argument that is just ${NAME}, the server's variable of that name.
func argvOf(s agent.ServerAccess) []string {
	argv := []string{s.Command}
	for _, arg := range s.Args {
		if v := agent.ValueOf("", arg); v.Variable != "" && v.Text == "" {
			arg = cmp.Or(child.Getenv(s.Access.Env, v.Variable), arg)
		}
		argv = append(argv, arg)
	}
	return argv
}

// startTime is how long a server may take to start, which can include a download by npx.
const startTime = 2 * time.Minute

// folderOf gives the folder that a program starts in. A relative one starts from the conversation's.
func folderOf(s agent.Server, o Options) string {
	folder := strings.Replace(s.Folder, "${workspaceFolder}", ".", 1)
	if rest, ok := strings.CutPrefix(folder, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(cmp.Or(child.Getenv(o.Environ, "HOME"), child.Getenv(o.Environ, "USERPROFILE"), "~"), rest)
	}
	if filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(o.Folder, folder)
}

// CheckServer starts or reaches a server, lists its tools and lets it go again.
func CheckServer(ctx context.Context, s agent.ServerAccess, o Options) (toolNames []string, err error) {
	o.Servers = []agent.ServerAccess{s}
	l := New(o).links[0]
	defer l.close()
	_, tools, err := l.open(ctx)
	for _, t := range tools {
		toolNames = append(toolNames, t.name)
	}
	if err == nil {
		names, _ := l.resources(ctx) // its tools work without them
		l.record.update(func(s *agent.ServerState) { s.Resources = names })
	}
	return toolNames, err
}

// A link is the connection to one server. It starts the server when needed, also after a crash.
type link struct {
	server  agent.ServerAccess
	options Options
	prefix  string // of the names that the agent knows this server's tools by
	record  *record

	life context.Context
	end  context.CancelCauseFunc

	failed atomic.Bool // at the last listing

	lock    chan struct{} // a channel, so that a wait for it can be cancelled; it guards the fields below
	session *session
	tools   []tool
}

func newLink(s agent.ServerAccess, o Options) *link {
	l := &link{server: s, options: o, prefix: safeName(s.Name, maxName/3) + "__", record: o.Monitor.recordOf(s), lock: make(chan struct{}, 1)}
	l.life, l.end = context.WithCancelCause(context.Background())
	return l
}

// open returns a live session and its current tools.
func (l *link) open(ctx context.Context) (*session, []tool, error) {
	ctx, release := until(ctx, l.life)
	defer release()
	select {
	case l.lock <- struct{}{}:
		defer func() { <-l.lock }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	starting, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	if err := l.refresh(starting); err != nil {
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
		l.record.failed(err)
		return nil, nil, fmt.Errorf("the MCP server %q is not working: %s", l.server.Name, l.record.redact(err.Error()))
	}
	return l.session, l.tools, nil
}

// A repeatedError is a failure that the last listing had too.
type repeatedError struct{ error }

// list is open for the start of a turn.
func (l *link) list(ctx context.Context) ([]tool, error) {
	_, tools, err := l.open(ctx)
	if ctx.Err() == nil && l.failed.Swap(err != nil) && err != nil {
		return nil, repeatedError{err}
	}
	return tools, err
}

func (l *link) refresh(ctx context.Context) (err error) {
	if l.session != nil && l.session.life.Err() != nil {
		l.session.close()
		l.session = nil
	}
	if l.session == nil {
		if l.session, err = l.connect(ctx); err != nil {
			return err
		}
	}
	if l.session.listed.Swap(true) {
		return nil
	}
	if l.tools, err = l.session.list(ctx, l.prefix); err != nil {
		l.session.end(err)
		return err
	}
	l.record.listed(l.tools, l.session.instructions())
	return nil
}

func (l *link) connect(ctx context.Context) (*session, error) {
	s := newSession(l)
	transport, err := l.transport(s)
	if err == nil {
		err = s.connect(ctx, transport)
	}
	if err != nil {
		err = s.explain(ctx, err)
		s.close()
		return nil, err
	}
	return s, nil
}

func (l *link) transport(s *session) (mcp.Transport, error) {
	var err error
	if l.server.Command == "" {
		if s.http, err = wire.NewHTTP(l.server.URL, l.server.Access); err != nil {
			return nil, err
		}
		transport := &mcp.StreamableClientTransport{Endpoint: l.server.URL, HTTPClient: s.http.Client(), MaxEventSize: agent.MaxFrame}
		if l.server.Access.Header.Get("Authorization") == "" {
			transport.OAuthHandler = &bearer{server: l.server.Server, token: l.options.Token, record: l.record}
		}
		return transport, nil
	}
	s.process, err = child.Start(child.Command{
		Argv:    argvOf(l.server),
		Folder:  folderOf(l.server.Server, l.options),
		Stderr:  l.record,
		Environ: slices.Concat(minimal(l.options.Environ), l.server.Access.Env),
		Secrets: l.server.Access.Secrets,
	})
	if errors.Is(err, child.ErrMissing) {
		return nil, fmt.Errorf("%w; install it, or give its full path", err)
	} else if err != nil {
		return nil, err
	}
	pipes := &mcp.IOTransport{Reader: io.NopCloser(&messageReader{messages: wire.NewRPCScanner(s.process.Stdout, l.options.Log)}), Writer: s.process.Stdin, MaxLineLength: agent.MaxFrame}
	return orderKeeper{pipes}, nil
}

// A messageReader leaves out all of a server's output but its messages. The SDK hangs up on anything else.
type messageReader struct {
	messages *wire.RPCScanner
	line     bytes.Buffer
}

func (r *messageReader) Read(p []byte) (int, error) {
	for r.line.Len() == 0 {
		data, err := r.messages.Next()
		if err != nil {
			return 0, err
		}
		if _, err := jsonrpc.DecodeMessage(data); err == nil {
			r.line = *bytes.NewBuffer(append(data, '\n'))
		}
	}
	return r.line.Read(p)
}

func (l *link) close() {
	l.end(errors.New("the tools were stopped"))
	l.lock <- struct{}{}
	defer func() { <-l.lock }()
	if l.session != nil {
		l.session.close()
		l.session = nil
	}
}

// minimal keeps the variables that any program needs, the way out through a proxy included, and
// so none that holds an API key.
func minimal(environ []string) []string {
	var kept []string
	for _, name := range agent.ProgramNeeds() {
		if value := child.Getenv(environ, name); value != "" {
			kept = append(kept, name+"="+value)
		}
	}
	return append(kept, agent.ProxyIn(environ).Environ()...)
}

// until returns a context that ends with ctx or with other, whichever is first.
func until(ctx, other context.Context) (both context.Context, release func()) {
	both, cancel := context.WithCancelCause(ctx)
	if other.Err() != nil {
		cancel(context.Cause(other))
	}
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return both, func() {
		stop()
		cancel(nil)
	}
}
