package predict

import (
	"slices"

	"speedsheet/internal/predict/sumfit"
)

// waitForm is the time to a first token while several users are served.
var waitForm = form{
	Terms: slices.Concat([]term{
		ownPrompt:    {Name: "own"},
		startRequest: {Name: "start"},
		finishStep:   {Name: "step"},
		wholeBatch:   {Name: "batch"},
		awaitRoom:    {Name: "room"},
		admitUsers:   {Name: "admit"},
	}, byStatistic("few"), byStatistic("all"), byStatistic("some")),
	Effects: slices.Concat(
		effects(sumfit.AllTerms, by{"publisher": 0.05, "model": 0.05}),
		effects(ownPrompt, by{"": 0.1}),
		effects(startRequest, by{"": 0.7, "publisher": 0.7}),
		effects(finishStep, by{"": 0.5}),
		effects(wholeBatch, by{"": 0.1}),
		effects(awaitRoom, by{"": 0.2}),
		effects(admitUsers, by{"": 0.7, "publisher": 0.7}),
		queueEffects(),
	),
	Noise: 0.15,
	priors: map[string]float64{
		"start": 15, "admit": 0.5, // milliseconds
		"few-median": 0.25, "few-mean": 0.25, "few-tail": 0.3,
		"all-median": 0.1, "all-mean": 0.2, "all-tail": 0.5,
		"all-median engine=ggml": 5, "all-mean engine=ggml": 3, // its requests stay in waves
		"some-median": 0.3, "some-mean": 0.3, "some-tail": 0.3,
	},
}

func byStatistic(name string) []term {
	return []term{{Name: name + "-median"}, {Name: name + "-mean"}, {Name: name + "-tail"}}
}

// queueEffects leave much to the publisher, whose client decides how requests bunch.
func queueEffects() (all []effect) {
	for term := awaitFew; term < awaitSome+3; term++ {
		all = append(all, effects(term, by{"": 0.4, "engine": 0.3, "class": 0.6, "publisher": 0.5})...)
	}
	return all
}
