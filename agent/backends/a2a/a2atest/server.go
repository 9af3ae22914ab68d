// Package a2atest is a scripted A2A agent on the official SDK's server, on loopback, for tests.
package a2atest

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

// Options say how a Server behaves.
type Options struct {
	// Agent plays each message. When it returns, a task that has not ended or asked completes.
	Agent func(*Run)
	// Old serves version 0.3, with a card that names a host that does not exist.
	Old bool
	// NoStreaming says so in the card.
	NoStreaming bool
	// REST serves HTTP+JSON instead of JSON-RPC.
	REST bool
	// Unstoppable refuses to cancel a task.
	Unstoppable bool
	// FirstChunks lists only the first message with each id in a task's history.
	FirstChunks bool
}

// A Server serves until its test ends.
type Server struct{ *httptest.Server }

// Start returns a listening server.
func Start(t testing.TB, o Options) *Server {
	mux := http.NewServeMux()
	s := &Server{httptest.NewServer(mux)}
	handler := quirks{a2asrv.NewHandler(executor{o.Agent, t.Context().Done()}, a2asrv.WithLogger(slog.New(slog.DiscardHandler))), o}
	if o.Old {
		mux.Handle("/rpc", a2av0.NewJSONRPCHandler(handler))
		mux.Handle("/v1/", a2av0.NewRESTHandler(handler))
		offered := `"url":"http://elsewhere.invalid/rpc"`
		if o.REST {
			offered = `"url":"http://elsewhere.invalid","preferredTransport":"HTTP+JSON"`
		}
		mux.HandleFunc(a2asrv.WellKnownAgentCardPath, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"name":"Scripted",%s,"protocolVersion":"0.3.0","capabilities":{"streaming":%t}}`, offered, !o.NoStreaming)
		})
	} else {
		mux.Handle("/rpc", a2asrv.NewJSONRPCHandler(handler))
		offered := a2a.NewAgentInterface(s.URL+"/rpc", a2a.TransportProtocolJSONRPC)
		if o.REST {
			mux.Handle("/", a2asrv.NewRESTHandler(handler))
			offered = a2a.NewAgentInterface(s.URL, a2a.TransportProtocolHTTPJSON)
		}
		mux.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(&a2a.AgentCard{Name: "Scripted",
			Capabilities:        a2a.AgentCapabilities{Streaming: !o.NoStreaming},
			SupportedInterfaces: []*a2a.AgentInterface{offered}}))
	}
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// Address is the server as an agent's address.
func (s *Server) Address() string { return "a2a:" + s.URL }

type quirks struct {
	a2asrv.RequestHandler
	options Options
}

func (q quirks) CancelTask(ctx context.Context, r *a2a.CancelTaskRequest) (*a2a.Task, error) {
	if q.options.Unstoppable {
		return nil, a2a.ErrTaskNotCancelable
	}
	return q.RequestHandler.CancelTask(ctx, r)
}

func (q quirks) GetTask(ctx context.Context, r *a2a.GetTaskRequest) (*a2a.Task, error) {
	task, err := q.RequestHandler.GetTask(ctx, r)
	if err == nil && q.options.FirstChunks {
		task.History = slices.CompactFunc(task.History, func(a, b *a2a.Message) bool { return a.ID == b.ID })
	}
	return task, err
}

type executor struct {
	agent func(*Run)
	ended <-chan struct{}
}

func (x executor) Execute(ctx context.Context, task *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		r := &Run{ExecutorContext: task, Prompt: task.Message.Parts[0].Text(), ctx: ctx, testEnded: x.ended, yield: yield}
		if task.StoredTask == nil {
			r.Send(a2a.NewSubmittedTask(task, task.Message))
		}
		r.Status(a2a.TaskStateWorking)
		x.agent(r)
		r.Status(a2a.TaskStateCompleted)
	}
}

func (executor) Cancel(_ context.Context, task *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewStatusUpdateEvent(task, a2a.TaskStateCanceled, nil), nil)
	}
}

// A Run is the work on one message, as the script writes it. After its end, nothing more is sent.
type Run struct {
	*a2asrv.ExecutorContext
	Prompt string

	ctx       context.Context
	testEnded <-chan struct{}
	yield     func(a2a.Event, error) bool
	artifact  a2a.ArtifactID
	ended     bool
}

// Send sends any event.
func (r *Run) Send(e a2a.Event) { r.ended = r.ended || !r.yield(e, nil) }

// Text streams an artifact, one event for each piece.
func (r *Run) Text(pieces ...string) {
	for _, piece := range pieces {
		e := a2a.NewArtifactUpdateEvent(r, r.artifact, a2a.NewTextPart(piece))
		if r.artifact == "" {
			e = a2a.NewArtifactEvent(r, a2a.NewTextPart(piece))
		}
		r.artifact = e.Artifact.ID
		r.Send(e)
	}
}

// Status sets the task's state, with a message if there are parts.
func (r *Run) Status(state a2a.TaskState, parts ...*a2a.Part) {
	var m *a2a.Message
	if len(parts) > 0 {
		m = a2a.NewMessageForTask(a2a.MessageRoleAgent, r, parts...)
	}
	r.Send(a2a.NewStatusUpdateEvent(r, state, m))
	r.ended = r.ended || state != a2a.TaskStateWorking
}

// Wait holds the run until gate yields or closes, and reports false if it was cancelled first.
func (r *Run) Wait(gate <-chan struct{}) bool {
	select {
	case <-gate:
		return true
	case <-r.ctx.Done():
	case <-r.testEnded:
	}
	r.ended = true
	return false
}
