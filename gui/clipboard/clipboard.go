// Package clipboard reads what Fyne's clipboard cannot: copied files, and pictures.
package clipboard

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// maxBytes leaves room for a screenshot that is not compressed.
	maxBytes = 128 << 20
	patience = 5 * time.Second
)

var errTooLarge = fmt.Errorf("it holds more than the limit of %d MiB", maxBytes>>20)

// Content is what the clipboard holds besides text. At most one field is set.
type Content struct {
	Paths   []string
	Picture []byte // a file's content, such as a PNG's
}

// Read may wait for the program that was copied from, so it is not for the UI thread.
func Read(ctx context.Context) (Content, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the program that owns it did not answer within %v", patience))
	defer cancel()
	content, err := read(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return Content{}, fmt.Errorf("cannot read the clipboard: %w", err)
	}
	return content, nil
}

// IsText reports whether what Fyne has read is text. Some programs answer any request with their picture.
func IsText(text string) bool { return text != "" && utf8.ValidString(text) }

// MayNameFiles reports whether text could be what a file manager offers beside the files themselves.
func MayNameFiles(text string) bool { return strings.HasPrefix(text, "file:") || filepath.IsAbs(text) }
