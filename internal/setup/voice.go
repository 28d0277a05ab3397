package setup

// Voice names who gets one vote when runs disagree. Each publisher that a
// maintainer cites is a voice; any other signer is one voice, whatever
// publishers they name.
func (r *Run) Voice() string {
	if r.Maintainer {
		return r.Publisher()
	}
	return r.Signer
}
