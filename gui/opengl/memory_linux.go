package opengl

/*
#include <malloc.h>

static void call(void *function) { ((void (*)(void))function)(); }

static void trim(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
*/
import "C"

import (
	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.4/glfw"
)

// ReleaseCompiler frees the driver's compiler of shaders. Fyne has compiled all of its own once a window is shown.
func ReleaseCompiler(shown fyne.Window) {
	window, ok := shown.(interface{ RunWithContext(func()) })
	if !ok {
		return
	}
	window.RunWithContext(func() {
		if release := glfw.GetProcAddress("glReleaseShaderCompiler"); release != nil {
			C.call(release)
		}
	})
}

// ReturnMemory gives the system what the driver has freed, such as old textures. The C library would keep it.
func ReturnMemory() { C.trim() }
