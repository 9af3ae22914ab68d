package cli

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentdesk/agent/controller"
	"agentdesk/storage/export"
	"agentdesk/storage/imports"
)

func (a *app) exportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use: "export ID", Short: "Write a conversation to standard output", Args: cobra.ExactArgs(1),
		Example: `  agentdesk export 3f2a --format html > chat.html`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(agentChoice{}, func(f *face) error {
				conv, err := f.Get(cmd.Context(), controller.Find{Prefix: args[0]})
				if err != nil {
					return err
				}
				// It is written in one piece, so that a terminal's filter never sees half a character.
				var document bytes.Buffer
				if _, err = f.Copy(cmd.Context(), &document, controller.Export{Conversation: conv.ID, Format: format}); err == nil {
					_, err = document.WriteTo(a.out)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", string(export.Markdown), "markdown, json or html")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"markdown", "json", "html"}, cobra.ShellCompDirectiveNoFileComp)) // it was defined just above
	return cmd
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Write all conversations, rules and settings to one ZIP file, without secrets", Args: cobra.ExactArgs(1),
		Example: `  agentdesk backup agentdesk.zip      # and on another machine:
  agentdesk import agentdesk.zip`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(agentChoice{}, func(f *face) error {
				n, err := f.settings.Backup(cmd.Context(), args[0])
				if err == nil {
					fmt.Fprintf(a.out, "Conversations written to %s: %d.\n", args[0], n)
				}
				return err
			})
		},
	}
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import PATH...", Short: "Import ChatGPT, Claude or AgentDesk exports", Args: cobra.MinimumNArgs(1),
		Long: `Import ChatGPT and Claude exports, and AgentDesk's own JSON exports and backups, from ZIP files,
folders or JSON files. Importing again adds only what is new.`,
		Example: `  agentdesk import ~/Downloads/chatgpt-export.zip`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return a.connect(agentChoice{}, func(f *face) error {
				report, err := imports.Import(cmd.Context(), f.settings, a.paths.Data, paths, func(share float64) {
					if a.toTerminal {
						fmt.Fprintf(os.Stderr, "%3.0f%%\r", 100*share) // errOut would mark the carriage return
					}
				})
				for _, s := range report.Skipped {
					fmt.Fprintf(a.out, "Skipped %s: %s\n", oneLine(s.What), oneLine(s.Why))
				}
				if err == nil || report.Imported+report.Updated > 0 {
					fmt.Fprintln(a.out, report)
				}
				return err
			})
		},
	}
}
