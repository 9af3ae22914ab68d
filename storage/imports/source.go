package imports

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/storage/folders"
)

// An entry is a file, on disk or in a ZIP. Its name is only ever shown.
type entry struct {
	name     string
	size     int64
	modified time.Time // never zero
	named    bool      // the user gave this very file
	open     func() (io.ReadCloser, error)
}

// A Source is all that the user gave to be imported.
type Source struct {
	scratch   string
	documents []entry
	assets    map[string]entry
	names     map[string]string // the original ones of ChatGPT's assets
	unpacked  int64
	archives  []io.Closer
	temporary []string
}

// Open lists files, folders and ZIPs. A ZIP inside another is unpacked into scratch until Close.
func Open(ctx context.Context, paths []string, scratch string) (*Source, error) {
	s := &Source{scratch: scratch, assets: map[string]entry{}}
	for _, given := range paths {
		if err := s.addPath(ctx, given); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Close lets go of the files.
func (s *Source) Close() {
	for _, archive := range s.archives {
		_ = archive.Close() // it was only read
	}
	for _, name := range s.temporary {
		_ = os.Remove(name) // nothing more could be done
	}
}

func (s *Source) addPath(ctx context.Context, given string) error {
	root, err := filepath.EvalSymlinks(given)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no file or folder %s", given)
	} else if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
		if err = cmp.Or(err, ctx.Err()); err != nil || !d.Type().IsRegular() {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		modified := cmp.Or(plausible(info.ModTime()), time.Now())
		if isZip(name) || name == root && startsAsZip(name) {
			return s.addZip(ctx, name, filepath.Base(name), modified, 1)
		}
		return s.add(entry{filepath.ToSlash(name), info.Size(), modified, name == root, func() (io.ReadCloser, error) { return os.Open(name) }})
	})
}

// isZip passes over a ZIP that was itself attached to a conversation.
func isZip(name string) bool {
	return strings.EqualFold(path.Ext(name), ".zip") && !assetID().MatchString(filepath.Base(name))
}

func startsAsZip(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false // reading it as JSON says why
	}
	defer file.Close()
	var magic [2]byte
	_, _ = file.Read(magic[:]) // an empty file is none
	return string(magic[:]) == "PK"
}

var assetID = pattern.Lazy(`^file[-_][A-Za-z0-9]+`)

func (s *Source) add(e entry) error {
	s.unpacked += e.size
	if e.size < 0 || s.unpacked > MaxUnpacked {
		return fmt.Errorf("the import is larger than the limit of %d GiB, unpacked", MaxUnpacked>>30)
	}
	base := path.Base(e.name)
	switch id := assetID().FindString(base); {
	case e.named:
		s.documents = append(s.documents, e)
	case base == "conversation_asset_file_names.json":
		if content, err := e.readAll(); err == nil {
			_ = json.Unmarshal(content, &s.names) // without it, files go by their ids
		}
	case id == "" && strings.EqualFold(path.Ext(base), ".json"):
		s.documents = append(s.documents, e)
	default:
		s.assets[cmp.Or(id, strings.TrimSuffix(base, ".dat"))] = e
	}
	return nil
}

func (s *Source) addZip(ctx context.Context, name, shown string, modified time.Time, depth int) error {
	archive, err := zip.OpenReader(name)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name in it becomes a path
		return fmt.Errorf("%s cannot be read as a ZIP file; its download may have broken off (%w)", shown, err)
	}
	s.archives = append(s.archives, archive)
	for _, f := range archive.File {
		if f.FileInfo().IsDir() || strings.HasPrefix(path.Base(f.Name), "._") {
			continue
		}
		e := entry{name: shown + "/" + f.Name, size: int64(f.UncompressedSize64), open: f.Open} // the reader holds it to that size
		e.modified = cmp.Or(plausible(f.Modified), modified)
		if err := cmp.Or(s.add(e), ctx.Err()); err != nil {
			return err
		}
		if !isZip(f.Name) {
			continue
		}
		if depth == MaxNesting {
			return fmt.Errorf("%s is past the limit of %d ZIP files inside each other", e.name, MaxNesting)
		}
		inner, err := s.unpack(e)
		if err == nil {
			err = s.addZip(ctx, inner, e.name, e.modified, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unpack is needed because a ZIP is read from its end.
func (s *Source) unpack(e entry) (name string, err error) {
	packed, err := e.open()
	if err != nil {
		return "", err
	}
	defer packed.Close()
	if err := folders.MakePrivate(s.scratch); err != nil { // on a first launch, no host has made it yet
		return "", err
	}
	file, err := os.CreateTemp(s.scratch, ".import-*")
	if err != nil {
		return "", err
	}
	defer file.Close()
	s.temporary = append(s.temporary, file.Name())
	_, err = io.Copy(file, packed)
	return file.Name(), err
}

func (e entry) readAll() ([]byte, error) {
	if e.size > agent.MaxFile {
		return nil, errors.New("too large")
	}
	file, err := e.open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// Fill gives a file the content that its Blob names, if the source has it within the limit. The
// file is otherwise kept by its name alone.
func (s *Source) Fill(f *agent.File) {
	if e, found := s.assets[f.Blob]; found {
		if data, err := e.readAll(); err == nil {
			f.Data, f.MediaType = data, cmp.Or(f.MediaType, http.DetectContentType(data))
		}
	}
}
