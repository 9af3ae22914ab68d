package doctor

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func TestACheckThatHangsIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan []Finding)
		defer close(stuck)
		got := runChecks(t.Context(), []check{
			{"deaf", func(context.Context) []Finding { return <-stuck }, problem("late", "wait")},
			{"quick", func(context.Context) []Finding { return []Finding{ok("fine")} }, problem("late", "wait")},
		})
		if want := []Finding{{"deaf", Problem, "late", "wait"}, {"quick", OK, "fine", ""}}; !slices.Equal(got, want) {
			t.Errorf("the findings are %+v", got)
		}
	})
}
