package acptest

// Serve is the agent, on standard input and output, for a program that is not a test's own.
// o needs a Folder.
func Serve(o Options) { serve(o) }
