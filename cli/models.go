package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/storage/words"
)

func (a *app) modelsCommand() *cobra.Command {
	var (
		choice agentChoice
		asJSON bool
	)
	cmd := &cobra.Command{
		Use: "models [TEXT]", Short: "List or search the models of your agents, recent ones first",
		Long: `List the models of the saved agents, or of one, with their context size, abilities and price in US dollars
for a million tokens. Model services are asked afresh. A program is started only if --agent names it.`,
		Example: "  agentdesk models qwen\n  agentdesk models --agent OpenRouter --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(choice, func(f *face) error {
				models, err := a.listModels(cmd.Context(), f)
				if err != nil {
					return err
				}
				if len(args) > 0 {
					query := words.Parse(strings.Join(args, " "))
					models = slices.DeleteFunc(models, func(m agent.Model) bool {
						_, _, found := query.Match(m.ID + " " + m.Label + " " + m.Agent)
						return !found
					})
				}
				return printList(a, asJSON, models, "MODEL\tAGENT\tFACTS\tEFFORTS", func(m agent.Model) []string {
					return []string{m.ID, m.Agent, cmp.Or(m.Facts.String(), m.Description), strings.Join(m.Facts.Efforts, ", ")}
				})
			})
		},
	}
	a.agentFlag(cmd, &choice, " (default: all that are saved)")
	cmd.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	return cmd
}

// listModels goes on with its last list where one of several services cannot be reached.
func (a *app) listModels(ctx context.Context, f *face) ([]agent.Model, error) {
	if f.agent != "" {
		if err := f.Do(ctx, controller.FetchModels{Agent: f.agent}); err != nil {
			return nil, err
		}
		return f.Get(ctx, controller.ListModels{Agents: []string{f.agent}})
	}
	saved, err := f.settings.File.Load()
	if err != nil {
		return nil, err
	}
	var (
		list     controller.ListModels
		fetching sync.WaitGroup
	)
	failures := make([]error, len(saved.Agents))
	for i, p := range saved.Agents {
		if p.Off {
			continue
		}
		list.Agents = append(list.Agents, p.Name)
		if f.settings.Describe(p.Name).Abilities.Models {
			fetching.Go(func() { failures[i] = f.Do(ctx, controller.FetchModels{Agent: p.Name}) })
		}
	}
	fetching.Wait()
	for i, failure := range failures {
		if failure != nil {
			fmt.Fprintln(a.errOut, oneLine(saved.Agents[i].Name+": "+failure.Error()))
		}
	}
	return f.Get(ctx, list)
}

// addModelFlags adds the flags for a conversation's own settings, each named as its choice is.
func addModelFlags(cmd *cobra.Command, choice *agentChoice) {
	choice.modelFlags = map[string]string{}
	for name, usage := range map[string]string{
		agent.EffortChoice:       "how hard a model reasons in this conversation: a `level` that the models command lists",
		agent.InstructionsChoice: "`text` that follows a model's system prompt in this conversation",
		agent.TemperatureChoice:  "a model's temperature in this conversation: a `number` from 0 to 2",
	} {
		cmd.Flags().Func(name, usage, func(value string) error {
			choice.modelFlags[name] = value
			return agent.CheckChosen(name, value)
		})
	}
}

// checkModelFlags refuses the flags of addModelFlags for an agent that would ignore them.
func (f *face) checkModelFlags(agentName string) error {
	if len(f.modelFlags) > 0 && !f.settings.Describe(agentName).Abilities.Models {
		return fmt.Errorf("--effort, --instructions and --temperature are for model services, and %s is not one", agentName)
	}
	effort := f.modelFlags[agent.EffortChoice]
	if effort != "" && !slices.Contains(strings.Fields(efforts), effort) {
		return fmt.Errorf("the effort %q is none of: %s. The models command lists those of each model", effort, efforts)
	}
	return nil
}

const efforts = "off on none minimal low medium high xhigh max"

// saveModelFlags stores what the flags of addModelFlags say.
func (f *face) saveModelFlags(ctx context.Context, conversation string) error {
	for choice, value := range f.modelFlags {
		if err := f.Do(ctx, controller.Choose{Conversation: conversation, Choice: choice, Value: value}); err != nil {
			return err
		}
	}
	return nil
}
