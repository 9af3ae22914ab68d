package imports

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentdesk/agent"
	"agentdesk/storage"
)

// exportsWithDates each take four dates: created, updated, and those of two messages.
var exportsWithDates = map[string]string{
	"ChatGPT": `{"id":"c","create_time":%s,"update_time":%s,"mapping":{
		"q":{"message":{"create_time":%s,"author":{"role":"user"},"content":{"parts":["Q"]}}},
		"a":{"parent":"q","message":{"create_time":%s,"content":{"parts":["A"]}}}}}`,
	"Claude": `{"uuid":"c","created_at":%s,"updated_at":%s,"chat_messages":[{"created_at":%s,"sender":"human","text":"Q"},{"created_at":%s,"text":"A"}]}`,
	"AgentDesk": `{"agentdesk":1,"id":"c","title":"Q","created":%s,"updated":%s,"runs":[{"id":"a"}],"messages":[
		{"id":"q","created":%s,"role":"user","parts":[{"type":"text","text":"Q"}]},
		{"id":"a","parent":"q","created":%s,"role":"assistant","parts":[{"type":"text","text":"A"}]}]}`,
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readOne(t *testing.T, path string) (w agent.Whole) {
	source, err := Open(t.Context(), []string{path}, t.TempDir())
	must(t, err)
	defer source.Close()
	must(t, source.Each(t.Context(), func(item Item) error {
		w = *item.Conversation
		return nil
	}))
	return w
}

func writeExport(t *testing.T, content string, modified time.Time) string {
	path := filepath.Join(t.TempDir(), "export.json")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	must(t, os.Chtimes(path, modified, modified))
	return path
}

func checkDates(t *testing.T, file time.Time, written [4]string, want [4]time.Time) {
	t.Helper()
	for vendor, format := range exportsWithDates {
		w := readOne(t, writeExport(t, fmt.Sprintf(format, written[0], written[1], written[2], written[3]), file))
		for i, got := range []time.Time{w.Created, w.Updated, w.Messages[0].Created, w.Messages[1].Created} {
			if !got.Equal(want[i]) {
				t.Errorf("%s with %s: date %d is %v, want %v", vendor, written, i, got, want[i])
			}
		}
		for _, run := range w.Runs {
			if !run.Started.Equal(want[3]) {
				t.Errorf("with %s, the run started at %v", written, run.Started)
			}
		}
	}
}

func TestDatesAreReadInEveryForm(t *testing.T) {
	at := time.Date(2026, 3, 1, 10, 0, 0, 123e6, time.UTC)
	for _, form := range []string{
		`1772359200.123`, `"1772359200.123"`, `" 1772359200.123 "`, `1.772359200123e9`, `1772359200123`, `"1772359200123.0"`, `1772359200123000`,
		`"1772359200123000"`, `1772359200123000000`, `"2026-03-01T10:00:00.123000Z"`, `"2026-03-01 10:00:00.123+00"`, `"2026-03-01T11:00:00.123+0100"`,
		`"2026-03-01T11:00:00.123\u002b01:00"`, `"2026-03-01T10:00:00.123"`, `"2026-03-01 10:00:00.123 UTC"`,
	} {
		checkDates(t, time.Now(), [4]string{form, form, form, form}, [4]time.Time{at, at, at, at})
	}
}

func TestAMissingDateIsTakenFromTheNearest(t *testing.T) {
	const earlyText, lateText = "1772359200", "1772359300"
	early, late, file := time.Unix(1772359200, 0), time.Unix(1772359300, 0), time.Unix(1780000000, 0)
	for _, none := range []string{`null`, `0`, `"0"`, `""`, `-1`, `1`, `1e30`, `"NaN"`, `"soon"`, `false`, `{}`, `"1970-01-01T00:00:00Z"`, `"0001-01-01T00:00:00Z"`} {
		checkDates(t, file, [4]string{none, none, earlyText, lateText}, [4]time.Time{early, late, early, late})
		checkDates(t, file, [4]string{none, none, none, lateText}, [4]time.Time{late, late, late, late})
		checkDates(t, file, [4]string{earlyText, none, lateText, none}, [4]time.Time{early, late, late, late})
		checkDates(t, file, [4]string{earlyText, lateText, none, none}, [4]time.Time{early, late, early, early})
		checkDates(t, file, [4]string{none, lateText, none, none}, [4]time.Time{late, late, late, late})
		checkDates(t, file, [4]string{none, none, none, none}, [4]time.Time{file, file, file, file})
	}
}

const undated = `{"name":"No id","chat_messages":[{"sender":"human","text":"Q"}]}`

func TestAnUndatedZipEntryTakesTheArchivesDate(t *testing.T) {
	path, at := filepath.Join(t.TempDir(), "export.zip"), time.Unix(1780000000, 0)
	file, err := os.Create(path)
	must(t, err)
	archive := zip.NewWriter(file)
	entry, err := archive.Create("conversations.json")
	must(t, err)
	fmt.Fprint(entry, undated)
	must(t, archive.Close())
	must(t, file.Close())
	must(t, os.Chtimes(path, at, at))
	if w := readOne(t, path); !w.Created.Equal(at) {
		t.Errorf("got %v", w.Created)
	}
}

func TestALaterCopyOfAnUndatedFileChangesNothing(t *testing.T) {
	store, err := storage.Open(t.TempDir())
	must(t, err)
	defer store.Close()
	for i, want := range []agent.Outcome{agent.Added, agent.Unchanged} {
		w := readOne(t, writeExport(t, undated, time.Unix(1780000000, 0).AddDate(0, 0, i)))
		outcomes, err := store.Merge([]agent.Whole{w})
		must(t, err)
		if stored, _ := store.Conversation(w.ID); outcomes[0] != want || stored.Updated.Unix() != 1780000000 {
			t.Errorf("import %d: outcome %v, updated %v", i, outcomes[0], stored.Updated)
		}
	}
}
