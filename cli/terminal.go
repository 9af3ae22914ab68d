package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"agentdesk/approvals"
)

// harmless is a terminal that no escape sequence reaches: each control character but line
// feed and tab shows as a mark.
type harmless struct{ io.Writer }

func (h harmless) Write(p []byte) (int, error) {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(string(p), "\r\n", "\n") {
		if unicode.IsControl(r) {
			b.WriteString(approvals.Visible(string(r)))
		} else {
			b.WriteRune(r)
		}
	}
	_, err := io.WriteString(h.Writer, b.String())
	return len(p), err
}

// oneLine makes an agent's text fit a line of ours.
func oneLine(text string) string { return approvals.Visible(strings.Join(strings.Fields(text), " ")) }

// input is standard input as lines. Nothing is read until a request needs it.
type input struct {
	file     *os.File
	terminal bool
	start    sync.Once
	lines    chan string
}

func newInput(file *os.File) *input {
	return &input{file: file, terminal: term.IsTerminal(int(file.Fd())), lines: make(chan string)}
}

// next yields lines, and closes at the end of input. The reader lasts as long as the file.
func (in *input) next() <-chan string {
	in.start.Do(func() {
		go func() {
			defer close(in.lines)
			for scanner := bufio.NewScanner(in.file); scanner.Scan(); {
				in.lines <- scanner.Text()
			}
		}()
	})
	return in.lines
}

// discard drops what was typed before a request was shown. Piped answers are meant, and stay.
func (in *input) discard() {
	if !in.terminal {
		return
	}
	flushInput(in.file)
	select {
	case <-in.lines: // the line that the reader holds
	default:
	}
}

// readLine reads one line and no further, which leaves the rest of the input to a program that is run next.
func (in *input) readLine(ctx context.Context) (string, error) {
	read := make(chan string, 1)
	go func() {
		var line []byte
		for next := make([]byte, 1); ; line = append(line, next[0]) {
			if n, _ := in.file.Read(next); n == 0 || next[0] == '\n' {
				break
			}
		}
		read <- strings.TrimSpace(string(line))
	}()
	select {
	case line := <-read:
		return line, nil
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// confirm reads one line. Only y or yes agrees.
func (a *app) confirm(ctx context.Context, question string) bool {
	a.in.discard()
	fmt.Fprint(a.errOut, question, " [y/N] ")
	var line string
	select {
	case line = <-a.in.next():
	case <-ctx.Done():
	}
	if !a.in.terminal {
		fmt.Fprintln(a.errOut)
	}
	return isYes(line)
}

func isYes(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	return line == "y" || line == "yes"
}
