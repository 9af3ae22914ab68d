package shell

import (
	"slices"
)

var (
	interpreters = oneOf(`python[\d.]* py pypy\d? node nodejs tsx ts-node deno bun ruby irb perl php lua luajit tclsh rscript r julia
		java jshell groovy scala kotlin elixir erl ghci runghc guile racket osascript [gmn]?awk sed ed vim? nvim emacs gdb lldb
		npx bunx pnpx uvx pipx sqlite3 psql mysql redis-cli mongosh`)
	// These wrappers run the very command that follows, here and as the same user.
	plainWrappers = oneOf(`g?timeout nice ionice nohup stdbuf env xvfb-run`)
	deleters      = oneOf(`rm rmdir unlink shred truncate dd mkfs.* wipefs trash rimraf del erase rd`)
	deleting      = oneOf(`rm rmi remove delete destroy prune purge clean drop reset restore uninstall --delete -D`)
	// The second word of these programs is data, and not a subcommand.
	withoutSubcommands = oneOf(`ls cat head tail wc grep egrep rg ag fd tree pwd echo printf which stat file du df diff cut tr sort
		uniq nl jq mkdir touch sleep date true basename dirname realpath`)
	// With an option first, the bare name of one of these would allow far too much.
	withSubcommands = oneOf(`git go npm pnpm yarn cargo docker podman kubectl helm gh glab make just pip3? uv poetry dotnet mvn gradle
		terraform aws gcloud az apt apt-get brew systemctl bundle composer mix swift`)
	// After these subcommands, the next word says what is done.
	groups = oneOf(`run exec x dlx tool mod compose container image pr issue repo stash branch remote worktree config`)
	name   = lazy(`^[a-z][\w:-]*$`)
)

// Proposal is how many of the command's words make a narrow prefix. That is not one to allow for a
// shell, an interpreter or a command that deletes.
func (c Command) Proposal() (length int, allowable bool) {
	if c.doubt() != "" {
		return 1, false
	}
	start := c.shortest() - 1
	words := c.Words[start:]
	length, allowable = subcommandLength(words)
	unsafe := func(word string) bool { return isOption(word) || isWrapper(word) && !plainWrappers.matches(word) }
	switch {
	case slices.ContainsFunc(c.Words[:start], unsafe), runsAnything(words[0]), deleters.matches(words[0]):
		return 1, false
	case withoutSubcommands.matches(words[0]):
	case slices.ContainsFunc(words[:length], runsAnything), slices.ContainsFunc(words[1:min(len(words), length+1)], deleting.matches):
		allowable = false
	}
	return start + length, allowable
}

func runsAnything(word string) bool {
	return isWrapper(word) || interpreters.matches(programName(word))
}

// subcommandLength counts the program and its subcommands. It is not sure if options may hide one.
func subcommandLength(words []string) (length int, sure bool) {
	switch {
	case withoutSubcommands.matches(words[0]):
		return 1, true
	case len(words) == 1 || !name.matches(words[1]):
		return 1, !withSubcommands.matches(words[0])
	case !groups.matches(words[1]):
		return 2, true
	case len(words) > 2 && !isOption(words[2]):
		return 3, true
	}
	return 2, false
}
