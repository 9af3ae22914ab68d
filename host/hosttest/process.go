//go:build unix

package hosttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// PID is that of the background host of a data folder. It is 0 unless a host holds the lock and has written its id.
func PID(dataFolder string) (pid int) {
	lock, err := os.Open(filepath.Join(dataFolder, "host.lock"))
	if err != nil {
		return 0
	}
	defer lock.Close()
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		_, _ = fmt.Fscan(lock, &pid)
	}
	return pid
}

// An Output takes what a process prints, and can be read meanwhile.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
