package wire

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"agentdesk/agent"
)

// Passing reports whether a failed request may well succeed later: the server was out of
// reach, busy or failing, or the connection broke.
func Passing(err error) bool {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status == http.StatusTooManyRequests || refusal.Status >= http.StatusInternalServerError
	}
	failure, ok := errors.AsType[*agent.Failure](err)
	return ok && (failure.Cause == agent.Transport || failure.Cause == agent.Cut)
}

// Backoff is the wait after a failed try, counted from 1: what the server asked for in
// Retry-After, or else a random one that grows with the tries.
func Backoff(try int, err error) time.Duration {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		asked := refusal.Header.Get("Retry-After")
		if seconds, err := strconv.ParseFloat(asked, 64); err == nil && seconds >= 0 {
			return time.Duration(min(seconds, maxAsked.Seconds()) * float64(time.Second))
		}
		if at, err := http.ParseTime(asked); err == nil {
			return min(max(time.Until(at), 0), maxAsked)
		}
	}
	return delay(try, err)
}

// Pause waits, and returns the cause of ctx if that ends first.
func Pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return context.Cause(ctx)
}
