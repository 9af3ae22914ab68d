package agent

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// MaxFile is the size of the largest file that can be picked or attached.
const MaxFile = 20 << 20

// CheckAttachments refuses more attachments than one prompt can have.
func CheckAttachments(n int) error {
	const most = 8
	if n > most {
		return fmt.Errorf("a prompt can have at most %d attachments", most)
	}
	return nil
}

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
	// Link is the file: URI of a file that was mentioned. An agent that reads files itself gets it in place of Data.
	Link string `json:"link,omitempty"`
	// Call is the ID of the call of a tool on the user's side that returned the file.
	Call string `json:"call,omitempty"`
}

// IsImage reports whether the file is a picture of a kind that models take.
func (f File) IsImage() bool {
	return strings.HasPrefix(f.MediaType, "image/") && !strings.Contains(f.MediaType, "svg")
}

// IsText reports whether Data can be given to an agent as text.
func (f File) IsText() bool { return strings.HasPrefix(f.MediaType, "text/") && utf8.Valid(f.Data) }

// IsEmpty tells an attachment with no content from one whose content is not held. Neither has Data once it
// has been JSON, but an empty file was read as text.
func (f File) IsEmpty() bool { return f.IsText() && f.Size == 0 && len(f.Data) == 0 && f.URL == "" }

// Takes returns the reason, if any, why an agent with these abilities cannot be sent a file. It does not
// look into the file, as document.Document.Check does.
func (a Abilities) Takes(f File) error {
	switch {
	case len(f.Data) > MaxFile:
		return fmt.Errorf("%s is larger than the limit of %d MiB", f.Name, MaxFile>>20)
	case f.IsImage() && !a.Images:
		return fmt.Errorf("%s is a picture, and this agent or its model sees none", f.Name)
	}
	return nil
}

// TextOnly reports whether all that the agent can be sent is the text of a prompt.
func (a Abilities) TextOnly() bool { return !a.Images && !a.Files && !a.PDFs && !a.Links }

// In returns the abilities, less what the conversation's agent or chosen model has said that it lacks.
func (a Abilities) In(c Conversation) Abilities {
	a.Images = a.Images && !c.Offer.NoPictures
	for _, choice := range c.Offer.Choices {
		current := cmp.Or(c.Chosen[choice.ID], choice.Current)
		for _, v := range choice.Values {
			if v.ID == current && v.NoPictures {
				a.Images = false
			}
		}
	}
	return a
}

// OnOtherShare reports whether path is on a Windows share other than folder's. Merely to look at it would
// contact its server, so a path from an agent or a repository is checked first.
func OnOtherShare(path, folder string) bool {
	volume := filepath.VolumeName(path)
	return len(volume) > len("C:") && volume != filepath.VolumeName(folder)
}
