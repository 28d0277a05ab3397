package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// promptVersion names this writer and its phrases. Change it with either.
const promptVersion = "valley-1"

// closing asks for a long reply, for servers that can't be told to go on.
var closing = strings.Fields("Now carry this chronicle on for many pages, day by day, in as much detail as you can.")

// author writes a session's prompts, all from one seed.
type author struct {
	random  *rand.Rand
	serial  int
	initial int
}

func newAuthor(seed int) *author {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	return &author{random: random, serial: random.IntN(1e7), initial: random.IntN(len(initials))}
}

const initials = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

// reference returns the word that opens a prompt. None comes twice, neighbours
// differ in their first letter, and all take about as many tokens.
func (a *author) reference() string {
	a.initial, a.serial = a.initial+1, (a.serial+3_141_593)%1e7
	return fmt.Sprintf("%c%07d:", initials[a.initial%len(initials)], a.serial)
}

// passage is an endless run of sentences, of which prompts take the start.
type passage struct {
	random    *rand.Rand
	sentences []sentence
}

type sentence struct {
	text  string
	words int
}

func (a *author) passage() *passage {
	return &passage{random: rand.New(rand.NewPCG(a.random.Uint64(), 0))}
}

// take returns the whole sentences that fit in so many words, and the start of the next.
func (p *passage) take(words int) (whole []string, rest string) {
	for i := 0; ; i++ {
		if i == len(p.sentences) {
			text := writeSentence(p.random)
			p.sentences = append(p.sentences, sentence{text, countWords(text)})
		}
		next := p.sentences[i]
		if next.words > words {
			return whole, strings.Join(strings.Fields(next.text)[:words], " ")
		}
		whole, words = append(whole, next.text), words-next.words
	}
}

// prompt returns a new prompt of so many words. Prompts of one passage and
// length hold the same sentences in different orders, so a server counts the
// same tokens in each, and sizing one sizes them all.
func (a *author) prompt(p *passage, words int) string {
	ending := closing[:min(len(closing), words-1)]
	whole, rest := p.take(words - 1 - len(ending))
	a.random.Shuffle(len(whole), func(i, j int) { whole[i], whole[j] = whole[j], whole[i] })
	return join([]string{a.reference()}, whole, []string{rest}, ending)
}

// context returns a writer of one fixed text at any length, for prompts to follow.
func (a *author) context() func(words int) string {
	reference, p := a.reference(), a.passage()
	return func(words int) string {
		whole, rest := p.take(words - 1)
		return join([]string{reference}, whole, []string{rest})
	}
}

func join(parts ...[]string) string {
	return strings.Join(slices.DeleteFunc(slices.Concat(parts...), func(part string) bool { return part == "" }), " ")
}

// writeSentence fills one of the patterns with phrases.
func writeSentence(random *rand.Rand) string {
	words := strings.Fields(patterns[random.IntN(len(patterns))])
	for i, word := range words {
		slot := strings.TrimRight(word, ",.;")
		if choices, ok := phrases[slot]; ok {
			words[i] = choices[random.IntN(len(choices))] + word[len(slot):]
		}
	}
	text := strings.Join(words, " ")
	return strings.ToUpper(text[:1]) + text[1:]
}
