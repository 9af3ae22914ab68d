package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

const eventsHelp = "write each event as a line of JSON, in place of the answer"

func (a *app) askCommand() *cobra.Command {
	var (
		choice      agentChoice
		id, session string
		paths       []string
		events      bool
		worktree    bool
		from        string
		servers     serverSwitches
	)
	cmd := &cobra.Command{
		Use:   "ask [--agent AGENT [--session ID] | --conversation ID] PROMPT",
		Short: "Run one turn in the terminal",
		Long: `Run one turn in the terminal. The answer goes to standard output and all else to standard error.
A request reads one line: y or n for an approval, a path for a file. The end of input denies.
A PROMPT of - is read from standard input. Any other can name files of the project or the current folder, as
@main.go:10-20, and the resources of MCP servers, as @SERVER:URI.
Ctrl+C stops the run. Exit status 0 means that the run completed.`,
		Example: `  agentdesk ask --agent "acp:opencode acp" "Why does the build fail?"
  agentdesk ask --conversation 3f2a "And how do I mend it?"
  agentdesk ask --attach report.pdf - <question.txt`,
		Args: cobra.MinimumNArgs(1), DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if session != "" && choice.agent == "" {
				return errors.New("--session needs --agent")
			}
			send := controller.Send{Run: agent.NewID(), Prompt: strings.Join(args, " "), Insist: true}
			send.Mentions = send.Prompt != "-" // what is piped in may be anybody's text
			if send.Prompt == "-" {
				var err error
				if send.Prompt, err = a.readPrompt(cmd.Context()); err != nil {
					return err
				}
			}
			return a.connect(choice, func(f *face) (err error) {
				if session != "" {
					if id, err = f.openSession(cmd.Context(), session); err != nil {
						return err
					}
				}
				if worktree || from != "" {
					if id, err = f.startInWorktree(cmd.Context(), from); err != nil {
						return err
					}
				}
				return a.ask(cmd.Context(), f, id, send, paths, servers, events)
			})
		},
	}
	a.agentFlags(cmd, &choice, " (default: the first saved agent, or else demo)")
	addModelFlags(cmd, &choice)
	cmd.Flags().StringVar(&id, "conversation", "", "continue the conversation with this id, or the start of it")
	cmd.Flags().StringVar(&session, "session", "", "continue the agent's own session with this id, as listed by the sessions command")
	cmd.Flags().BoolVar(&worktree, "worktree", false, "work in a new worktree, on a new branch")
	cmd.Flags().StringVar(&from, "worktree-from", "", "the same, from this branch and not from the one that is checked out")
	cmd.MarkFlagsMutuallyExclusive("session", "conversation", "worktree")
	cmd.MarkFlagsMutuallyExclusive("session", "conversation", "worktree-from")
	cmd.Flags().StringArrayVar(&paths, "attach", nil, "a document, picture or text file to send with the prompt; may be repeated")
	servers.addFlags(cmd)
	cmd.Flags().BoolVar(&events, "events", false, eventsHelp)
	return cmd
}

func (a *app) ask(ctx context.Context, f *face, id string, send controller.Send, paths []string, servers serverSwitches, events bool) (err error) {
	documents, err := readAttachments(ctx, paths)
	if err != nil {
		return err
	}
	if send.Conversation, err = f.conversation(ctx, id); err != nil {
		return err
	}
	if err := servers.apply(ctx, f, send.Conversation); err != nil {
		return err
	}
	if send.Files, err = a.checkAttachments(ctx, f, send.Conversation, documents); err != nil {
		return err
	}
	if send.Folder, err = a.previewMentions(ctx, f, send); err != nil {
		return err
	}
	// A signal must not come between storing the prompt and following its run, which acts on it.
	if err := f.Do(context.WithoutCancel(ctx), send); err != nil {
		return err
	}
	if id != "" {
		last, _ := f.Get(ctx, controller.FindRun{Conversation: send.Conversation}) // it may have none
		if last.State == agent.Running && last.ID != send.Run {
			fmt.Fprintln(a.errOut, "Waiting for the conversation's current run to end…")
		}
	}
	err = a.follow(ctx, f, send.Conversation, send.Run, events)
	if _, failed := errors.AsType[*agent.Failure](err); failed && len(send.Files) > 0 {
		return withLeftOut(ctx, f, send.Conversation, err)
	}
	return err
}

func (a *app) resumeCommand() *cobra.Command {
	var (
		agentName, remote string
		events            bool
	)
	cmd := &cobra.Command{
		Use:   "resume [ID]",
		Short: "Follow an unfinished run",
		Long: `Follow the unfinished run of a conversation; by default the newest. If none is unfinished,
the answer of the one that ended last is written. Output, requests and exit status are as for ask.`,
		Example: `  agentdesk resume
  agentdesk resume --agent socket:wss://example.com/chat --run r-81`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id := strings.Join(args, "")
			return a.connect(agentChoice{agent: agentName}, func(f *face) error {
				run, err := runToResume(cmd.Context(), f, id, remote)
				if err != nil {
					return err
				}
				if !run.Ended.IsZero() {
					fmt.Fprintln(a.errOut, "No run is unfinished. This is how the last one ended.")
				}
				return a.follow(cmd.Context(), f, run.Conversation, run.ID, events)
			})
		},
	}
	cmd.Flags().StringVar(&agentName, "agent", "", "the agent for --run, or its whole address again where no keyring holds its secret")
	cmd.Flags().StringVar(&remote, "run", "", "follow the run with this id on the agent's server, begun by any client")
	cmd.Flags().BoolVar(&events, "events", false, eventsHelp)
	return cmd
}

func runToResume(ctx context.Context, f *face, id, remote string) (run controller.Run, err error) {
	if remote != "" {
		run.ID = agent.NewID()
		if run.Conversation, err = f.conversation(ctx, id); err == nil {
			err = f.Do(ctx, controller.FollowRemote{Conversation: run.Conversation, Run: run.ID, Remote: remote})
		}
		return run, err
	}
	var conv agent.Summary
	if id != "" {
		if conv, err = f.Get(ctx, controller.Find{Prefix: id}); err != nil {
			return run, err
		}
	}
	if run, err = f.Get(ctx, controller.FindRun{Conversation: conv.ID}); err != nil || !run.Suspended {
		return run, err
	}
	// A window would wait for what is missing to be put right. A command says what it is, and ends.
	if failure := f.settings.Launch(run.Agent, "").Failure; failure != nil {
		return run, failure
	}
	return run, nil
}
