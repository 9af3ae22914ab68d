package document

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"agentdesk/agent"
)

// Load reads an ordinary file of at most agent.MaxFile. Its errors are worded for the person who chose it.
func Load(path string) ([]byte, error) {
	data, err := load(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s cannot be read: %w", filepath.Base(path), cause.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", filepath.Base(path), err)
	}
	return data, nil
}

func load(path string) ([]byte, error) {
	info, err := os.Stat(path) // before opening, which would wait on a pipe
	switch {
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
		return nil, errTooLarge
	}
	return data, err
}
