package cli

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/host"
	"agentdesk/storage/folders"
)

const hostCommand = "host"

func (a *app) hostCommand() *cobra.Command {
	return &cobra.Command{
		Use: hostCommand, Short: "Run agents and keep the store (starts by itself)", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			debug.SetGCPercent(200) // its heap is small, and it returns its garbage when it falls idle
			// host.Spawn reads one line, and nobody reads any more.
			ready := false
			err := host.Run(cmd.Context(), a.paths, a.protocols, host.IdleTime, func() {
				ready = true
				fmt.Fprintln(a.out)
			})
			if err == nil {
				return nil
			}
			folders.NewLog(a.paths).Logger(nil).Error("background host", "error", err)
			if !ready {
				fmt.Fprintln(a.out, strings.ReplaceAll(err.Error(), "\n", "; "))
			}
			return err
		},
	}
}
