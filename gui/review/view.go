// Package review shows what a conversation has changed in its folder, and has the dialogs that comment on
// that, rewind it, commit it and finish with a worktree.
package review

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"reflect"
	"slices"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/approvals"
	"agentdesk/gui/access"
	"agentdesk/gui/editor"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/pump"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
	"agentdesk/storage/settings"
	"agentdesk/workspace"
)

// The scopes of a review, other than a turn's number.
const (
	AllTurns = 0
	LastTurn = -1 // the last that changed files, also as more come
)

// Options tie a View to its window.
type Options struct {
	Canvas     fyne.Canvas
	Controller *controller.Controller
	Pump       *pump.Pump
	Settings   func() settings.Settings
	// Conversation is the one that is open. The dialogs work on it also while the view is hidden.
	Conversation func() string
	DecodeImage  func([]byte) (image.Image, error)

	Notify    func(string)
	Report    func(error) // is also given nil
	OfferUndo func(text string, undo func())

	// Back returns to the chat, and Focus gives the keyboard to whichever view shows.
	Back, Focus, ShowSidebar, ShowMenus func()
	// EditPrompt returns to the chat with a text in the composer.
	EditPrompt func(string)
}

// A View belongs to the UI thread.
type View struct {
	kit.Panel
	Header *kit.Header
	// More is where the menus open.
	More *kit.IconButton

	options Options
	toolbar *toolbar
	diffs   *transcript.View
	list    *kit.List
	rows    kit.Cells[*Row]
	keys    *kit.Label

	id      string
	scope   int
	changes agent.Changes
	review  agent.Review
	failure error
	files   []*file
	loads   int  // counts the lists that were asked for
	loaded  bool // the last of them is there
	current int  // the file that the list marks
	// wanted is a file to keep at the top while those around it load, and push it away.
	wanted  string
	reading int // how many files' content is on its way
	// drafts has the words of the comments that were left with Esc, until they are opened again.
	drafts map[draftKey]string
}

// New returns a hidden view.
func New(options Options) *View {
	v := &View{options: options, diffs: transcript.NewReview(), keys: kit.NewLabel("N, P: files · Down, Enter: comment", kit.Small())}
	v.drafts = map[draftKey]string{}
	v.More = kit.NewIconButton(icons.Ellipsis, "Menus", options.ShowMenus)
	v.Header = kit.NewHeader(options.ShowSidebar, v.More, kit.NewChip(icons.Left, "Back to chat", options.Back))
	v.toolbar = newToolbar(v)
	v.rows = kit.Cells[*Row]{New: NewRow,
		Frame: func(i int, width float32) kit.Frame {
			return kit.Frame{Y: float32(i) * rowHeight, Width: width, Height: rowHeight}
		},
		Bind: func(i int, row *Row) {
			row.Set(v.files[i].FileChange, i == v.current)
			row.OnTapped = func() { v.showFile(i) }
		},
	}
	v.list = kit.NewList("Changed files", margin, &v.rows)
	v.diffs.Annotate = access.Named("Changes")
	v.diffs.OnTyped, v.diffs.OnScrolled = v.TypedRune, v.scrolled
	v.Hidden, v.Annotate = true, access.As(access.Group, "Review")
	v.Init(v, v.arrange, v.Header, v.toolbar, v.list, v.keys, v.diffs)
	return v
}

const margin, rowHeight = 20, 32

func (v *View) arrange(size fyne.Size) {
	const listWidth, roomForList, top = 220, 760, kit.HeaderHeight + toolbarHeight
	kit.Place(v.Header, 0, 0, size.Width, kit.HeaderHeight)
	kit.Place(v.toolbar, margin, kit.HeaderHeight, size.Width-2*margin, toolbarHeight)
	left := float32(margin)
	kit.SetVisible(v.list, size.Width >= roomForList && len(v.files) > 0)
	kit.SetVisible(v.keys, v.list.Visible())
	if v.list.Visible() {
		kit.Place(v.list, margin, top, listWidth, size.Height-top-2*rowHeight+margin)
		kit.PlaceLeft(v.keys, margin+8, size.Height-26, listWidth)
		left += listWidth + 16
	}
	kit.Place(v.diffs, left, top, size.Width-left-margin/2, size.Height-top)
}

// Open starts a review of the open conversation, at a file unless that is "".
func (v *View) Open(scope int, path string) {
	v.id, v.scope, v.wanted, v.current = v.options.Conversation(), scope, path, 0
	v.changes = v.options.Controller.View(v.id).Changes
	v.loaded = false
	v.take(agent.Review{}, nil)
	v.load()
}

// Focus gives the diffs the keyboard.
func (v *View) Focus() { v.options.Canvas.Focus(v.diffs) }

// turn is the number of the turn under review, or 0 for all.
func (v *View) turn() int {
	if v.scope == LastTurn {
		return v.changes.LastTurn(false)
	}
	return v.scope
}

// Update follows the conversation.
func (v *View) Update() {
	view := v.options.Controller.View(v.id)
	conv, before, now := view.Conversation, v.changes, view.Changes
	v.Header.Set(conv.Title, turns.Gist(view.Status), kit.Fact{Text: conv.Agent, Minor: true},
		kit.Fact{Icon: icons.Branch, Text: turns.Gist(view.Checkout.Branch)})
	if reflect.DeepEqual(before, now) {
		return
	}
	v.changes = now
	v.toolbar.update()
	if !slices.Equal(before.Turns, now.Turns) || before.Total != now.Total {
		v.load()
	}
	for _, f := range v.files {
		f.items = nil
	}
	v.display()
}

// load asks for the list of files. What is on screen stays until that comes.
func (v *View) load() {
	v.loads++
	mine := v.loads
	v.options.Pump.Ask(v.options.Controller, controller.ReadReview{Conversation: v.id, Turn: v.turn()}, func(review agent.Review, err error) {
		if mine != v.loads {
			return
		}
		// An empty view has only its footer, and would stay on that.
		if len(v.files) == 0 && len(review.Changed) > 0 && !slices.ContainsFunc(review.Changed, func(f agent.FileChange) bool { return f.Path == v.wanted }) {
			v.wanted = review.Changed[0].Path
		}
		v.loaded = true
		v.take(review, err)
	})
}

func (v *View) take(review agent.Review, failure error) {
	known := map[agent.FileChange]*file{}
	for _, f := range v.files {
		known[f.FileChange] = f
	}
	v.review, v.failure, v.files = review, failure, make([]*file, len(review.Changed))
	for i, change := range review.Changed {
		v.files[i] = cmp.Or(known[change], &file{FileChange: change, unfolded: map[int]bool{}})
		v.files[i].asked = false // the disk may have changed
	}
	v.rows.Count, v.current = len(v.files), max(0, min(v.current, len(v.files)-1))
	v.toolbar.update()
	v.Refresh()
	v.list.Reload()
	v.display()
}

func (v *View) display() {
	v.diffs.Display(fmt.Sprint(v.id, " ", v.turn()), source{v, v.files})
	if i := slices.IndexFunc(v.files, func(f *file) bool { return f.Path == v.wanted }); i >= 0 {
		v.diffs.ShowAtTop(i)
		v.mark(i)
	}
	if v.loaded && v.reading == 0 {
		v.wanted = ""
	}
}

// A source has a message for each file, and a last one for all else.
type source struct {
	view  *View
	files []*file
}

func (s source) Len() int { return len(s.files) + 1 }

func (s source) Key(i int) string {
	if i == len(s.files) {
		return ""
	}
	return s.files[i].Path
}

func (s source) Items(i int) []transcript.Item {
	const ahead = 2 // so that scrolling finds the next files read
	if i == len(s.files) {
		return s.view.footer()
	}
	f := s.files[i]
	due := s.files[max(0, i-1):min(len(s.files), i+1+ahead)]
	// The host reads one diff at a time, so the others wait until the one at the top is there.
	if top := slices.IndexFunc(s.files, func(f *file) bool { return f.Path == s.view.wanted }); top >= 0 && s.files[top].content == nil {
		due = s.files[top : top+1]
	}
	for _, near := range due {
		s.view.read(near)
	}
	if f.items == nil {
		f.items = s.view.fileItems(f)
	}
	return f.items
}

// read asks for a file's content, once.
func (v *View) read(f *file) {
	if f.asked {
		return
	}
	f.asked = true
	v.reading++
	var c *content
	root, change := v.review.Root, f.FileChange
	v.options.Pump.Go(func(ctx context.Context) error {
		c = v.readContent(ctx, root, change)
		return nil
	}, func(error) {
		v.reading--
		f.content, f.items = c, nil
		v.display()
	})
}

// footer says what the files above do not.
func (v *View) footer() []transcript.Item {
	var notes []string
	switch unlisted := v.review.Files - len(v.files); {
	case !v.loaded:
	case v.failure != nil:
		notes = append(notes, v.failure.Error())
	case v.review.Files == 0:
		notes = append(notes, "No changes to files are recorded.")
	case unlisted > 0:
		notes = append(notes, agent.Count(unlisted, "more file")+" changed. A rewind covers them, and `agentdesk changes` writes them all.")
	}
	if len(v.review.LeftOut) > 0 {
		notes = append(notes, agent.NotCovered(v.review.LeftOut))
	}
	items := v.otherComments()
	for i, note := range notes {
		items = append(items, transcript.Item{Key: fmt.Sprint(i), Kind: transcript.Plain, Tone: transcript.Muted, Text: approvals.Visible(note)})
	}
	return append(items, transcript.Item{Key: "end", Kind: transcript.Plain})
}

func (v *View) showFile(i int) {
	if 0 <= i && i < len(v.files) {
		v.wanted = v.files[i].Path
		v.display()
		v.Focus()
	}
}

// scrolled is for when the user moves the diffs.
func (v *View) scrolled() {
	v.wanted = ""
	v.mark(min(v.diffs.Top(), len(v.files)-1))
}

func (v *View) mark(i int) {
	if i != v.current && i >= 0 {
		v.current = i
		v.list.MoveTo(i)
	}
}

func (v *View) openInEditor(f *file) {
	place, setting := agent.Location{Path: workspace.Join(v.review.Root, f.Path)}, v.options.Settings().Editor
	if f.content != nil {
		if i := slices.IndexFunc(f.content.lines, func(l agent.DiffLine) bool { return l.Sign != ' ' }); i >= 0 {
			place.Line = f.content.lines[i].New
		}
	}
	v.options.Pump.Go(func(context.Context) error {
		path, exists := editor.Find(place.Path, "", nil)
		if !exists {
			return fmt.Errorf("%s is no longer there", turns.Gist(f.Path))
		}
		return editor.Open(setting, agent.Location{Path: path, Line: place.Line})
	}, v.options.Report)
}
