package control

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"

	"agentdesk/agent"
	"agentdesk/agent/tools"
)

// ReadAttachment reads a file to attach to a prompt. Text becomes UTF-8, whatever it was saved as.
func ReadAttachment(path string) (agent.File, error) {
	data, err := tools.ReadFile(path)
	if err != nil {
		return agent.File{}, err
	}
	f := agent.File{Name: filepath.Base(path), MediaType: http.DetectContentType(data), Data: data}
	// Some pictures and PDFs are valid text too.
	if text, isText := tools.AsText(data); isText && !f.IsImage() && f.MediaType != "application/pdf" {
		f.MediaType, f.Data = "text/plain", []byte(text)
	}
	f.Size = int64(len(f.Data))
	return f, nil
}

// Takes returns the reason, if any, why an agent with these abilities cannot be sent a file.
func Takes(abilities agent.Abilities, f agent.File) error {
	switch {
	case len(f.Data) > agent.MaxFile:
		return fmt.Errorf("%s is larger than the limit of %d MiB", f.Name, agent.MaxFile>>20)
	case !abilities.Images && !abilities.Files:
		return errors.New("this agent takes no attachments")
	case f.IsImage() && !abilities.Images:
		return fmt.Errorf("this agent takes no pictures, such as %s", f.Name)
	case !f.IsImage() && !abilities.Files:
		return fmt.Errorf("this agent takes pictures only, and %s is not one", f.Name)
	}
	return nil
}
