package export

import (
	"archive/zip"
	"compress/flate"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"agentdesk/agent"
	"agentdesk/approvals"
	"agentdesk/storage"
)

// Setup is the entry of a backup that holds all but the conversations.
type Setup struct {
	Version  int              `json:"agentdeskBackup"`
	Settings string           `json:"settings"` // as in the settings file
	Rules    []approvals.Rule `json:"rules"`
}

// Backup writes a ZIP of a settings file, which must hold no secret, and of all that is in the store:
// setup.json, conversations/ID.json, and files/HASH for each Blob.
func Backup(ctx context.Context, w io.Writer, store *storage.Store, settings string) (conversations int, err error) {
	list, listErr := store.Conversations(-1)
	rules, rulesErr := store.Rules()
	if err := errors.Join(listErr, rulesErr); err != nil {
		return 0, err
	}
	b := backup{zip.NewWriter(w), store, map[string]bool{}}
	packer, _ := flate.NewWriter(nil, flate.BestSpeed) // the level exists
	b.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { packer.Reset(w); return packer, nil })
	if err := b.addJSON("setup.json", Setup{Version, settings, rules}); err != nil {
		return 0, err
	}
	for _, conv := range list {
		switch err := errors.Join(ctx.Err(), b.addConversation(conv.ID)); {
		case err == nil:
			conversations++
		case !errors.Is(err, agent.ErrNotFound): // deleted meanwhile
			return 0, err
		}
	}
	return conversations, b.Close()
}

type backup struct {
	*zip.Writer
	store *storage.Store
	blobs map[string]bool
}

func (b backup) add(name string, content []byte) error {
	entry, err := b.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
	if err == nil {
		_, err = entry.Write(content)
	}
	return err
}

func (b backup) addJSON(name string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return b.add(name, content)
}

func (b backup) addConversation(id string) error {
	whole, err := b.store.Whole(id)
	if err != nil {
		return err
	}
	for _, f := range whole.Files() {
		if f.Blob == "" || b.blobs[f.Blob] {
			continue
		}
		held, err := b.store.WithData(id, *f)
		if err == nil {
			b.blobs[f.Blob], err = true, b.add("files/"+f.Blob, held.Data)
		}
		if err != nil {
			return err
		}
	}
	return b.addJSON("conversations/"+id+".json", documentOf(whole))
}
