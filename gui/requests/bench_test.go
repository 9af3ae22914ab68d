package requests

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
)

// A bench is a presenter on a real controller, with a clock that the test turns.
type bench struct {
	*kittest.Desk
	t     testing.TB
	p     *Presenter
	c     *hosttest.Desk
	paths folders.Paths
	plays chan agenttest.Play
	clock time.Time

	dock     *fyne.Container
	onScreen string
	main     talk
	composed strings.Builder // what was handed back to the composer
	toasts   []string
}

// A talk is a conversation whose run lasts as long as the test.
type talk struct {
	id string
	agenttest.Play
}

func newBench(t testing.TB) *bench {
	b := &bench{Desk: kittest.New(t), t: t, paths: folders.PathsIn(t.TempDir()), plays: make(chan agenttest.Play), clock: time.Now()}
	above := &fyne.Container{}
	b.dock = kit.Either()
	b.Window.SetContent(kit.FlexColumn(0, above, above, kit.Sized(b.dock, func(width float32) float32 { return min(kit.HeightFor(b.dock, width), 400) })))
	b.Window.Canvas().SetOnTypedKey(func(key *fyne.KeyEvent) { b.p.TypedKey(key) })
	b.Window.Canvas().SetOnTypedRune(func(r rune) {
		b.p.NoteTyping()
		b.composed.WriteRune(r)
	})
	b.launch()
	t.Cleanup(b.Pump.Close)
	b.Frame = func() { b.p.Update(b.c.Overview(), b.onScreen) }
	b.main = b.talk("Flaky checkout test")
	b.onScreen = b.main.id
	return b
}

func (b *bench) launch() {
	script := agenttest.Scripted(func(p agenttest.Play) error { b.plays <- p; return p.Wait(nil) })
	script.Abilities = func(agent.Profile) agent.Abilities { return agent.Abilities{Resume: true} }
	b.c = hosttest.Open(b.t, hosttest.Options{Paths: b.paths, Protocols: agent.Protocols{script}})
	b.p = New(Options{
		Window: b.Window, Controller: b.c.Controller, Pump: b.Pump, Closed: b.Window.Canvas().Unfocus, Dock: b.setDock,
		Selection: func(conversation string) string { return "selected in " + conversation },
		Typed:     func(r rune) { b.composed.WriteRune(r) },
		Key:       func(key *fyne.KeyEvent) { fmt.Fprintf(&b.composed, "<%s>", key.Name) },
		Notify:    func(text string) { b.toasts = append(b.toasts, text) },
	})
	b.p.now = func() time.Time { return b.clock }
	b.p.notifier.inFront = true
}

func (b *bench) setDock(dialog fyne.CanvasObject) {
	b.dock.Objects = nil
	if dialog != nil {
		b.dock.Objects = []fyne.CanvasObject{dialog}
	}
	kit.Relayout(b.Window.Content())
	b.Window.Content().Refresh()
}

func (b *bench) talk(prompt string) talk {
	id := b.c.Chat("script")
	b.c.Say(id, prompt)
	b.Until("the run to be listed", func() bool { return b.p.conversationTitle(id) != "" })
	return talk{id, <-b.plays}
}

// An asked request can be withdrawn, and yields its decision.
type asked struct {
	b        *bench
	key      string
	withdraw func()
	reply    <-chan approvals.Decision
}

func (b *bench) askIn(conversation talk, r approvals.Request) asked {
	ctx, cancel := context.WithCancelCause(conversation.Ctx)
	b.t.Cleanup(func() { cancel(nil) })
	a := asked{b: b, withdraw: func() { cancel(approvals.ErrWithdrawn) }, reply: conversation.Client.Ask(ctx, r)}
	b.c.Tell(controller.Visit{Conversation: conversation.id}) // the feed comes before its reply
	if waiting := b.c.Overview().Waiting; len(waiting) > 0 {
		a.key = waiting[len(waiting)-1].Key
	}
	b.Frame()
	return a
}

func (b *bench) ask(r approvals.Request) asked { return b.askIn(b.main, r) }

// read asks, and waits as long as a person would before answering.
func (b *bench) read(r approvals.Request) asked {
	a := b.ask(r)
	b.pass(2 * time.Second)
	return a
}

func (b *bench) pass(d time.Duration) {
	b.clock = b.clock.Add(d)
	b.Frame()
}

// decision also waits for the dialog to take note.
func (a asked) decision() approvals.Decision {
	a.b.t.Helper()
	a.b.Until("a decision", func() bool { return len(a.reply) > 0 && a.b.p.byKey[a.key] == nil })
	return <-a.reply
}

// unanswered checks that no answer has been given, or is on its way.
func (a asked) unanswered() {
	a.b.t.Helper()
	if a.b.Frame(); a.b.p.byKey[a.key] == nil || a.b.p.byKey[a.key].answered {
		a.b.t.Fatal("the request was answered")
	}
}

func (b *bench) showing() string {
	if b.p.open == nil {
		return ""
	}
	return b.p.open.Request.ID
}

// paneText is what the reader could copy out of the dialog.
func (b *bench) paneText() string {
	b.p.open.view.SelectAll()
	return b.p.open.view.Selection()
}

func (b *bench) entry(i int) *kit.Area { return kittest.All[*kit.Area](b.Desk)[i] }

func (b *bench) area() *kit.Area { return kittest.All[*kit.Area](b.Desk)[0] }

func (b *bench) clickAt(o fyne.CanvasObject) (again func()) {
	at := fyne.CurrentApp().Driver().AbsolutePositionForObject(o).AddXY(10, 10)
	again = func() { test.TapCanvas(b.Window.Canvas(), at) }
	again()
	return again
}

func shell(command string) approvals.Request {
	args, _ := json.Marshal(map[string]string{"command": command})
	return approvals.Request{ID: command, Kind: approvals.Approval, Tool: "shell", Command: command, Args: args, TakesReason: true,
		Effect: approvals.Effect{Local: true}}
}

// BenchmarkRequestShows runs from an agent's asking to a dialog that is laid out.
func BenchmarkRequestShows(b *testing.B) {
	benchmarkOpening(b, shell("go test -count=50 ./cart"))
}

// BenchmarkLongDiffOpens changes every other line of 3,400, which makes 5,100 lines of diff.
func BenchmarkLongDiffOpens(b *testing.B) {
	var before, after strings.Builder
	for i := range 3400 {
		fmt.Fprintf(&before, "\ttotal += line.Price * %d\n", i)
		fmt.Fprintf(&after, "\ttotal += line.%s * %d\n", []string{"Price", "Cents"}[i%2], i)
	}
	edit := approvals.Edit{Path: "cart.go", Old: before.String(), New: after.String()}
	benchmarkOpening(b, approvals.Request{Kind: approvals.Approval, Tool: "edit", Edits: []approvals.Edit{edit}})
}

func benchmarkOpening(b *testing.B, r approvals.Request) {
	w := newBench(b)
	for b.Loop() {
		a := w.ask(r)
		w.Until("the dialog", func() bool { return w.p.open != nil && !w.p.open.busy })
		b.StopTimer()
		a.withdraw()
		a.decision()
		b.StartTimer()
	}
}

func BenchmarkThousandWaiting(b *testing.B) {
	w := newBench(b)
	for i := range approvals.MaxWaiting {
		w.ask(shell(fmt.Sprint("echo ", i)))
	}
	b.Run("frame", func(b *testing.B) {
		for b.Loop() {
			w.Frame()
		}
	})
	b.Run("frame after a change", func(b *testing.B) {
		for b.Loop() {
			w.p.overview.Waiting = nil
			w.Frame()
		}
	})
	b.Run("next request", func(b *testing.B) {
		for b.Loop() {
			w.p.turn(1)
		}
	})
}
