package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/voice"
	"agentdesk/voice/live"
)

func (a *app) talkCommand() *cobra.Command {
	var (
		choice      agentChoice
		address, id string
	)
	cmd := &cobra.Command{
		Use: "talk [--voice WS_URL | --agent AGENT | --conversation ID]", Short: "Hold a hands-free voice conversation", Args: cobra.NoArgs,
		Long: `Hold a hands-free voice conversation. The microphone is open until Ctrl+C. Speak, or press Enter,
to interrupt. Requests are answered by typing, as for ask, and never by speech.
An agent that does not speak needs a transcription and a speech service in the settings.`,
		Example: `  agentdesk talk --voice ws://127.0.0.1:8080/voice
  agentdesk talk --agent Ollama`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if address != "" {
				choice.agent = live.Kind + ":" + address
			}
			return a.connect(choice, func(f *face) error {
				conversation, err := f.conversation(cmd.Context(), id)
				if err != nil {
					return err
				}
				return a.talk(cmd.Context(), f, conversation)
			})
		},
	}
	cmd.Flags().StringVar(&address, "voice", "", "the address of a voice socket, or of OpenAI Realtime")
	a.agentFlags(cmd, &choice, "")
	cmd.Flags().StringVar(&id, "conversation", "", "continue the conversation with this id, or the start of it")
	cmd.MarkFlagsMutuallyExclusive("voice", "agent")
	return cmd
}

func (a *app) talk(ctx context.Context, f *face, id string) error {
	c := f.Controller
	c.Watch(id)
	view, err := f.view(ctx, id)
	if err != nil {
		return err
	}
	saved, err := f.settings.File.Load()
	if err != nil {
		return err
	}
	saved.Voice.HandsFree = true
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	s := voice.Start(voice.Options{Controller: c, Launcher: f.settings.Launcher, Conversation: id, Calls: view.Abilities.Calls, Settings: saved.Voice,
		Dictated: func(text string) {
			if err := c.Do(ctx, controller.Send{Conversation: id, Run: agent.NewID(), Prompt: text}); err != nil {
				fail(err)
			}
		},
		Failed: fail,
	})
	if err := s.Listen(true); err != nil {
		s.Close()
		return err
	}
	fmt.Fprintln(a.errOut, "● The microphone is on. Ctrl+C ends the conversation.")
	defer fmt.Fprintln(a.errOut, "Conversation:", id)
	d := newDialogue(a, c.View(id))
	d.run(ctx, c, s)
	s.Close()
	d.print(c.View(id))
	d.endLine()
	if err := context.Cause(ctx); !errors.Is(err, errInterrupt) && !errors.Is(err, context.Canceled) {
		return err
	}
	return c.Do(context.WithoutCancel(ctx), controller.Stop{Conversation: id})
}

// A dialogue prints both sides' words as they come.
type dialogue struct {
	*app
	conversation string
	printed      map[string]string // by message
	open         string            // the message whose line is unfinished
	note         string
}

func newDialogue(a *app, view controller.View) *dialogue {
	d := &dialogue{app: a, conversation: view.Conversation.ID, printed: map[string]string{}}
	for _, m := range view.Messages {
		d.printed[m.ID] = wording(m.Message)
	}
	return d
}

// run prints the call and takes typed lines, until ctx ends.
func (d *dialogue) run(ctx context.Context, c *controller.Controller, s *voice.Session) {
	q := &questioner{app: d.app, controller: c, conversation: d.conversation, before: d.endLine}
	noteCheck := time.NewTicker(time.Second / 4) // nothing signals that the session has a new note
	defer noteCheck.Stop()
	for keys := d.in.terminal; ctx.Err() == nil; {
		lines := q.answers()
		if keys {
			lines = d.in.next()
		}
		select {
		case <-ctx.Done():
		case <-noteCheck.C:
		case <-c.Changed():
		case line, ok := <-lines:
			keys = keys && ok
			if q.asked != nil {
				q.takeLine(line, ok)
			} else {
				s.Interrupt()
			}
		}
		view := c.View(d.conversation)
		d.print(view)
		s.Follow(view)
		if note := s.State().Note; note != d.note {
			d.endLine()
			d.note = note
			fmt.Fprintln(d.errOut, cmp.Or(note, "Connected."))
		}
		q.update(c.Overview().Waiting)
	}
}

func (d *dialogue) print(view controller.View) {
	const recent = 8 // older ones no longer change
	for _, m := range view.Messages[max(0, len(view.Messages)-recent):] {
		d.show(m.Message)
	}
	if view.Live != nil {
		d.show(*view.Live)
	}
}

func wording(m agent.Message) string {
	var text strings.Builder
	text.WriteString(m.Text())
	for _, p := range m.Parts {
		if p.Kind == agent.Unheard {
			fmt.Fprintf(&text, " [cut off after %d ms]", p.HeardMS)
		}
	}
	if m.Failure != nil {
		text.WriteString(" [" + m.Failure.Text + "]")
	}
	return text.String()
}

// show prints what is new of a message, or all of it again if it was changed.
func (d *dialogue) show(m agent.Message) {
	text := wording(m)
	if text == d.printed[m.ID] || text == agent.Untranscribed {
		return
	}
	rest, grown := strings.CutPrefix(text, d.printed[m.ID])
	if !grown || d.open != m.ID {
		d.endLine()
		rest = "Agent: " + text
		if m.Role == agent.User {
			rest = "You: " + text
		}
	}
	d.printed[m.ID], d.open = text, m.ID
	fmt.Fprint(d.out, rest)
}

func (d *dialogue) endLine() {
	if d.open != "" {
		d.open = ""
		fmt.Fprintln(d.out)
	}
}
