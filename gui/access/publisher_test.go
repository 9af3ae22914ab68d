package access_test

import (
	"strconv"
	"testing"

	"fyne.io/fyne/v2"

	"agentdesk/gui/access"
	"agentdesk/gui/kit"
	"agentdesk/gui/kit/kittest"
)

type idleBridge struct{}

func (idleBridge) Publish(*access.Tree) {}

func publish(t *testing.T, content fyne.CanvasObject) (*access.Publisher, fyne.Canvas) {
	desk := kittest.New(t)
	desk.Window.SetContent(content)
	p := access.NewPublisher(desk.Window.Canvas(), desk.Pump, "")
	p.SetBridge(idleBridge{})
	return p, desk.Window.Canvas()
}

func TestNoKeyForASecretFieldTellsItsCharacter(t *testing.T) {
	plain, secret := kit.NewEntry(""), kit.NewEntry("")
	secret.Secret = true
	p, c := publish(t, kit.Column(0, plain, secret))
	const keypad5, deadAcute, euro, tab = 0xffb5, 0xfe51, 0x10020ac, 0xff09
	for _, key := range []access.Key{{Down: true, Symbol: 'A', Code: 38, Modifiers: 1, Text: "A"}, {Symbol: 'a', Code: 38},
		{Symbol: keypad5, Code: 84}, {Symbol: deadAcute, Code: 21}, {Symbol: euro, Code: 26}} {
		c.Focus(plain)
		if got := p.Conceal(key); got != key {
			t.Errorf("in a plain field, %+v became %+v", key, got)
		}
		c.Focus(secret)
		if got := p.Conceal(key); got != (access.Key{Down: key.Down, Symbol: '*', Text: "*"}) {
			t.Errorf("in a secret field, %+v became %+v", key, got)
		}
	}
	if key := (access.Key{Down: true, Symbol: tab, Code: 23}); p.Conceal(key) != key {
		t.Error("Tab was concealed")
	}
}

func TestSiblingsWithOneKeyKeepTheirOwnIDs(t *testing.T) {
	p, _ := publish(t, kit.Described(func(n *access.Node) {
		n.Children = []*access.Node{{Key: "k", Role: access.Button, Name: "Keep"}, {Key: "k", Role: access.Button, Name: "Delete"}}
	}))
	before, after := p.Publish(), p.Publish()
	for _, name := range []string{"Keep", "Delete"} {
		if was, is := before.Find(access.Button, name).ID, after.Find(access.Button, name).ID; was != is {
			t.Errorf("the id of %s went from %d to %d", name, was, is)
		}
	}
}

func TestNoAnnouncementOfManyAtOnceIsLost(t *testing.T) {
	p, _ := publish(t, kit.Column(0))
	const runs = 50
	for i := range runs {
		p.Announce(strconv.Itoa(i))
	}
	if got := len(p.Publish().Root.Children); got != runs {
		t.Errorf("the tree has %d", got)
	}
}
