package folders

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"agentdesk/agent"
)

const maxLog = 4 << 20

// A Log is the file that notes what was skipped and why. It holds at most two files' worth:
// agentdesk.log and agentdesk.log.old.
type Log struct {
	path string
	mu   sync.Mutex
}

// NewLog returns the log in the state folder. Nothing is opened until there is something to write.
func NewLog(p Paths) *Log { return &Log{path: filepath.Join(p.State, "agentdesk.log")} }

// Logger returns a logger that blanks secrets.
func (l *Log) Logger(secrets agent.Secrets) *slog.Logger {
	return slog.New(slog.NewTextHandler(l, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if kind := a.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
			return a
		}
		text := a.Value.String()
		if raw, ok := a.Value.Any().([]byte); ok {
			text = string(raw)
		}
		return slog.String(a.Key, secrets.Redact(text))
	}}))
}

// Write appends one entry. The file is opened each time, since another process may have rotated it.
func (l *Log) Write(entry []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := MakePrivate(filepath.Dir(l.path)); err != nil {
		return 0, err
	}
	if info, err := os.Stat(l.path); err == nil && info.Size() > maxLog {
		if err := os.Rename(l.path, l.path+".old"); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(entry)
}
