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
		if wait, ok := askedWait(asked); ok {
			return wait
		}
		if at, err := http.ParseTime(asked); err == nil {
			return min(max(time.Until(at), 0), maxAsked)
		}
	}
	return delay(try, err)
}

// askedWait reads a wait that a server gives in seconds.
func askedWait(text string) (wait time.Duration, ok bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	return time.Duration(min(seconds, maxAsked.Seconds()) * float64(time.Second)), err == nil && seconds >= 0
}

// rejoinPatience is how long a server may be out of reach before its run is given up.
const rejoinPatience = 2 * time.Minute

// Rejoin follows a run that goes on at its server, through broken connections. follow calls
// joined once it has the run again, and says whether its error is worth another try.
func Rejoin(ctx context.Context, client agent.Client, follow func(joined func()) (again bool, err error)) error {
	defer client.Status("")
	var lost time.Time
	for try := 1; ; try++ {
		again, err := follow(func() {
			try, lost = 1, time.Time{}
			client.Status("")
		})
		if !again || ctx.Err() != nil {
			return err
		}
		if lost.IsZero() {
			lost = time.Now()
		} else if time.Since(lost) > rejoinPatience {
			return agent.Failf(agent.Transport, "The agent may still be working, but it has been out of reach for %s. %v", agent.Elapsed(time.Since(lost)), err)
		}
		client.Status("Reconnecting…")
		if err := Pause(ctx, min(Backoff(try, err), rejoinPatience)); err != nil {
			return err
		}
	}
}

// Pause waits, and returns the cause of ctx if that ends first.
func Pause(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return context.Cause(ctx)
}
