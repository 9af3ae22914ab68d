package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/agent/controller"
)

func (a *app) loginCommand() *cobra.Command {
	var choice agentChoice
	cmd := &cobra.Command{
		Use: "login --agent AGENT [METHOD]", Short: "Log an agent in", Args: cobra.MaximumNArgs(1),
		Long: `Log an agent in, by one of the methods that it offers. Where it has several and none is named,
they are listed and a line picks one. An address is printed for you to open.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(choice, func(f *face) error { return a.logIn(cmd.Context(), f, strings.Join(args, "")) })
		},
	}
	a.requiredAgentFlag(cmd, &choice)
	return cmd
}

func (a *app) logoutCommand() *cobra.Command {
	var choice agentChoice
	cmd := &cobra.Command{
		Use: "logout --agent AGENT", Short: "Log an agent out", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.connect(choice, func(f *face) error {
				if err := f.Do(cmd.Context(), controller.LogOut{Agent: f.agent}); err != nil {
					return err
				}
				fmt.Fprintln(a.errOut, "Logged out.")
				return nil
			})
		},
	}
	a.requiredAgentFlag(cmd, &choice)
	return cmd
}

func (a *app) logIn(ctx context.Context, f *face, named string) error {
	logins, err := f.Get(ctx, controller.ListLogins{Agent: f.agent})
	if err != nil {
		return err
	}
	method, err := a.pickLogin(ctx, logins.Methods, named)
	if err != nil {
		return err
	}
	if len(method.Command) > 0 {
		err = a.runLogin(ctx, f, method)
	} else {
		err = f.Stream(ctx, controller.LogIn{Agent: f.agent, Method: method.ID}, func(step agent.LoginStep) error {
			_, err := fmt.Fprintln(a.errOut, strings.TrimSpace(step.Note+"\n"+oneLine(step.URL)))
			return err
		})
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(a.errOut, "Logged in.")
	return nil
}

// pickLogin finds the method with an id or a number, and asks for one where there is a choice.
func (a *app) pickLogin(ctx context.Context, methods []agent.LoginMethod, named string) (none agent.LoginMethod, _ error) {
	switch {
	case len(methods) == 0:
		return none, errors.New("this agent offers no way to log in")
	case named == "" && len(methods) == 1:
		return methods[0], nil
	case named == "":
		for i, m := range methods {
			fmt.Fprintf(a.errOut, "%d. %s (%s) %s\n", i+1, oneLine(m.Name), oneLine(m.ID), oneLine(m.Description))
		}
		fmt.Fprint(a.errOut, "Which one? ")
		var err error
		if named, err = a.in.readLine(ctx); err != nil {
			return none, err
		}
	}
	var ids []string
	for _, m := range methods {
		ids = append(ids, m.ID)
	}
	i := slices.Index(ids, named)
	if number, err := strconv.Atoi(named); i < 0 && err == nil {
		i = number - 1
	}
	if i < 0 || i >= len(methods) {
		return none, fmt.Errorf("name one of the agent's login methods: %s", oneLine(strings.Join(ids, ", ")))
	}
	return methods[i], nil
}

// runLogin hands the terminal to the agent's own login, outside the project.
func (a *app) runLogin(ctx context.Context, f *face, method agent.LoginMethod) error {
	launch := f.settings.Launch(f.agent, "")
	if launch.Failure != nil {
		return launch.Failure
	}
	// The agent has chosen the command, so it is run only once the user has seen it.
	fmt.Fprintf(a.errOut, "This runs %q.\nRun it? [y/n] ", slices.Concat(method.Env, method.Command))
	line, err := a.in.readLine(ctx)
	if err != nil || !isYes(line) {
		return cmp.Or(err, errors.New("nothing was run"))
	}
	cmd := exec.CommandContext(ctx, method.Command[0], method.Command[1:]...)
	cmd.Env, cmd.Dir = slices.Concat(launch.Environ, launch.Access.Env, method.Env), a.paths.Empty()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.in.file, os.Stdout, os.Stderr
	child.PrepareForTerminal(cmd)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the agent's login failed: %w", err)
	}
	return nil
}
