package cli

import (
	"errors"
	"testing"

	"agentdesk/agent/controller"
	"agentdesk/storage/folders"
)

func TestALaterLaunchReachesTheWindowOnItsDisplay(t *testing.T) {
	paths := folders.PathsIn(t.TempDir())
	take := func(display, agentName string) (*windowLock, error) {
		return lockWindow(t.Context(), paths, display, controller.Opening{Agent: agentName, Folder: "/shop"})
	}
	mustTake := func(display string) *windowLock {
		lock, err := take(display, "")
		if lock == nil {
			t.Fatalf("the lock on %s was not free: %v", display, err)
		}
		return lock
	}
	first, heard := mustTake(":0"), make(chan string, 1)
	first.serve(func(opening controller.Opening) error {
		if opening.Agent == "nobody" {
			return errors.New("there is no such agent")
		}
		heard <- opening.Agent + opening.Folder
		return nil
	})
	if lock, err := take(":0", "acp:x \"y\"\n"); lock != nil || err != nil || <-heard != "acp:x \"y\"\n/shop" {
		t.Errorf("the second launch got %v, %v", lock, err)
	}
	if _, err := take(":0", "nobody"); err == nil || err.Error() != "there is no such agent" {
		t.Errorf("a wrong name gave %v", err)
	}
	mustTake(":1").release()
	first.release()
	mustTake(":0").release()
}
