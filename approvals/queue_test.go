package approvals

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var yes = Decision{Approved: true, By: ByUser}

func TestAnswersRacingWithLapsesSettleOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	q := NewQueue(func() {})
	for range 2000 {
		ctx, cancel := context.WithCancelCause(t.Context())
		deadline := time.Now().Add(time.Duration(random.IntN(200)) * time.Microsecond)
		reply := q.Post(ctx, Ticket{Key: "k", Request: Request{Deadline: deadline}})
		var wins atomic.Int32
		answer := func() {
			if q.Answer("k", yes) == nil {
				wins.Add(1)
			}
		}
		racers := []func(){answer, answer, func() { cancel(ErrWithdrawn) }, func() { cancel(nil) }}
		random.Shuffle(len(racers), func(i, j int) { racers[i], racers[j] = racers[j], racers[i] })
		var all sync.WaitGroup
		for _, racer := range racers {
			all.Go(racer)
		}
		all.Wait()
		if d := <-reply; wins.Load() > 1 || d.Approved != (wins.Load() == 1) || len(reply) > 0 {
			t.Fatalf("%d answers won, and the decision is %+v", wins.Load(), d)
		}
	}
}

func TestSilenceNeverApproves(t *testing.T) {
	for cause, want := range map[error]Decider{ErrWithdrawn: ByWithdrawal, ErrExpired: ByExpiry, context.Canceled: ByDisconnect, nil: ByTimeout} {
		synctest.Test(t, func(t *testing.T) {
			q := NewQueue(func() {})
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			reply := q.Post(ctx, Ticket{Key: "k", Request: Request{Deadline: time.Now().Add(time.Hour)}})
			if cause != nil {
				cancel(cause)
			}
			if d := <-reply; d.Approved || d.By != want || len(q.Waiting()) > 0 {
				t.Errorf("after %v: %+v, want a denial by %s", cause, d, want)
			}
			if err := q.Answer("k", yes); !errors.Is(err, ErrLate) {
				t.Errorf("a late answer got %v", err)
			}
		})
	}
}

func TestTheLimitIsForEachAgent(t *testing.T) {
	q := NewQueue(func() {})
	for range MaxWaiting {
		q.Post(t.Context(), Ticket{Agent: "busy"})
	}
	if d := <-q.Post(t.Context(), Ticket{Agent: "busy"}); d.Approved || d.By != ByLimit {
		t.Errorf("past the limit: %+v", d)
	}
	q.Post(t.Context(), Ticket{Agent: "other"})
	if waiting := q.Waiting(); len(waiting) != MaxWaiting+1 || waiting[MaxWaiting].Agent != "other" {
		t.Errorf("%d wait, and the other agent's is not last", len(waiting))
	}
}

func TestAdmitRefusesWhatTheProtocolCannotCarry(t *testing.T) {
	r := Request{Kind: Approval, Options: []Option{{ID: "always", Allows: true}}}
	for name, d := range map[string]Decision{
		"edited arguments":        {Approved: true, Args: []byte(`{}`)},
		"an unknown option":       {Approved: true, Option: "other"},
		"a denial that would let": {Option: "always"},
	} {
		if _, err := r.Admit(d); err == nil {
			t.Errorf("%s was admitted", name)
		}
	}
	if d, err := r.Admit(Decision{By: ByRule, Text: "private"}); err != nil || d.By != ByUser || d.Text != "" {
		t.Errorf("a denial became %+v, %v", d, err)
	}
}
