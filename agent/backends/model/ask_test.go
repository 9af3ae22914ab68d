package model

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"agentdesk/agent/wire"
)

func TestALongWaitIsShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for wait, want := range map[time.Duration][]string{
			time.Second:       nil,
			150 * time.Second: {"Waiting for the model to begin…", "Waiting for the model to begin, for 1 min so far…", "Waiting for the model to begin, for 2 min so far…", ""},
		} {
			var shown []string
			end := showWait(func(note string) { shown = append(shown, note) })
			time.Sleep(wait)
			end()
			if !slices.Equal(shown, want) {
				t.Errorf("in %v: %q", wait, shown)
			}
		}
	})
}

func TestRetriesOutlastAQuotaForTheMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err := retryWhileBusy(t.Context(), func(string) {}, func() error {
			if time.Since(start) < time.Minute {
				return &wire.StatusError{Status: 429, Body: `[{"error":{"message":"Quota exceeded: requests per minute"}}]`}
			}
			return nil
		})
		if err != nil {
			t.Error("it gave up after", time.Since(start))
		}
	})
}
