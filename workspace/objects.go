package workspace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
)

var (
	errMissing    = errors.New("the checkpoint is no longer stored")
	namesFullDisk = pattern.Lazy(`Out of diskspace|No space left on device`)
)

// An objectReader is one git process that gives any number of objects.
type objectReader struct {
	process *process
	input   io.WriteCloser
	output  *bufio.Reader
}

// object reads a blob or a commit.
func (r *Recorder) object(id string) ([]byte, error) {
	if r.objects == nil {
		p := r.git().command(r.ctx, "cat-file", "--batch")
		input, _ := p.StdinPipe() // these fail only for want of descriptors, and then so does Start
		output, _ := p.StdoutPipe()
		if err := p.Start(); err != nil {
			return nil, p.explain(err)
		}
		r.objects = &objectReader{p, input, bufio.NewReader(output)}
	}
	fmt.Fprintln(r.objects.input, id) // a failure shows in the reply
	header, err := r.objects.output.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("read a checkpoint: %w", err)
	}
	var size int
	if _, err := fmt.Sscan(header, new(string), new(string), &size); err != nil {
		return nil, errMissing
	}
	content := make([]byte, size+1) // a line feed follows
	_, err = io.ReadFull(r.objects.output, content)
	return content[:size], err
}

func (o *objectReader) close() {
	_ = o.input.Close()
	_ = o.process.Wait() // it has only read
}

// An objectWriter is one git process that stores blobs and commits. It takes bytes as they are, so no
// attribute or filter has a say.
type objectWriter struct {
	*bufio.Writer
	recorder *Recorder
	process  *process
	input    io.WriteCloser
	output   strings.Builder
}

// newWriter starts git. With durable, the objects outlast a power cut.
func (r *Recorder) newWriter(durable bool) (*objectWriter, error) {
	g := r.git()
	if !durable {
		g = g.with("core.fsync=none")
	}
	// Git sets up zlib anew for each blob. Without this, glibc returns that memory to the system each time,
	// which takes longer than to store a small file.
	g.environ = append(g.environ, "MALLOC_TOP_PAD_=1048576", "MALLOC_TRIM_THRESHOLD_=4194304")
	w := &objectWriter{recorder: r, process: g.command(r.ctx, "fast-import", "--quiet", "--done", "--depth=0")}
	w.process.Stdout = &w.output
	w.input, _ = w.process.StdinPipe() // it fails only for want of descriptors, and then so does Start
	w.Writer = bufio.NewWriterSize(w.input, 64<<10)
	return w, w.process.explain(w.process.Start())
}

func (w *objectWriter) blob(content []byte) {
	fmt.Fprintf(w, "blob\ndata %d\n", len(content))
	_, _ = w.Write(content) // finish reports it
}

// A treeEdit puts a blob at a path or, with none, removes what is there.
type treeEdit struct {
	path string
	agent.Blob
}

// commit stores a commit with no parent, whose tree is an earlier one, or none, after some edits.
func (w *objectWriter) commit(message, tree string, edits []treeEdit) {
	fmt.Fprintf(w, "commit refs/new\nmark :1\ncommitter AgentDesk <> 0 +0000\ndata %d\n%s\n", len(message), message)
	if tree == "" {
		edits = w.recorder.groupCrowded(edits)
	} else {
		fmt.Fprintf(w, "M %s %s \"\"\n", folderMode, tree)
	}
	for _, e := range edits {
		if e.Exists() {
			fmt.Fprintf(w, "M %s %s %s\n", e.Mode, e.ID, quoteForGit(e.path))
		} else {
			fmt.Fprintf(w, "D %s\n", quoteForGit(e.path))
		}
	}
	// The reset leaves no ref behind. Compact is told what to keep.
	fmt.Fprint(w, "\nget-mark :1\nls :1 \"\"\nreset refs/new\n\n")
}

// A storedCommit is the id of a commit and that of its tree.
type storedCommit struct{ id, tree string }

// finish returns the commits, in their order.
func (w *objectWriter) finish() (commits []storedCommit, err error) {
	fmt.Fprintln(w, "done")
	_ = w.Flush() // if git has ended early, it says why
	_ = w.input.Close()
	if err := w.process.explain(w.process.Wait()); err != nil {
		if namesFullDisk().MatchString(err.Error()) { // git takes several lines over that
			err = fmt.Errorf("the disk that holds %s is full", filepath.Dir(w.process.Dir))
		}
		return nil, err
	}
	// Each has written "ID" and "040000 tree ID".
	for words := strings.Fields(w.output.String()); len(words) >= 4; words = words[4:] {
		commits = append(commits, storedCommit{words[0], words[3]})
	}
	return commits, nil
}
