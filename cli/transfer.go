package cli

import (
	"bytes"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/storage/export"
	"agentdesk/storage/imports"
)

func (a *app) exportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use: "export ID", Short: "Write a conversation to standard output", Args: cobra.ExactArgs(1),
		Example: `  agentdesk export 3f2a --format html > chat.html`,
		RunE: a.onConversation(func(ctx context.Context, f *face, id string) error {
			return a.writeWhole(ctx, f, controller.Export{Conversation: id, Format: format})
		}),
	}
	cmd.Flags().StringVar(&format, "format", string(export.Markdown), "markdown, json or html")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"markdown", "json", "html"}, cobra.ShellCompDirectiveNoFileComp)) // it was defined just above
	return cmd
}

// writeWhole writes a reply in one piece, so that a terminal's filter never sees half a character.
func (a *app) writeWhole(ctx context.Context, f *face, request link.Request[controller.Page]) error {
	var whole bytes.Buffer
	if _, err := f.Copy(ctx, &whole, request); err != nil {
		return err
	}
	_, err := whole.WriteTo(a.out)
	return err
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
					showProgress(fmt.Sprintf("%3.0f%%", 100*share))
				})
				showProgress("")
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
