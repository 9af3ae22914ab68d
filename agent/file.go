package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// MaxFile is the size of the largest file that can be picked or attached.
const MaxFile = 20 << 20

// A File is attached to a prompt, or comes with an answer.
type File struct {
	Name      string `json:"name"`
	MediaType string `json:"mediaType,omitempty"`
	Size      int64  `json:"size,omitempty"`
	// Data is the content. The store keeps it apart under the key Blob, so that reading a
	// conversation reads no file.
	Data []byte `json:"data,omitempty"`
	Blob string `json:"blob,omitempty"`
	// URL is where an agent says the content is. It is fetched only when the user asks.
	URL string `json:"url,omitempty"`
}

// IsImage reports whether the file is a picture of a kind that models take.
func (f File) IsImage() bool {
	return strings.HasPrefix(f.MediaType, "image/") && !strings.Contains(f.MediaType, "svg")
}

// IsText reports whether Data can be given to an agent as text.
func (f File) IsText() bool { return strings.HasPrefix(f.MediaType, "text/") && utf8.Valid(f.Data) }

// Takes returns the reason, if any, why an agent with these abilities cannot be sent a file.
func (a Abilities) Takes(f File) error {
	switch {
	case len(f.Data) > MaxFile:
		return fmt.Errorf("%s is larger than the limit of %d MiB", f.Name, MaxFile>>20)
	case !a.Images && !a.Files:
		return errors.New("this agent takes no attachments")
	case f.IsImage() && !a.Images:
		return fmt.Errorf("this agent takes no pictures, such as %s", f.Name)
	case !f.IsImage() && !a.Files:
		return fmt.Errorf("this agent takes pictures only, and %s is not one", f.Name)
	}
	return nil
}

// OnOtherShare reports whether path is on a Windows share other than folder's. Merely to look at it would
// contact its server, so a path from an agent or a repository is checked first.
func OnOtherShare(path, folder string) bool {
	volume := filepath.VolumeName(path)
	return len(volume) > len("C:") && volume != filepath.VolumeName(folder)
}
