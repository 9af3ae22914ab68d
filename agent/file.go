package agent

import (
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
