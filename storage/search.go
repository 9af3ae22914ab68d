package storage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agentdesk/agent"
	"agentdesk/agent/pattern"
	"agentdesk/storage/words"
)

// Search finds up to limit titles and then indexed messages, each newest first, that have every
// word of typed. Package words says what matches.
func (s *Store) Search(ctx context.Context, typed string, limit int) (hits []agent.Hit, err error) {
	err = s.use(func() error {
		hits, err = s.search(ctx, words.Parse(typed), limit)
		return err
	})
	return hits, s.explain("search", err)
}

func (s *Store) search(ctx context.Context, query words.Query, limit int) ([]agent.Hit, error) {
	keys := query.Keys()
	if len(keys) == 0 {
		return nil, nil
	}
	type found struct {
		hits []agent.Hit
		err  error
	}
	titles := make(chan found, 1)
	go func() {
		hits, err := s.matching(ctx, query, limit, `SELECT id, title, updated, '', NULL FROM conversations WHERE trashed IS NULL ORDER BY updated DESC`)
		titles <- found{hits, err}
	}()
	// A key holds no quote: ASCII symbols are moved out of it.
	messages, err := s.matching(ctx, query, limit, `SELECT c.id, c.title, c.updated, m.id, m.body FROM search
		CROSS JOIN messages m ON m.n = search.rowid CROSS JOIN conversations c ON c.id = m.conversation
		WHERE search MATCH ? AND c.trashed IS NULL ORDER BY search.rowid DESC`, `"`+strings.Join(keys, `" "`)+`"`)
	byTitle := <-titles
	// Titles take no more than half, or a common word would hide every message.
	hits := slices.Concat(byTitle.hits[:min(len(byTitle.hits), max(limit/2, limit-len(messages)))], messages)
	return hits[:min(len(hits), limit)], cmp.Or(err, byTitle.err)
}

// matching checks the rows of a query, since the index gives some that only look like matches.
func (s *Store) matching(ctx context.Context, query words.Query, limit int, statement string, args ...any) (hits []agent.Hit, err error) {
	rows, err := s.reader.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for len(hits) < limit && rows.Next() {
		var (
			hit  agent.Hit
			body any
		)
		if err := rows.Scan(&hit.Conversation, &hit.Title, asTime{&hit.Updated}, &hit.Message, &body); err != nil {
			return nil, err
		}
		text := hit.Title
		if body != nil {
			var m agent.Message
			if err := (asJSON{&m}).Scan(body); err != nil {
				return nil, err
			}
			text = searchable(m)
			if _, _, listed := query.Match(hit.Title); listed && agent.TitleOf(text) == hit.Title {
				continue // the prompt that gave the title
			}
		}
		if from, to, ok := query.Match(text); ok {
			hit.Before, hit.Match, hit.After = around(text, from, to)
			hits = append(hits, hit)
		}
	}
	return hits, rows.Err()
}

var spaces = pattern.Lazy(`\s+`)

func around(text string, from, to int) (before, match, after string) {
	const leading, trailing = 36, 160 // bytes
	line := func(s string) string { return spaces().ReplaceAllString(strings.ToValidUTF8(s, ""), " ") }
	before, after = line(text[max(0, from-leading):from]), line(text[to:min(len(text), to+trailing)])
	if from > leading {
		before = "…" + before[strings.IndexByte(before, ' ')+1:]
	}
	if to+trailing < len(text) {
		after += "…"
	}
	return before, text[from:to], after
}
