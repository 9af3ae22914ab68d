package model

import (
	"context"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"io"

	fastjson "github.com/segmentio/encoding/json"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

// A reader takes the events of one dialect into a reply.
type reader interface {
	// take returns errUnreadable for data that is not of its dialect.
	take(data []byte) (last bool, err error)
}

// errUnreadable ends a reply, since the event may have held part of a call's arguments.
var errUnreadable = errors.New("unreadable event")

var lenient = jsonv2.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// decode reads an event. Nearly all are small, and those go to a decoder that is twice as fast as the
// standard one. It has no limit on nesting, so a large event could overflow its stack.
func decode(data []byte, event any) error {
	const small = 4 << 10
	var rest []byte
	var err error
	if len(data) <= small {
		rest, err = fastjson.Parse(data, event, fastjson.DontMatchCaseInsensitiveStructFields)
	} else {
		err = jsonv2.Unmarshal(data, event, lenient)
	}
	if err != nil || len(rest) > 0 {
		return errUnreadable
	}
	return nil
}

// stream posts a request, and reads the server-sent events that answer it.
func (s *service) stream(ctx context.Context, route string, body any, events reader, r *reply) error {
	source, err := s.http.Post(ctx, route, body)
	if err != nil {
		return err
	}
	defer source.Close()
	return s.read(ctx, events, r, func() ([]byte, error) {
		e, err := source.Next()
		return e.Data, err
	})
}

// read passes on what next returns, until the reply has ended.
func (s *service) read(ctx context.Context, events reader, r *reply, next func() ([]byte, error)) error {
	for ctx.Err() == nil {
		data, err := next()
		switch {
		case err != nil && r.finish != "":
			return nil // only the usage can be missing
		case errors.Is(err, io.EOF):
			return agent.Failf(agent.Cut, "The stream ended before the model had finished its answer.")
		case err != nil:
			return err
		case len(data) == 0:
			continue
		}
		last, err := events.take(data)
		switch {
		case errors.Is(err, errUnreadable):
			return agent.Failf(agent.Transport, "The server sent something that is no part of a model's answer: %s", wire.Excerpt(string(data), s.secrets))
		case r.heldSize() > agent.MaxAnswer:
			return agent.Failf(agent.Limit, "The model's tool calls and reasoning passed the limit of %d MiB.", agent.MaxAnswer>>20)
		case err != nil || last:
			return err
		}
	}
	return context.Cause(ctx)
}
