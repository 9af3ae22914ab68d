package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"slices"

	"agentdesk/agent"
)

// An RPCScanner finds the JSON-RPC messages in a program's output, in linear time. Programs print
// banners, progress and terminal escapes there too, often with no line end. A message is a JSON
// object on one line that has the member "jsonrpc" and is no part of another object.
//
// Junk may hold a stray quote, so nothing says which quotes open a string. But all the braces that
// give an object its structure come after an even number of quotes, or all after an odd number. So
// the scanner matches braces on two stacks, one for each parity.
type RPCScanner struct {
	in  *bufio.Reader
	log *slog.Logger
	err error

	buf     []byte // from the oldest brace that is open
	open    [2][]span
	parity  int
	escaped bool
	midLine bool
	last    byte   // the last that was not white space
	nested  []span // messages, unless an object that is still open turns out to hold them
	found   [][]byte
	junk    int // bytes on this line
}

// A span is the place of an object in the buffer.
type span struct {
	start, end int32
	isRPC      bool // it has the member "jsonrpc"
	isValue    bool // it stands where an enclosing object could have a value
}

// NewRPCScanner reads from r, and logs how much it skips.
func NewRPCScanner(r io.Reader, log *slog.Logger) *RPCScanner {
	return &RPCScanner{in: bufio.NewReaderSize(r, readBuffer), log: log}
}

// Next returns a message as soon as it is complete. The data is valid until the next call. The
// error is the reader's, or bufio.ErrTooLong for a message above agent.MaxFrame.
func (s *RPCScanner) Next() ([]byte, error) {
	for len(s.found) == 0 {
		if s.err != nil {
			return nil, s.err
		}
		if message := s.takeCleanLine(); message != nil {
			return message, nil
		}
		s.takePlainRun()
		c, err := s.in.ReadByte()
		s.midLine = c != '\n'
		switch {
		case err != nil || c == '\n':
			s.err = err
			s.endLine()
		case len(s.buf) >= agent.MaxFrame:
			s.err = bufio.ErrTooLong
		default:
			s.scan(c)
		}
	}
	message := s.found[0]
	s.found = s.found[1:]
	return message, nil
}

// takeCleanLine is a quick way for the usual case: a line that has arrived whole and is one message.
func (s *RPCScanner) takeCleanLine() []byte {
	if s.midLine {
		return nil
	}
	buffered, _ := s.in.Peek(s.in.Buffered()) // which cannot fail
	line, _, whole := bytes.Cut(buffered, []byte("\n"))
	if !whole || !bytes.HasPrefix(line, []byte(`{"jsonrpc"`)) || !json.Valid(line) {
		return nil
	}
	_, _ = s.in.Discard(len(line) + 1) // likewise
	return bytes.TrimSpace(line)
}

// takePlainRun is scan for all the bytes that have arrived before the next one with a meaning.
func (s *RPCScanner) takePlainRun() {
	if s.escaped || s.last == '{' {
		return
	}
	run, _ := s.in.Peek(min(s.in.Buffered(), agent.MaxFrame-len(s.buf))) // which cannot fail
	if end := bytes.IndexAny(run, "\"{}\\\n"); end >= 0 {
		run = run[:end]
	}
	if words := bytes.TrimRight(run, " \t\r"); len(words) > 0 {
		s.last = words[len(words)-1]
	}
	s.buf, s.junk = append(s.buf, run...), s.junk+len(run)
	_, _ = s.in.Discard(len(run)) // likewise
	s.trim()
}

func (s *RPCScanner) scan(c byte) {
	s.junk++
	escaped := s.escaped
	s.escaped = c == '\\' && !escaped
	if c == ' ' || c == '\t' || c == '\r' {
		s.buf = append(s.buf, c)
		s.trim()
		return
	}
	stack := &s.open[s.parity]
	if s.last == '{' && c != '"' && c != '}' { // that brace began no object
		*stack = (*stack)[:len(*stack)-1]
		s.trim()
	}
	s.buf = append(s.buf, c)
	switch c {
	case '"':
		if !escaped {
			s.quote()
		}
	case '{':
		isValue := len(*stack) > 0 && (s.last == ':' || s.last == ',' || s.last == '[')
		*stack = append(*stack, span{start: int32(len(s.buf) - 1), isValue: isValue})
	case '}':
		s.closeBrace()
	}
	s.last = c
	s.trim()
}

func (s *RPCScanner) quote() {
	s.parity ^= 1
	if stack := s.open[s.parity]; len(stack) > 0 && bytes.HasSuffix(s.buf, []byte(`"jsonrpc"`)) {
		stack[len(stack)-1].isRPC = true
	}
}

func (s *RPCScanner) closeBrace() {
	stack := s.open[s.parity]
	if len(stack) == 0 {
		return
	}
	object := stack[len(stack)-1]
	object.end, s.open[s.parity] = int32(len(s.buf)), stack[:len(stack)-1]
	inside, _ := slices.BinarySearchFunc(s.nested, object.start, func(n span, start int32) int { return int(n.start - start) })
	data := s.buf[object.start:]
	switch {
	case object.isValue && object.isRPC:
		s.nested = append(s.nested[:inside], object)
	case object.isValue, !object.isRPC && inside == len(s.nested), !json.Valid(data):
	case object.isRPC:
		s.nested = s.nested[:inside]
		s.reset()
		s.accept(data)
	default:
		s.nested = s.nested[:inside]
	}
}

// trim drops the junk that has been read, once no object is open.
func (s *RPCScanner) trim() {
	if len(s.open[0])+len(s.open[1]) == 0 {
		s.reset()
	}
}

// reset gives up the objects that are open, which makes messages of those nested in them.
func (s *RPCScanner) reset() {
	for _, n := range s.nested {
		if data := s.buf[n.start:n.end]; json.Valid(data) {
			s.accept(bytes.Clone(data))
		}
	}
	s.buf, s.nested, s.open[0], s.open[1] = s.buf[:0], nil, s.open[0][:0], s.open[1][:0]
	if cap(s.buf) > 16*readBuffer {
		s.buf = nil
	}
}

func (s *RPCScanner) accept(data []byte) {
	s.found, s.junk = append(s.found, data), s.junk-len(data)
}

func (s *RPCScanner) endLine() {
	s.reset()
	if s.junk > len("\r") {
		s.log.Warn("skipped output that is not JSON-RPC", "bytes", s.junk)
	}
	s.last, s.junk = 0, 0
}
