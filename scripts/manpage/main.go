// Manpage writes the manual page agentdesk(1) from the program's own commands. It is a program of
// its own, so that the one that is shipped carries none of this.
//
// Usage: manpage VERSION DATE
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentdesk/cli"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "Usage: manpage VERSION DATE")
		os.Exit(2)
	}
	fmt.Print(manual(cli.Commands(os.Args[1]), os.Args[2]))
}

const opening = `.TH AGENTDESK 1 %s "AgentDesk %s" "User Commands"
.nh
.ad l
.SH NAME
agentdesk \- chat with AI agents, approve their actions and resume their work
.SH SYNOPSIS
\fBagentdesk\fR [\fIFOLDER\fR] [\fIflags\fR]
.br
\fBagentdesk\fR \fICOMMAND\fR [\fIarguments\fR] [\fIflags\fR]
.SH DESCRIPTION
`

const closing = `.SH EXIT STATUS
0 for success, 1 for a failure, and 130 after Ctrl+C.
.SH FILES
The XDG variables move each of these folders.
.TP
.I ~/.config/agentdesk/settings.toml
The settings. Secrets are in the system keyring.
.TP
.I ~/.local/share/agentdesk/
Conversations, checkpoints and worktrees.
.TP
.I ~/.local/state/agentdesk/agentdesk.log
The log.
.SH SEE ALSO
The full manual is the folder \fIdocs\fR of the source. The Debian package has it in \fI/usr/share/doc/agentdesk\fR.
`

// A page is text for roff.
type page struct{ strings.Builder }

func manual(root *cobra.Command, date string) string {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	var p page
	fmt.Fprintf(&p, opening, date, root.Version)
	p.describe(root)
	p.WriteString(".SH COMMANDS\n")
	p.listCommands(root)
	return p.String() + closing
}

func (p *page) listCommands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.Hidden {
			continue
		}
		fmt.Fprintf(p, ".SS \"%s\"\n", escape(strings.TrimSuffix(cmd.UseLine(), " [flags]")))
		p.describe(cmd)
		p.listCommands(cmd)
	}
}

func (p *page) describe(cmd *cobra.Command) {
	if cmd.Long == "" {
		p.paragraphs(cmd.Short + ".")
	}
	p.paragraphs(cmd.Long)
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		if value != "" && flag.DefValue != "" && flag.DefValue != "0" && flag.DefValue != "[]" {
			usage += " (default: " + flag.DefValue + ")"
		}
		fmt.Fprintf(p, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", escape("--"+flag.Name), escape(value), escape(usage))
	})
	if cmd.Example != "" {
		p.paragraphs("For example:\n\n" + cmd.Example)
	}
}

// paragraphs fills a command's help, but keeps the lines of what is indented.
func (p *page) paragraphs(text string) {
	for paragraph := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n\n") {
		switch {
		case paragraph == "":
		case paragraph[0] == ' ' || paragraph[0] == '\t':
			fmt.Fprintf(p, ".PP\n.EX\n%s\n.EE\n", escape(paragraph))
		default:
			fmt.Fprintf(p, ".PP\n%s\n", escape(paragraph))
		}
	}
}

// escape keeps roff from taking text for a request, and from changing what is to be typed.
func escape(text string) string {
	text = strings.NewReplacer(`\`, `\e`, "-", `\-`, `"`, `\(dq`, "'", `\(aq`, "`", `\(ga`, "\t", "  ").Replace("\n" + text)
	return strings.ReplaceAll(text, "\n.", "\n\\&.")[1:]
}
