package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"agentdesk/agent"
	"agentdesk/agent/child"
	"agentdesk/approvals"
)

// The names of the built-in tools.
const (
	PickFile      = "pick_file"
	GetSelection  = "get_selection"
	GetTimeZone   = "get_time_zone"
	ReadClipboard = "read_clipboard"
)

// Builtins describes the tools that AgentDesk itself provides.
func Builtins() []agent.ToolSpec {
	const (
		reasoned = `{"type":"object","properties":{"reason":{"type":"string","description":"Why you need it; the user sees this."}}}`
		plain    = `{"type":"object","properties":{}}`
	)
	return []agent.ToolSpec{
		{Name: PickFile, Description: "Ask the user to choose a text file or a document, such as a PDF or a spreadsheet. Returns its name and text.", Schema: []byte(reasoned)},
		{Name: GetSelection, Description: "Get the text that the user has selected in this conversation.", Schema: []byte(plain)},
		{Name: GetTimeZone, Description: "Get the IANA name of the user's time zone.", Schema: []byte(plain)},
		{Name: ReadClipboard, Description: "Ask the user for the text on their clipboard.", Schema: []byte(reasoned)},
	}
}

// Enabled names the built-in tools that an agent may call. By default that is pick_file
// alone, which gives away nothing that the user did not choose.
func Enabled(p agent.Profile) []string {
	if p.Tools == nil {
		return []string{PickFile}
	}
	return slices.Clone(*p.Tools)
}

func (b *Box) builtins() []agent.ToolSpec {
	enabled := Enabled(b.options.Profile)
	return slices.DeleteFunc(Builtins(), func(s agent.ToolSpec) bool { return !slices.Contains(enabled, s.Name) })
}

func (b *Box) callBuiltin(ctx context.Context, call agent.ToolCall) (json.RawMessage, error) {
	request := approvals.Request{ID: call.ID, Call: call.ID, Tool: call.Name, Title: ParseArguments(call.Args).Text("reason")}
	switch call.Name {
	case GetTimeZone:
		zone, err := timeZone(b.options.Environ)
		if err != nil {
			return nil, err
		}
		return json.Marshal(zone)
	case PickFile:
		request.Kind = approvals.File
	case GetSelection:
		request.Kind = approvals.Selection
	case ReadClipboard:
		request.Kind = approvals.Clipboard
	}
	d, err := b.ask(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.Kind != approvals.File {
		return json.Marshal(d.Text)
	}
	return json.Marshal(struct {
		Name string `json:"name"`
		Text string `json:"text"`
	}{d.Name, d.Text})
}

// timeZone finds the zone's name where the C library would: Go only calls it "Local".
func timeZone(environ []string) (string, error) {
	zone := strings.TrimPrefix(child.Getenv(environ, "TZ"), ":")
	if zone == "" || zone == "/etc/localtime" {
		link, err := os.Readlink("/etc/localtime")
		if _, offset := systemNow().Zone(); errors.Is(err, os.ErrNotExist) && offset == 0 {
			return "UTC", nil
		}
		zone = link
	}
	_, inDatabase, _ := strings.Cut(zone, "zoneinfo/")
	zone = cmp.Or(inDatabase, zone)
	if _, err := time.LoadLocation(zone); zone == "" || err != nil {
		return "", fmt.Errorf("this system does not name its time zone; it is at UTC%s now", systemNow().Format("-07:00"))
	}
	return zone, nil
}

// systemNow is the time in the system's zone. time.Local would follow this process's own TZ.
func systemNow() time.Time {
	if runtime.GOOS == "windows" {
		return time.Now()
	}
	data, _ := os.ReadFile("/etc/localtime")
	if zone, err := time.LoadLocationFromTZData("", data); err == nil {
		return time.Now().In(zone)
	}
	return time.Now().UTC()
}
