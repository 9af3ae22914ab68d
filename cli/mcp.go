package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/storage/settings"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", Short: "List, test and log in to MCP servers", Args: cobra.NoArgs,
		Long: "List the MCP servers in the settings, each with its state. That starts none of them.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.connect(agentChoice{}, func(f *face) error { return a.listServers(cmd.Context(), f) })
		},
	}
	add := func(verb, short string, run func(context.Context, *face, agent.Server) error) {
		cmd.AddCommand(&cobra.Command{Use: verb + " SERVER", Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(agentChoice{}, func(f *face) error {
				server, err := f.server(args[0])
				if err != nil {
					return err
				}
				return run(cmd.Context(), f, server)
			})
		}})
	}
	add("test", "Start a server, and show its tools, resources and log", a.testServer)
	add("login", "Log in to a server; the address is printed for you to open", a.logInToServer)
	add("logout", "Forget the login to a server", func(ctx context.Context, f *face, server agent.Server) error {
		if err := f.settings.LogOut(ctx, server); err != nil {
			return err
		}
		fmt.Fprintln(a.errOut, "Logged out.")
		return nil
	})
	return cmd
}

// server finds an MCP server that may be used.
func (f *face) server(name string) (agent.Server, error) {
	saved, err := f.settings.File.Load()
	server, found := saved.Server(name)
	switch {
	case err != nil:
	case !found:
		err = fmt.Errorf("the settings have no MCP server named %q; agentdesk mcp lists them", name)
	case server.Off:
		err = fmt.Errorf("the MCP server %q is switched off; look it over in the settings, and switch it on", name)
	}
	return server, err
}

func (a *app) listServers(ctx context.Context, f *face) error {
	saved, err := f.settings.File.Load()
	if err != nil {
		return err
	}
	if len(saved.Servers) == 0 {
		fmt.Fprintln(a.errOut, "There are no MCP servers in the settings.")
		return nil
	}
	states, err := f.settings.ServerStates(ctx, saved.Servers...)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, server := range saved.Servers {
		state := states[server.Name].Summary()
		if server.Off {
			state = "Switched off"
		}
		fmt.Fprintf(table, "%s\t%s\n", oneLine(server.Name), state)
	}
	return table.Flush()
}

func (a *app) testServer(ctx context.Context, f *face, server agent.Server) error {
	_, failure := f.settings.CheckServer(ctx, server)
	states, err := f.settings.ServerStates(ctx, server)
	if err != nil {
		return err
	}
	state := states[server.Name]
	if failure == nil {
		var tools []string
		for _, tool := range state.Tools {
			about, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n")
			tools = append(tools, oneLine(strings.TrimSuffix(tool.Name+": "+about, ": ")))
		}
		printSection(a.out, "Tools", strings.Join(tools, "\n"))
		printSection(a.out, "Resources", strings.Join(state.Resources, "\n"))
		printSection(a.out, "Instructions for models", state.Instructions)
	}
	printSection(a.out, "Log", state.Log)
	return failure
}

// printSection indents a server's text, so that it cannot pass for ours.
func printSection(w io.Writer, label, text string) {
	if text = strings.TrimSpace(text); text != "" {
		fmt.Fprintf(w, "%s:\n  %s\n", label, strings.ReplaceAll(approvals.Visible(text), "\n", "\n  "))
	}
}

func (a *app) logInToServer(ctx context.Context, f *face, server agent.Server) error {
	err := f.settings.LogIn(ctx, server, func(address string) {
		fmt.Fprintf(a.errOut, "Open this address in a browser, and log in there:\n%s\n", oneLine(address))
	})
	if errors.Is(err, settings.ErrNoKeyring) {
		return fmt.Errorf("the login cannot be kept: %w. Log in from the window, which holds it while it is open, or give the server a token in a header", err)
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(a.errOut, "Logged in.")
	_, err = f.settings.CheckServer(ctx, server) // it may refuse the token, and its state is out of date
	return err
}

// serverSwitches is what --mcp and --no-mcp say.
type serverSwitches struct{ on, off []string }

func (s *serverSwitches) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&s.on, "mcp", nil, "switch this MCP server on for the conversation; may be repeated")
	cmd.Flags().StringArrayVar(&s.off, "no-mcp", nil, "switch this MCP server off for the conversation; may be repeated")
}

func (s serverSwitches) apply(ctx context.Context, f *face, conversation string) error {
	for _, name := range slices.Concat(s.on, s.off) {
		if _, err := f.server(name); err != nil {
			return err
		}
		choice, value := agent.SwitchServer(name, !slices.Contains(s.off, name))
		if err := f.Do(ctx, controller.Choose{Conversation: conversation, Choice: choice, Value: value}); err != nil {
			return err
		}
	}
	return nil
}
