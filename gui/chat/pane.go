// Package chat is the view of one conversation: its header, transcript, composer and Activity panel.
package chat

import (
	"context"
	"errors"
	"image"
	"net/url"

	"fyne.io/fyne/v2"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/link"
	"agentdesk/agent/markdown"
	"agentdesk/gui/composer"
	"agentdesk/gui/files"
	"agentdesk/gui/icons"
	"agentdesk/gui/kit"
	"agentdesk/gui/models"
	"agentdesk/gui/pump"
	"agentdesk/gui/review"
	"agentdesk/gui/transcript"
	"agentdesk/gui/turns"
	"agentdesk/storage/settings"
)

// roomForActivity is the least width at which the Activity panel shows unasked.
const roomForActivity = 900

// Options tie a Pane to its window.
type Options struct {
	Canvas     fyne.Canvas
	Controller *controller.Controller
	Pump       *pump.Pump
	Files      *files.Chooser
	Outbox     *composer.Outbox
	Launcher   *settings.Launcher
	Settings   func() settings.Settings
	// Named is the agent that the command line named, if any.
	Named string

	Notify func(string)
	Report func(error) // is also given nil
	// ReportOr gives a function that reports an error, or else notifies.
	ReportOr func(success string) func(error)
	Typing   func()
	Review   func(key string)

	ShowSidebar func()
	ShowMenus   func()
	// Start opens a new conversation. It makes up the id, and picks an agent if none is named.
	Start func(controller.Create)
	// UseAgent saves an agent that was found, and switches to it.
	UseAgent func(agent.Profile)
	AddAgent func()
	// EditAgent opens the settings of an agent, saved or not.
	EditAgent func(agentName string)
	// Open shows another conversation.
	Open    func(id string)
	NewChat func()
	// Export saves the conversation on screen, in a format as controller.Export names it.
	Export func(format string) error
	// SettingsChanged is given settings that the pane has saved.
	SettingsChanged func(settings.Settings)
	// ShowChanges opens a review, as review.View.Open does. Rewind is given a turn, or 0 for the last.
	ShowChanges func(scope int, path string)
	Rewind      func(turn int)
	UndoRewind  func()
	// SetUpVoice opens those settings.
	SetUpVoice func()
	// Listening is told whether the microphone is open.
	Listening func(bool)
}

// A Pane belongs to the UI thread.
type Pane struct {
	kit.Panel
	Header     *kit.Header
	Transcript *transcript.View
	Drafts     composer.Drafts
	// Activity says whether that panel shows. Refresh the pane after changing it.
	Activity kit.Side

	options     Options
	composer    *composer.Composer
	dock        *fyne.Container // holds a request in the composer's place
	shield      *shield
	activity    *activity
	heading     *startHeading
	suggestions *suggestions
	gone        goneNotice
	more, panel *kit.IconButton
	changes     *kit.Chip
	mapper      turns.Mapper
	voice       *voiceBar
	models      *models.Picker
	attached    map[string][]*attachment // by conversation
	thumbnails  map[string]image.Image   // by blob; nil while one is made, and for what is no picture

	assist       assist
	pasting      int  // how many reads of the clipboard are under way
	sendOnceRead bool // the user sent while a file was read or before the first Open, and has not typed since
	sendsNow     bool // that prompt is not to wait for a run

	id       string
	view     controller.View
	grown    int // by how many bytes the last Update lengthened the live answer's text
	loaded   bool
	sent     bool // a prompt has left since Open, though the view may not know yet
	starting bool // it shows the start screen
	inquiry  *inquiry
	programs *[]agent.Profile // the agents on the PATH; nil until they were looked for
}

// New returns a pane that shows nothing until Open.
func New(options Options) *Pane {
	p := &Pane{options: options, Transcript: transcript.New(), inquiry: &inquiry{},
		attached: map[string][]*attachment{}, thumbnails: map[string]image.Image{},
		assist: assist{files: &projectFiles{}, commands: &listedCommands{}}}
	p.voice = newVoiceBar(p)
	p.models = models.NewPicker(options.Controller, options.Pump)
	p.more = kit.NewIconButton(icons.Ellipsis, "Menus", options.ShowMenus)
	p.panel = kit.NewIconButton(icons.Panel, "Show or hide Activity", p.ToggleActivity)
	p.changes = kit.NewChip("", "Changes", func() { options.ShowChanges(review.AllTurns, "") })
	p.changes.Hidden = true
	p.Header = kit.NewHeader(options.ShowSidebar, p.more, p.panel, p.changes)
	p.composer = composer.New(composer.Options{
		Send: p.send, Stop: p.Stop, Typing: options.Typing, Resized: p.Refresh, Changed: p.typed, Replaced: p.assist.mentions.replaced,
		Pasted: p.assist.mentions.pasted,
		Attach: p.chooseAttachment, ShowContext: p.ToggleActivity,
		Talk: func() {
			p.voice.toggle()
			p.Focus()
		},
		Scroll: func(key fyne.KeyName) { p.Transcript.ScrollKey(key) }, Copy: p.Transcript.Copy,
		EnterSends: func() bool { return !options.Settings().CtrlEnterSends },
		Earlier:    p.earlierPrompts, PasteFiles: p.pasteFiles, Project: p.project, Commands: p.offeredCommands, Completing: p.completing,
	})
	p.assist.mentions = mentionList{pane: p, text: p.composer.Text, show: p.composer.SetMentions, warn: options.Notify}
	p.Drafts = composer.Drafts{Page: p.composer, Controller: options.Controller, Pump: options.Pump, Outbox: options.Outbox, Report: options.Report}
	p.activity = newActivity(p.Transcript.Reveal, func(path string) { options.ShowChanges(review.AllTurns, path) }, p.ToggleActivity)
	p.heading, p.suggestions, p.gone = newStartHeading(p.chooseProject, p.chooseAgent, p.choosePlace), newSuggestions(p), newGoneNotice(p.locateFolder)
	p.dock, p.shield = kit.Either(), newShield()
	p.dock.Hidden = true
	p.wireTranscript()
	p.Init(p, p.arrange, p.Header, p.Transcript, p.heading, p.gone.Box, p.voice, p.composer, p.shield, p.dock, p.suggestions.scroll, p.activity, p.composer.List())
	return p
}

func (p *Pane) wireTranscript() {
	c, t := p.options.Controller, p.Transcript
	p.mapper.Actions = turns.Actions{
		Retry: func(id string) {
			t.ScrollToEnd()
			p.do(controller.Retry{Conversation: id, Run: agent.NewID()})
		},
		SendNow: func(id, run string) { p.do(controller.SendQueued{Conversation: id, Run: run, Now: true}) },
		Remove:  func(id, run string) { p.do(controller.Unqueue{Conversation: id, Run: run}) },
		Review:  p.options.Review, AddAgent: p.options.AddAgent, Mend: p.options.EditAgent, LogIn: p.logIn,
		Edit: p.edit, Regenerate: p.regenerate, ShowVersion: p.showVersion, Continue: p.continueWith, GoOn: p.goOn,
		ShowChanges: func(turn int) { p.options.ShowChanges(turn, "") }, Rewind: p.options.Rewind, UndoRewind: p.options.UndoRewind,
		ShowWhole: p.showWhole, Resend: p.resend, Use: p.use, Open: p.openLink, Save: p.save, Enlarge: p.openPicture, Thumbnail: p.thumbnail,
	}
	t.OnNearTop, t.OnFindClosed = p.loadOlder, p.Focus
	t.LoadAll = func() {
		if id := p.id; p.view.Older {
			p.options.Pump.Go(func(ctx context.Context) error { return c.LoadAll(ctx, id) }, p.options.Report)
		}
	}
	t.OnLink = func(link *url.URL) { p.openLink(link.String()) }
	t.FetchImage = func(address string, done func(image.Image, error)) {
		var picture image.Image
		p.options.Pump.Go(func(ctx context.Context) (err error) {
			picture, err = fetchImage(ctx, address)
			return err
		}, func(err error) { done(picture, err) })
	}
	t.FindFile, t.OnFile, t.OnSave = p.findFile, p.openInEditor, p.save
	t.OnTyped = p.TypedRune
}

func (p *Pane) openLink(address string) {
	link, openable := markdown.Openable(address)
	if !openable {
		p.options.Report(errors.New("only http, https and mailto links are opened"))
		return
	}
	app := fyne.CurrentApp()
	p.options.Pump.Go(func(context.Context) error { return app.OpenURL(link) }, p.options.Report)
}

func (p *Pane) showWhole(m *agent.Message) {
	p.do(controller.ShowWhole{Conversation: p.id, Message: m.ID})
}

func (p *Pane) do(command controller.Command) {
	p.options.Pump.Send(p.options.Controller, command, p.options.Report)
}

// failed reports an error, and says whether there was one.
func (p *Pane) failed(err error) bool {
	p.options.Report(err)
	return err != nil
}

func (p *Pane) arrange(size fyne.Size) {
	width := size.Width
	kit.SetVisible(p.activity, p.Activity.Fit(size.Width < roomForActivity) && !p.starting)
	if p.activity.Visible() {
		width -= activityWidth
		kit.Place(p.activity, width, 0, activityWidth, size.Height)
	}
	for _, o := range []fyne.CanvasObject{p.heading, p.suggestions.scroll} {
		kit.SetVisible(o, p.starting)
	}
	kit.SetVisible(p.Transcript, !p.starting)
	kit.Place(p.Header, 0, 0, width, kit.HeaderHeight)

	const below, above, gap = 16, 8, 6 // the composer
	column := p.Transcript.ColumnFor(width)
	if p.starting {
		column = min(column, startWidth)
	}
	left := float32(int((width - column) / 2))
	stack := []fyne.CanvasObject{p.gone.Box, p.voice, p.composer, p.dock}
	heights := []float32{kit.HeightFor(p.gone.Box, column), voiceBarHeight, min(p.composer.HeightFor(column), size.Height/2), p.dockHeight(column, size.Height)}
	top := size.Height - below + gap
	for i, o := range stack {
		if o.Visible() {
			top -= heights[i] + gap
		}
	}
	kit.Place(p.Transcript, 0, kit.HeaderHeight, width, top-above-kit.HeaderHeight)
	if p.starting {
		top = min(top, max(float32(int(size.Height*0.23)), kit.HeaderHeight+startHeadingHeight))
		kit.Place(p.heading, left, top-startHeadingHeight, column, startHeadingHeight)
	}
	for i, o := range stack {
		if o.Visible() {
			kit.Place(o, left, top, column, heights[i])
			top += heights[i] + gap
		}
	}
	kit.Place(p.shield, left, p.composer.Position().Y, column, p.composer.Size().Height)
	kit.Place(p.suggestions.scroll, left, top+below, column, max(size.Height-top-2*below, 0))
	p.composer.PlaceList(size)
}

// ID is the conversation that was last opened.
func (p *Pane) ID() string { return p.id }

// MenuButton is where the menus open.
func (p *Pane) MenuButton() fyne.CanvasObject { return p.more }

// Conversation is what is known of it so far.
func (p *Pane) Conversation() agent.Conversation { return p.view.Conversation }

// Open switches to a conversation. Keys go to its draft at once; loaded is called when it is
// ready to be shown, unless another was opened meanwhile.
func (p *Pane) Open(id string, loaded func(error)) {
	c := p.options.Controller
	sentEarly := p.id == "" && p.sendOnceRead
	p.id, p.loaded, p.sent, p.sendOnceRead = id, c.View(id).Conversation.ID != "", false, false
	p.inquiry.abandon()
	p.inquiry = &inquiry{}
	p.EndVoice()
	clear(p.thumbnails)
	p.Drafts.Open(id)
	p.resetAssist()
	p.showAttachments()
	p.Reload(loaded)
	if sentEarly {
		p.composer.Submit()
	}
}

// Reload reads the conversation, and what its agent can do, again.
func (p *Pane) Reload(loaded func(error)) {
	id := p.id
	if id == "" {
		return
	}
	p.Drafts.Read()
	p.options.Controller.Load(id, func(err error) {
		p.options.Pump.Post(func() {
			if id != p.id {
				return
			}
			p.loaded = err == nil
			if err != nil {
				p.showFailure(err)
			}
			loaded(err)
		})
	})
	p.options.Controller.Start(controller.Visit{Conversation: id}, func(link.Nothing, error) {}) // Load says what is wrong
}

// showFailure takes the conversation before off the screen, since keys no longer go to it.
func (p *Pane) showFailure(err error) {
	p.view = controller.View{}
	p.gone.set(p.view)
	p.starting = false
	p.Refresh()
	p.Header.Set("", "")
	p.Transcript.Display(p.id, transcript.Items{{Kind: transcript.Notice, Tone: transcript.Bad, Title: "This conversation cannot be opened", Text: err.Error()}})
}

// Update shows the conversation as it is now. Until it has loaded, the one before stays, without a flash of nothing.
func (p *Pane) Update(o controller.Overview) {
	view := p.options.Controller.View(p.id)
	if !p.loaded || view.Conversation.ID == "" {
		return
	}
	paged := view.Conversation.Place.Before != p.view.Conversation.Place.Before && view.Conversation.ID == p.view.Conversation.ID
	took := p.takes()
	p.grown = textAdded(p.view.Live, view.Live)
	p.view = view
	if p.takes() != took {
		p.showAttachments()
	}
	p.listWhatIsDue()
	if paged && len(view.Messages) < fewMessages { // the reader cannot scroll up to ask
		p.loadOlder()
	}
	p.voice.follow(view)
	source := p.mapper.Source(view, p.undocked(o.Waiting))
	p.Transcript.Display(p.id, source)
	starting := source.Len() == 0 && !p.Begun()
	moved := p.gone.set(view) || starting != p.starting
	p.starting = starting
	p.showHeader()
	p.showChanges()
	p.composer.Set(p.composerState())
	if moved {
		p.Refresh()
	}
	if starting {
		p.heading.set(view)
		p.suggestions.update()
	}
	p.warmUp() // for what was typed before the conversation had loaded
	p.activity.update(view, o.Today, p.options.Settings().Budget)
}

func (p *Pane) redraw() { p.Update(p.options.Controller.Overview()) }

// Starting reports whether the pane shows the start screen.
func (p *Pane) Starting() bool { return p.starting }

// Project is that of the conversation, if it has one.
func (p *Pane) Project() string { return p.view.Checkout.Project }

func (p *Pane) running() bool { return p.view.Live != nil && p.view.Live.State == agent.Running }

// Begun reports whether anything was sent in the conversation.
func (p *Pane) Begun() bool {
	v := &p.view
	return p.sent || v.Conversation.State != "" || len(v.Messages)+len(v.Sending)+len(v.Queued) > 0 || v.Live != nil
}

// Blank reports whether the conversation is as good as a new one.
func (p *Pane) Blank() bool {
	return p.loaded && !p.Begun() && p.view.Conversation.Title == "" && p.composer.Empty()
}

// ToggleActivity shows or hides the Activity panel.
func (p *Pane) ToggleActivity() {
	p.Activity.Toggle()
	p.Refresh()
	p.Focus()
}
