package socket

// A sequence keeps numbered events in order: those of a run, or of a topic.
type sequence struct {
	last  int64 // 0 until the first, which is taken at whatever number it has
	asked bool  // for what is missing, since the last event or connection
}

type verdict int

const (
	apply  verdict = iota
	drop           // a duplicate, or beyond a gap that has been asked about
	repair         // drop it, and ask for what follows last
)

// admit judges the event numbered n. One with no number passes.
func (s *sequence) admit(n int64) verdict {
	switch {
	case n <= 0:
		return apply
	case s.last == 0 || n == s.last+1:
		*s = sequence{last: n}
		return apply
	case n <= s.last || s.asked:
		return drop
	}
	s.asked = true
	return repair
}
