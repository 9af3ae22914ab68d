//go:build !cgo || !unix || darwin

package gui

// awaitReader does nothing, since this system has no bridge to its screen readers.
func (*window) awaitReader() {}
