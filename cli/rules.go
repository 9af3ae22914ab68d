package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/approvals/shell"
	"agentdesk/storage/settings"
)

func (a *app) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rules", Short: "List, add and remove the rules that answer requests in your place", Args: cobra.NoArgs,
		Long: `A rule allows or denies in your place, for every agent on this machine. Deny wins.
A rule is no sandbox: it sees only what an agent asks about, and an allowed command may do anything.`,
		Example: `  agentdesk rules allow "go test"
  agentdesk rules deny --everywhere "git push"
  agentdesk rules allow --edits
  agentdesk rules list`,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.listRules(cmd.Context(), false) },
	}
	var asJSON bool
	list := &cobra.Command{
		Use: "list", Short: "List the rules by project", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.listRules(cmd.Context(), asJSON) },
	}
	list.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	remove := &cobra.Command{
		Use: "remove N", Short: "Remove the rule with this number in the list", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.removeRule(cmd.Context(), args[0]) },
	}
	cmd.AddCommand(a.addRuleCommand(true), a.addRuleCommand(false), list, remove)
	return cmd
}

// A listedRule has a command's prefix as it would be typed.
type listedRule struct {
	approvals.Rule
	Prefix string `json:"prefix,omitempty"`
}

func (a *app) listRules(ctx context.Context, asJSON bool) error {
	return a.connect(agentChoice{}, func(f *face) error {
		rules, err := f.Get(ctx, controller.ListRules{})
		if err != nil {
			return err
		}
		slices.SortStableFunc(rules, approvals.ByPlace)
		listed := make([]listedRule, len(rules))
		for i, rule := range rules {
			listed[i] = listedRule{rule, shell.Join(rule.Words)}
		}
		return printList(a, asJSON, listed, "N\tWHERE\tRULE\tFOR\tUSED", func(r listedRule) []string {
			where, words := cmp.Or(r.Project, string(approvals.Everywhere)), r.Verb()+" "+r.Match.String()
			if r.Conversation != "" {
				where = "conversation " + r.Conversation
			}
			if r.Off {
				words += " (switched off)"
			}
			return []string{strconv.FormatInt(r.ID, 10), where, words, cmp.Or(r.Holder(), "every agent"), strconv.Itoa(r.Uses)}
		})
	})
}

func (a *app) removeRule(ctx context.Context, number string) error {
	return a.connect(agentChoice{}, func(f *face) error {
		rules, err := f.Get(ctx, controller.ListRules{})
		if err != nil {
			return err
		}
		i := slices.IndexFunc(rules, func(r approvals.Rule) bool { return strconv.FormatInt(r.ID, 10) == number })
		if i < 0 {
			return fmt.Errorf("there is no rule %q; `agentdesk rules list` gives their numbers", number)
		}
		if err := f.Do(ctx, controller.RemoveRule{ID: rules[i].ID}); err != nil {
			return err
		}
		fmt.Fprintln(a.errOut, "Removed:", oneLine(rules[i].String()))
		return nil
	})
}

// ruleFlags are the flags of `rules allow` and `rules deny`.
type ruleFlags struct {
	agentChoice
	edits, everywhere                 bool
	read, fetch, conversation, server string
}

func (a *app) addRuleCommand(allow bool) *cobra.Command {
	var flags ruleFlags
	verb := approvals.Rule{Allow: allow}.Verb()
	cmd := &cobra.Command{
		Use: verb + " PREFIX", Short: "Always " + verb + " the commands that start so, in this folder's project",
		RunE: func(cmd *cobra.Command, args []string) error {
			match, err := flags.match(args)
			if err != nil {
				return err
			}
			return a.connect(flags.agentChoice, func(f *face) error {
				return a.addRule(cmd.Context(), f, approvals.Rule{Allow: allow, Match: match}, flags)
			})
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf(`%w; put quotes around a prefix that has options, as in "git push --force"`, err)
	})
	set := cmd.Flags()
	set.BoolVar(&flags.edits, "edits", false, "in place of a prefix: edits in the project")
	set.StringVar(&flags.read, "read", "", "in place of a prefix: reading in this folder")
	set.StringVar(&flags.fetch, "fetch", "", "in place of a prefix: fetching from this host")
	set.BoolVar(&flags.everywhere, "everywhere", false, "in every project and chat")
	set.StringVar(&flags.conversation, "conversation", "", "only in the conversation with this id")
	set.StringVar(&flags.server, "server", "", "only for this MCP server on another machine")
	a.agentFlag(cmd, &flags.agentChoice, "; only for this agent, which may be on another machine")
	cmd.MarkFlagsMutuallyExclusive("edits", "read", "fetch")
	cmd.MarkFlagsMutuallyExclusive("everywhere", "conversation")
	cmd.MarkFlagsMutuallyExclusive("agent", "server")
	return cmd
}

func (flags ruleFlags) match(args []string) (approvals.Match, error) {
	switch other := flags.edits || flags.read != "" || flags.fetch != ""; {
	case other && len(args) > 0:
		return approvals.Match{}, errors.New("give either a prefix or one of --edits, --read and --fetch")
	case flags.edits:
		return approvals.ParseMatch(approvals.EditRule, "")
	case flags.fetch != "":
		return approvals.ParseMatch(approvals.FetchRule, flags.fetch)
	case flags.read != "":
		folder, err := settings.Absolute(flags.read)
		return approvals.Match{Kind: approvals.ReadRule, Folder: folder}, err
	case len(args) == 1:
		return approvals.ParseMatch(approvals.CommandRule, args[0])
	}
	return approvals.ParseMatch(approvals.CommandRule, shell.Join(args))
}

func (a *app) addRule(ctx context.Context, f *face, rule approvals.Rule, flags ruleFlags) (err error) {
	switch {
	case flags.agent != "":
		rule, err = f.settings.ForAgent(rule, f.agent)
	case flags.server != "":
		rule, err = f.settings.ForServer(rule, flags.server)
	}
	if err != nil {
		return err
	}
	save := controller.SaveRule{Rule: rule}
	switch {
	case flags.conversation != "":
		found, err := f.Get(ctx, controller.Find{Prefix: flags.conversation})
		if err != nil {
			return err
		}
		save.Rule.Conversation = found.ID
	case !flags.everywhere:
		if save.Folder, err = settings.Absolute(""); err != nil {
			return err
		}
	}
	if rule, err = f.Get(ctx, save); err != nil {
		return err
	}
	fmt.Fprintln(a.errOut, "Added:", oneLine(rule.String()))
	return nil
}
