package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"agentdesk/agent"
	"agentdesk/agent/controller"
	"agentdesk/agent/document"
)

// readPrompt reads all of standard input as a prompt.
func (a *app) readPrompt(ctx context.Context) (string, error) {
	if a.in.terminal {
		fmt.Fprintln(a.errOut, "Type the prompt, and end it with Ctrl+D (Ctrl+Z on Windows).")
	}
	var data []byte
	done := make(chan error, 1)
	go func() { // a read cannot be interrupted, and Ctrl+C must not wait for it
		var err error
		data, err = io.ReadAll(io.LimitReader(a.in.file, controller.MaxPrompt+1))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("read the prompt: %w", err)
		}
	}
	if len(data) > controller.MaxPrompt {
		return "", fmt.Errorf("the prompt is longer than the limit of %d MiB", controller.MaxPrompt>>20)
	}
	text, note, isText := document.Decode(data)
	if !isText {
		return "", errors.New("standard input is not text; give a document or a picture with --attach")
	}
	if note != "" {
		fmt.Fprintln(a.errOut, "Standard input:", note)
	}
	return strings.TrimRight(text, "\n"), nil
}

// readAttachments reads the files for a prompt. On a terminal it counts their pages meanwhile.
func readAttachments(ctx context.Context, paths []string) (documents []document.Document, err error) {
	if err := agent.CheckAttachments(len(paths)); err != nil {
		return nil, err
	}
	for _, path := range paths {
		d, err := document.Open(ctx, path, func(done, total int) {
			showProgress(fmt.Sprintf("Reading %s: %d of %d", oneLine(filepath.Base(path)), done, total))
		})
		showProgress("")
		if err != nil {
			return nil, err
		}
		documents = append(documents, d)
	}
	return documents, nil
}

// checkAttachments refuses what a conversation's agent cannot be sent, and tells of what may be missing from the rest.
func (a *app) checkAttachments(ctx context.Context, f *face, conversation string, documents []document.Document) (files []agent.File, err error) {
	if len(documents) == 0 {
		return nil, nil
	}
	view, err := f.view(ctx, conversation)
	if err != nil {
		return nil, err
	}
	can := view.Abilities.In(view.Conversation)
	for _, d := range documents {
		if err := d.Check(can); err != nil {
			return nil, err
		}
		if caveat := d.Caveat(can); caveat != "" {
			fmt.Fprintf(a.errOut, "%s: %s\n", oneLine(d.File.Name), caveat)
		}
		files = append(files, d.File)
	}
	return files, nil
}

// previewMentions tells of what may be missing from the files that a prompt mentions. It returns the
// current folder, in which they are looked for if the conversation has none.
func (a *app) previewMentions(ctx context.Context, f *face, send controller.Send) (folder string, err error) {
	if !send.Mentions || !strings.Contains(send.Prompt, "@") {
		return "", nil
	}
	folder, _ = os.Getwd() // one that has gone has no files
	previews, err := f.Get(ctx, controller.PreviewMentions{Conversation: send.Conversation, Prompt: send.Prompt, Folder: folder})
	for _, preview := range previews {
		if preview.Caveat != "" && !preview.Refused { // sending gives that cause
			fmt.Fprintf(a.errOut, "%s: %s\n", oneLine(preview.Name), preview.Caveat)
		}
	}
	return folder, err
}

// withLeftOut adds to the failure of a run which of its prompt's files later turns go without.
func withLeftOut(ctx context.Context, f *face, conversation string, failure error) error {
	view, err := f.view(ctx, conversation)
	if err != nil || len(view.Messages) == 0 {
		return failure
	}
	last := view.Messages[len(view.Messages)-1].Message
	if n := len(view.Messages); n > 1 && last.RefusesPrompt() {
		last = view.Messages[n-2].AnsweredBy(last)
	}
	if note := last.LeftOut(); note != "" {
		return fmt.Errorf("%w\n%s", failure, note)
	}
	return failure
}

// view loads a conversation's newest messages.
func (f *face) view(ctx context.Context, conversation string) (controller.View, error) {
	loaded := make(chan error, 1)
	f.Load(conversation, func(err error) { loaded <- err })
	select {
	case err := <-loaded:
		return f.View(conversation), err
	case <-ctx.Done():
		return controller.View{}, context.Cause(ctx)
	}
}

// showProgress writes over the last such line, if standard error is a terminal. line must be harmless.
func showProgress(line string) {
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		fmt.Fprintf(os.Stderr, "\r%*s\r%s", width-1, "", ansi.Truncate(line, width-1, "…"))
	}
}
