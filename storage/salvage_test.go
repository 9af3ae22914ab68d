package storage

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentdesk/agent"
	"agentdesk/approvals"

	"agentdesk/agent/agenttest"
)

func got[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func texts(q querier, query string, args ...any) []string {
	return got(all(q, func(text *string) []any { return []any{text} }, query, args...))
}

// A sampleStore is the file of a store that has rows in every table.
type sampleStore struct {
	file     []byte
	rows     map[string][]string
	pages    map[string][]int // of each table and index, its root first
	messages map[string][]int // the pages that hold some of each message
}

const sampleConversations = 6

// sample is made by the first test that needs it. Tests change only copies of its file.
var sample sampleStore

func sharedSampleStore(t *testing.T) sampleStore {
	if sample.file == nil {
		sample = newSampleStore(t)
	}
	return sample
}

func newSampleStore(t *testing.T) sampleStore {
	s := mustOpen(t, t.TempDir(), migrations())
	must(t, s.exec("hurry", `PRAGMA synchronous = off`))
	for c := range sampleConversations + 1 {
		id := fmt.Sprint("c", c)
		must(t, s.Create(id, "demo", ""))
		for turn := range 6 {
			q := agent.Queued{ID: fmt.Sprint(id, "-", turn), Prompt: fmt.Sprint("marmalade ", id, " ", turn)}
			if turn == 1 {
				q.Files = []agent.File{{Name: "a.txt", Data: bytes.Repeat([]byte(id), 3000)}}
			}
			if turn == 4 {
				q.Replaces = got(s.Page(id, agent.Newest, 4))[0].ID
			}
			must(t, s.Enqueue(id, "Title "+id, q, false))
			run, _, err := s.Begin(agent.Run{ID: q.ID, Conversation: id})
			must(t, err)
			if turn == 5 && c%2 == 0 {
				must(t, s.Journal([]Batch{{Run: run, Events: []agent.Event{{Kind: agent.Text, Text: "so far"}}}}))
				break
			}
			answer := run.Blank()
			answer.State, answer.Usage.CostUSD = agent.Done, new(float64(turn)/2)
			answer.Usage.Estimated = turn == 2
			answer.Parts = []agent.Part{{Kind: agent.Text, Origin: q.ID, Text: strings.Repeat("word ", 20+turn*turn*70)},
				{Kind: agent.Request, Request: &approvals.Record{Key: q.ID, Decision: &approvals.Decision{}}}}
			must(t, s.Finish(run, answer, 0))
		}
		must(t, s.Enqueue(id, "", agent.Queued{ID: id + "-later", Prompt: "later"}, false))
		must(t, s.SetDraft(id, `[{"a draft":"that looks like events"}]`))
		must(t, s.MarkUnread(id))
		must(t, s.SaveCheckpoints(id, Checkpoint{ID: id + "-0", Root: "/shop", Kind: OfTurn, Detail: &CheckpointDetail{}}))
		must(t, s.SetComments(id, []agent.Comment{{Path: "a.txt", Line: 1, Text: "why?"}}))
		must(t, s.SaveRule(approvals.Rule{Allow: c%2 == 0, Conversation: id, Tool: "tool"}))
	}
	must(t, s.SetModels("demo", []agent.ChoiceValue{{ID: "small", Label: "Small"}}))
	must(t, s.UseModel("demo", "small"))
	must(t, s.Index(t.Context(), nil))
	must(t, s.Delete(t.Context(), fmt.Sprint("c", sampleConversations)))
	result := sampleStore{file: got(os.ReadFile(s.path())), rows: dump(s), pages: map[string][]int{}, messages: map[string][]int{}}
	type page struct {
		name, path    string
		number, cells int
		leaf          bool
	}
	ids := texts(s.reader, `SELECT id FROM messages ORDER BY n`)
	var onLeaf []string
	for _, p := range got(all(s.reader, func(p *page) []any { return []any{&p.name, &p.path, &p.number, &p.cells, &p.leaf} },
		`SELECT name, path, pageno, ncell, pagetype = 'leaf' FROM dbstat ORDER BY name, path`)) {
		result.pages[p.name] = append(result.pages[p.name], p.number)
		if p.name != "messages" {
			continue
		}
		var owners []string
		if p.leaf {
			onLeaf, ids = ids[:p.cells], ids[p.cells:]
			owners = onLeaf
		} else if overflow := filepath.Base(p.path); strings.Contains(overflow, "+") {
			var cell int
			got(fmt.Sscanf(overflow, "%x", &cell))
			owners = onLeaf[cell : cell+1]
		}
		for _, id := range owners {
			result.messages[id] = append(result.messages[id], p.number)
		}
	}
	return result
}

// dump gives every row of every table with data, without the revisions, which a repair moves on.
func dump(s *Store) map[string][]string {
	rows := map[string][]string{}
	for _, table := range texts(s.reader, `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'
		AND name NOT LIKE 'sqlite%' AND name NOT IN ('meta', 'unindexed', 'outdated')`) {
		columns := texts(s.reader, `SELECT 'quote(' || name || ')' FROM pragma_table_info(?) WHERE name NOT IN ('revision', 'reshaped')`, table)
		rows[table] = texts(s.reader, `SELECT concat_ws(' ', rowid, `+strings.Join(columns, ", ")+`) FROM `+table+` ORDER BY rowid`)
	}
	return rows
}

func (sm sampleStore) zeroed(pages ...int) []byte {
	file := bytes.Clone(sm.file)
	for _, page := range pages {
		clear(file[(page-1)*pageSize:][:pageSize])
	}
	return file
}

func openFile(t *testing.T, file []byte) *Store {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "agentdesk.db"), file, 0o600))
	return mustOpen(t, dir, migrations())
}

func setAside(s *Store) []string { return got(filepath.Glob(filepath.Join(s.dir, "damaged-*.db"))) }

// checkUsable reads all that a user can, and checks each conversation's tree.
func checkUsable(t *testing.T, s *Store) {
	t.Helper()
	if faults := texts(s.reader, `SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok' UNION ALL SELECT "table" FROM pragma_foreign_key_check
		UNION ALL SELECT m.id FROM messages m LEFT JOIN messages p ON p.id = m.parent WHERE m.parent != coalesce(m.body ->> 'parent', '')
		  OR m.parent != '' AND (p.id IS NULL OR m.position != p.position + 1 OR m.shown > p.shown)
		UNION ALL SELECT conversation FROM messages WHERE shown GROUP BY conversation, position HAVING count(*) > 1`); len(faults) > 0 {
		t.Errorf("faults: %q", faults)
	}
	for _, c := range got(s.Conversations(-1)) {
		w := got(s.Whole(c.ID))
		for _, f := range w.Files() {
			got(s.WithData(c.ID, *f))
		}
		if len(w.Messages) > 0 && w.Last == "" && c.State != agent.Running {
			t.Errorf("%s shows none of its messages", c.ID)
		}
	}
	got(s.Rules())
	got(s.Decisions("", -1))
	say(t, s, "new", "quince")
	if len(find(t, s, "quince")) != 1 {
		t.Error("a new message is not found")
	}
}

func TestADamagedIndexIsRebuiltWithNothingLost(t *testing.T) {
	sm := sharedSampleStore(t)
	for name, pages := range sm.pages {
		if _, isData := sm.rows[name]; isData || name == "sqlite_schema" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			s := openFile(t, sm.zeroed(pages[0]))
			var searches sync.WaitGroup
			for range 3 {
				searches.Go(func() {
					if hits, err := s.Search(t.Context(), "marmalade", 100); err != nil || len(hits) != 6*sampleConversations {
						t.Errorf("%d hits, %v", len(hits), err)
					}
				})
			}
			searches.Wait()
			must(t, s.Create("new", "demo", ""))
			must(t, s.Enqueue("new", "New", agent.Queued{ID: "q", Files: []agent.File{{Data: []byte("data")}}}, false))
			if f := got(s.WithData("new", got(s.Whole("new")).Unsent[0].Files[0])); string(f.Data) != "data" {
				t.Errorf("the file has %q", f.Data)
			}
			say(t, s, "new", "quince")
			find(t, s, "quince")
			must(t, s.Delete(t.Context(), "new"))
			if !reflect.DeepEqual(dump(s), sm.rows) || len(s.Salvaged) > 0 || len(setAside(s)) > 0 {
				t.Errorf("rows changed, or the file was set aside as %q", setAside(s))
			}
		})
	}
}

func TestEveryRowSurvivesDamageAboveIt(t *testing.T) {
	agenttest.Long(t)
	sm := sharedSampleStore(t)
	for name, file := range map[string][]byte{
		"header":           append([]byte("not a database at all"), sm.file[21:]...),
		"schema":           sm.zeroed(sm.pages["sqlite_schema"]...),
		"root of messages": sm.zeroed(sm.pages["messages"][0]),
	} {
		t.Run(name, func(t *testing.T) {
			s := openFile(t, file)
			got(s.Transcript("c0"))
			aside := setAside(s)
			if len(aside) != 1 || !bytes.Equal(got(os.ReadFile(aside[0])), file) {
				t.Fatalf("the damaged file was not kept as it was: %q", aside)
			}
			if report := <-s.Salvaged; !strings.Contains(report, aside[0]+"; 6 conversations and 69 messages were saved") {
				t.Error(report)
			}
			for table, rows := range dump(s) {
				// Queued prompts are held, and rules may be switched off.
				if len(rows) == 0 || len(rows) != len(sm.rows[table]) || table != "queued" && table != "rules" && !slices.Equal(rows, sm.rows[table]) {
					t.Errorf("%s has %d rows of %d, or changed ones", table, len(rows), len(sm.rows[table]))
				}
			}
			checkUsable(t, s)
		})
	}
}

func TestMessagesOutliveTheirConversationsRow(t *testing.T) {
	sm := sharedSampleStore(t)
	s := openFile(t, sm.zeroed(sm.pages["conversations"]...))
	c := got(s.Conversation("c1"))
	if c.Title != "marmalade c1 0" || c.Agent != "demo" || !c.Carried || len(got(s.Transcript("c1"))) != 8 || got(s.Draft("c1")) == "" {
		t.Errorf("got %+v", c)
	}
	checkUsable(t, s)
}

func TestDamageInsideALongValueIsRepaired(t *testing.T) {
	sm := sharedSampleStore(t)
	s := openFile(t, sm.zeroed(slices.Max(sm.messages["c1-5"])))
	if shown := got(s.Transcript("c1")); len(shown) != 7 || len(s.Salvaged) != 1 {
		t.Errorf("%d messages are shown, with %d reports", len(shown), len(s.Salvaged))
	}
}

func TestNothingIsAllowedOrSentOnPartialData(t *testing.T) {
	s := openFile(t, sharedSampleStore(t).zeroed(1))
	for _, rule := range got(s.Rules()) {
		if rule.Off != rule.Allow {
			t.Errorf("%+v", rule)
		}
	}
	if queued := got(s.Since("c1", agent.Newest)).Queued; !queued[0].Held || !strings.Contains(<-s.Salvaged, "switched off") {
		t.Errorf("%+v", queued)
	}
}

func TestRandomDamageCostsOnlyTheDamagedRows(t *testing.T) {
	agenttest.Long(t)
	sm := sharedSampleStore(t)
	pages := len(sm.file) / pageSize
	for seed := range agenttest.Rounds(30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)})
			random, file, damaged := rand.New(source), bytes.Clone(sm.file), map[int]bool{}
			for range 1 + random.IntN(25) {
				number := 1 + random.IntN(pages)
				page := file[(number-1)*pageSize:][:pageSize]
				damaged[number] = true
				switch random.IntN(3) {
				case 0:
					clear(page)
				case 1:
					got(source.Read(page))
				case 2:
					got(source.Read(page[1+random.IntN(pageSize-1):]))
				}
			}
			if seed%5 == 0 {
				file = file[:random.IntN(len(file))]
			}
			s := openFile(t, file)
			must(t, s.repair(s.repairs))
			saved := texts(s.reader, `SELECT id FROM messages`)
			for id, itsPages := range sm.messages {
				hit := slices.ContainsFunc(itsPages, func(n int) bool { return damaged[n] || n*pageSize > len(file) })
				if !hit && !slices.Contains(saved, id) {
					t.Errorf("message %s is lost, though its pages %v are whole", id, itsPages)
				}
			}
			if len(saved) < len(sm.messages) && len(setAside(s)) == 0 {
				t.Error("messages are lost, and the damaged file was not kept")
			}
			checkUsable(t, s)
		})
	}
}

func TestAnEmptiedFileIsReportedAndItsLogIsRead(t *testing.T) {
	running, dir := mustOpen(t, t.TempDir(), migrations()), t.TempDir()
	say(t, running, "c", "only in the log")
	must(t, os.WriteFile(filepath.Join(dir, "agentdesk.db-wal"), got(os.ReadFile(running.path()+"-wal")), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "agentdesk.db"), nil, 0o600))
	if s := mustOpen(t, dir, migrations()); len(s.Salvaged) != 1 || len(find(t, s, "log")) != 1 {
		t.Errorf("%d reports, and the rows %q", len(s.Salvaged), dump(s))
	}
}

func TestAnInterruptedSalvageLosesNothing(t *testing.T) {
	sm := sharedSampleStore(t)
	for name, files := range map[string]map[string][]byte{
		"while copying":       {"agentdesk.db": sm.zeroed(1), "agentdesk.db.new": sm.file[:len(sm.file)/2]},
		"before the exchange": {"agentdesk.db": sm.zeroed(1), "agentdesk.db.new": sm.file},
		"during the exchange": {"damaged-1.db": sm.zeroed(1), "agentdesk.db.new": sm.file, "agentdesk.db-wal": []byte("the old log")},
	} {
		dir := t.TempDir()
		for file, content := range files {
			must(t, os.WriteFile(filepath.Join(dir, file), content, 0o600))
		}
		if rows := dump(mustOpen(t, dir, migrations())); !slices.Equal(rows["messages"], sm.rows["messages"]) {
			t.Errorf("%s: %d messages are left", name, len(rows["messages"]))
		}
	}
}

func TestARepairWaitsForOtherProcesses(t *testing.T) {
	sm := sharedSampleStore(t)
	s := openFile(t, sm.zeroed(sm.pages["search_data"][0]))
	other := mustOpen(t, s.dir, migrations())
	if _, err := s.Search(t.Context(), "marmalade", 10); err == nil || !strings.Contains(err.Error(), "another AgentDesk process") {
		t.Errorf("got %v", err)
	}
	must(t, s.SetDraft("c0", "the rest still works"))
	must(t, other.Close())
	if len(find(t, s, "marmalade")) == 0 || got(s.Draft("c0")) != "the rest still works" {
		t.Error("the store was not repaired whole")
	}
}

func BenchmarkRepair20MB(b *testing.B) {
	s := mustOpen(b, b.TempDir(), migrations())
	for c := range 250 {
		messages := make([]agent.Message, 40)
		for i := range messages {
			messages[i] = agent.Message{ID: agent.NewID(), Parts: []agent.Part{{Kind: agent.Text, Text: strings.Repeat(fmt.Sprint("word", c*i, " "), 210)}}}
		}
		must(b, s.Create(fmt.Sprint(c), "demo", ""))
		must(b, s.Append(fmt.Sprint(c), "title", messages...))
	}
	for b.Loop() {
		must(b, s.repair(s.repairs))
	}
}
