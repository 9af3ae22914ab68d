package composer_test

import (
	"database/sql"
	"log/slog"
	"path/filepath"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/gui/composer"
	"agentdesk/gui/pump"
	"agentdesk/host/hosttest"
)

type plainPage struct{ text string }

func (p *plainPage) Text() string        { return p.text }
func (p *plainPage) SetText(text string) { p.text = text }

func TestADraftIsStoredOnceThereIsRoom(t *testing.T) {
	desk := hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{agenttest.Scripted(nil)}})
	id := desk.Chat("script")
	db, err := sql.Open("sqlite", filepath.Join(desk.Paths.Data, "agentdesk.db")+"?_pragma=busy_timeout(10000)")
	desk.Must(err)
	defer db.Close()
	_, err = db.Exec(`CREATE TRIGGER no_room BEFORE INSERT ON drafts BEGIN SELECT raise(FAIL, 'disk is full'); END`)
	desk.Must(err)

	var failure error
	updates := make(chan func(), 1)
	runUntil := func(what string, done func() bool) {
		agenttest.Eventually(t, what, func() bool {
			if len(updates) > 0 {
				(<-updates)()
			}
			return done()
		})
	}
	drafts := composer.Drafts{Page: &plainPage{"apples"}, Controller: desk.Controller, Report: func(err error) { failure = err },
		Pump:   pump.New(func(update func()) { updates <- update }),
		Outbox: &composer.Outbox{Path: filepath.Join(desk.Paths.State, "unstored.json"), Log: slog.New(slog.DiscardHandler)}}
	defer drafts.Pump.Close()
	drafts.Open(id)
	drafts.Save()
	runUntil("the failure", func() bool { return failure != nil })

	_, err = db.Exec(`DROP TRIGGER no_room`)
	desk.Must(err)
	runUntil("the draft", func() bool {
		stored, _ := desk.Store().Draft(id)
		return stored == "apples"
	})
}
