//go:build !linux

package opengl

import "fyne.io/fyne/v2"

// ReleaseCompiler does nothing here. Only Mesa is known to gain from it.
func ReleaseCompiler(fyne.Window) {}

// ReturnMemory does nothing here, where the C library gives memory back by itself.
func ReturnMemory() {}
