package wire

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"go.uber.org/goleak"

	"agentdesk/agent"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func readAll(r io.Reader) (got []string, err error) {
	for events := NewEvents(io.NopCloser(r)); ; {
		e, err := events.Next()
		if err != nil {
			return got, err
		}
		got = append(got, e.Name+"|"+string(e.Data))
	}
}

func wantFailure(t *testing.T, err error, cause agent.Cause, words ...string) {
	t.Helper()
	failure, ok := errors.AsType[*agent.Failure](err)
	if !ok || failure.Cause != cause {
		t.Fatalf("got %#v (%v), want a %s failure", err, err, cause)
	}
	for _, word := range words {
		if !strings.Contains(failure.Text, word) {
			t.Errorf("%q lacks %q", failure.Text, word)
		}
	}
}

func TestEventsAreTheSameHoweverTheBytesArrive(t *testing.T) {
	const stream = "\ufeffdata: één 🙂\n\n: comment\n\n\n\nevent: note\nid: 7\ndata: a\n: within\ndata:  b\ndata\n\nretry: 5\n\ndata:x:y\n\n"
	want := []string{"|één 🙂", "note|a\n b\n", "|x:y"}
	for _, text := range []string{
		stream,
		strings.ReplaceAll(stream, "\n", "\r\n"),
		strings.ReplaceAll(stream, "\n", "\r"),
		strings.ReplaceAll(stream, "\n\n", "\n\r\r\n"),
	} {
		readers := []io.Reader{iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text))}
		for i := range len(text) {
			readers = append(readers, io.MultiReader(strings.NewReader(text[:i]), strings.NewReader(text[i:])))
		}
		for i, r := range readers {
			if got, err := readAll(r); !slices.Equal(got, want) || !errors.Is(err, io.EOF) {
				t.Fatalf("reader %d of %q: got %q, %v", i, text, got, err)
			}
		}
	}
}

func TestHalfAnEventIsNeverReturned(t *testing.T) {
	for _, end := range []error{io.EOF, io.ErrUnexpectedEOF} {
		for _, half := range []string{"data: tw", "data: two\n", "data: two\r\n"} {
			got, err := readAll(io.MultiReader(strings.NewReader("data: one\n\n"+half), iotest.ErrReader(end)))
			if !slices.Equal(got, []string{"|one"}) || !errors.Is(err, end) {
				t.Errorf("%q then %v: got %q, %v", half, end, got, err)
			}
		}
	}
}

func TestAnEventEndedByCRNeedsNoFurtherByte(t *testing.T) {
	r := io.MultiReader(strings.NewReader("data: one\r\r"), readerFunc(func([]byte) (int, error) {
		t.Error("read on past a whole event")
		return 0, io.EOF
	}))
	if e, err := NewEvents(io.NopCloser(r)).Next(); err != nil || string(e.Data) != "one" {
		t.Errorf("got %q, %v", e.Data, err)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestTheSizeLimit(t *testing.T) {
	largest := strings.Repeat("x", agent.MaxFrame-len("data:"))
	endless := readerFunc(func(p []byte) (int, error) { return copy(p, largest), nil })
	got, err := readAll(io.MultiReader(strings.NewReader("data:"+largest+"\n\ndata: next\n\ndata: "), endless))
	if !slices.Equal(got, []string{"|" + largest, "|next"}) {
		t.Errorf("got %d events before the endless line, or not whole", len(got))
	}
	wantFailure(t, err, agent.Limit, "32 MiB")
}

// The speed must not fall as events grow.
func BenchmarkEvents(b *testing.B) {
	for _, size := range []int{64, 64 << 10, 1 << 20, 16 << 20} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			text := strings.Repeat("data: "+strings.Repeat("x", size)+"\n\n", 16<<20/size)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				events := NewEvents(io.NopCloser(strings.NewReader(text)))
				for err := error(nil); err == nil; {
					_, err = events.Next()
				}
			}
		})
	}
}

func FuzzEvents(f *testing.F) {
	f.Add("\ufeffevent: a\r\ndata: 1\rdata\n\n: comment\n\ndata:2\n\r\ndata: cut")
	f.Fuzz(func(t *testing.T, stream string) {
		whole, _ := readAll(strings.NewReader(stream))
		if split, _ := readAll(iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(whole, split) {
			t.Errorf("whole it gives %q, and a byte at a time %q", whole, split)
		}
	})
}
