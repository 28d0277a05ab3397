package problem

// Slip returns the first of the known words that is one wrong, missing, extra or
// swapped letter away from word, or "".
func Slip(word string, known []string) string {
	for _, other := range known {
		if gap := len(word) - len(other); gap >= -1 && gap <= 1 && editDistance([]rune(word), []rune(other)) <= 1 {
			return other
		}
	}
	return ""
}
