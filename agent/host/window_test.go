package host

import (
	"errors"
	"testing"

	"agentdesk/storage"
)

func TestALaterLaunchReachesTheWindowOnItsDisplay(t *testing.T) {
	paths := storage.PathsIn(t.TempDir())
	take := func(display, agentName string) (*Seat, error) {
		return TakeSeat(t.Context(), paths, display, agentName)
	}
	mustTake := func(display string) *Seat {
		seat, err := take(display, "")
		if seat == nil {
			t.Fatalf("the seat on %s was not free: %v", display, err)
		}
		return seat
	}
	first, heard := mustTake(":0"), make(chan string, 1)
	first.Serve(func(agentName string) error {
		if agentName == "nobody" {
			return errors.New("there is no such agent")
		}
		heard <- agentName
		return nil
	})
	if seat, err := take(":0", "acp:x \"y\"\n"); seat != nil || err != nil || <-heard != "acp:x \"y\"\n" {
		t.Errorf("the second launch got %v, %v", seat, err)
	}
	if _, err := take(":0", "nobody"); err == nil || err.Error() != "there is no such agent" {
		t.Errorf("a wrong name gave %v", err)
	}
	mustTake(":1").Leave()
	first.Leave()
	mustTake(":0").Leave()
}
