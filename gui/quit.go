package gui

import (
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"

	"agentdesk/agent/controller"
	"agentdesk/gui/kit"
)

// stop ends runs, wherever they are.
func (w *window) stop(runs []controller.Run, done func(error)) {
	w.pump.Go(func(ctx context.Context) (err error) {
		for _, run := range runs {
			err = errors.Join(err, w.controller.Do(ctx, controller.Stop{Conversation: run.Conversation, Run: run.ID}))
		}
		return err
	}, done)
}

func (w *window) stopAll() {
	live := w.controller.Stoppable()
	w.confirm(fmt.Sprintf("Stop %s?", countRuns(len(live))), "What has been written so far is kept.", "Stop all", func() { w.stop(live, w.report) })
}

func countRuns(n int) string {
	if n == 1 {
		return "1 run"
	}
	return fmt.Sprintf("%d runs", n)
}

// askToQuit quits at once, unless something is running.
func (w *window) askToQuit() {
	live := w.controller.Stoppable()
	if len(live) == 0 {
		w.quit()
		return
	}
	if w.quitting != nil {
		w.quitting.Close()
	}
	outliving := 0
	for _, run := range live {
		if !run.EndsWithFace {
			outliving++
		}
	}
	cancel := kit.NewButton("Cancel", kit.Outlined, func() { w.quitting.Close() })
	buttons := []fyne.CanvasObject{cancel, kit.NewButton("Stop and quit", kit.Outlined, w.stopAndQuit)}
	if outliving > 0 {
		buttons = append(buttons, kit.NewButton("Keep going and quit", kit.Primary, w.quit))
	}
	w.quitting = kit.NewModal(w.native.Canvas(), 480, kit.Column(16,
		kit.Column(6, kit.NewText(fmt.Sprintf("Quit with %s still going?", countRuns(len(live))), kit.Heading()),
			kit.NewText(quitEffect(len(live), outliving), kit.Style{Tone: kit.Muted})),
		kit.Buttons(nil, buttons...),
	))
	w.quitting.OnClosed = w.chat.Focus
	w.quitting.Open()
	w.native.Canvas().Focus(cancel)
}

// quitEffect says what quitting does to the live runs.
func quitEffect(live, outliving int) string {
	const kept = "Answers and requests will be waiting when you come back."
	switch outliving {
	case live:
		return "The work can go on without the window. " + kept
	case 0:
		return "The work cannot go on without the window. What has been written so far is kept."
	}
	return fmt.Sprintf("%s can go on without the window, and %s will stop either way. %s", countRuns(outliving), countRuns(live-outliving), kept)
}

func (w *window) stopAndQuit() {
	w.quitting.Close()
	w.stop(w.controller.Stoppable(), func(err error) {
		if !w.failed(err) {
			w.quit()
		}
	})
}

func (w *window) quit() {
	w.finish()
	w.app.Quit()
}

// finish stores the draft and ends all background work. It may be called again.
func (w *window) finish() {
	w.clock.Stop()
	w.chat.EndVoice()
	w.chat.Drafts.Save()
	w.pump.Close()
	w.outbox.Flush()
}
