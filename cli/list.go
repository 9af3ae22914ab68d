package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
)

const jsonHelp = "write an array of JSON objects"

// printList writes rows as an array of JSON, or as a table under a tab-separated head.
func printList[T any](a *app, asJSON bool, rows []T, head string, cells func(T) []string) error {
	if asJSON {
		encoder := json.NewEncoder(a.out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(append([]T{}, rows...))
	}
	if len(rows) == 0 {
		fmt.Fprintln(a.errOut, "There are none.")
		return nil
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, head)
	for _, row := range rows {
		line := cells(row)
		for i := range line {
			line[i] = oneLine(line[i])
		}
		fmt.Fprintln(table, strings.Join(line, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprint(a.out, text.String())
	return err
}

func minute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (a *app) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "List conversations, newest first", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.connect(agentChoice{}, func(f *face) error {
				list, err := f.Get(cmd.Context(), controller.List{})
				if err != nil {
					return err
				}
				return printList(a, asJSON, list, "ID\tUPDATED\tSTATE\tAGENT\tTITLE", func(c agent.Summary) []string {
					return []string{c.ID, minute(c.Updated), string(c.State), c.Agent, c.Title}
				})
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	return cmd
}

func (a *app) decisionsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "decisions [TEXT]", Short: "List or search what was approved and denied, newest first",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(agentChoice{}, func(f *face) error {
				list, err := f.Get(cmd.Context(), controller.ListDecisions{Text: strings.Join(args, " "), Limit: -1})
				if err != nil {
					return err
				}
				return printList(a, asJSON, list, "WHEN\tDECISION\tAGENT\tREQUEST", func(l agent.Logged) []string {
					return []string{minute(l.Decision.At), l.Decision.Explanation(), l.Agent, l.Request.Subject()}
				})
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write each request and decision in full, as an array of JSON objects")
	return cmd
}
