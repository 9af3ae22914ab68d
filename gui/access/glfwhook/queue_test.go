//go:build cgo && unix && !darwin

package glfwhook

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/glfw/v3.4/glfw"

	"agentdesk/gui/access"
	"agentdesk/gui/pump"
)

// A keyboard is a queue whose UI thread is the test's.
type keyboard struct {
	queue
	updates   chan func()
	delivered []rune
}

func newKeyboard(t *testing.T, offer func(access.Key) bool) *keyboard {
	k := &keyboard{updates: make(chan func(), 1)}
	k.pump = pump.New(func(update func()) { k.updates <- update })
	t.Cleanup(k.pump.Close)
	k.describe = func(s *stroke) access.Key {
		return access.Key{Down: s.action != glfw.Release, Symbol: s.scancode, Code: s.scancode}
	}
	k.deliver = func(s *stroke) { k.delivered = append(k.delivered, s.typed...) }
	k.start(offer)
	return k
}

func (k *keyboard) press(text string) {
	for _, r := range text {
		k.add(&stroke{isKey: true, scancode: int(r), action: glfw.Press})
		k.addRune(r)
	}
}

func (k *keyboard) drain() {
	for len(k.strokes) > 0 {
		(<-k.updates)()
	}
}

func TestKeysArriveInOrderUnlessTheReaderTakesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeyboard(t, func(key access.Key) bool { return key.Symbol == 'b' })
		k.press("abc")
		k.drain()
		k.addRune('語')
		k.drain()
		if got := string(k.delivered); got != "ac語" {
			t.Errorf("the window got %q", got)
		}
	})
}

func TestAReaderThatHangsDelaysNoKeyBeyondItsPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newKeyboard(t, func(access.Key) bool {
			<-t.Context().Done()
			return true
		})
		text, start := slices.Repeat([]rune("abc"), mostUnanswered), time.Now()
		k.press(string(text))
		k.drain()
		if waited := time.Since(start); waited > patience || !slices.Equal(k.delivered, text) {
			t.Errorf("after %v the window had %q", waited, string(k.delivered))
		}
	})
}

func TestAReleaseTellsNoMoreThanItsPress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var offered []access.Key
		k := newKeyboard(t, func(key access.Key) bool {
			offered = append(offered, key)
			return false
		})
		plainly := k.describe
		k.describe = func(*stroke) access.Key { return access.Key{Down: true, Symbol: '*'} }
		k.press("x")
		k.drain()
		k.describe = plainly
		k.add(&stroke{isKey: true, scancode: 'x', action: glfw.Release})
		k.drain()
		if want := []access.Key{{Down: true, Symbol: '*'}, {Symbol: '*'}}; !slices.Equal(offered, want) {
			t.Errorf("the reader got %+v", offered)
		}
	})
}
