package host_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentdesk/agent"
	"agentdesk/agent/agenttest"
	"agentdesk/agent/controller"
	"agentdesk/host/hosttest"
	"agentdesk/storage/folders"
)

func projectDesk(t testing.TB) (d *hosttest.Desk, repository string) {
	echo := agenttest.Scripted(func(p agenttest.Play) error { p.Say(p.Config.Folder); return nil })
	d = hosttest.Open(t, hosttest.Options{Protocols: agent.Protocols{echo}})
	root, err := filepath.EvalSymlinks(t.TempDir())
	d.Must(err)
	repository = filepath.Join(root, "shop")
	d.Must(folders.WriteFile(filepath.Join(repository, ".git", "HEAD"), []byte("ref: refs/heads/main\n")))
	d.Must(os.Mkdir(filepath.Join(repository, "cart"), 0o700))
	return d, repository
}

func created(d *hosttest.Desk, create controller.Create) agent.Conversation {
	create.Conversation = agent.NewID()
	d.Tell(create)
	d.Open(create.Conversation)
	return d.View(create.Conversation).Conversation
}

func TestAProjectRemembersItsAgentAndModel(t *testing.T) {
	d, shop := projectDesk(t)
	d.SaveAgent(agent.Profile{Name: "saved", Address: "script:1"})
	first := created(d, controller.Create{Agent: "saved", Folder: filepath.Join(shop, "cart")})
	d.Tell(controller.Choose{Conversation: first.ID, Choice: agent.ModelChoice, Value: "large"})
	elsewhere := t.TempDir()
	for _, step := range []struct {
		create controller.Create
		want   string
	}{
		{controller.Create{Agent: "script:2", Folder: elsewhere, LastAgent: true, LastModel: true}, "script:2 "},
		{controller.Create{Agent: "script:2", Folder: shop, LastAgent: true, LastModel: true}, "saved large"},
		{controller.Create{Agent: "removed", Folder: shop, LastModel: true}, "removed "},
		{controller.Create{Agent: "script:2", Folder: shop, LastAgent: true, LastModel: true}, "script:2 "},
		{controller.Create{Agent: "saved", Folder: shop, LastModel: true}, "saved large"},
		{controller.Create{Agent: "saved", Folder: shop}, "saved "},
	} {
		if got := created(d, step.create); got.Agent+" "+got.Chosen[agent.ModelChoice] != step.want {
			t.Errorf("%+v gave %s with %v", step.create, got.Agent, got.Chosen)
		}
	}
}

func TestTheListingHasTheNewestOfEachFolder(t *testing.T) {
	d, shop := projectDesk(t)
	cart := filepath.Join(shop, "cart")
	const extra = 3
	for i, folder := range append([]string{"", cart}, slices.Repeat([]string{shop}, controller.PerFolder+extra)...) {
		d.Tell(controller.Rename{Conversation: created(d, controller.Create{Agent: "script", Folder: folder}).ID, Title: fmt.Sprint(i)})
	}
	o := d.Overview()
	if len(o.Conversations) != controller.PerFolder+2 || o.Projects[cart] != shop || o.Projects[shop] != shop || o.More {
		t.Errorf("the listing is %+v", o.Listing)
	}
	d.ListWhole([]string{shop})
	agenttest.Eventually(t, "the whole folder", func() bool { return len(d.Overview().Conversations) == controller.PerFolder+2+extra })
}

func TestARunThatEndsUnwatchedIsUnreadUntilAVisit(t *testing.T) {
	d, _ := projectDesk(t)
	watched, unwatched := d.Chat("script"), agent.NewID()
	d.Ended(watched, d.Say(watched, "one"))
	d.Tell(controller.Create{Conversation: unwatched, Agent: "script"}, controller.Send{Conversation: unwatched, Run: agent.NewID(), Prompt: "two"})
	agenttest.Eventually(t, "the mark", func() bool { return slices.Equal(d.Overview().Unread, []string{unwatched}) })
	d.Tell(controller.Visit{Conversation: unwatched})
	if unread := d.Overview().Unread; len(unread) > 0 {
		t.Errorf("after the visit, %v is unread", unread)
	}
}

func TestAFolderThatHasGoneGetsANewPlace(t *testing.T) {
	d, shop := projectDesk(t)
	inside := created(d, controller.Create{Agent: "script", Folder: filepath.Join(shop, "cart")}).ID
	beside := created(d, controller.Create{Agent: "script", Folder: shop + "ping"}).ID
	moved := filepath.Join(filepath.Dir(shop), "store")
	if err := d.Try(controller.MoveFolder{From: shop, To: t.TempDir()}); err == nil {
		t.Error("a folder that is there was moved")
	}
	d.Must(os.Rename(shop, moved))
	d.Open(inside)
	if !d.View(inside).Checkout.Gone {
		t.Errorf("the folder is at %+v", d.View(inside).Checkout)
	}
	if err := d.Try(controller.MoveFolder{From: shop, To: moved + "-mistyped"}); err == nil {
		t.Error("the conversations went to a folder that does not exist")
	}
	d.Tell(controller.MoveFolder{From: shop, To: moved})
	if got := d.View(inside).Checkout; got != (agent.Checkout{Project: moved, Tree: moved, Branch: "main"}) || d.View(beside).Conversation.Folder != shop+"ping" {
		t.Errorf("the folder is at %+v, and the one beside it is %s", got, d.View(beside).Conversation.Folder)
	}
	if got := d.Ended(inside, d.Say(inside, "where")).Text(); got != filepath.Join(moved, "cart") {
		t.Errorf("the agent works in %s", got)
	}
}

// BenchmarkListing is a change and the listing that follows it, with 10,000 conversations in 200 projects.
func BenchmarkListing(b *testing.B) {
	d, shop := projectDesk(b)
	var all []agent.Whole
	for i := range 10_000 {
		all = append(all, agent.Whole{ID: agent.NewID(), Title: "Chat", Agent: "script", Folder: fmt.Sprint(shop, i%200)})
	}
	d.Ask(controller.Merge{Conversations: all})
	for b.Loop() {
		d.Tell(controller.Rename{Conversation: all[0].ID, Title: "Renamed"})
	}
}
