//go:build linux

package atspitest

import (
	"testing"

	"github.com/godbus/dbus/v5"

	"agentdesk/gui/access"
	"agentdesk/gui/access/atspi"
)

func TestAnotherProgramOnTheBusIsPassedOver(t *testing.T) {
	b := Start(t, "")
	var address string
	must(t, b.session.Object(launcherName, launcherPath).Call(launcherName+".GetAddress", 0).Store(&address))
	bridge, err := atspi.Connect(t.Context(), address, "ours", nil)
	must(t, err)
	ended := make(chan error, 1)
	go func() { ended <- bridge.Run() }()
	t.Cleanup(func() { must(t, <-ended) })
	bridge.Publish(&access.Tree{Root: &access.Node{ID: 1, Role: access.Window, Name: "Our window"}})
	b.Find(access.Window, "Our window")

	other := b.connect(address)
	must(t, other.Object(registryName, rootPath).Call(prefix+"Socket.Embed", 0, reference{other.Names()[0], dbus.ObjectPath(rootPath)}).Err)
	if nodes := b.Nodes(); len(nodes) != 1 || nodes[0].Name != "Our window" {
		t.Errorf("the nodes are %v", nodes)
	}
}
