package tools

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agentdesk/approvals"
)

// MaxFile is the size of the largest file that can be picked.
const MaxFile = 20 << 20

// ReadText returns the decision that gives the agent this file, as UTF-8 with LF line ends.
func ReadText(path string) (approvals.Decision, error) {
	name := filepath.Base(path)
	data, err := readFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return approvals.Decision{}, fmt.Errorf("%s cannot be read: %w", name, cause.Err)
	} else if err != nil {
		return approvals.Decision{}, fmt.Errorf("%s %w", name, err)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return approvals.Decision{}, fmt.Errorf("%s is not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8 or pick another file", name)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	return approvals.Decision{Approved: true, By: approvals.ByUser, Name: name, Text: text}, nil
}

func readFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); { // before opening, which would wait on a pipe
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("is a folder; pick a file in it")
	case !info.Mode().IsRegular():
		return nil, errors.New("is a pipe, a socket or a device; pick an ordinary file")
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxFile+1))
	if len(data) > MaxFile {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", MaxFile>>20)
	}
	return data, err
}
