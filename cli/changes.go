package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/workspace"
)

// onConversation makes the body of a command whose argument is a conversation's id.
func (a *app) onConversation(do func(ctx context.Context, f *face, id string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if turn, _ := cmd.Flags().GetInt("turn"); cmd.Flags().Changed("turn") && turn < 1 {
			return errors.New("--turn counts from 1")
		}
		return a.connect(agentChoice{}, func(f *face) error {
			conv, err := f.Get(cmd.Context(), controller.Find{Prefix: args[0]})
			if err != nil {
				return err
			}
			return do(cmd.Context(), f, conv.ID)
		})
	}
}

func (a *app) changesCommand() *cobra.Command {
	var turn int
	cmd := &cobra.Command{
		Use: "changes ID", Short: "Write what a conversation has changed in its folder, as a patch", Args: cobra.ExactArgs(1),
		Example: "  agentdesk changes 3f2a --turn 2 | less",
		RunE: a.onConversation(func(ctx context.Context, f *face, id string) error {
			if err := a.writePatch(ctx, f, controller.ReadPatch{Conversation: id, Turn: turn}); err != nil {
				return err
			}
			changes, err := f.Get(ctx, controller.ReadChanges{Conversation: id})
			for _, t := range changes.Turns {
				if t.Note != "" && (turn == 0 || turn == t.Turn) {
					fmt.Fprintf(a.errOut, "Turn %d: %s\n", t.Turn, oneLine(t.Note))
				}
			}
			return err
		}),
	}
	cmd.Flags().IntVar(&turn, "turn", 0, "only this turn, counted from 1")
	return cmd
}

func (a *app) writePatch(ctx context.Context, f *face, read controller.ReadPatch) error {
	if !a.toTerminal {
		_, err := f.Copy(ctx, a.out, read)
		return err
	}
	return a.writeWhole(ctx, f, read)
}

// printChanges says what a run that has ended did to its folder.
func (a *app) printChanges(ctx context.Context, f *face, conversation, run string) {
	changes, _ := f.Get(ctx, controller.ReadChanges{Conversation: conversation}) // the run's outcome matters more
	for _, t := range changes.Turns {
		if t.Run == run && t.Files > 0 {
			fmt.Fprintf(a.errOut, "Turn %d: %s\n", t.Turn, t.Tally)
		}
		if t.Run == run && t.Note != "" {
			fmt.Fprintln(a.errOut, oneLine(t.Note))
		}
	}
	if changes.Origin != "" {
		conv, _ := f.Get(ctx, controller.Find{Prefix: conversation})
		fmt.Fprintln(a.errOut, "Worktree:", oneLine(conv.Folder))
	}
}

func (a *app) rewindCommand() *cobra.Command {
	var (
		turn      int
		undo, all bool
		leaveOut  []string
	)
	cmd := &cobra.Command{
		Use: "rewind ID", Short: "Undo the last turn's changes to files", Args: cobra.ExactArgs(1),
		Long: `Undo what the last turn has changed in its folder. It shows what it will do, and reads y.
Your own later edits stay. A file in which they collide is left as it is, and named.`,
		Example: "  agentdesk rewind 3f2a --turn 2 --except README.md\n  agentdesk rewind 3f2a --undo",
		RunE: a.onConversation(func(ctx context.Context, f *face, id string) error {
			wanted := agent.Restore{Kind: agent.Rewind, Turn: turn, All: all}
			if undo {
				wanted.Kind = agent.Undo
			}
			return a.restore(ctx, f, id, wanted, leaveOut)
		}),
	}
	cmd.Flags().IntVar(&turn, "turn", 0, "undo all turns from this one on, counted from 1")
	cmd.Flags().BoolVar(&undo, "undo", false, "undo the last rewind, revert or merge")
	cmd.Flags().StringArrayVar(&leaveOut, "except", nil, exceptHelp)
	cmd.Flags().BoolVar(&all, "all", false, "also rewind the files that are kept by default")
	cmd.MarkFlagsMutuallyExclusive("turn", "undo")
	cmd.MarkFlagsMutuallyExclusive("all", "undo")
	return cmd
}

const exceptHelp = "a file to leave as it is, named as in the preview; may be repeated"

// restore shows what would happen to the files, and does it after a y.
func (a *app) restore(ctx context.Context, f *face, id string, wanted agent.Restore, leaveOut []string) error {
	preview, err := f.Get(ctx, controller.PreviewRestore{Conversation: id, Restore: wanted})
	if err != nil {
		return err
	}
	for _, name := range leaveOut {
		i := slices.IndexFunc(preview.Files, func(file agent.PlannedFile) bool { return file.Path == name })
		if i < 0 {
			return fmt.Errorf("%s is not among the files that would change", name)
		}
		preview.Files = slices.Delete(preview.Files, i, i+1)
	}
	a.printPreview(preview)
	if err := preview.Refusal(); err != nil {
		return err
	}
	if len(preview.Files) > 0 && !a.confirm(ctx, preview.Heading()) {
		return errors.New("nothing was changed")
	}
	err = f.Do(ctx, controller.RestoreFiles{Conversation: id, ID: agent.NewID(), Restore: wanted, Fingerprint: preview.Fingerprint, LeaveOut: leaveOut})
	if err != nil {
		return err
	}
	fmt.Fprintln(a.errOut, approvals.Visible(preview.Outcome()))
	if preview.Prompt != "" {
		fmt.Fprintf(a.errOut, "The prompt of turn %d was:\n%s\n", preview.Turn, approvals.Visible(preview.Prompt))
	}
	return nil
}

func (a *app) printPreview(p agent.Preview) {
	fmt.Fprintf(a.errOut, "In %s:\n", oneLine(p.Root))
	table := tabwriter.NewWriter(a.errOut, 0, 0, 2, ' ', 0)
	for _, file := range p.Files {
		fmt.Fprintf(table, "  %s\t%s\n", approvals.Visible(file.Path), file.Remark())
	}
	_ = table.Flush() // as for any other write to standard error
	if len(p.LeftOut) > 0 {
		fmt.Fprintln(a.errOut, oneLine(agent.NotCovered(p.LeftOut)))
	}
	if len(p.Spared) > 0 {
		fmt.Fprintf(a.errOut, "%s To rewind those too, pass --turn %d --all.\n", oneLine(agent.Spares(p.Spared)), p.Turn)
	}
}

func (a *app) worktreeCommand() *cobra.Command {
	var leaveOut []string
	merge := &cobra.Command{
		Use: "merge ID", Short: "Bring a worktree's changes into the main folder, uncommitted", Args: cobra.ExactArgs(1),
		RunE: a.onConversation(func(ctx context.Context, f *face, id string) error {
			return a.restore(ctx, f, id, agent.Restore{Kind: agent.Bring}, leaveOut)
		}),
	}
	merge.Flags().StringArrayVar(&leaveOut, "except", nil, exceptHelp)
	cmd := &cobra.Command{Use: "worktree", Short: "Finish with the worktree of a conversation"}
	cmd.AddCommand(merge, &cobra.Command{
		Use: "remove ID", Short: "Remove a worktree that holds no unsaved work, and keep its commits", Args: cobra.ExactArgs(1),
		RunE: a.onConversation(a.removeWorktree),
	})
	return cmd
}

func (a *app) removeWorktree(ctx context.Context, f *face, id string) error {
	state, err := f.Get(ctx, controller.InspectWorktree{Conversation: id})
	if err != nil {
		return err
	}
	if len(state.Unsaved) > 0 {
		return errors.New(approvals.Visible(state.String()))
	}
	fmt.Fprintln(a.errOut, approvals.Visible(state.String()))
	if !a.confirm(ctx, "Remove the worktree?") {
		return errors.New("nothing was changed")
	}
	return f.Do(ctx, controller.RemoveWorktree{Conversation: id, Ignored: state.Ignored})
}

// startInWorktree starts a conversation that gets a worktree, set up as the settings say for its project.
func (f *face) startInWorktree(ctx context.Context, from string) (id string, err error) {
	saved, err := f.settings.File.Load()
	if err != nil {
		return "", err
	}
	if id, err = f.conversation(ctx, ""); err != nil {
		return "", err
	}
	conv, err := f.Get(ctx, controller.Find{Prefix: id})
	if err != nil {
		return "", err
	}
	order := &agent.WorktreeOrder{From: from, WorktreeSetup: saved.WorktreeSetup(workspace.Locate(conv.Folder).Project)}
	return id, f.Do(ctx, controller.OrderWorktree{Conversation: id, Order: order})
}
