package audio

import "golang.org/x/sys/windows"

// speexFunction is the address of a function of speexdsp, or 0. The library must lie beside the
// program: the working folder may be anybody's.
func speexFunction(name string) uintptr {
	library, err := windows.LoadLibraryEx("libspeexdsp-1.dll", 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0
	}
	address, _ := windows.GetProcAddress(library, name)
	return address
}
