package draft

// Choose asks for one of the choices, or for any other answer.
func (a Asker) Choose(what string, choices []string) (answer string, err error) {
	const letters = 26
	for answer == "" && err == nil {
		answer, err = a.read(what, choices[:min(len(choices), letters)])
	}
	return answer, err
}
