package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/agent/control"
	"agentdesk/storage"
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
			return a.withController(control.Options{}, func(c *control.Controller) error {
				const noticeable = 5000
				if n, _ := c.Store().Unindexed(); n > noticeable {
					fmt.Fprintf(a.errOut, "Indexing %d new messages first…\n", n)
				}
				if err := c.Store().Index(cmd.Context(), nil); err != nil {
					return err
				}
				hits, err := c.Store().Search(cmd.Context(), strings.Join(args, " "), max(limit, 1))
				if err != nil {
					return err
				}
				return printList(a, asJSON, hits, "ID\tTITLE\tFOUND", func(h storage.Hit) []string {
					return []string{h.Conversation, h.Title, h.Before + h.Match + h.After}
				})
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write an array of JSON objects")
	cmd.Flags().IntVar(&limit, "limit", 50, "the most results to show")
	return cmd
}
