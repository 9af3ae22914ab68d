package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agentdesk/agent/controller"
	"agentdesk/host/serve"
	"agentdesk/storage/settings"
)

func (a *app) serveCommand() *cobra.Command {
	var (
		choice                     agentChoice
		address, certFile, keyFile string
		gate                       serve.Gate
	)
	cmd := &cobra.Command{
		Use:   "serve --agent AGENT",
		Short: "Offer one agent to other machines, over the socket protocol",
		Long: `Offer one agent to other machines, over the socket protocol. Clients need the token, which is
taken from ` + settings.TokenVariable + ` or else made up and printed. Any address but loopback needs TLS.`,
		Example: `  agentdesk serve --agent "acp:opencode acp"          # on the server
  ssh -N -L 8787:127.0.0.1:8787 server                # on the laptop, and then:
  agentdesk --agent "socket:ws://127.0.0.1:8787/?token=TOKEN"`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listener, url, err := serve.Listen(address, certFile, keyFile)
			if err != nil {
				return err
			}
			defer listener.Close()
			return a.connect(choice, func(f *face) error {
				// A host that cannot start must be heard of now, and not by the first client.
				if _, err := f.Get(cmd.Context(), controller.UsesAgent{Agent: f.agent}); err != nil {
					return err
				}
				gate.Token = strings.TrimSpace(os.Getenv(settings.TokenVariable))
				if gate.Token == "" {
					gate.Token = rand.Text()
					fmt.Fprintln(a.errOut, "Token:", gate.Token)
				}
				server, err := serve.New(serve.Options{Controller: f.Controller, Log: f.settings.Log, Agent: f.agent, Model: f.model, Gate: gate})
				if err != nil {
					return err
				}
				defer server.Close()
				defer context.AfterFunc(cmd.Context(), server.Close)()
				fmt.Fprintf(a.errOut, "Serving %s at %s\n", f.agent, url)
				return server.Serve(listener)
			})
		},
	}
	a.agentFlags(cmd, &choice, "")
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8787", "the address to listen on")
	cmd.Flags().StringVar(&certFile, "tls-cert", "", "a PEM file with the certificate")
	cmd.Flags().StringVar(&keyFile, "tls-key", "", "a PEM file with the certificate's key")
	cmd.Flags().StringArrayVar(&gate.Origins, "origin", nil, "a web page that may connect, such as https://app.example.com; may be repeated")
	_ = cmd.MarkFlagRequired("agent") // agentFlags has defined it
	return cmd
}
