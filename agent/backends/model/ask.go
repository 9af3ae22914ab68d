package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/wire"
)

const (
	maxTries = 5
	maxWait  = 2 * time.Minute
)

// ask gets one reply. It waits for a busy server, and changes what the server's refusals object to.
func (a *answer) ask(ctx context.Context, q *request) (r *reply, err error) {
	once := func() error {
		r = &reply{answer: a, price: q.model.facts.Price, endWait: showWait(a.status)}
		defer r.endWait()
		err := a.service.fetch(ctx, q, r)
		if r.begun && !r.isCounted(err) {
			r.estimate(q.tokens())
		}
		a.spent = a.spent.Plus(r.usage)
		if e, inStream := errors.AsType[*apiError](err); inStream {
			e.late = r.begun
		}
		return err
	}
	for {
		err = retryWhileBusy(ctx, a.status, once)
		refusal := apiErrorIn(err)
		if refusal == nil || refusal.late {
			return r, err
		}
		note, changed := q.adapt(refusal)
		if !changed {
			return r, err
		}
		if note != "" {
			a.emit(agent.Event{Kind: agent.Notice, Text: note})
		}
	}
}

// askAside puts a question of our own to a model, with no tools and little thinking. Only its cost is
// part of the conversation. A reply that is not whole is errCutOff or errDeclined.
func (s *service) askAside(ctx context.Context, m *model, system, prompt string, status func(string)) (string, agent.Usage, error) {
	q := &request{model: m, system: system, history: &history{steps: []step{{role: agent.User, text: prompt}}}}
	if len(m.facts.Efforts) > 0 {
		q.effort = m.facts.Efforts[0]
	}
	a := newAnswer(s, status, func(agent.Event) {})
	r, err := a.ask(ctx, q)
	switch unfinished := r.unfinished(); {
	case err != nil:
		return "", a.spent, err
	case errors.Is(unfinished, errCutOff):
		return "", a.spent, errCutOff
	case unfinished != nil || r.declined:
		return "", a.spent, errDeclined
	}
	return r.text.String(), a.spent, nil
}

var errDeclined = errors.New("the model declined, or the server ended its reply")

// retryWhileBusy repeats a request while the server is busy.
func retryWhileBusy(ctx context.Context, status func(string), once func() error) error {
	for try := 1; ; try++ {
		err := once()
		refusal := apiErrorIn(err)
		if refusal == nil || !refusal.busy() || try == maxTries {
			return err
		}
		wait := refusal.wait
		if wait == 0 {
			wait = wire.Backoff(try, err)
		}
		if wait > maxWait {
			return err
		}
		reason := fmt.Sprintf("The server is busy (HTTP %d).", refusal.status)
		if refusal.status == http.StatusTooManyRequests {
			reason = "The rate limit is reached (HTTP 429)."
		}
		status(fmt.Sprintf("%s Trying again in %s…", reason, agent.Elapsed(wait)))
		if err := wire.Pause(ctx, wait); err != nil {
			return err
		}
		status("")
	}
}

// showWait tells the user of a model that is slow to begin, until end is first called.
func showWait(status func(string)) (end func()) {
	const noticeable = 10 * time.Second
	ended := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		start := time.Now()
		select {
		case <-ended:
			return
		case <-time.After(noticeable):
		}
		defer status("")
		status("Waiting for the model to begin…")
		for minutes := 1; ; minutes++ {
			select {
			case <-ended:
				return
			case <-time.After(time.Until(start.Add(time.Duration(minutes) * time.Minute))):
				status(fmt.Sprintf("Waiting for the model to begin, for %d min so far…", minutes))
			}
		}
	})
	return sync.OnceFunc(func() {
		close(ended)
		showing.Wait()
	})
}
