package imports

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB for a conversation", MaxConversation>>20)

// A splitter cuts a file into the objects of its list, by their brackets alone. A JSON decoder
// could neither go on after a bad one nor pass over a huge one without holding it.
type splitter struct {
	text  *bufio.Reader
	limit int
	read  int64
	begun bool
	open  bool // inside the list
	value []byte
}

func newSplitter(file io.Reader, limit int) *splitter {
	return &splitter{text: bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10), limit: limit}
}

func (s *splitter) discard(n int) {
	_, _ = s.text.Discard(n) // they are buffered
	s.read += int64(n)
}

// enter steps into the list, if there is one: at the top, or as an object's "conversations".
func (s *splitter) enter() {
	start, _ := s.text.Peek(s.text.Size()) // a short file has less, and next reports a failure
	tokens := json.NewDecoder(bytes.NewReader(start))
	token, _ := tokens.Token()
	for inObject := token == json.Delim('{'); inObject && tokens.More(); {
		if key, _ := tokens.Token(); key == "conversations" {
			token, _ = tokens.Token()
			break
		}
		inObject = tokens.Decode(new(json.RawMessage)) == nil
	}
	s.begun, s.open = true, token == json.Delim('[')
	if s.open {
		s.discard(int(tokens.InputOffset()))
	}
}

// next returns the next object, which is valid until the next call, or io.EOF. It can be called again after errTooLarge.
func (s *splitter) next() ([]byte, error) {
	if !s.begun {
		s.enter()
	}
	for {
		first, err := s.text.Peek(1)
		switch {
		case errors.Is(err, io.EOF) && s.open:
			return nil, errCutShort
		case err != nil:
			return nil, err
		case first[0] == ']' && s.open:
			return nil, io.EOF
		case first[0] == '{' || first[0] == '[' || first[0] == '"':
			return s.cut()
		case !s.open && first[0] > ' ':
			return nil, errors.New("it is neither JSON nor a ZIP file")
		}
		s.discard(1) // spaces, commas and nulls
	}
}

var errCutShort = errors.New("the file ends too early; its download may have broken off")

func (s *splitter) cut() ([]byte, error) {
	var (
		state nesting
		size  int
	)
	for s.value = s.value[:0]; ; {
		if _, err := s.text.Peek(1); errors.Is(err, io.EOF) {
			return nil, errCutShort
		} else if err != nil {
			return nil, err
		}
		chunk, _ := s.text.Peek(s.text.Buffered())
		n, ended := state.scan(chunk)
		size += n
		if size <= s.limit {
			s.value = append(s.value, chunk[:n]...)
		}
		s.discard(n)
		switch {
		case ended && size > s.limit:
			return nil, errTooLarge
		case ended:
			return s.value, nil
		}
	}
}

type nesting struct {
	depth             int
	inString, escaped bool
}

// scan returns how much of chunk belongs to the value, and whether that is its end.
func (n *nesting) scan(chunk []byte) (length int, ended bool) {
	for i, c := range chunk {
		switch {
		case n.escaped:
			n.escaped = false
		case c == '"':
			n.inString = !n.inString
		case n.inString:
			n.escaped = c == '\\'
		case c == '{' || c == '[':
			n.depth++
		case c == '}' || c == ']':
			n.depth--
		}
		if n.depth <= 0 && !n.inString {
			return i + 1, true
		}
	}
	return len(chunk), false
}
