package transcript

import (
	"image"

	"agentdesk/agent"
	"agentdesk/gui/icons"
)

// A Source is the list of messages that a View shows, given to it with View.Display. It is
// an immutable snapshot, and the view asks only for the messages near the screen.
type Source interface {
	Len() int
	// Key names message i, and stays the same when older messages are put in front.
	Key(i int) string
	// Items gives what message i consists of, top to bottom.
	Items(i int) []Item
}

// Items is a Source of one message.
type Items []Item

// Len implements Source.
func (Items) Len() int { return 1 }

// Key implements Source.
func (Items) Key(int) string { return "" }

// Items implements Source.
func (items Items) Items(int) []Item { return items }

// A Kind says how an Item is drawn.
type Kind int

// The kinds of Item.
const (
	Markdown Kind = iota // Text as Markdown
	Plain                // Text as it is, wrapped, in the colour of Tone
	Prompt               // Text as it is, in a bubble on the right
	Code                 // Text in a box, with Title as its label and Language's colours
	Diff                 // Text is a unified diff, drawn with line numbers; Title is its label
	Fold                 // one line (Icon, Title, Subject, Note, Marks) that opens to show Children
	Notice               // a banner in Tone: Title, Text, Subject, and Actions as buttons; with no text, only those
	File                 // Image, or without one a card with Title and Note
	Output               // Text is what a program wrote for a terminal, for a Boxed fold
	Card                 // an outlined row: Title, Marks and Actions as buttons, above Note
	Gap                  // a line between two Diffs of a box: its first Action on the left, and any second on the right
	Comment              // Title above Note, under a Diff; a click runs its Action
	// A Group stands for its Children, and shows nothing itself. For as long as snapshots give it the
	// same slice, a frame costs nothing for them.
	Group
)

// A Tone colours a mark, a banner or plain text.
type Tone int

// The tones.
const (
	Normal Tone = iota
	Muted
	Busy
	Good
	Bad
	Waiting
)

// An Item is one piece of a message. Text may grow between snapshots; an item whose
// Text only grew costs no more than the new text.
type Item struct {
	Key  string // unique within its message, and stable
	Kind Kind
	Tone Tone
	Text string

	Title    string
	Subject  string // a path or a command, drawn as code after Title
	Note     string // drawn muted at the end of a Fold's line, or under a Prompt
	Language string
	Image    image.Image // of a File
	Enlarge  func()      // is called for a click on Image
	Right    bool        // puts a File on the side of the prompts

	Icon  icons.Icon // leads a Fold's line, in Tone; an arrow when empty
	Tip   string     // says what Icon means
	Marks []Mark     // end a Fold's line
	// Boxed draws an open Fold as a box around its Children, which are Output, Diff or folds of those.
	// Its head shows Subject without Title, and a click on that opens Place, if the file exists.
	Boxed bool
	Place agent.Location
	// Framed keeps a Boxed fold's head a box while it is closed. It shows Subject, Note, Title in Tone, and Actions as buttons.
	Framed bool
	// OnLine is given the numbers of a Diff's line when those are clicked. A side that lacks the line has 0.
	OnLine func(old, current int)

	Lines struct{ Added, Removed int } // counted after a Notice's Subject

	Growing  bool // more Text may come, so unfinished Markdown is closed for display
	Open     bool // whether a Fold is open, until the reader chooses
	Children []Item
	Actions  []Action // buttons of a Notice, or small links under any other kind
}

// A Mark is a few words or an icon at the end of a line.
type Mark struct {
	Text string
	Icon icons.Icon
	Tone Tone
	Tip  string
}

// An Action is a button in the transcript.
type Action struct {
	Label   string
	Icon    icons.Icon // of a small link; Label is then its tooltip
	Primary bool
	Repeats bool   // a double click counts twice
	Copies  bool   // it copies its message, and has no Do
	Do      func() // nil for one that is only a label
}

// Ungrouped returns items with each Group replaced by what it stands for.
func Ungrouped(items []Item) (flat []Item) {
	for _, item := range items {
		if item.Kind == Group {
			flat = append(flat, Ungrouped(item.Children)...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}
