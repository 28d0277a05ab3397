package estimate

// limits holds every judgement that the estimate makes and no fit decides. The browser gets the same.
var limits = struct {
	// CurrentAge is how old, in years, the software of a question without a version is taken to be.
	// Most people's lags the newest build by a few months.
	CurrentAge float64 `json:"currentAge"`
	// UndatedAge is the age of a run that states neither version nor date: about the median of those that do.
	UndatedAge float64 `json:"undatedAge"`
	// OldestAge caps an age, since too few runs are older to tell them apart.
	OldestAge float64 `json:"oldestAge"`
	// StaleAge is the age from which a measurement no longer stands as today's figure.
	StaleAge float64 `json:"staleAge"`

	// Blur is the distance at which a run's weight has halved. A distance is a difference in the logarithm of
	// the formula's time, so a correction changes more slowly than the formula does, and keeps its order.
	Blur float64 `json:"blur"`
	// FormulaWeight is the formula's own weight, where a current run of the very setup has 1.
	FormulaWeight float64 `json:"formulaWeight"`
	// OtherSetting scales a run's weight for each input that tells its setup from the one asked about.
	OtherSetting float64 `json:"otherSetting"`
	// OtherDevice scales the weight of a run on another device of the same architecture.
	OtherDevice float64 `json:"otherDevice"`
	// AgeFade is the years between two builds over which a run's weight falls by a factor of e.
	AgeFade float64 `json:"ageFade"`
	// Sway is the logarithm of the most that newcomers may move a figure of a setup that an established voice has run.
	// With Agreement, it keeps them within 10%.
	Sway float64 `json:"sway"`
	// Agreement is how near, in the logarithm, a measurement must lie to the corrected formula to stand as the figure.
	// Two figures can so be out of order by twice this at most.
	Agreement float64 `json:"agreement"`
	// ShortContext is the context below which one user's decode barely depends on it.
	ShortContext float64 `json:"shortContext"`
	// SameLength is the share by which two lengths may differ and be one workload, as tokenizers do.
	SameLength float64 `json:"sameLength"`
	// PriorReach is how many deviations an 80% range extends before any trial has sized it.
	PriorReach float64 `json:"priorReach"`

	// ClearGain is the least speed-up for which another setting is chosen or advised.
	ClearGain float64 `json:"clearGain"`
	// A remedy is good advice if it decodes at ReadableTPS, keeps DecentBits a weight, and needs at most UsualRAM GB.
	ReadableTPS float64 `json:"readableTPS"`
	DecentBits  float64 `json:"decentBits"`
	UsualRAM    float64 `json:"usualRAM"`

	// MostListed is how many runs an answer lists under each heading.
	MostListed int `json:"mostListed"`
	// MostDevices is the most devices that a remedy proposes.
	MostDevices int `json:"mostDevices"`
	// SystemRAM is the GiB that the operating system and a browser need beside the model.
	SystemRAM float64 `json:"systemRAM"`
}{
	CurrentAge: 0.3, UndatedAge: 0.4, OldestAge: 3, StaleAge: 0.6,
	Blur: 0.1, FormulaWeight: 0.02, OtherSetting: 0.3, OtherDevice: 0.5, AgeFade: 1, Sway: 0.05, Agreement: 0.045,
	ShortContext: 1024, SameLength: 0.03, PriorReach: 1.4,
	ClearGain: 1.2, ReadableTPS: 10, DecentBits: 3.3, UsualRAM: 128,
	MostListed: 3, MostDevices: 16, SystemRAM: 4,
}

// PriorReach is limits.PriorReach, for the fit.
func PriorReach() float64 { return limits.PriorReach }
