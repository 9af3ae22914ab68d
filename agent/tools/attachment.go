package tools

import (
	"net/http"
	"path/filepath"

	"agentdesk/agent"
)

// ReadAttachment reads a file to attach to a prompt. Text becomes UTF-8, whatever it was saved as.
func ReadAttachment(path string) (agent.File, error) {
	data, err := ReadFile(path)
	if err != nil {
		return agent.File{}, err
	}
	f := agent.File{Name: filepath.Base(path), MediaType: http.DetectContentType(data), Data: data}
	// Some pictures and PDFs are valid text too.
	if text, isText := AsText(data); isText && !f.IsImage() && f.MediaType != "application/pdf" {
		f.MediaType, f.Data = "text/plain", []byte(text)
	}
	f.Size = int64(len(f.Data))
	return f, nil
}
