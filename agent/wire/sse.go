package wire

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/r3labs/sse/v2"

	"agentdesk/agent"
)

// An Event is one server-sent event.
type Event struct {
	Name string // empty unless the server named it
	Data []byte // valid until the next call of Next
}

// Events reads server-sent events, at a cost that is linear in their size.
type Events struct {
	body   io.Closer
	blocks *sse.EventStreamReader
	data   []byte
	begun  bool
}

// NewEvents reads from body, and takes over closing it.
func NewEvents(body io.ReadCloser) *Events {
	text := bufio.NewReaderSize(body, 16<<10)
	return &Events{body: body, blocks: sse.NewEventStreamReader(&wholeEvents{text: text}, agent.MaxFrame+len("\n\n"))}
}

// Close closes the stream.
func (e *Events) Close() error { return e.body.Close() }

// Next returns the next event that has data, or io.EOF at a clean end. An event that
// the end cuts short is never returned.
func (e *Events) Next() (Event, error) {
	for {
		block, err := e.blocks.ReadEvent()
		if err != nil {
			return Event{}, err
		}
		if !e.begun {
			e.begun, block = true, bytes.TrimPrefix(block, []byte("\ufeff"))
		}
		if !utf8.Valid(block) {
			block = bytes.ToValidUTF8(block, []byte("\ufffd"))
		}
		var name string
		e.data = e.data[:0]
		for line := range bytes.SplitSeq(block, []byte("\n")) {
			field, value, _ := bytes.Cut(line, []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch string(field) {
			case "data":
				e.data = append(append(e.data, value...), '\n')
			case "event":
				name = string(value)
			}
		}
		if len(e.data) > 0 {
			return Event{Name: name, Data: e.data[:len(e.data)-1]}, nil
		}
	}
}

// wholeEvents releases one complete event at a time, with LF line ends. Fed directly, the
// library's reader returns half an event as if it were whole, misreads mixed line ends and
// rescans all that it holds after every read.
type wholeEvents struct {
	text    *bufio.Reader
	event   bytes.Buffer // what is left to release
	afterCR bool
}

func (w *wholeEvents) Read(p []byte) (int, error) {
	if w.event.Len() == 0 {
		if err := w.gather(); err != nil {
			return 0, err
		}
	}
	return w.event.Read(p)
}

func (w *wholeEvents) gather() error {
	for {
		start := w.event.Len()
		if err := w.copyLine(); err != nil {
			w.event.Reset()
			return err
		}
		blank := w.event.Len() == start
		if w.event.Len() > 0 {
			w.event.WriteByte('\n')
			if blank {
				return nil
			}
		}
	}
}

// copyLine adds the next line to the event, without its end. It does not wait for the LF
// that may follow a CR.
func (w *wholeEvents) copyLine() error {
	for {
		if _, err := w.text.Peek(1); err != nil {
			return err
		}
		chunk, _ := w.text.Peek(w.text.Buffered())
		pairedLF := w.afterCR && chunk[0] == '\n'
		w.afterCR = false
		if pairedLF {
			_, _ = w.text.Discard(1)
			continue
		}
		end := lineEnd(chunk)
		ended := end >= 0
		if ended {
			w.afterCR, chunk = chunk[end] == '\r', chunk[:end]
		}
		if len(chunk) > 0 && w.event.Len()+len(chunk) > agent.MaxFrame {
			return tooLarge("an event")
		}
		w.event.Write(chunk)
		if ended {
			_, err := w.text.Discard(end + 1)
			return err
		}
		_, _ = w.text.Discard(len(chunk))
	}
}

// lineEnd is the index of the first CR or LF, or -1. It is several times as fast as bytes.IndexAny.
func lineEnd(text []byte) int {
	end := bytes.IndexByte(text, '\n')
	if end >= 0 {
		text = text[:end]
	}
	if cr := bytes.IndexByte(text, '\r'); cr >= 0 {
		return cr
	}
	return end
}
