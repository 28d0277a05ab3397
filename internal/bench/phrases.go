package bench

import "strings"

// patterns and phrases make the chronicle of an imagined river valley. A word
// in capitals stands for any phrase of that kind.
var patterns = []string{
	"WHEN, WHO DID WHAT WHERE.",
	"WHO DID WHAT HOW, because STATE.",
	"although STATE, WHO DID WHAT WHEN.",
	"WHO SAID that STATE.",
	"WHO went out to DO WHAT, but STATE.",
	"nobody had time to DO WHAT until WHO arrived.",
	"WHEN, STATE, so WHO agreed to DO WHAT.",
	"it was WHO who finally DID WHAT, working HOW.",
	"WHO waited WHERE while WHO DID WHAT.",
	"if STATE, someone would have to DO WHAT HOW.",
	"the plan was to DO WHAT WHEN and then to DO WHAT.",
	"WHO SAID that WHO had been seen WHERE.",
	"STATE; even so, WHO DID WHAT.",
	"few people remember why WHO refused to DO WHAT.",
	"after a long talk WHERE, WHO offered to DO WHAT.",
	"STATE, and WHEN there was a meeting about WHAT.",
}

var phrases = map[string][]string{
	"WHO": list(`the miller, a young surveyor, the ferry pilot, our neighbour, the schoolteacher, an old carpenter, the harbour clerk,
		a travelling doctor, the baker's daughter, the night watchman, a retired engineer, the orchard keeper, a visiting student,
		the postmaster, the blacksmith, a cloth merchant, the librarian, one of the shepherds, the new apprentice, the innkeeper,
		a map maker from the coast, the mayor's cousin, the beekeeper, a stone mason, the station cook, the youngest of the rowers`),
	"DID": list(`repaired, measured, painted, inspected, sketched, cleaned, moved, described, borrowed, rebuilt, photographed, sold,
		uncovered, weighed, tested, replaced, studied, delivered, marked, protected, examined, collected, bought, dismantled`),
	"DO": list(`repair, measure, paint, inspect, draw, clean, move, describe, borrow, rebuild, sell, cover, weigh, test, replace,
		study, deliver, guard, examine, fetch, insure, polish`),
	"WHAT": list(`the water wheel, a broken lantern, the winter stores, the signal bell, an iron gate, the rain gauge, a crate of apples,
		the church clock, two small boats, the wooden footbridge, a heavy copper kettle, the last sacks of barley, the telegraph wire,
		a bundle of letters, the garden wall, the spare anchor, an unfinished loom, the market scales, a cart with three wheels,
		the roof beams, a box of glass jars, the printing press, the fishing nets, an old brass telescope, the stone trough, the pump`),
	"WHERE": list(`beside the lower lock, behind the granary, at the edge of the marsh, in the empty schoolroom, under the railway arch,
		near the eastern spring, on the far bank, outside the council hall, along the towpath, above the quarry, in a narrow yard,
		between the two barns, at the top of the pass, by the ruined tower, across from the bakery, deep in the pine wood`),
	"WHEN": list(`before sunrise, on the third day, late in the autumn, after the flood, during the harvest, that same evening,
		early the next week, once the fog had lifted, at noon, in the middle of the fair, a month later, just before the first snow,
		towards midnight, on market day, when the thaw came, at the end of a dry summer`),
	"HOW": list(`with great care, in a hurry, without any help, by candlelight, with borrowed tools, as quietly as possible,
		against all advice, one piece at a time, for very little pay, in the pouring rain, from memory, with surprising skill`),
	"SAID": list(`reported, insisted, wrote, complained, explained, suspected, announced, admitted, noticed, had heard, warned us, believed`),
	"STATE": list(`the river was still rising, the road had been closed, prices had doubled since spring, the wind had turned north,
		there was no rope left, the wells were running low, the train was late again, half the village was asleep,
		the ground was frozen hard, the accounts did not add up, a storm was on its way, the timber had not dried,
		visitors were expected soon, the old charts were wrong, the harvest looked promising, no one could find the key,
		the light was fading, the horses needed rest, smoke hung over the hills, the council could not agree`),
}

func list(text string) []string { return strings.Split(strings.Join(strings.Fields(text), " "), ", ") }
