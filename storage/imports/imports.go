// Package imports reads conversations from the exports of ChatGPT, Claude and AgentDesk itself. It
// holds one conversation at a time, and tells the format from each one, never from a file's name.
package imports

import (
	"cmp"
	"context"
	"encoding/json"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"path"
	"time"
	"unicode/utf8"
	"uuid"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/storage/export"
)

// Limits on an import.
const (
	MaxUnpacked     = 8 << 30
	MaxConversation = 256 << 20
	MaxNesting      = 3 // of ZIPs
)

// An Item is a conversation, a backup's setup, or else something that was skipped.
type Item struct {
	Conversation *agent.Whole
	Setup        *export.Setup
	Skipped      *Skipped
	Size         int     // of its JSON
	Progress     float64 // through the whole import, from 0 to 1
}

// Skipped names what was left out, and why.
type Skipped struct{ What, Why string }

// Each yields the items of every JSON file in turn. It is an error if there is no conversation and no backup.
func (s *Source) Each(ctx context.Context, yield func(Item) error) error {
	r := reading{Source: s, yield: yield}
	for _, e := range s.documents {
		r.total += e.size
	}
	for _, e := range s.documents {
		if err := r.document(ctx, e); err != nil {
			return err
		}
		r.done += e.size
	}
	switch {
	case r.found > 0:
		return nil
	case r.trouble != nil:
		return fmt.Errorf("no conversation was found: %s: %s", r.trouble.What, r.trouble.Why)
	case r.manifest:
		return errors.New("this is only a list of downloads; download the conversations ZIP that it names, and import that")
	}
	return errors.New("no conversation was found; give a ChatGPT, Claude or AgentDesk export as a ZIP, a folder or a JSON file")
}

type reading struct {
	*Source
	yield       func(Item) error
	done, total int64
	found       int
	manifest    bool
	trouble     *Skipped // the first
}

var (
	errForeign  = errors.New("it has no messages")
	downloadURL = pattern.Lazy(`(?i)"[a-z_]*(url|link|href)"\s*:\s*"https:`)
	// expectedName is no test of the format. It says where finding no conversation is worth a report.
	expectedName = pattern.Lazy(`^conversations.*\.json$`)
)

// document reads one file. Archives hold much other JSON, so what is wrong with a file is reported
// only if it has a conversation, or was meant to.
func (r *reading) document(ctx context.Context, e entry) error {
	var skipped []Skipped
	before := r.found
	file, err := e.open()
	if err == nil {
		defer file.Close()
		skipped, err = r.values(ctx, e, newSplitter(file, MaxConversation))
	}
	if _, fatal := errors.AsType[stopped](err); fatal {
		return errors.Unwrap(err)
	}
	if err != nil {
		skipped = append(skipped, Skipped{e.name, err.Error()})
	}
	if r.found == before && !e.named && !expectedName().MatchString(path.Base(e.name)) {
		return nil
	}
	for _, s := range skipped {
		if r.trouble == nil && s.Why != errForeign.Error() {
			r.trouble = &s
		}
		if err := r.yield(Item{Skipped: &s, Progress: r.progress(e.size)}); err != nil {
			return err
		}
	}
	return nil
}

// stopped is an error that is no fault of the file's.
type stopped struct{ error }

func (s stopped) Unwrap() error { return s.error }

func (r *reading) progress(within int64) float64 {
	return min(float64(r.done+within)/float64(r.total+1), 1)
}

func (r *reading) values(ctx context.Context, e entry, values *splitter) (skipped []Skipped, err error) {
	const mostReports = 10_000
	for n := 1; ctx.Err() == nil; n++ {
		raw, err := values.next()
		var item Item
		var title string
		switch {
		case errors.Is(err, io.EOF):
			return skipped, nil
		case err == nil:
			item, title, err = r.decode(raw, e.modified)
		case !errors.Is(err, errTooLarge):
			return skipped, err
		}
		if err != nil {
			if len(skipped) < mostReports {
				skipped = append(skipped, Skipped{cmp.Or(agent.TitleOf(title), fmt.Sprintf("%s, entry %d", e.name, n)), err.Error()})
			}
			continue
		}
		r.found++
		item.Size, item.Progress = len(raw), r.progress(values.read)
		if err := r.yield(item); err != nil {
			return nil, stopped{err}
		}
	}
	return nil, stopped{ctx.Err()}
}

// decode reads both vendors' fields in one pass, since they hardly overlap.
func (r *reading) decode(raw []byte, fileDate time.Time) (item Item, title string, err error) {
	var c struct {
		chatGPT
		claude
		Document int `json:"agentdesk"`
		Backup   int `json:"agentdeskBackup"`
	}
	if err := lenient(raw, &c); err != nil {
		return item, "", fmt.Errorf("it is not valid JSON (%w)", err)
	}
	var w agent.Whole
	title = cmp.Or(c.Title, c.Name)
	switch {
	case !utf8.Valid(raw):
		err = errors.New("its text is not UTF-8; save the file as UTF-8")
	case max(c.Document, c.Backup) > export.Version:
		err = errors.New("a newer AgentDesk wrote it; update AgentDesk")
	case c.Backup > 0:
		item.Setup = new(export.Setup)
		err = jsonv2.Unmarshal(raw, item.Setup, anyDates)
		for i, rule := range item.Setup.Rules {
			item.Setup.Rules[i].Created = cmp.Or(rule.Created, fileDate)
		}
		return item, title, err
	case c.Document > 0:
		w, err = own(raw)
	case c.Mapping != nil:
		w, err = c.chatGPT.whole(r.Source)
	case c.Messages != nil:
		w, err = c.claude.whole()
	default:
		r.manifest, err = r.manifest || downloadURL().Match(raw), errForeign
	}
	fillDates(&w, fileDate)
	item.Conversation = &w
	return item, title, err
}

// lenient keeps whatever fits, since any field of an export may be missing or have changed its type.
func lenient(raw []byte, into any) error {
	err := jsonv2.Unmarshal(raw, into, anyDates)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		return nil
	}
	return err
}

// own reads a document of ours, which may have been edited since.
func own(raw []byte) (agent.Whole, error) {
	var doc export.Document
	if err := jsonv2.Unmarshal(raw, &doc, anyDates); err != nil {
		return agent.Whole{}, fmt.Errorf("it is damaged (%w)", err)
	}
	w := doc.Whole()
	if err := w.Own.Check(); err != nil {
		return w, fmt.Errorf("it is damaged: %w", err)
	}
	for _, m := range w.Messages {
		if err := m.Check(); err != nil {
			return w, fmt.Errorf("it is damaged: %w", err)
		}
	}
	if w.Title == "" && len(w.Messages) > 0 { // the store takes an untitled conversation for an unused one
		w.Title = cmp.Or(agent.TitleOf(w.Messages[0].Text()), "Untitled")
	}
	if w.ID == "" {
		return w, errors.New("it has no id")
	}
	if id, err := uuid.Parse(w.ID); err != nil || id.String() != w.ID { // it names a file in a backup
		w.ID = idOf("agentdesk", w.ID)
	}
	return w, nil
}

func idOf(vendor, id string) string { return agent.DerivedID(uuid.Nil(), vendor+"\n"+id) }
