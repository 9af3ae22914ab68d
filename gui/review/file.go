package review

import (
	"context"
	"fmt"
	"image"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
)

// A file is one change under review. Its content is read when it comes near the screen.
type file struct {
	agent.FileChange
	asked    bool
	content  *content     // nil until it has been read
	unfolded map[int]bool // stretches of unchanged lines, by their first
	items    []transcript.Item
}

// content is what is worked out of a diff away from the UI thread.
type content struct {
	agent.FileDiff
	failure  error
	lines    []agent.DiffLine
	hunks    []agent.Hunk
	lineEnd  string // that all lines have, which then is not shown
	pictures [2]image.Image
}

func (v *View) readContent(ctx context.Context, root string, change agent.FileChange) *content {
	diff, err := v.options.Controller.Get(ctx, controller.ReadDiff{Root: root, File: change})
	c := &content{FileDiff: diff, failure: err, lines: diff.Lines(), lineEnd: "\n"}
	c.hunks = agent.Hunks(c.lines)
	if !slices.ContainsFunc(c.lines, func(l agent.DiffLine) bool {
		return strings.HasSuffix(l.Text, "\n") && !strings.HasSuffix(l.Text, "\r\n")
	}) {
		c.lineEnd = "\r\n"
	}
	for i, encoded := range [][]byte{diff.OldPicture, diff.NewPicture} {
		if encoded != nil {
			c.pictures[i], _ = v.options.DecodeImage(encoded) // one that cannot be read shows as a binary file
		}
	}
	c.OldPicture, c.NewPicture = nil, nil
	return c
}

// fileItems words a file as a box.
func (v *View) fileItems(f *file) []transcript.Item {
	box := transcript.Item{Key: "file", Kind: transcript.Fold, Boxed: true, Framed: true, Open: f.New.Exists(),
		Subject: approvals.Visible(f.Path), Note: approvals.Visible(f.Remark()), Marks: turns.CountMarks(f.Added, f.Removed)}
	if f.New.Exists() {
		box.Actions = append(box.Actions, transcript.Action{Label: "Open", Do: func() { v.openInEditor(f) }})
	}
	if f.content == nil {
		box.Children = []transcript.Item{remark("content", "Loading…")}
		return []transcript.Item{box}
	}
	switch f.content.Drift {
	case agent.Reverted:
		box.Title, box.Tone = "Reverted", transcript.Busy
	case agent.Edited:
		box.Title, box.Tone = "Edited since; a rewind keeps those lines", transcript.Waiting
	case agent.Collides:
		box.Title, box.Tone = "Edited since, in the same place", transcript.Waiting
	}
	if f.content.Drift != agent.Reverted {
		box.Actions = append(box.Actions, transcript.Action{Label: "Revert", Do: func() { v.revert(f, 0) }})
	}
	box.Children = (&fileWriter{View: v, file: f}).body()
	return []transcript.Item{box}
}

func remark(key, text string) transcript.Item {
	return transcript.Item{Key: key, Kind: transcript.Gap, Actions: []transcript.Action{{Label: text}}}
}

// A fileWriter words the inside of a file's box.
type fileWriter struct {
	*View
	file  *file
	items []transcript.Item
	// under has the comments by the index of their line.
	under map[int][]agent.Comment
}

func (w *fileWriter) body() []transcript.Item {
	c := w.file.content
	w.placeComments()
	switch {
	case c.failure != nil:
		w.items = append(w.items, remark("content", turns.Gist(c.failure.Error())))
	case w.file.Old.ID == w.file.New.ID:
		w.items = append(w.items, remark("content", "The content is the same."))
	case c.TooLarge:
		w.items = append(w.items, remark("content", "Too large to show here. `agentdesk changes` writes the patch."))
	case len(c.lines) == 0:
		w.writeVersion("Before", w.file.Old, c.OldSize, c.pictures[0])
		w.writeVersion("After", w.file.New, c.NewSize, c.pictures[1])
	default:
		at := 0
		for i, hunk := range c.hunks {
			w.writeGap(at, hunk.Start, i+1)
			w.writeLines(hunk.Start, hunk.End)
			at = hunk.End
		}
		w.writeGap(at, len(c.lines), 0)
	}
	return w.items
}

// placeComments puts first those whose line this diff does not have.
func (w *fileWriter) placeComments() {
	w.under = map[int][]agent.Comment{}
	for _, comment := range w.changes.Comments {
		if comment.Path != w.file.Path {
			continue
		}
		i := slices.IndexFunc(w.file.content.lines, func(line agent.DiffLine) bool { return isAbout(comment, commentOn(comment.Path, line)) })
		if i < 0 {
			w.items = append(w.items, w.commentItem(comment, " of another version"))
		} else {
			w.under[i] = append(w.under[i], comment)
		}
	}
}

func (w *fileWriter) writeVersion(name string, blob agent.Blob, size int, picture image.Image) {
	if !blob.Exists() {
		return
	}
	words := name + ": " + humanize.IBytes(uint64(size))
	if picture != nil {
		words += fmt.Sprintf(", %d × %d", picture.Bounds().Dx(), picture.Bounds().Dy())
	}
	w.items = append(w.items, remark(name, words))
	if picture != nil {
		w.items = append(w.items, transcript.Item{Key: name + " picture", Kind: transcript.File, Image: picture})
	}
}

// writeGap folds unchanged lines, and offers to revert the hunk that follows them, if any.
func (w *fileWriter) writeGap(start, end, hunk int) {
	f, v := w.file, w.View
	var unfold transcript.Action
	if f.unfolded[start] || w.hasComments(start, end) {
		w.writeLines(start, end)
	} else if end > start {
		unfold = transcript.Action{Label: agent.Count(end-start, "unchanged line"), Do: func() {
			f.unfolded[start], f.items = true, nil
			v.display()
		}}
	}
	actions := []transcript.Action{unfold}
	switch {
	case hunk == 0 || f.content.Drift == agent.Reverted || len(f.content.hunks) == 1 && f.OldPath == "":
	case slices.Contains(f.content.RevertedHunks, hunk):
		actions = append(actions, transcript.Action{Label: "Reverted"})
	default:
		actions = append(actions, transcript.Action{Label: "Revert this hunk", Primary: true, Do: func() { v.revert(f, hunk) }})
	}
	if unfold.Do != nil || len(actions) > 1 {
		w.items = append(w.items, transcript.Item{Key: "gap " + strconv.Itoa(start), Kind: transcript.Gap, Actions: actions})
	}
}

func (w *fileWriter) hasComments(start, end int) bool {
	for i := range w.under {
		if start <= i && i < end {
			return true
		}
	}
	return false
}

// writeLines writes a stretch of the diff, in pieces that end where comments go.
func (w *fileWriter) writeLines(start, end int) {
	lines := w.file.content.lines
	var due []agent.Comment
	for i := start; i < end; i++ {
		due = append(due, w.under[i]...)
		if i+1 < end && (len(due) == 0 || inReplacement(lines, i)) {
			continue
		}
		w.items = append(w.items, w.piece(start, i+1))
		for _, comment := range due {
			w.items = append(w.items, w.commentItem(comment, ""))
		}
		start, due = i+1, nil
	}
}

// inReplacement reports whether a short run of removed and added lines goes on after one of them. Changed
// words are marked only within a piece, so a comment waits for its end.
func inReplacement(lines []agent.DiffLine, i int) bool {
	const longest = 12
	first, end := i, i
	for first > 0 && lines[first-1].Sign != ' ' && i-first <= longest {
		first--
	}
	for end < len(lines) && lines[end].Sign != ' ' && end-i <= longest {
		end++
	}
	return end > i+1 && end-first <= longest && lines[first].Sign != lines[end-1].Sign
}

func (w *fileWriter) piece(start, end int) transcript.Item {
	v, f := w.View, w.file
	lines := f.content.lines[start:end]
	var text strings.Builder
	fmt.Fprintf(&text, "@@ -%d +%d @@\n", lines[0].Old, lines[0].New)
	for _, line := range lines {
		body, ended := strings.CutSuffix(line.Text, f.content.lineEnd)
		fmt.Fprintf(&text, "%c%s\n", line.Sign, body)
		if !ended && line.Sign != ' ' && f.New.Mode != agent.SymbolicLink {
			text.WriteString("\\ No line end\n")
		}
	}
	return transcript.Item{Key: "lines " + strconv.Itoa(start), Kind: transcript.Diff, Language: path.Base(f.Path), Text: approvals.Visible(text.String()),
		OnLine: func(old, current int) {
			for _, line := range lines {
				if line.Sign == '-' && line.Old == old || line.Sign != '-' && line.New == current {
					v.editComment(commentOn(f.Path, line))
				}
			}
		}}
}
