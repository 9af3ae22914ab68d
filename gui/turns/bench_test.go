package turns_test

import (
	"fmt"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/look"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
)

// A stage shows a live answer in a view the size of a window's. Its frames include the wording and
// the layout; painting depends only on what is on screen.
type stage struct {
	*transcript.View
	b      *testing.B
	mapper turns.Mapper
	fold   *agent.AbridgingFold
}

func newStage(b *testing.B) *stage {
	test.NewTempApp(b).Settings().SetTheme(look.Theme{})
	s := &stage{View: transcript.New(), b: b, fold: agent.NewAbridgingFold(newFold().Message())}
	test.NewTempWindow(b, s.View).Resize(fyne.NewSize(1000, 700))
	return s
}

func (s *stage) apply(events ...agent.Event) {
	for _, e := range events {
		if err := s.fold.Apply(e); err != nil {
			s.b.Fatal(err)
		}
	}
}

func (s *stage) frame() {
	s.Display("test", s.mapper.Source(controller.View{Live: new(s.fold.Message())}, nil))
}

// call adds the nth call of a task: two reads, an edit and a command that needs approval, over and over.
func (s *stage) call(n int) {
	id, path := fmt.Sprint(n), fmt.Sprintf("cart/file%d", n)
	switch n % 4 {
	case 2:
		s.apply(done(id, agent.EditCall, path), called(agent.ToolCall{ID: id, Edits: []approvals.Edit{
			{Path: path, Line: n, Old: "a := 1\nvar total float64\nb := 2\n", New: "a := 1\nvar total Cents\nb := 2\n"}}}))
	case 3:
		s.apply(done(id, agent.CommandCall, "go test "+path), called(agent.ToolCall{ID: id, Output: printed(n, 20), Exit: new(n / 4 % 2)}),
			asked(id, id, &approvals.Decision{By: approvals.ByRule, Approved: true}))
	default:
		s.apply(done(id, agent.ReadCall, path))
	}
}

func printed(first, lines int) string {
	var b strings.Builder
	for n := first; n < first+lines; n++ {
		fmt.Fprintf(&b, "\x1b[32mok\x1b[0m  shop/cart/total_test.go:%d  0.%03ds\n", n, n%1000)
	}
	return b.String()
}

// BenchmarkWork does the same things after a little work and after a great deal.
func BenchmarkWork(b *testing.B) {
	command := called(agent.ToolCall{ID: "live", Kind: agent.CommandCall, Subject: "make"})
	output := func(text string) agent.Event {
		return agent.Event{Kind: agent.Tool, Tool: &agent.ToolCall{ID: "live"}, Text: text}
	}
	for _, before := range []struct {
		name             string
		calls, megabytes int
	}{{"20_calls", 20, 0}, {"2000_calls", 2000, 0}, {"50MB_of_output", 20, 50}} {
		prepare := func(b *testing.B) *stage {
			s := newStage(b)
			for n := range before.calls {
				s.call(n)
			}
			s.apply(command, output(printed(0, 20)))
			megabyte := printed(0, 20_000)
			for range before.megabytes {
				s.apply(output(megabyte))
			}
			s.frame()
			return s
		}
		b.Run("stream/"+before.name, func(b *testing.B) {
			s := prepare(b)
			for n := 0; b.Loop(); n++ {
				s.apply(output(printed(n, 1)))
				s.frame()
			}
		})
		b.Run("scroll/"+before.name, func(b *testing.B) {
			s := prepare(b)
			for n := 0; b.Loop(); n++ {
				s.Scrolled(&fyne.ScrollEvent{Scrolled: fyne.NewDelta(0, float32(25-n/8%2*50))})
			}
		})
	}
}
