// Package transcript shows a conversation of any length as selectable, searchable text.
//
// A message is a list of parts, and a part is a list of blocks. Only the blocks on screen
// are laid out, each into a sheet, and each line of a sheet is painted into an image that
// is kept for as long as it looks the same. The view's place is a position in the text,
// not a distance from the top, so nothing needs to know how tall the rest is.
package transcript

import (
	"image"
	"math"
	"net/url"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"agentdesk/agent"
	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/look"
	"agentdesk/gui/syntax"
	"agentdesk/gui/typeset"
)

const (
	columnWidth = 720 // at most
	pageMargin  = 20
	paneGutter  = 10 // for the scroll bar
	nearTop     = 8  // messages
)

// A View is the widget. Its methods and callbacks belong to the UI thread.
type View struct {
	widget.BaseWidget
	access.Annotation

	// OnNearTop asks for older messages. They do not move what is on screen.
	OnNearTop func()
	// LoadAll asks for all the older messages, for a search.
	LoadAll func()
	// OnLink is given a clicked link, if it is http, https or mailto.
	OnLink func(*url.URL)
	// FetchImage is called when the reader clicks an image's placeholder, and at no other time.
	FetchImage func(address string, done func(image.Image, error))
	// FindFile looks for a file that the text names. If it is there, it calls found later, on the UI thread.
	FindFile func(path string, found func())
	// OnFile is given a clicked place in such a file.
	OnFile func(agent.Location)
	// OnSave is given a code block that the reader wants as a file.
	OnSave func(agent.File)
	// OnTyped is given what is typed while the view has the focus.
	OnTyped func(rune)
	// OnScrolled is called after the reader has scrolled.
	OnScrolled func()
	// OnFindClosed is called when the reader closes the find bar.
	OnFindClosed func()

	pane    bool
	review  bool // a pane with a cursor
	laidOut fyne.Size
	scale   float32     // device pixels to one of Fyne's units
	extent  image.Point // the view's size in device pixels
	left    int         // of the column of text
	style   style

	conversation string
	places       map[string]*place
	place        *place
	content      content
	pictures     map[string]*picture
	files        map[string]*fileState
	askedAbove   bool // OnNearTop has been called for this first message

	setter      *typeset.Setter
	highlighter syntax.Highlighter
	sheets      map[blockID]*sheet
	frames      int
	frame       []placed // the blocks on screen, from the top
	overlays    []placed
	spare       int // room below the end of the text; negative while there is more

	activated image.Point
	// focusAfterClick is what had the focus when the action of a click returned, until Tapped.
	focusAfterClick fyne.Focusable
	copiedBy        string // the name of the button that last copied
	selection       selection
	pointer         pointer
	tip             tip // the one that shows
	cursor          cursor
	caret           caret
	finder          finder
	bar             scrollBar
	screen          screen
	ticker          ticker
}

// New returns a view for conversations: a centred column that follows the latest text.
func New() *View { return newView(false) }

// NewPane returns a view for dialogs and side panels. It uses its whole width, starts at
// the top, shortens nothing, and says when more lies below.
func NewPane() *View { return newView(true) }

func newView(pane bool) *View {
	v := &View{pane: pane, scale: 1, setter: typeset.Shared(), places: map[string]*place{}, sheets: map[blockID]*sheet{}}
	v.ExtendBaseWidget(v)
	v.bar = newScrollBar()
	v.switchTo("")
	return v
}

// Display shows a new snapshot of a conversation. Each conversation keeps its own place.
func (v *View) Display(conversation string, src Source) {
	if conversation != v.conversation {
		v.switchTo(conversation)
	}
	shifted := v.content.replace(src)
	v.askedAbove = v.askedAbove && !shifted
	v.relocate()
	v.finder.contentChanged(src.Len(), shifted)
	v.highlighter.Collect()
	v.update()
	v.ticker.displayed(v.content.growing())
}

func (v *View) switchTo(conversation string) {
	if v.places[conversation] == nil {
		v.places[conversation] = &place{following: !v.pane, folds: map[foldID]bool{}, choices: map[choiceID]choice{}, y: 1 << 20}
	}
	v.conversation, v.place = conversation, v.places[conversation]
	v.content = newContent(v.place, v.pane)
	v.selection, v.pointer, v.cursor.on, v.askedAbove = selection{}, pointer{}, false, false
	v.pictures, v.files = map[string]*picture{}, map[string]*fileState{}
	clear(v.sheets)
	if v.finder.searching() {
		v.finder.restart()
		v.finder.mayLoad = true
	}
}

// relocate finds the remembered positions again, after the messages have changed.
func (v *View) relocate() {
	if p := v.place; !v.content.resolve(&p.top) && p.top.length > 0 && v.content.len() > 0 {
		// The message that the reader was at has gone.
		p.following, p.y = !v.pane && (p.following || !p.held), 0
	}
	if s := &v.selection; s.active && (!v.content.resolve(&s.from) || !v.content.resolve(&s.to)) {
		*s = selection{}
	}
}

// ColumnFor returns the width of the text in a conversation view of the given width.
func (v *View) ColumnFor(width float32) float32 { return min(width-2*pageMargin, columnWidth) }

// HeightFor returns the height at which a view of the given width shows everything, or limit if that is less.
func (v *View) HeightFor(width, limit float32) float32 {
	v.restyle(fyne.NewSize(width, limit))
	height := v.marginTop() + v.marginBottom()
	for at, ok := (position{}), v.content.len() > 0; ok && height < v.extent.Y; at, ok = v.content.next(at) {
		height += v.sheet(at).height
	}
	needed := float32(math.Ceil(float64(float32(height+1) / v.scale)))
	v.restyle(v.Size())
	return min(needed, limit)
}

// restyle takes in the size, scale and theme.
func (v *View) restyle(size fyne.Size) {
	v.scale = kit.PixelScale(v)
	v.extent = image.Pt(int(size.Width*v.scale), int(size.Height*v.scale))
	s := style{Palette: look.Current(), unit: v.scale, pane: v.pane, fonts: v.style.fonts}
	if v.pane {
		v.left, s.width = 0, v.extent.X-v.device(paneGutter)
	} else {
		s.width = min(v.extent.X-2*v.device(pageMargin), s.px(columnWidth))
		v.left = (v.extent.X - s.width) / 2
	}
	if s != v.style {
		v.style = s
		clear(v.sheets)
	}
}

func (v *View) device(units float32) int { return int(math.Round(float64(units * v.scale))) }

func (v *View) canvas() fyne.Canvas { return kit.CanvasFor(v) }

// update brings the screen into line with the view's state.
func (v *View) update() {
	if v.style.width <= 0 || v.extent.Y <= 0 {
		return
	}
	v.arrange()
	for v.pollFonts() {
		v.arrange()
	}
	v.colourCode()
	v.tint()
	v.arrangeOverlays()
	v.placeScrollBar()
	v.present()
	v.sweep()
	v.keepTicking()
	if !v.askedAbove && v.OnNearTop != nil && len(v.frame) > 0 && v.frame[0].at.message < nearTop {
		v.askedAbove = true
		v.OnNearTop()
	}
}

// CreateRenderer implements fyne.Widget.
func (v *View) CreateRenderer() fyne.WidgetRenderer { return renderer{v} }

type renderer struct{ view *View }

// Layout is also called whenever the strips have changed, when there is nothing to do.
func (r renderer) Layout(size fyne.Size) {
	if size != r.view.laidOut {
		r.Refresh()
	}
}

// MinSize is asked before every frame, which makes it the only place to learn that the
// window has moved to a screen of another scale.
func (r renderer) MinSize() fyne.Size {
	if r.view.scale != kit.PixelScale(r.view) {
		r.Refresh()
	}
	return fyne.NewSize(120, 20)
}

func (r renderer) Refresh() {
	v := r.view
	resized := v.laidOut != v.Size()
	v.laidOut = v.Size()
	v.restyle(v.laidOut)
	v.finder.layout(v.laidOut)
	if resized {
		v.scrollBy(0)
	} else {
		v.update()
	}
}

func (r renderer) Objects() []fyne.CanvasObject { return r.view.screen.objects }

func (renderer) Destroy() {}
