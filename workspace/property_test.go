package workspace_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agentdesk/workspace"
)

var rounds = flag.Int("rounds", 12, "how many seeds the property test tries")

// A document is a text file in regions. Fixed lines lie between them, so edits to different regions never collide.
type document struct {
	regions    [4]string
	lineEnd    string
	executable bool
}

// A model is what a folder should hold. whole has the files that are only ever replaced: binaries and links.
type model struct {
	documents map[string]document
	whole     files
}

func (m model) clone() model { return model{maps.Clone(m.documents), maps.Clone(m.whole)} }

func (m model) files() files {
	all := maps.Clone(m.whole)
	for name, d := range m.documents {
		text := ""
		if d.executable {
			text = "#!/bin/sh\n"
		}
		for i, region := range d.regions {
			text += fmt.Sprintf("start %d\n%send %[1]d\n", i, region)
		}
		all[name] = strings.ReplaceAll(text, "\n", d.lineEnd)
	}
	return all
}

// A story makes random changes to a folder, and keeps a model of it as of each rewind.
type story struct {
	*folder
	random *rand.Rand
	serial int
	now    model
	// without[i] is the folder with all the user's changes, and the agent's from before turn i.
	without []model
	deltas  []workspace.Delta
	// contested are the files in which the user has changed what the agent had, by the last such turn.
	contested map[string]int
	// touched has the last turn that changed a file as a whole (-1) or one of its regions.
	touched map[string]map[int]int
}

func (s *story) unique() string {
	s.serial++
	return fmt.Sprint(s.serial)
}

func (s *story) newName() string {
	patterns := []string{"a%s.go", "src/b%s.txt", "src/deep/er/%s", "with space %s", "\"quoted\"\n%s", "-%s", ":(top)%s*", "\xff\xfe%s", "é%s/ü"}
	return fmt.Sprintf(patterns[s.random.IntN(len(patterns))], s.unique())
}

func (s *story) newLines() (text string) {
	for range s.random.IntN(4) {
		text += "line " + s.unique() + "\n"
	}
	return text
}

// An edit changes one file of a model: one region of it, or with -1 all of it.
type edit struct {
	name   string
	region int
	do     func(model)
}

func (s *story) randomEdit() edit {
	names := slices.Sorted(maps.Keys(s.now.files()))
	kind := s.random.IntN(10)
	if kind < 2 || len(names) == 0 {
		name, d := s.newName(), document{lineEnd: []string{"\n", "\r\n"}[s.random.IntN(2)], executable: s.random.IntN(4) == 0}
		return edit{name, -1, func(m model) { m.documents[name] = d }}
	}
	name := names[s.random.IntN(len(names))]
	if kind == 2 {
		name = s.newName()
	}
	_, isDocument := s.now.documents[name]
	switch {
	case kind == 3:
		return edit{name, -1, func(m model) { delete(m.documents, name); delete(m.whole, name) }}
	case !isDocument:
		content := []string{"\x00\x01\r\n", "-> nowhere/", "#!no line end "}[s.random.IntN(3)] + s.unique()
		return edit{name, -1, func(m model) { m.whole[name] = content }}
	}
	region, text := s.random.IntN(4), s.newLines()+"last "+s.unique()+"\n"
	return edit{name, region, func(m model) {
		if d, exists := m.documents[name]; exists {
			d.regions[region] = text
			m.documents[name] = d
		}
	}}
}

func (s *story) play(e edit) {
	e.do(s.now)
	if content, exists := s.now.files()[e.name]; exists {
		s.write(files{e.name: content})
	} else {
		s.remove(e.name)
	}
}

func (s *story) agentsTurn() {
	s.without = append(s.without, s.now.clone())
	delta, _ := s.turn(func() {
		for range s.random.IntN(6) {
			e := s.randomEdit()
			s.play(e)
			if s.touched[e.name] == nil {
				s.touched[e.name] = map[int]int{}
			}
			s.touched[e.name][e.region] = len(s.without)
		}
	})
	s.deltas = append(s.deltas, delta)
}

func (s *story) usersEdits(count int) {
	for range count {
		e := s.randomEdit()
		s.play(e)
		for _, m := range s.without {
			e.do(m)
		}
		for region, turn := range s.touched[e.name] {
			if region == e.region || region < 0 || e.region < 0 {
				s.contested[e.name] = max(s.contested[e.name], turn)
			}
		}
	}
}

func TestARewindRemovesTheAgentsChangesAndKeepsTheUsers(t *testing.T) {
	isolate(t)
	for seed := range uint64(*rounds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &story{folder: openFolder(t, t.TempDir()), random: rand.New(rand.NewPCG(seed, 0)),
				now: model{map[string]document{}, files{}}, contested: map[string]int{}, touched: map[string]map[int]int{}}
			defer s.close()
			s.usersEdits(12)
			for range 1 + s.random.IntN(4) {
				s.agentsTurn()
				s.usersEdits(s.random.IntN(4))
			}
			from, before := s.random.IntN(len(s.deltas)), s.now.files()
			written, conflicts := s.rewind(s.deltas[from:]...)

			want := s.without[from].files()
			for _, conflict := range conflicts {
				name := strings.TrimPrefix(workspace.Join("/", conflict), "/")
				if s.contested[name] <= from {
					t.Errorf("%q is named as a conflict, but the user has left the agent's changes to it alone", name)
				}
				delete(want, name)
				if content, exists := before[name]; exists {
					want[name] = content
				}
			}
			s.holds(want)
			s.rewind(written)
			s.holds(before)
		})
	}
}
