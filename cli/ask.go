package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/control"
	"agentdesk/storage"
)

const eventsHelp = "write each event as a line of JSON, in place of the answer"

func (a *app) askCommand() *cobra.Command {
	var (
		opts   control.Options
		id     string
		paths  []string
		events bool
	)
	cmd := &cobra.Command{
		Use:   "ask [--agent AGENT | --conversation ID] PROMPT",
		Short: "Run one turn in the terminal",
		Long: `Run one turn in the terminal. The answer goes to standard output and all else to standard error.
A request reads one line: y or n for an approval, a path for a file. The end of input denies.
Ctrl+C stops the run. Exit status 0 means that the run completed.`,
		Example: `  agentdesk ask --agent "acp:opencode acp" "Why does the build fail?"
  agentdesk ask --conversation 3f2a "And how do I mend it?"`,
		Args: cobra.MinimumNArgs(1), DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withController(opts, func(c *control.Controller) error {
				conversation, err := conversationFor(c, id)
				if err != nil {
					return err
				}
				files := make([]agent.File, len(paths))
				for i, path := range paths {
					if files[i], err = control.ReadAttachment(path); err != nil {
						return err
					}
				}
				run := agent.NewID()
				if err := c.SendAs(conversation, run, strings.Join(args, " "), files...); err != nil {
					return err
				}
				if view := c.View(conversation); len(view.Queued) > 0 && view.Live != nil {
					fmt.Fprintln(a.errOut, "Waiting for the conversation's current run to end…")
				}
				return a.follow(cmd.Context(), c, conversation, run, events)
			})
		},
	}
	a.agentFlags(cmd, &opts, " (default: the first saved agent, or else demo)")
	cmd.Flags().StringVar(&id, "conversation", "", "continue the conversation with this id, or the start of it")
	cmd.Flags().StringArrayVar(&paths, "attach", nil, "a file to send with the prompt; may be repeated")
	cmd.Flags().BoolVar(&events, "events", false, eventsHelp)
	return cmd
}

// conversationFor finds the conversation to continue, or starts one, and sets any model that was named.
func conversationFor(c *control.Controller, id string) (string, error) {
	id, err := findOrCreate(c, id)
	if err == nil && c.NamedModel() != "" {
		err = c.Choose(id, agent.ModelChoice, c.NamedModel())
	}
	return id, err
}

func findOrCreate(c *control.Controller, id string) (string, error) {
	name := c.Named()
	if id != "" {
		conv, err := find(c.Store(), id)
		if err == nil && name != "" && name != conv.Agent {
			err = fmt.Errorf("that conversation is with %s, not %s", conv.Agent, name)
		}
		return conv.ID, err
	}
	if name == "" {
		settings, err := c.Settings().Load()
		if err != nil {
			return "", err
		}
		name = control.DefaultAgent(settings)
	}
	return c.Create(name)
}

func (a *app) resumeCommand() *cobra.Command {
	var (
		agentName, remote string
		events            bool
	)
	cmd := &cobra.Command{
		Use:   "resume [ID]",
		Short: "Follow an unfinished run",
		Long: `Follow the unfinished run of a conversation; by default the newest. If it has ended meanwhile,
its answer is written. Output, requests and exit status are as for ask.`,
		Example: `  agentdesk resume
  agentdesk resume --agent socket:wss://example.com/chat --run r-81`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id := strings.Join(args, "")
			return a.withController(control.Options{Agent: agentName}, func(c *control.Controller) error {
				run, err := runToResume(c, id, remote)
				if err != nil {
					return err
				}
				if !run.Ended.IsZero() {
					fmt.Fprintln(a.errOut, "No run is unfinished. This is how the last one ended.")
				}
				return a.follow(cmd.Context(), c, run.Conversation, run.ID, events)
			})
		},
	}
	cmd.Flags().StringVar(&agentName, "agent", "", "the agent for --run, or its whole address again where no keyring holds its secret")
	cmd.Flags().StringVar(&remote, "run", "", "follow the run with this id on the agent's server, begun by any client")
	cmd.Flags().BoolVar(&events, "events", false, eventsHelp)
	return cmd
}

func runToResume(c *control.Controller, id, remote string) (run storage.Run, err error) {
	if remote != "" {
		if run.Conversation, err = conversationFor(c, id); err == nil {
			run.ID, err = c.FollowRun(run.Conversation, remote)
		}
		return run, err
	}
	if id == "" {
		runs, err := c.Store().Runs(1)
		if err != nil || len(runs) == 0 {
			return run, errors.Join(errors.New("there is no run to resume"), err)
		}
		id = runs[0].Conversation
	}
	conv, err := find(c.Store(), id)
	if err != nil {
		return run, err
	}
	if run, err = c.Store().LastRun(conv.ID); err == nil && run.State == agent.Running && run.Resumable && c.View(conv.ID).Live == nil {
		err = c.Ready(conv)
	}
	return run, err
}
