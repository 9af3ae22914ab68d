package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"agentdesk/cli/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Report what is found and missing on this machine", Args: cobra.NoArgs,
		Long: "Report on the settings, agents, MCP servers, git, the keyring, sound, the background host and the store,\n" +
			"and say what to do about each gap. It changes nothing, and its output has no secret in it.\n" +
			"The exit status is 1 if it finds a problem, and 0 if at most optional things are missing.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context(), a.paths, a.protocols)
			if err := context.Cause(cmd.Context()); err != nil {
				return err
			}
			if asJSON {
				if err := printList(a, true, findings, "", nil); err != nil {
					return err
				}
			} else {
				fmt.Fprintf(a.out, "AgentDesk %s on %s/%s\n\n", cmd.Root().Version, runtime.GOOS, runtime.GOARCH)
				doctor.Print(a.out, findings)
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.State == doctor.Problem }) {
				return errors.New(`each line marked "problem" needs mending`)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, jsonHelp)
	return cmd
}
