package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

func (a *app) searchCommand() *cobra.Command {
	var (
		asJSON bool
		limit  int
	)
	cmd := &cobra.Command{
		Use: "search TEXT", Short: "Find text in all conversations", Args: cobra.MinimumNArgs(1),
		Long: `Find the titles and messages that have every word of TEXT, in any case and with or without
accents. Quotes and operators are plain text. Put -- before text that starts with a dash.`,
		Example: `  agentdesk search flaky checkout
  agentdesk search -- --force-with-lease`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(agentChoice{}, func(f *face) error {
				if err := f.Stream(cmd.Context(), controller.Index{}, func(due int) error {
					const noticeable = 5000
					if due > noticeable {
						fmt.Fprintf(a.errOut, "Indexing %d new messages first…\n", due)
					}
					return nil
				}); err != nil {
					return err
				}
				hits, err := f.Get(cmd.Context(), controller.Search{Text: strings.Join(args, " "), Limit: max(limit, 1)})
				if err != nil {
					return err
				}
				return printList(a, asJSON, hits, "ID\tTITLE\tFOUND", func(h agent.Hit) []string {
					return []string{h.Conversation, h.Title, h.Before + h.Match + h.After}
				})
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	cmd.Flags().IntVar(&limit, "limit", 50, "the most results to show")
	return cmd
}
