package wire

// Signal wakes whoever waits on c, which has a capacity of 1. It never waits: a wake-up that has
// not been taken yet stands for this one too.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
