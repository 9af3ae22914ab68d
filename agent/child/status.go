package child

// ExitCode waits for the program to end, and returns its status, or -1 if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.done
	return p.state.ExitCode()
}
