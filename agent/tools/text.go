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

	"agentdesk/agent"
	"agentdesk/approvals"
)

// ReadText returns the decision that gives the agent this file, as UTF-8 with LF line ends.
func ReadText(path string) (approvals.Decision, error) {
	name := filepath.Base(path)
	data, err := ReadFile(path)
	if err != nil {
		return approvals.Decision{}, err
	}
	text, isText := AsText(data)
	if !isText {
		return approvals.Decision{}, fmt.Errorf("%s is not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8 or pick another file", name)
	}
	return approvals.Decision{Approved: true, By: approvals.ByUser, Name: name, Text: text}, nil
}

// AsText gives a file's content as UTF-8 with LF line ends, if it is text.
func AsText(data []byte) (text string, ok bool) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", false
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), true
}

// ReadFile reads an ordinary file of at most agent.MaxFile. Its errors are worded for the person who chose it.
func ReadFile(path string) ([]byte, error) {
	data, err := readFile(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s cannot be read: %w", filepath.Base(path), cause.Err)
	} else if err != nil {
		return nil, fmt.Errorf("%s %w", filepath.Base(path), err)
	}
	return data, nil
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
	data, err := io.ReadAll(io.LimitReader(f, agent.MaxFile+1))
	if len(data) > agent.MaxFile {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", agent.MaxFile>>20)
	}
	return data, err
}
