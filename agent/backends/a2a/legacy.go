package a2a

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2apb/v0/pbjson"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const legacyVersion = "0.3"

// A legacyClient speaks A2A 0.3. The SDK's client for that version links gRPC and protobuf, which
// would cost every process memory and start-up time.
type legacyClient struct {
	web     *http.Client
	url     *url.URL
	rest    bool // HTTP+JSON, and otherwise JSON-RPC
	streams bool
}

// A legacyCall is one operation, named for both bindings. It has either a task or a message.
type legacyCall struct {
	rpcMethod, restMethod, restVerb string
	task                            a2a.TaskID
	message                         *a2a.SendMessageRequest
	streams                         bool
}

func (c *legacyClient) SendStreamingMessage(ctx context.Context, r *a2a.SendMessageRequest) iter.Seq2[a2a.Event, error] {
	verb := "send"
	if c.streams {
		verb = "stream"
	}
	return c.events(ctx, legacyCall{rpcMethod: "message/" + verb, restMethod: http.MethodPost, restVerb: ":" + verb, message: r, streams: c.streams})
}

func (c *legacyClient) SubscribeToTask(ctx context.Context, r *a2a.SubscribeToTaskRequest) iter.Seq2[a2a.Event, error] {
	return c.events(ctx, legacyCall{rpcMethod: "tasks/resubscribe", restMethod: http.MethodGet, restVerb: ":subscribe", task: r.ID, streams: true})
}

func (c *legacyClient) GetTask(ctx context.Context, r *a2a.GetTaskRequest) (*a2a.Task, error) {
	return onlyTask(c.events(ctx, legacyCall{rpcMethod: "tasks/get", restMethod: http.MethodGet, task: r.ID}))
}

func (c *legacyClient) CancelTask(ctx context.Context, r *a2a.CancelTaskRequest) (*a2a.Task, error) {
	return onlyTask(c.events(ctx, legacyCall{rpcMethod: "tasks/cancel", restMethod: http.MethodPost, restVerb: ":cancel", task: r.ID}))
}

func onlyTask(events iter.Seq2[a2a.Event, error]) (task *a2a.Task, err error) {
	for event, failure := range events {
		task, _ = event.(*a2a.Task)
		err = failure
	}
	return task, err
}

func (c *legacyClient) events(ctx context.Context, call legacyCall) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		resp, err := c.send(ctx, call)
		if err != nil {
			yield(nil, err)
			return
		}
		defer resp.Body.Close()
		// A server may refuse a stream with one reply in plain JSON.
		if !call.streams || strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") {
			data, readErr := io.ReadAll(io.LimitReader(resp.Body, agent.MaxFrame))
			event, err := c.decode(call, data)
			yield(event, cmp.Or(readErr, err))
			return
		}
		for stream := wire.NewEvents(resp.Body); err == nil; {
			next, readErr := stream.Next()
			event, badEvent := c.decode(call, next.Data)
			err = cmp.Or(readErr, badEvent)
			if errors.Is(readErr, io.EOF) || !yield(event, err) {
				return
			}
		}
	}
}

func (c *legacyClient) send(ctx context.Context, call legacyCall) (*http.Response, error) {
	method, at := call.restMethod, c.url.JoinPath("v1/tasks", url.PathEscape(string(call.task))+call.restVerb)
	var body []byte
	var err error
	switch {
	case !c.rest:
		method, at = http.MethodPost, c.url
		body, err = encodeRPC(call)
	case call.message != nil:
		at = c.url.JoinPath("v1/message" + call.restVerb)
		body, err = pbjson.ToProtoSendMessageRequest(call.message)
	}
	r, badRequest := http.NewRequestWithContext(ctx, method, at.String(), bytes.NewReader(body))
	if err := cmp.Or(err, badRequest); err != nil {
		return nil, err
	}
	r.Header.Set(a2a.SvcParamVersion, legacyVersion)
	r.Header.Set("Accept", "application/json")
	if call.streams {
		r.Header.Set("Accept", "text/event-stream")
	}
	if body != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	return c.web.Do(r)
}

// decode returns the event or the error in a reply.
func (c *legacyClient) decode(call legacyCall, data []byte) (a2a.Event, error) {
	const taskNotFound = -32001
	var reply struct {
		Result struct{ Kind string }
		Error  *struct {
			Code    int
			Message string
		}
	}
	bareTask := call.message == nil && !call.streams // such a reply need not name its kind
	switch err := json.Unmarshal(data, &reply); {
	case err != nil:
		return nil, err
	case reply.Error != nil && reply.Error.Code == taskNotFound:
		return nil, a2a.ErrTaskNotFound
	case reply.Error != nil:
		return nil, a2a.NewError(a2a.ErrInternalError, reply.Error.Message)
	case c.rest && bareTask:
		return pbjson.FromProtoTask(data)
	case c.rest:
		return pbjson.FromProtoStreamEvent(data)
	case bareTask || reply.Result.Kind == "task":
		return decodeResult[a2a.Task](data)
	case reply.Result.Kind == "message":
		return decodeResult[a2a.Message](data)
	case reply.Result.Kind == "status-update":
		return decodeResult[a2a.TaskStatusUpdateEvent](data)
	case reply.Result.Kind == "artifact-update":
		return decodeResult[a2a.TaskArtifactUpdateEvent](data)
	}
	return nil, fmt.Errorf("an event is of the unknown kind %q", reply.Result.Kind)
}
