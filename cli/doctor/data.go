package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"agentdesk/agent/link"
	"agentdesk/host"
)

// This file checks the data folder: its host and its store.

func (e exam) checkHost(ctx context.Context) []Finding {
	switch err := host.Ping(ctx, e.paths); {
	case err == nil:
		return []Finding{ok("It is running, and answers.")}
	case errors.Is(err, host.ErrNotRunning):
		return []Finding{ok("It is not running. It starts by itself when it is needed.")}
	case errors.Is(err, link.ErrOlder):
		return []Finding{problem("That of an older AgentDesk is running.", "Close the older window. The next command then replaces the host, or offers to stop its runs.")}
	case errors.Is(err, link.ErrNewer):
		return []Finding{problem("That of a newer AgentDesk is running.", "Use the newer program, and remove this one.")}
	}
	return []Finding{e.silentHost()}
}

func (e exam) silentHost() Finding {
	end := "End the process whose id is in " + shorten(filepath.Join(e.paths.Data, "host.lock")) + "."
	return problem("It is running, but does not answer.", advise(end, end, "End each AgentDesk process in Task Manager.")+" The next command starts another.")
}

func (e exam) checkStore(ctx context.Context) []Finding {
	store, err := host.InspectStore(ctx, e.paths)
	path := shorten(store.Path)
	const permissions = "Check that it and its folder belong to you, and that you may write to both."
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return []Finding{ok("There is none yet. It will be %s.", path)}
	case err != nil:
		return []Finding{problem(path+" cannot be read.", permissions)}
	case store.Damaged:
		return []Finding{problem(path+" is damaged.", "Copy its folder, then open AgentDesk. When it meets the damage, it saves what can be read and keeps the damaged file.")}
	case store.Format > store.Newest:
		return []Finding{problem(fmt.Sprintf("%s has format %d, and this version reads up to %d.", path, store.Format, store.Newest), "Update AgentDesk.")}
	case store.ReadOnly:
		return []Finding{problem(path+" is read-only.", permissions)}
	}
	finding := ok("%s: %s, %s, format %d", path, english.Plural(store.Conversations, "conversation", ""), humanize.Bytes(uint64(store.Size)), store.Format)
	if store.Format < store.Newest {
		finding.Detail += fmt.Sprintf(", which becomes %d at its next use", store.Newest)
	}
	return []Finding{finding}
}
