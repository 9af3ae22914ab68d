package gui

import (
	"errors"
	"path/filepath"
	"reflect"
	"time"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/garbage"
	"agentdesk/gui/access"
	"agentdesk/gui/chat"
	"agentdesk/gui/commands"
	"agentdesk/gui/composer"
	"agentdesk/gui/files"
	"agentdesk/gui/kit"
	"agentdesk/gui/opengl"
	"agentdesk/gui/pump"
	"agentdesk/gui/requests"
	"agentdesk/gui/review"
	"agentdesk/gui/runs"
	settingsdialog "agentdesk/gui/settings"
	"agentdesk/gui/sidebar"
	"agentdesk/storage/settings"
)

const (
	appName                 = "AgentDesk"
	leastWidth, leastHeight = 640, 480
	roomForSidebar          = 860 // the least width at which it shows unasked
)

// A window joins the views to each other and to the controller. It belongs to the UI thread.
type window struct {
	kit.Panel
	app        fyne.App
	display    *display
	native     fyne.Window
	controller *controller.Controller
	pump       *pump.Pump
	options    Options
	settings   settings.Settings
	outbox     *composer.Outbox
	// unstarted and unopened say that openFirst, or opening a conversation, has failed. triedAt is the
	// overview's version at the last retry.
	unstarted, unopened bool
	triedAt             int

	sidebar       *sidebar.Sidebar
	side          kit.Side
	chat          *chat.Pane
	runs          *runs.View
	review        *review.View
	trouble       *banner
	toast         *toast
	tooltip       *kit.Tooltip
	reader        *access.Publisher
	announcements announcements

	requests          *requests.Presenter
	dialog            *settingsdialog.Dialog
	files             *files.Chooser
	menuBar           *commands.MenuBar // nil except on macOS
	quitting          *kit.Modal
	listening, inTray bool
	clock             *time.Timer // moves the times in the sidebar and the Runs view on
}

func newWindow(app fyne.App, p *pump.Pump, o Options) *window {
	saved, mistake := o.Settings.File.Load()
	arranged := loadArrangement(o.Paths)
	w := &window{app: app, controller: o.Controller, pump: p, options: o, settings: saved,
		outbox: &composer.Outbox{Path: filepath.Join(o.Paths.State, "unstored.json"), Log: o.Settings.Log}}
	mistake = errors.Join(mistake, w.outbox.Read())
	w.openFirst() // the host works on that while the display is connected
	w.display = installDisplay(app, zoomOf(saved))
	w.showTheme()
	w.native = nativeWindow(app, o.Paths)
	w.reader = access.NewPublisher(w.native.Canvas(), p, appName)
	w.files = files.New(w.native, p)
	w.tooltip = kit.NewTooltip()
	w.toast, w.trouble = newToast(p), newBanner(mistake, w.stopOlder, w.Refresh)
	w.clock = time.AfterFunc(time.Hour, func() { p.Post(w.draw) })
	w.clock.Stop()
	w.buildViews()
	w.buildDialogs()
	w.bindKeys()

	w.side.Closed, w.chat.Activity.Closed = arranged.SidebarClosed, arranged.ActivityClosed
	w.runs.Hidden, w.Least = true, leastSize(w.display.zoom)
	w.Init(w, w.arrange, w.sidebar, w.chat, w.runs, w.review, w.trouble, w.toast, w.tooltip)
	w.native.SetPadded(false)
	w.native.SetContent(w)
	w.native.Resize(scaled(fyne.NewSize(arranged.Width, arranged.Height), 1/w.display.zoom).Max(w.Least))
	w.native.SetMaster()
	w.native.SetCloseIntercept(w.closed)
	w.native.SetOnDropped(w.dropped)
	w.offerTray()
	w.open("")
	const settle = time.Second
	shrink := time.AfterFunc(settle, func() {
		garbage.Return()
		opengl.ReturnMemory()
	})
	p.Frames(w.controller.Changed(), func() time.Duration {
		shrink.Reset(settle)
		w.draw()
		switch {
		case !w.chat.Visible():
			return pump.Glancing
		case w.chat.TooFastToRead():
			return pump.Skimming
		}
		return pump.Reading
	})
	return w
}

func (w *window) buildViews() {
	w.review = w.newReview()
	c, showRequest := w.controller, func(key string) { w.requests.Review(key) }
	w.sidebar = sidebar.New(sidebar.Options{
		NewChat: w.newChat, NewChatKeys: newChatKeys()[0].String(), Runs: w.showRuns, Settings: w.openSettings, Open: w.open,
		NewChatIn: w.startIn, Menu: w.showRowMenu, More: c.ListMore, ListWhole: c.ListWhole,
		Archive: w.toggleArchive, Search: w.search, OpenHit: w.openHit,
	})
	w.chat = chat.New(chat.Options{
		Canvas: w.native.Canvas(), Controller: c, Pump: w.pump, Files: w.files, Outbox: w.outbox,
		Launcher: w.options.Settings.Launcher, Named: w.options.Agent, Settings: func() settings.Settings { return w.settings },
		Notify: w.notify, Report: w.report, ReportOr: w.reportOr, Typing: func() { w.requests.NoteTyping() }, Review: showRequest,
		ShowSidebar: w.toggleSidebar, ShowMenus: w.showMenus, Start: w.start, UseAgent: w.useAgent,
		AddAgent: func() { w.dialog.AddAgent() }, EditAgent: w.editAgent, Open: w.open,
		NewChat: w.newChat, Export: w.exportAs, SettingsChanged: w.apply,
		ShowChanges: w.showChanges, Rewind: w.review.Rewind, UndoRewind: w.review.Undo,
		SetUpVoice: func() { w.dialog.OpenVoice() },
		Listening: func(on bool) {
			w.listening = on
			w.showTitle()
		},
	})
	w.runs = runs.New(runs.Options{
		Live: func(id string) *agent.Message { return c.View(id).Live }, Watch: c.Watch,
		ShowSidebar: w.toggleSidebar, Open: w.open, Review: showRequest,
		Stop: func(run agent.Run) { w.stop([]controller.Run{{Run: run}}, w.report) }, StopAll: w.stopAll,
	})
}

func (w *window) buildDialogs() {
	w.requests = requests.New(requests.Options{
		Window: w.native, Controller: w.controller, Pump: w.pump, Notify: w.notify, Closed: w.chat.Focus, InFront: w.cameToFront,
		Dock: w.chat.Dock,
		Selection: func(conversation string) string {
			if conversation != w.onScreen() {
				return ""
			}
			return w.chat.Transcript.Selection()
		},
		Typed: w.typedRune,
		Key: func(key *fyne.KeyEvent) {
			if w.chat.Visible() {
				w.chat.TypedKey(key)
			}
		},
	})
	w.dialog = settingsdialog.New(settingsdialog.Options{Window: w.native, Editor: w.options.Settings, Pump: w.pump, Changed: w.apply, Added: w.chat.SwitchAgent})
}

func (w *window) arrange(size fyne.Size) {
	var left float32
	narrow := size.Width < roomForSidebar
	kit.SetVisible(w.sidebar, w.side.Fit(narrow))
	if w.sidebar.Visible() {
		left = sidebar.Width
		kit.Place(w.sidebar, 0, 0, left, size.Height)
	}
	width := size.Width - left
	top := w.trouble.heightFor(width)
	kit.Place(w.trouble, left, 0, width, top)
	kit.Place(w.chat, left, top, width, size.Height-top)
	kit.Place(w.runs, left, top, width, size.Height-top)
	kit.Place(w.review, left, top, width, size.Height-top)
	w.placeToast()
	w.showLeads(w.controller.Overview())
	kit.RecoverFocus(w.native.Canvas())
}

// Tooltip implements kit.TooltipHolder.
func (w *window) Tooltip() *kit.Tooltip { return w.tooltip }

func (w *window) showLeads(o controller.Overview) {
	needed := !w.side.Shown() || w.Size().Width < roomForSidebar
	w.chat.Header.SetLead(needed, len(o.Waiting) > 0)
	w.review.Header.SetLead(needed, len(o.Waiting) > 0)
	w.runs.Header.SetLead(needed, false)
}

func (w *window) arrangement() arrangement {
	size := scaled(w.Size(), w.display.zoom)
	return arrangement{size.Width, size.Height, w.side.Closed, w.chat.Activity.Closed}
}

// onScreen is the conversation in sight, or "" in the Runs view and in a review.
func (w *window) onScreen() string {
	if w.chat.Visible() {
		return w.chat.ID()
	}
	return ""
}

// draw is one frame. It reads memory only, and each view repaints only what has changed.
func (w *window) draw() {
	o := w.controller.Overview()
	shown, tick := w.chat.ID(), time.Minute
	switch {
	case w.chat.Visible():
		w.chat.Update(o)
	case w.review.Visible():
		w.review.Update()
	default:
		w.runs.Update(o, w.settings.Budget.Run, time.Now())
		shown, tick = "", time.Second
	}
	w.clock.Reset(tick)
	w.sidebar.Update(o, sidebar.Showing{Conversation: shown, Project: w.chat.Project(), Starting: w.chat.Visible() && w.chat.Starting()})
	w.showLeads(o)
	w.trouble.set(o)
	w.placeToast()
	w.retryOpening(o)
	w.requests.Update(o, w.onScreen())
	w.announce(o)
	kit.RecoverFocus(w.native.Canvas())
	w.showTitle()
	if w.menuBar != nil {
		w.menuBar.Update()
	}
}

func (w *window) showTitle() {
	title := w.requests.Title(appName)
	if w.listening {
		title = "● Microphone on – " + title
	}
	if title != w.native.Title() {
		w.native.SetTitle(title)
	}
}

func (w *window) openSettings() {
	w.chat.Focus() // which the dialog gives back
	w.dialog.Open()
}

// apply takes in settings that were saved.
func (w *window) apply(s settings.Settings) {
	before := w.settings
	w.settings = s
	if s.Theme != before.Theme {
		w.showTheme()
	}
	w.showZoom()
	if !reflect.DeepEqual(s.Voice, before.Voice) {
		w.chat.EndVoice()
	}
	w.offerTray()
	w.chat.Reload(w.loaded)
}

func (w *window) notify(text string) { w.toast.show(text, kit.Normal) }

// report shows an error, if there is one.
func (w *window) report(err error) {
	if err != nil {
		w.toast.show(kit.Sentence(err), kit.Bad)
	}
}

// failed is report, and says whether there was an error.
func (w *window) failed(err error) bool {
	w.report(err)
	return err != nil
}

func (w *window) reportOr(success string) func(error) {
	return func(err error) {
		if !w.failed(err) {
			w.notify(success)
		}
	}
}

// placeToast puts it under the header. The start screen has its heading there, and room in the header.
func (w *window) placeToast() {
	at, size := w.chat.Position(), w.chat.Size()
	top := float32(kit.HeaderHeight + 12)
	if w.chat.Visible() && w.chat.Starting() {
		top = 4
	}
	kit.Place(w.toast, at.X, at.Y+top, size.Width, size.Height)
}
