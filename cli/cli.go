// Package cli is the command line: it opens the window, or does in a terminal what the window does.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"agentdesk/agent"
	"agentdesk/agent/backends/demo"
	"agentdesk/host/protocols"
	"agentdesk/storage/folders"
	"agentdesk/storage/settings"
)

// errInterrupt is the cause of the context after Ctrl+C, as opposed to a request to terminate.
var errInterrupt = errors.New("interrupted")

// An app is what the commands work with.
type app struct {
	paths     folders.Paths
	protocols agent.Protocols
	window    Window

	in          *input
	out, errOut io.Writer
	toTerminal  bool // whether out is one
}

// Main runs the process's command line, and returns its exit status.
func Main(window Window, version string) int {
	a := &app{
		paths: folders.UserPaths(), protocols: protocols.All(), window: window,
		in: newInput(os.Stdin), out: os.Stdout, errOut: harmless{os.Stderr},
	}
	a.toTerminal = term.IsTerminal(int(os.Stdout.Fd()))
	if a.toTerminal {
		a.out = harmless{os.Stdout}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		if <-signals == os.Interrupt {
			cancel(errInterrupt)
		}
		cancel(nil)
		signal.Reset(os.Interrupt) // a second Ctrl+C ends the process at once
	}()
	return a.run(ctx, version, os.Args[1:])
}

// Commands returns the commands, to be described and not run.
func Commands(version string) *cobra.Command {
	return (&app{protocols: protocols.All()}).commands(version)
}

func (a *app) commands(version string) *cobra.Command {
	root := a.rootCommand()
	root.Version = version
	root.AddCommand(a.askCommand(), a.resumeCommand(), a.listCommand(), a.searchCommand(), a.exportCommand(), a.importCommand(), a.backupCommand(),
		a.decisionsCommand(), a.rulesCommand(), a.sessionsCommand(), a.loginCommand(), a.logoutCommand(), a.talkCommand(), a.serveCommand(), a.hostCommand())
	root.AddCommand(a.changesCommand(), a.rewindCommand(), a.worktreeCommand(), a.mcpCommand(), a.modelsCommand(), a.doctorCommand())
	return root
}

func (a *app) run(ctx context.Context, version string, args []string) int {
	root := a.commands(version)
	root.SetArgs(args)
	root.SetOut(a.out)
	root.SetErr(a.errOut)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(a.errOut, "agentdesk:", err)
	if errors.Is(context.Cause(ctx), errInterrupt) {
		return 128 + int(syscall.SIGINT)
	}
	return 1
}

const agentHelp = "a saved name, demo, or KIND:TARGET"

func (a *app) rootCommand() *cobra.Command {
	var choice agentChoice
	var long strings.Builder
	long.WriteString("AgentDesk chats with AI agents, asks before they act, and resumes their work across launches.\n" +
		"With no command, it opens the window: on a new chat in FOLDER, if one is given.\n\nAn agent is " + agentHelp + ":\n")
	for _, p := range a.protocols {
		if p.Example != "" {
			fmt.Fprintf(&long, "\n  %-33s %s:%s", p.Label, p.Kind, p.Example)
		}
	}
	cmd := &cobra.Command{
		Use: "agentdesk [FOLDER]", Long: long.String(), SilenceUsage: true, SilenceErrors: true,
		Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		Example: `  agentdesk .
  agentdesk --agent "acp:opencode acp"
  agentdesk ask --agent stream:http://127.0.0.1:8484 "What is the weather?"
  agentdesk resume`,
		RunE: func(cmd *cobra.Command, args []string) error {
			leaveOwnConsole()
			err := a.launch(cmd, args, choice)
			if err != nil {
				reportUnseen(err)
			}
			return err
		},
	}
	a.agentFlags(cmd, &choice, "")
	return cmd
}

// launch is the command line with no command.
func (a *app) launch(cmd *cobra.Command, args []string, choice agentChoice) error {
	folder, err := folderArgument(cmd, args)
	if err != nil {
		return err
	}
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New(`there is no display to open a window on (neither DISPLAY nor WAYLAND_DISPLAY is set).
To chat in this terminal, use: agentdesk ask "your prompt"`)
	}
	leaveFolders(launchFolders())
	return a.openWindow(cmd.Context(), choice, folder)
}

// agentFlags adds --agent, which completes to the saved names, and --model.
func (a *app) agentFlags(cmd *cobra.Command, choice *agentChoice, moreHelp string) {
	a.agentFlag(cmd, choice, moreHelp)
	cmd.Flags().StringVar(&choice.model, "model", "", "the model, for an agent that offers several")
}

func (a *app) requiredAgentFlag(cmd *cobra.Command, choice *agentChoice) {
	a.agentFlag(cmd, choice, "")
	_ = cmd.MarkFlagRequired("agent") // it was defined just above
}

func (a *app) agentFlag(cmd *cobra.Command, choice *agentChoice, moreHelp string) {
	cmd.Flags().StringVar(&choice.agent, "agent", "", agentHelp+moreHelp)
	_ = cmd.RegisterFlagCompletionFunc("agent", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) { // it was defined just above
		names := []string{demo.Name}
		saved, _ := settings.FileIn(a.paths).Load() // with a mistake in it, there are none to offer
		for _, p := range saved.Agents {
			names = append(names, p.Name)
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}
