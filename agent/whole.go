package agent

import (
	"cmp"
	"time"
)

// A Whole is all of a conversation that may leave this machine or come from another. Its files
// have Data, or a Blob that says where that is.
type Whole struct {
	Summary
	// Messages has every version. A parent comes before its children, and versions are oldest first.
	Messages []Message
	Last     string // the id of the last shown message
	Unsent   []UnsentPrompt
	Draft    string
	Runs     []PastRun
	Own      OwnSettings
}

// OwnSettings are those values of Conversation.Chosen that travel with a conversation. The others, such
// as the mode, could give an agent rights. Each field's JSON name is the ID of its choice.
type OwnSettings struct {
	Instructions string `json:"instructions,omitempty"`
	Temperature  string `json:"temperature,omitempty"`
}

// Check refuses what the user could not have set.
func (o OwnSettings) Check() error {
	return cmp.Or(CheckChosen(InstructionsChoice, o.Instructions), CheckChosen(TemperatureChoice, o.Temperature))
}

// An UnsentPrompt is a queued one.
type UnsentPrompt struct {
	Prompt string `json:"prompt"`
	Files  []File `json:"files,omitempty"`
}

// A PastRun is the record of a run, with nothing by which it could be resumed.
type PastRun struct {
	ID      string    `json:"id"`
	Prompt  string    `json:"prompt,omitempty"`
	State   State     `json:"state"`
	Failure *Failure  `json:"failure,omitempty"`
	Preview string    `json:"preview,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Usage   Usage     `json:"usage,omitzero"`
}

// Files lists the files of the messages and the unsent prompts, to be changed in place.
func (w Whole) Files() (files []*File) {
	for _, m := range w.Messages {
		files = append(files, m.FileRefs()...)
	}
	for _, u := range w.Unsent {
		for i := range u.Files {
			files = append(files, &u.Files[i])
		}
	}
	return files
}

// FileRefs is Files for changing them in place.
func (m Message) FileRefs() (files []*File) {
	for _, p := range m.Parts {
		if p.File != nil {
			files = append(files, p.File)
		}
	}
	return files
}

// An Outcome is what an import did with a conversation.
type Outcome int

// The outcomes.
const (
	Added     Outcome = iota
	Updated           // it was here, and has gained something
	Unchanged         // all of it was here
	Answering         // it has an unfinished run here, so it was left alone
)
