package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/storage/settings"
)

const (
	separator = string(filepath.Separator)
	rowHeight = 30
)

// A browser is the dialog that we draw ourselves: a path to type, above the folder that it leads to.
type browser struct {
	*Chooser
	question
	modal   *kit.Modal
	path    *kit.Area
	problem *kit.Text
	list    *kit.List
	rows    kit.Cells[*row]

	entered string  // the folder that the dialog last put into the path
	folder  string  // as it is typed, up to its last separator
	entries []entry // of the folder
	shown   []entry
	answer  string
}

// browse asks inside the window.
func (c *Chooser) browse(q question, chosen Chosen) (dismiss func()) {
	b := &browser{Chooser: c, question: q, path: kit.NewEntry(""), problem: kit.NewText("", kit.Style{Tone: kit.Bad})}
	b.path.Annotate, b.path.OnChanged, b.path.OnSubmitted, b.path.OnKey = access.Named("Path"), b.follow, b.accept, b.typedKey
	b.rows = kit.Cells[*row]{
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{Y: float32(i) * rowHeight, Width: width, Height: rowHeight}
		},
		New:  newRow,
		Bind: func(i int, r *row) { r.set(b.shown[i], b.pick) },
	}
	b.list = kit.NewList("Folder", 0, &b.rows)
	action := [...]string{openFile: "Open", openFolder: "Choose this folder", saveFile: "Save"}[q.purpose]
	canvas := c.window.Canvas()
	b.modal = kit.NewModal(canvas, 620, kit.FlexColumn(10, b.list, kit.NewShrinkingLabel(q.title, kit.Heading()), b.path, b.list, b.problem,
		kit.Buttons(nil, kit.NewButton("Cancel", kit.Outlined, func() { b.modal.Close() }), kit.NewButton(action, kit.Primary, b.accept))))
	b.modal.Height = 520
	b.modal.OnClosed = func() { chosen(b.answer, nil) }
	b.modal.OnFocusLost = func() { canvas.Focus(b.path) }
	b.modal.Open()
	canvas.Focus(b.path)
	b.enter(c.lastFolder, q.name)
	return b.modal.Close
}

func (b *browser) typedKey(key *fyne.KeyEvent) bool {
	if key.Name != fyne.KeyDown {
		return false
	}
	b.window.Canvas().Focus(b.list)
	return true
}

func (b *browser) enter(folder, name string) {
	b.entered = strings.TrimSuffix(folder, separator) + separator
	b.path.SetText(b.entered + name)
	b.follow()
}

// follow lists the folder of the path, as that is typed.
func (b *browser) follow() {
	b.complain("")
	// A whole path that is typed or pasted after the folder takes its place.
	if rest, ok := strings.CutPrefix(b.path.Text(), b.entered); ok && (filepath.IsAbs(rest) || strings.HasPrefix(rest, "~"+separator)) {
		b.path.SetText(rest)
	}
	folder, _ := filepath.Split(b.path.Text())
	if folder == b.folder {
		b.narrow()
		return
	}
	b.folder, b.entries = folder, nil
	var entries []entry
	b.pump.Go(func(context.Context) (err error) {
		entries, err = readFolder(folder)
		return err
	}, func(err error) {
		if folder != b.folder {
			return
		}
		b.entries = entries
		b.narrow()
		if errors.Is(err, fs.ErrPermission) {
			b.complain(err.Error())
		}
	})
}

// narrow shows the entries that start as the typed name does. A name to save under narrows nothing.
func (b *browser) narrow() {
	_, name := filepath.Split(b.path.Text())
	hidden := strings.HasPrefix(name, ".")
	if b.purpose == saveFile {
		name = ""
	}
	b.shown = slices.DeleteFunc(slices.Clone(b.entries), func(e entry) bool {
		return !strings.HasPrefix(strings.ToLower(e.name), strings.ToLower(name)) || e.isHidden() && !hidden || b.purpose == openFolder && !e.isFolder
	})
	b.rows.Count = len(b.shown)
	b.list.MoveTo(0)
	kit.RecoverFocus(b.window.Canvas())
}

func (b *browser) pick(e entry) {
	_, name := filepath.Split(b.path.Text())
	switch {
	case e.isFolder && b.purpose == saveFile:
		b.enter(e.path, name)
	case e.isFolder:
		b.enter(e.path, "")
	case b.purpose == saveFile:
		b.path.Change(e.path)
	default:
		b.finish(e.path)
	}
}

func (b *browser) accept() {
	var (
		path         string
		info, parent fs.FileInfo
	)
	typed := b.path.Text()
	b.pump.Go(func(context.Context) (err error) {
		if path, err = settings.Absolute(typed); err != nil {
			return err
		}
		parent, _ = os.Stat(filepath.Dir(path)) // nil if there is none
		info, err = os.Stat(path)
		return err
	}, func(err error) {
		switch {
		case b.window.Canvas().Overlays().Top() != b.modal || typed != b.path.Text(): // the user has moved on
		case err == nil:
			b.acceptExisting(path, info.IsDir())
		case !errors.Is(err, fs.ErrNotExist):
			b.complain(err.Error())
		case parent == nil:
			b.complain("There is no folder " + filepath.Dir(path) + ".")
		case b.purpose == saveFile:
			b.finish(path)
		default:
			b.complain("There is nothing called " + filepath.Base(path) + " here.")
		}
	})
}

func (b *browser) acceptExisting(path string, isFolder bool) {
	switch {
	case isFolder && b.purpose != openFolder:
		b.enter(path, b.name)
	case !isFolder && b.purpose == openFolder:
		b.complain(filepath.Base(path) + " is not a folder.")
	case b.purpose == saveFile:
		kit.Confirm(b.window.Canvas(), "Replace "+approvals.Visible(filepath.Base(path))+"?", "What it holds now will be lost.", "Replace", func() { b.finish(path) })
	default:
		b.finish(path)
	}
}

func (b *browser) finish(path string) {
	b.answer, b.lastFolder = path, filepath.Dir(path)
	b.modal.Close()
}

func (b *browser) complain(problem string) {
	problem = approvals.Visible(problem)
	if problem != b.problem.Text {
		b.problem.SetText(problem)
		b.modal.Fit()
	}
}

// A row shows an entry.
type row struct {
	kit.Cell
	entry entry
	sign  *kit.Icon
	name  *kit.Label
}

func newRow() *row {
	r := &row{sign: kit.NewIcon("", kit.Muted), name: kit.NewLabel("", kit.Style{})}
	r.Init(r, func(size fyne.Size) {
		const gap = 8
		left := kit.PlaceLeft(r.sign, gap, size.Height/2, size.Width) + gap
		kit.PlaceLeft(r.name, left, size.Height/2, size.Width-left-gap)
	}, r.sign, r.name)
	return r
}

func (r *row) set(e entry, pick func(entry)) {
	if e == r.entry {
		return
	}
	r.entry, r.OnTapped = e, func() { pick(e) }
	icon, name := icons.Page, approvals.Visible(e.name)
	switch {
	case e.name == parentName:
		icon, name = icons.Up, "Up to "+kit.FolderName(e.path)
	case e.isFolder:
		icon = icons.Folder
	}
	r.sign.Set(icon, kit.Muted)
	r.name.SetText(name)
	r.Refresh()
}

// Describe implements access.Describer.
func (r *row) Describe(n *access.Node) {
	r.Cell.Describe(n)
	n.Key = r.entry.path
	if r.entry.isFolder {
		n.Description = "folder"
	}
}
