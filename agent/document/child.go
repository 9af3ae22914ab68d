package document

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Parsers run in a child process, which is this program started with childFlag. A file that crashes one, or
// takes too much time or memory, costs only that process, and all its memory goes back when it ends.
const childFlag = "--read-document"

// The child takes over here and not in main. So any program that imports this package can read documents,
// and a test needs no TestMain for it.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childFlag {
		os.Exit(runChild(os.Stdin, os.Stdout))
	}
}

// The child's exit statuses. Go's own for a crash is 2.
const (
	exitBadJob = 10 + iota
	exitTime
	exitMemory
)

type limits struct {
	Time   time.Duration
	Memory int64
}

var defaultLimits = limits{Time: 30 * time.Second, Memory: 1 << 30}

// slots bounds the children that run at once, and so their memory.
var slots = make(chan struct{}, 2)

// A job is the child's input.
type job struct {
	Format format
	Data   []byte
	Limits limits
}

// A report is the child's output. The last has Content or Failure, and those before it tell of progress.
type report struct {
	Done, Total int
	Content     *content
	Failure     string
}

// A content is what a parser makes of a file.
type content struct {
	MediaType     string
	Text, Note    string
	Pages, Unread int
	Picture       []byte
	Size          image.Point
}

func convertInChild(ctx context.Context, j job, progress Progress) (content, error) {
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return content{}, context.Cause(ctx)
	}
	// The child keeps its own time, in case this process dies. This deadline is for a child that hangs.
	ctx, cancel := context.WithTimeout(ctx, j.Limits.Time+5*time.Second)
	defer cancel()
	cmd, output, err := startChild(ctx, j)
	if err != nil {
		return content{}, fmt.Errorf("cannot be read, since the reader did not start: %w", err)
	}
	last := follow(output, progress)
	if last.Content != nil || last.Failure != "" {
		cancel()
	}
	_ = cmd.Wait() // the last report and the exit status say how it went
	switch status := cmd.ProcessState.ExitCode(); {
	case last.Content != nil:
		return *last.Content, nil
	case last.Failure != "":
		return content{}, errors.New(last.Failure)
	case status == exitMemory:
		return content{}, fmt.Errorf("needs more than the limit of %d MiB of memory to read", j.Limits.Memory>>20)
	case status == exitTime || ctx.Err() != nil:
		return content{}, fmt.Errorf("takes longer than the limit of %v to read", j.Limits.Time)
	}
	return content{}, fmt.Errorf("is damaged, or too large for the memory that is free: its reader ended with %v", cmd.ProcessState)
}

func startChild(ctx context.Context, j job) (*exec.Cmd, io.Reader, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	var input bytes.Buffer
	if err := json.NewEncoder(&input).Encode(j); err != nil {
		return nil, nil, err
	}
	cmd := exec.CommandContext(ctx, self, childFlag)
	cmd.Stdin, cmd.SysProcAttr = &input, childAttributes()
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	return cmd, output, cmd.Start()
}

// follow passes on the child's progress, and returns its last report. That is empty if the child died.
func follow(output io.Reader, progress Progress) report {
	decoder := json.NewDecoder(output)
	for {
		var r report
		if decoder.Decode(&r) != nil {
			return report{}
		}
		if r.Content != nil || r.Failure != "" {
			return r
		}
		if progress != nil {
			progress(r.Done, r.Total)
		}
	}
}

func runChild(in io.Reader, out io.Writer) (status int) {
	var j job
	if json.NewDecoder(in).Decode(&j) != nil {
		return exitBadJob
	}
	go enforce(j.Limits)
	// Encode fails only if the parent has gone, and then nobody is left to tell.
	encoder := json.NewEncoder(out)
	c, err := convert(j.Format, j.Data, func(done, total int) { _ = encoder.Encode(report{Done: done, Total: total}) })
	if err != nil {
		_ = encoder.Encode(report{Failure: err.Error()})
	} else {
		_ = encoder.Encode(report{Content: &c})
	}
	return 0
}

// enforce ends the process once it passes a limit. It polls, since no limit on memory that the system
// enforces works on all three platforms.
func enforce(l limits) {
	debug.SetMemoryLimit(l.Memory * 3 / 4) // so that garbage does not count
	debug.SetGCPercent(400)                // the process is short-lived, so speed matters more
	time.AfterFunc(l.Time, func() { os.Exit(exitTime) })
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(5 * time.Millisecond) {
		metrics.Read(memory)
		if int64(memory[0].Value.Uint64()-memory[1].Value.Uint64()) > l.Memory {
			os.Exit(exitMemory)
		}
	}
}

// convert parses a file in this process.
func convert(f format, data []byte, progress Progress) (c content, err error) {
	switch f {
	case pictureFormat:
		return fitPicture(data)
	case htmlFormat:
		c, err = readHTML(data)
	case pdfFormat:
		c, err = readPDF(data, progress)
	default:
		c, err = readArchive(data, progress)
	}
	if len(c.Text) > maxText {
		return content{}, errTooMuchText
	}
	return c, err
}
