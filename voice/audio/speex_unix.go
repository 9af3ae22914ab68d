//go:build unix

package audio

/*
#cgo linux LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

static void *speex_function(const char *name) {
#ifdef __APPLE__
	void *library = dlopen("/opt/homebrew/lib/libspeexdsp.1.dylib", RTLD_NOW);
	if (!library) library = dlopen("/usr/local/lib/libspeexdsp.1.dylib", RTLD_NOW);
#else
	void *library = dlopen("libspeexdsp.so.1", RTLD_NOW);
#endif
	return library ? dlsym(library, name) : NULL;
}
*/
import "C"

import "unsafe"

// speexFunction is the address of a function of speexdsp, or 0.
func speexFunction(name string) uintptr {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return uintptr(C.speex_function(text))
}
