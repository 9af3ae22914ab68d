package storage

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"agentdesk/agent"
	"agentdesk/storage/words"
)

func find(t *testing.T, s *Store, typed string) []agent.Hit {
	t.Helper()
	must(t, s.Index(t.Context(), nil))
	hits, err := s.Search(t.Context(), typed, 10)
	must(t, err)
	return hits
}

func TestSearch(t *testing.T) {
	s := mustOpen(t, t.TempDir(), migrations())
	for i, text := range []string{
		"Un CAFÉ à la Straße, s’il vous plaît", "请先备份再升级。", "ｶﾞｲﾄﾞとデータベース", "데이터베이스를 백업",
		"for _, line := range cart.lines { TestCheckout(List<T>) } // HTTPServer", `say "this" AND NOT that* 👍🏽`, "Привет, МИР",
	} {
		say(t, s, fmt.Sprint(i), text)
	}
	for typed, want := range map[string]string{
		"cafe": "0 CAFÉ", "cafe\u0301": "0 CAFÉ", "STRASSE café": "0 Straße", "s'il": "0 s’il", "plai": "0 plaî",
		"备份": "1 备份", "份": "1 份", "备份再升": "1 备份再升", "ガイド": "2 ｶﾞｲﾄﾞ", "ベース": "2 ベース", "백업": "3 백업", "베이스": "3 베이스",
		":=": "4 :=", "cart.li": "4 cart.li", "checkout(": "4 Checkout(", "testcheckout": "4 TestCheckout", "list<t>": "4 List<T>", "server": "4 Server",
		`"this"`: `5 "this"`, "AND NOT": "5 AND", "that*": "5 that*", `"`: `5 "`, "👍": "5 👍", "мир": "6 МИР",
		"cafe OR мир": "", "cart lanes": "", "testcheckin": "", "升备": "", "NEAR(a": "", "%": "", " ": "", "\x00": "", "keys:cafe": "",
	} {
		var got []string
		for _, hit := range find(t, s, typed) {
			got = append(got, hit.Conversation+" "+hit.Match)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q found %q, want %q", typed, got, want)
		}
	}
	must(t, s.SetTitle("6", "Grüße"))
	if hits := find(t, s, "grusse"); len(hits) != 1 || hits[0].Message != "" {
		t.Errorf("a title: %v", hits)
	}
	must(t, s.SetTitle("1", "请先备份再升级。"))
	if hits := find(t, s, "备份"); len(hits) != 1 {
		t.Errorf("a prompt that is also the title: %v", hits)
	}
	must(t, s.SetTrashed("6", true))
	if hits := append(find(t, s, "grusse"), find(t, s, "мир")...); len(hits) > 0 {
		t.Errorf("a trashed conversation was found: %v", hits)
	}
}

// The index may give too much, but never too little.
func TestEveryMatchHasTheQuerysKeys(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	pieces := []string{"a", "b", "B", "Case", "7", "é", "ß", " ", ".", "_", "中", "한", "ｶﾞ", "👍", "\n", "\xff"}
	matches := 0
	for range 5000 {
		parts := make([]string, 1+random.IntN(20))
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		from := random.IntN(len(parts))
		text, query := strings.Join(parts, ""), words.Parse(strings.Join(parts[from:from+1+random.IntN(len(parts)-from)], ""))
		if _, _, ok := query.Match(text); ok {
			matches++
			for _, key := range query.Keys() {
				if !strings.Contains(" "+words.Keys(text), " "+key+" ") {
					t.Fatalf("%q matches from piece %d, but lacks the key %q", text, from, key)
				}
			}
		}
	}
	if matches < 1000 {
		t.Errorf("only %d queries matched", matches)
	}
}

func TestTheIndexFollowsChangesAndRebuildsForAnotherVersion(t *testing.T) {
	s := mustOpen(t, t.TempDir(), migrations())
	say(t, s, "c", "before")
	find(t, s, "before")
	must(t, s.exec("edit", `UPDATE messages SET body = ?`, asJSON{agent.Message{Parts: []agent.Part{{Kind: agent.Text, Text: "after"}}}}))
	for range 2 {
		if old, now := find(t, s, "before"), find(t, s, "after"); len(old) != 0 || len(now) != 1 {
			t.Errorf("found %v and %v", old, now)
		}
		must(t, s.exec("check", `INSERT INTO search (search) VALUES ('integrity-check'); UPDATE meta SET index_version = 'older'`))
	}
}
