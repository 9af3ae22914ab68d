//go:build unix

package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// guardScript waits until its standard input closes, which the kernel sees to however
// AgentDesk ends. It then ends the process group $1 and the groups of its descendants,
// since agents give each shell command a group of its own. It holds our ends of the
// program's pipes as 3 and 4, so that the family is still whole when it is listed.
const guardScript = `read _
groups=$(ps -A -o pid= -o ppid= -o pgid= | awk -v root="$1" '
	{ parent[$1] = $2; group[$1] = $3 }
	END { for (p in group) for (q = p; q + 0 > 1; q = parent[q]) if (parent[q] != "" && group[q] == root) { print group[p]; break } }')
exec 3>&- 4<&-
signal() { found=1; for g in $root $groups; do kill -s "$1" -- "-$g" && found=0; done; return $found; }
root=$1
signal TERM
for pause in 0.01 0.04 0.1 0.15 0.2 0.5 0.5 0.5; do signal 0 || exit 0; sleep $pause; done
signal KILL`

// startGuarded starts cmd under a guard. endFamily ends it with its descendants.
func startGuarded(cmd *exec.Cmd, stdin, stdout *os.File) (endFamily func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", guardScript, "agentdesk-guard", strconv.Itoa(cmd.Process.Pid))
	guard.Env, guard.Dir = []string{"PATH=/usr/bin:/bin:" + Getenv(cmd.Env, "PATH")}, "/"
	guard.ExtraFiles = []*os.File{stdin, stdout}
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of Ctrl+C
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	// Handing a file to a process makes it blocking, and then Close could not interrupt it.
	err = errors.Join(err, unblock(stdin), unblock(stdout))
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err != nil {
		kill()
		_ = cmd.Wait()
		return nil, fmt.Errorf("start the program's guard: %w", err)
	}
	return func() {
		_ = lifeline.Close()
		if guard.Wait() != nil { // someone ended the guard
			kill()
		}
	}, nil
}

func unblock(f *os.File) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(func(fd uintptr) { _ = syscall.SetNonblock(int(fd), true) })
}

func sameVariable(a, b string) bool { return a == b }
