package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/agent/control"
	"agentdesk/agent/host"
	"agentdesk/storage"
)

const hostCommand = "host"

func (a *app) hostCommand() *cobra.Command {
	return &cobra.Command{
		Use: hostCommand, Short: "Keep runs going in the background (starts by itself)", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := host.RunBackground(cmd.Context(), a.paths, a.protocols, host.IdleTime)
			if err != nil {
				storage.NewLog(a.paths).Logger(nil).Error("background host", "error", err) // it has no terminal
			}
			return err
		},
	}
}

func (a *app) serveCommand() *cobra.Command {
	var (
		opts                       control.Options
		address, certFile, keyFile string
		gate                       host.Gate
	)
	cmd := &cobra.Command{
		Use:   "serve --agent AGENT",
		Short: "Offer one agent to other machines, over the socket protocol",
		Long: `Offer one agent to other machines, over the socket protocol. Clients need the token, which is
taken from ` + control.TokenVariable + ` or else made up and printed. Any address but loopback needs TLS.`,
		Example: `  agentdesk serve --agent "acp:opencode acp"          # on the server
  ssh -N -L 8787:127.0.0.1:8787 server                # on the laptop, and then:
  agentdesk --agent "socket:ws://127.0.0.1:8787/?token=TOKEN"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, url, err := host.Listen(address, certFile, keyFile)
			if err != nil {
				return err
			}
			defer listener.Close()
			a.startHost = nil // the runs end with this command, where its user can see them
			return a.withController(opts, func(c *control.Controller) error {
				if gate.Token = strings.TrimSpace(os.Getenv(control.TokenVariable)); gate.Token == "" {
					gate.Token = rand.Text()
					fmt.Fprintln(a.errOut, "Token:", gate.Token)
				}
				server, err := host.Offer(c, c.Named(), gate)
				if err != nil {
					return err
				}
				defer server.Close()
				defer context.AfterFunc(cmd.Context(), server.Close)()
				fmt.Fprintf(a.errOut, "Serving %s at %s\n", c.Named(), url)
				return server.Serve(listener)
			})
		},
	}
	a.agentFlags(cmd, &opts, "")
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8787", "the address to listen on")
	cmd.Flags().StringVar(&certFile, "tls-cert", "", "a PEM file with the certificate")
	cmd.Flags().StringVar(&keyFile, "tls-key", "", "a PEM file with the certificate's key")
	cmd.Flags().StringArrayVar(&gate.Origins, "origin", nil, "a web page that may connect, such as https://app.example.com; may be repeated")
	_ = cmd.MarkFlagRequired("agent") // it was defined just above
	return cmd
}
