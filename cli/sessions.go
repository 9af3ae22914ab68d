package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

func (a *app) sessionsCommand() *cobra.Command {
	var (
		choice agentChoice
		asJSON bool
	)
	cmd := &cobra.Command{
		Use: "sessions --agent AGENT", Short: "List an agent's own sessions in this folder, newest first", Args: cobra.NoArgs,
		Long: `List the sessions that an agent keeps for this folder, such as those begun in its own terminal program.
To continue one: agentdesk ask --agent AGENT --session ID PROMPT`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.connect(choice, func(f *face) error {
				sessions, err := f.Get(cmd.Context(), controller.ListSessions{Agent: f.agent, Folder: f.folder()})
				if err != nil {
					return err
				}
				return printList(a, asJSON, sessions, "ID\tUPDATED\tTITLE", func(s agent.Session) []string {
					updated := ""
					if !s.Updated.IsZero() {
						updated = minute(s.Updated)
					}
					return []string{s.ID, updated, s.Title}
				})
			})
		},
	}
	a.requiredAgentFlag(cmd, &choice)
	cmd.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	return cmd
}

// folder is where the face's agent would work: the folder in its settings, or else the current one.
func (f *face) folder() string { return f.settings.Describe(f.agent).Folder }

// openSession gives the id of the conversation that continues one of the agent's own sessions.
func (f *face) openSession(ctx context.Context, id string) (string, error) {
	session := agent.Session{ID: id, Folder: f.folder()}
	// The list has the title. An agent that has no list may load the session all the same.
	listed, _ := f.Get(ctx, controller.ListSessions{Agent: f.agent, Folder: session.Folder})
	if i := slices.IndexFunc(listed, func(s agent.Session) bool { return s.ID == id }); i >= 0 {
		session = listed[i]
	}
	conversation, err := f.Get(ctx, controller.OpenSession{Agent: f.agent, Session: session})
	if err != nil {
		return "", fmt.Errorf("open the session %s: %w", id, err)
	}
	return conversation, nil
}
