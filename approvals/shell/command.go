package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Command is a program and its arguments.
type Command struct{ Words []string }

var (
	shells = oneOf(`sh bash zsh dash ksh ash fish csh tcsh nu pwsh powershell cmd`)
	// A wrapper, like a shell, runs a command that its arguments or its input name.
	wrappers = oneOf(`busybox wsl eval exec command builtin trap
		sudo doas su runuser pkexec ssh env time timeout nice ionice nohup setsid stdbuf unbuffer chroot unshare nsenter flock
		taskset chrt strace ltrace watch script xargs parallel caffeinate xvfb-run systemd-run noglob nocorrect repeat
		gtimeout genv gnice gnohup gstdbuf gtime gxargs direnv dotenv cross-env nix-shell bwrap firejail fakeroot setarch
		proxychains4? torsocks hyperfine entr watchexec valgrind perf tmux screen`)
	// These builtins change what later commands mean, or evaluate their arguments.
	stateful = oneOf(`\. source eval exec builtin trap cd chdir pushd popd alias unalias set unset shopt setopt enable hash read readarray
		mapfile getopts wait let export declare typeset local readonly umask ulimit fc history bind complete compgen jobs coproc
		autoload emulate zmodload print`)
	findActions = oneOf(`-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls`)
	number      = lazy(`^[\d.]+[smhd]?$`)
)

// programName is a program's name without its folder, as Windows and macOS would also find it.
func programName(word string) string {
	return strings.TrimSuffix(strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:]), ".exe")
}

func isWrapper(word string) bool {
	return shells.matches(programName(word)) || wrappers.matches(programName(word))
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

func (c Command) runsOthers() bool {
	return isWrapper(c.Words[0]) || programName(c.Words[0]) == "find" && slices.ContainsFunc(c.Words, findActions.matches)
}

// shortest is the fewest words of a prefix that can allow the command, which may be more than it has.
// A rule for a wrapper alone would allow anything, so it must go on to what that runs. The word after
// an option may be only its value.
func (c Command) shortest() int {
	if !isWrapper(c.Words[0]) {
		return 1
	}
	for i, word := range c.Words[1:] {
		if !isOption(c.Words[i]) && !isWrapper(word) && !isOption(word) && !number.matches(word) && !strings.Contains(word, "=") {
			return i + 2
		}
	}
	return len(c.Words) + 1
}

// doubt says why the command may do more than its first words say, if it may.
func (c Command) doubt() string {
	program, args := c.Words[0], c.Words[1:]
	switch {
	case strings.ContainsAny(program, `/\`):
		return "names a program by its path"
	case stateful.matches(program):
		return "uses " + program + ", which can change what other commands do"
	case program == "xargs" || program == "parallel":
		return unknownWord
	case program == "find" && c.runsOthers():
		return "has find run a command or change files"
	case (program == "printf" || program == "test" || program == "[") && slices.ContainsFunc(args, namesVariable):
		return setsVariable
	case isWrapper(program):
		return c.wrapperDoubt()
	}
	return ""
}

func (c Command) wrapperDoubt() string {
	before, wrapped := c.Words[:c.shortest()-1], c.Words[c.shortest()-1:]
	switch {
	case slices.ContainsFunc(before, func(word string) bool { return strings.Contains(word, "=") }):
		return setsVariable
	case len(wrapped) == 0:
		return "does not say what " + c.Words[0] + " runs"
	case slices.ContainsFunc(before, shells.matches): // the rule names its script
		return ""
	}
	return Command{Words: wrapped}.doubt()
}

// namesVariable finds the options after which a builtin evaluates a subscript, and so a command in it.
func namesVariable(word string) bool {
	return strings.HasPrefix(word, "-v") || word == "-R" || strings.Contains(word, "%n")
}

// AllowedBy reports whether a rule that allows this prefix covers the command.
func (c Command) AllowedBy(prefix []string) bool {
	return len(prefix) <= len(c.Words) && slices.Equal(prefix, c.Words[:len(prefix)]) && len(prefix) >= c.shortest()
}

// CheckAllowable refuses a prefix for which a rule could never allow anything.
func CheckAllowable(prefix []string) error {
	c := Command{Words: prefix}
	switch {
	case len(prefix) == 0:
		return errors.New("the prefix is empty")
	case len(prefix) < c.shortest():
		return fmt.Errorf("%s runs any command, so the prefix must go on to that command", prefix[0])
	case prefix[0] == "cd":
		return errors.New("cd needs no rule inside the project, and a move out of it is always asked about")
	case c.doubt() != "":
		return fmt.Errorf("such a command is always asked about, since it %s", c.doubt())
	}
	return nil
}

// mayMatch is a loose test for the rest of a prefix, whose program is the right one: options may come in
// any place. So "git push" matches "git -C x push", but not "git stash push".
func mayMatch(prefix, words []string) bool {
	next := 1
	for _, wanted := range prefix[1:] {
		if isOption(wanted) {
			if !hasOption(words, wanted) {
				return false
			}
			continue
		}
		for next < len(words) && words[next] != wanted && (isOption(words[next]) || isOption(words[next-1])) {
			next++
		}
		if next == len(words) || words[next] != wanted {
			return false
		}
		next++
	}
	return true
}

// hasOption also finds short options that are grouped otherwise, as -rf is in "-f -vr".
func hasOption(words []string, option string) bool {
	var letters []byte
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, option); ok && (rest == "" || rest[0] == '=') {
			return true
		}
		if isShortOptions(word) {
			letters = append(letters, word[1:]...)
		}
	}
	return isShortOptions(option) && strings.Trim(option[1:], string(letters)) == ""
}

// isShortOptions takes a longer word, such as -count, for one option.
func isShortOptions(word string) bool {
	return len(word) > 1 && len(word) <= len("-abcd") && word[0] == '-' && word[1] != '-'
}
