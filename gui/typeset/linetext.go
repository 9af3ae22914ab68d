package typeset

// Text is what the line says.
func (l *Line) Text() string { return l.text }
