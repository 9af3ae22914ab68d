package kit

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"

	"agentdesk/approvals"
)

// Ago says in a few letters when something was: "now", "5 min", "3 h", "Mon", "4 Mar" or "2024".
func Ago(then, now time.Time) string {
	const day = 24 * time.Hour
	then = then.In(now.Location())
	switch since := now.Sub(then); {
	case since < time.Minute:
		return "now"
	case since < time.Hour:
		return fmt.Sprintf("%d min", since/time.Minute)
	case since < day:
		return fmt.Sprintf("%d h", since/time.Hour)
	case since < 6*day:
		return then.Format("Mon")
	case since < 330*day:
		return then.Format("2 Jan")
	}
	return then.Format("2006")
}

// FolderPath writes a folder for people to read, with the home folder as a tilde.
func FolderPath(folder string) string {
	if rest, err := filepath.Rel(xdg.Home, folder); err == nil && filepath.IsLocal(rest) {
		folder = filepath.Join("~", rest)
	}
	return approvals.Visible(folder)
}

// FolderName is the last part of FolderPath.
func FolderName(folder string) string { return filepath.Base(FolderPath(folder)) }
