package catalog

import (
	"slices"
	"strings"
)

// deviceName is one name of a device, as the words that a text must hold.
type deviceName struct {
	device *Device
	words  []string
}

type deviceNames struct {
	all        []deviceName
	vocabulary map[*Device][]string // every word of its names
	products   [][]string           // the words of each line of machines
}

func deviceWords(tidy string) []string {
	return slices.DeleteFunc(strings.Fields(rewritten(tidy, deviceSpacing)), func(word string) bool { return slices.Contains(idleWords, word) })
}

// deviceNames is built on first use, since most runs name a device by its id.
func (c *Catalog) deviceNames() *deviceNames {
	c.onceDevices.Do(func() {
		x := &c.byDeviceWords
		x.vocabulary = map[*Device][]string{}
		for _, d := range c.Devices {
			x.vocabulary[d] = words(d.Family)
			for _, name := range distinct(append([]string{d.ID, d.Name, d.ShortName}, d.Aliases...)) {
				all := deviceWords(tidyMachine(name))
				x.vocabulary[d] = append(x.vocabulary[d], all...)
				needed := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return makerWords[word] != "" || slices.Contains(seriesWords, word) })
				if len(needed) < 2 && !slices.ContainsFunc(needed, hasDigit) {
					needed = all
				}
				if len(needed) > 0 {
					x.all = append(x.all, deviceName{d, needed})
				}
			}
			for _, product := range d.SoldIn {
				x.products = append(x.products, words(product))
			}
		}
	})
	return &c.byDeviceWords
}

func (x *deviceNames) knows(d *Device) func(word string) bool {
	return func(word string) bool { return slices.Contains(x.vocabulary[d], word) }
}

func (x *deviceNames) holds(word string) bool {
	return slices.ContainsFunc(x.all, func(n deviceName) bool { return slices.Contains(n.words, word) })
}

// takeProduct finds a line of machines, such as "mac mini", or else its first word.
func (x *deviceNames) takeProduct(typed []string) (product string, rest []string) {
	text := " " + strings.Join(typed, " ") + " "
	for _, whole := range []bool{true, false} {
		for _, p := range x.products {
			if !whole {
				p = p[:min(len(p), 1)]
			}
			if phrase := strings.Join(p, " "); phrase != "" && strings.Contains(text, " "+phrase+" ") {
				return phrase, strings.Fields(strings.Replace(text, " "+phrase+" ", " ", 1))
			}
		}
	}
	return "", typed
}

func soldIn(d *Device, product string) bool {
	return product == "" || slices.ContainsFunc(d.SoldIn, func(p string) bool { return strings.HasPrefix(strings.Join(words(p), " "), product) })
}

// madeBy reports whether the device is by a maker that the words name, if they name any.
func madeBy(d *Device, typed []string) bool {
	named := false
	for _, word := range typed {
		if maker := makerWords[word]; maker != "" {
			if strings.EqualFold(maker, d.Vendor) {
				return true
			}
			named = true
		}
	}
	return !named || d.Vendor == "" || d.Kind == CPU
}

// matchDevice returns the one device that the words name, or else those that they may mean.
func (c *Catalog) matchDevice(typed []string) (*Device, []*Device) {
	x := c.deviceNames()
	product, typed := x.takeProduct(typed)
	typed, plural := slices.Clone(typed), false
	for i, word := range typed {
		if stem, ok := strings.CutSuffix(word, "s"); ok && hasDigit(stem) && !x.holds(word) {
			typed[i], plural = stem, true
		}
	}
	found := x.named(typed)
	if found == nil && slices.Contains(typed, "maxq") {
		found = x.named(strings.Fields(strings.ReplaceAll(strings.Join(typed, " "), "maxq", "laptop")))
	}
	if plural { // "4070s" is also short for 4070 Super
		found = distinct(append(found, x.named(append(typed, "super"))...))
	}
	if len(found) > 1 {
		return nil, found
	}
	wider := x.containing(typed, product)
	if len(found) == 0 {
		// Only a size or a count of cores is missing, and the memory settles it.
		if len(wider) == 1 && slices.ContainsFunc(typed, isModelNumber) && slices.ContainsFunc(typed, sizeWord.MatchString) && x.lacksOnlyAmounts(wider[0], typed) {
			return wider[0], nil
		}
		return nil, wider
	}
	d := found[0]
	if !soldIn(d, product) && d.Kind != GPU && len(wider) > 0 {
		return nil, wider
	}
	return x.bySize(d, wider, typed)
}

// bySize looks among like devices for one with a size that d was never sold with.
func (x *deviceNames) bySize(d *Device, wider []*Device, typed []string) (*Device, []*Device) {
	if size := statedSize(typed); size > 0 && d.soldNear(size) == 0 {
		for _, other := range wider {
			if other.Form == d.Form && other.Kind == GPU && slices.ContainsFunc(typed, func(word string) bool { return sizeWord.MatchString(word) && x.knows(other)(word) }) {
				return other, nil
			}
		}
		// The size may be all that tells a laptop's GPU from the card.
		if i := slices.IndexFunc(wider, func(other *Device) bool { return other.Form == "laptop" && other.soldNear(size) > 0 }); i >= 0 && d.Form == "desktop" {
			return nil, []*Device{wider[i], d}
		}
	}
	return d, nil
}

func statedSize(typed []string) float64 {
	if i := slices.IndexFunc(typed, sizeWord.MatchString); i >= 0 {
		return leadingNumber(typed[i])
	}
	return 0
}

func (x *deviceNames) lacksOnlyAmounts(d *Device, typed []string) bool {
	return d.soldNear(statedSize(typed)) > 0 && slices.ContainsFunc(x.all, func(n deviceName) bool {
		lacking := slices.DeleteFunc(slices.Clone(n.words), func(word string) bool {
			return slices.Contains(typed, word) || hasDigit(word) && floatingWord.MatchString(word)
		})
		return n.device == d && len(lacking) == 0 && x.standsIn(n, typed)
	})
}

// named returns the devices with a whole name among the words. A longer name
// hides one inside it, and a card hides its host.
func (x *deviceNames) named(typed []string) (devices []*Device) {
	var whole []deviceName
	for _, n := range x.all {
		if isSubset(n.words, typed) && x.standsIn(n, typed) {
			whole = append(whole, n)
		}
	}
	for _, kind := range []string{GPU, Unified, CPU} {
		for _, n := range whole {
			hidden := slices.ContainsFunc(whole, func(longer deviceName) bool {
				return len(longer.words) > len(n.words) && isSubset(n.words, longer.words)
			})
			if n.device.Kind == kind && !hidden {
				devices = append(devices, n.device)
			}
		}
		if devices != nil {
			break
		}
	}
	return distinct(devices)
}

// standsIn reports whether the name's words stand together, with no word beside
// them that makes it another device.
func (x *deviceNames) standsIn(n deviceName, typed []string) bool {
	d, known := n.device, x.knows(n.device)
	if !suitsForm(d, known, typed) {
		return false
	}
	var phrase []string
	for _, word := range append(slices.Clone(typed), "") {
		if known(word) || floatingWord.MatchString(word) || isTelling(word) {
			phrase = append(phrase, word)
			continue
		}
		together := !slices.ContainsFunc(n.words, func(own string) bool { return !floatingWord.MatchString(own) && !slices.Contains(phrase, own) })
		foreign := slices.ContainsFunc(phrase, func(other string) bool {
			return makerWords[other] == "" && isTelling(other) && !known(other) && (other != "pcie" || known("sxm"))
		})
		if together && !foreign && madeBy(d, phrase) {
			return true
		}
		phrase = nil
	}
	return false
}

func isTelling(word string) bool {
	return makerWords[word] != "" || word == "pcie" || slices.Contains(seriesWords, word) || variantWord.MatchString(word)
}

// suitsForm keeps a laptop's GPU from being taken for the desktop card.
func suitsForm(d *Device, known func(string) bool, typed []string) bool {
	return !slices.Contains(typed, "laptop") || d.Kind != GPU || d.Form == "laptop" || known("laptop")
}

// containing returns the devices whose names hold all the telling words that were typed.
func (x *deviceNames) containing(typed []string, product string) []*Device {
	var numbers, others []string
	for _, word := range typed {
		switch {
		case isModelNumber(word):
			numbers = append(numbers, word)
		case !floatingWord.MatchString(word) && word != "with" && makerWords[word] == "" && (x.holds(word) || slices.Contains(seriesWords, word)):
			others = append(others, word)
		}
	}
	known := slices.DeleteFunc(slices.Clone(numbers), func(word string) bool { return !x.holds(word) })
	if len(known) == 0 && (len(numbers) > 0 && product == "" || len(others) == 0 && product == "") {
		return nil
	}
	var found []*Device
	for _, n := range x.all {
		if isSubset(known, x.vocabulary[n.device]) && (len(known) > 0 || product != "" || isSubset(others, x.vocabulary[n.device])) {
			found = append(found, n.device)
		}
	}
	size := statedSize(typed)
	found = narrowed(distinct(found),
		func(d *Device) bool { return isSubset(others, x.vocabulary[d]) },
		func(d *Device) bool { return soldIn(d, product) },
		func(d *Device) bool { return suitsForm(d, x.knows(d), typed) },
		func(d *Device) bool { return madeBy(d, typed) },
		func(d *Device) bool { return size > 0 && d.soldNear(size) > 0 })
	// A chip stands for its variants.
	chips := slices.DeleteFunc(slices.Clone(found), func(d *Device) bool {
		return slices.ContainsFunc(found, d.isVariantOf)
	})
	if len(chips) > mostCandidates {
		slices.SortStableFunc(chips, func(a, b *Device) int { return strings.Compare(b.Released, a.Released) })
	}
	return chips[:min(len(chips), mostCandidates)]
}

// isVariantOf reports whether d is the chip with a count of cores stated.
func (d *Device) isVariantOf(chip *Device) bool {
	cores, ok := strings.CutPrefix(d.ID, chip.ID)
	return ok && d.Kind == Unified && strings.HasPrefix(cores, "-") && floatingWord.MatchString(cores[1:])
}

func (c *Catalog) attachVariants() {
	for _, chip := range c.Devices {
		for _, d := range c.Devices {
			if strings.HasSuffix(d.ID, "c") && d.isVariantOf(chip) {
				chip.Variants = append(chip.Variants, d.ID)
			}
		}
	}
}
