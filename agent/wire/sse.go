package wire

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"agentdesk/agent"
)

// An Event is one server-sent event.
type Event struct {
	Name string // empty unless the server named it
	Data []byte // valid until the next call of Next
}

// Events reads server-sent events, at a cost that is linear in their size.
type Events struct {
	body    io.Closer
	text    *bufio.Reader
	event   bytes.Buffer // the lines of the one that is being read, each with LF as its end
	data    []byte
	begun   bool
	afterCR bool
}

// NewEvents reads from body, and takes over closing it.
func NewEvents(body io.ReadCloser) *Events {
	return &Events{body: body, text: bufio.NewReaderSize(body, 16<<10)}
}

// Close closes the stream.
func (e *Events) Close() error { return e.body.Close() }

// Next returns the next event that has data, or io.EOF at a clean end. An event that
// the end cuts short is never returned.
func (e *Events) Next() (Event, error) {
	for {
		lines, err := e.readEvent()
		if err != nil {
			return Event{}, err
		}
		var name string
		e.data = e.data[:0]
		for line := range bytes.SplitSeq(lines, []byte("\n")) {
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

// readEvent returns the lines up to the next blank one, as valid UTF-8.
func (e *Events) readEvent() ([]byte, error) {
	e.event.Reset()
	for {
		start := e.event.Len()
		if err := e.copyLine(); err != nil {
			return nil, err
		}
		if e.event.Len() == start {
			break
		}
		e.event.WriteByte('\n')
	}
	lines := e.event.Bytes()
	if !e.begun {
		e.begun, lines = true, bytes.TrimPrefix(lines, []byte("\ufeff"))
	}
	if !utf8.Valid(lines) {
		lines = bytes.ToValidUTF8(lines, []byte("\ufffd"))
	}
	return lines, nil
}

// copyLine adds the next line to the event, without its end. It does not wait for the LF
// that may follow a CR.
func (e *Events) copyLine() error {
	for {
		if _, err := e.text.Peek(1); err != nil {
			return err
		}
		chunk, _ := e.text.Peek(e.text.Buffered())
		pairedLF := e.afterCR && chunk[0] == '\n'
		e.afterCR = false
		if pairedLF {
			_, _ = e.text.Discard(1)
			continue
		}
		end := lineEnd(chunk)
		ended := end >= 0
		if ended {
			e.afterCR, chunk = chunk[end] == '\r', chunk[:end]
		}
		if len(chunk) > 0 && e.event.Len()+len(chunk) > agent.MaxFrame {
			return tooLarge("an event")
		}
		e.event.Write(chunk)
		if ended {
			_, err := e.text.Discard(end + 1)
			return err
		}
		_, _ = e.text.Discard(len(chunk))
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
