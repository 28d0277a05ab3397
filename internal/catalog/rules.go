package catalog

import (
	"regexp"
	"slices"
	"strings"
)

// The rules for reading names. The browser gets them as they stand, so each
// pattern must mean the same to Go and to JavaScript.

// A rewrite replaces every match of a pattern.
type rewrite struct {
	pattern *regexp.Regexp
	with    string
}

func rewrites(pairs ...string) (list []rewrite) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, rewrite{regexp.MustCompile(pair[0]), pair[1]})
	}
	return list
}

func rewritten(text string, list []rewrite) string {
	for _, r := range list {
		text = r.pattern.ReplaceAllString(text, r.with)
	}
	return text
}

var (
	// machineTidying drops what drivers and shops add, and writes each amount in one way.
	machineTidying = rewrites(
		`radeon graphics,? \(?(radv )?(gfx\w+)`, "radeon ${2} ",
		`<sup>[^<]*</sup>|\((tm|r)\)|[®™_]|\((radv|nvk|bmg|gfx|dg\d|llvm|radeonsi|0x|rev |uuid|intel open)[^()]*\)`, " ",
		`[‐‑–—]`, "-",
		`[×*]`, " x ",
		`/pcie/sse2|\bpcie? ?(gen ?\d|\d\.\d)( ?x\d+)?|direct3d.*|\b\d+ ?[tg]b (ssd|nvme|hdd|storage)|\b\d{1,4} ?(tb|w|inch|eu)\b|\b\d+p\+\d+e\+?`, " ",
		`\b(\d{1,2}[- ]?(c|cores?)[- ]?|\d\d ?)cpu( cores?)?|\b\d+[- ]cores? (processor|neural)`, " ",
		`\b(\d{1,2})[- ]?((c|cores?)([- ]?gpu)?|gpu([- ]cores?)?)\b`, " ${1}c ",
		`max-q ?/ ?mobile|mobile ?/ ?max-q|\b(mobile|notebook|laptops|zephyrus|thinkpad|ideapad|zenbook|vivobook|razer blade|legion (pro |slim )?[579]i?)\b`, " laptop ",
		`(with )?max[- ]?q( design)?\b`, " maxq ",
		`\b(\d{1,3}(\.\d+)?|1\d\d\d) ?(gi?b|gigs?)\b|\b(\d{1,3})g\b`, "${1}${4}gb",
		`\bsingle[- ]channel`, "1ch", `\bdual[- ]channel`, "2ch", `\bquad[- ]channel`, "4ch", `\b(\d+)[- ]?(channels?|ch)\b`, "${1}ch",
		`^\s*(dual|two|a pair of)\b`, "2x", `^\s*(triple|three)\b`, "3x", `^\s*(quad|four)\b`, "4x", `^\s*eight\b`, "8x",
	)
	// deviceSpacing parts the words that people run together, and joins those that mean nothing apart.
	deviceSpacing = rewrites(
		`[^a-z0-9.]+|\.(\D|$)`, " ${1}",
		`\b(rtx|gtx|rx|arc|pi|rpi|gaudi|vega|radeon)(a?\d)`, "${1} ${2}",
		`(\d)(ti|super|xtx|xt|gre|pro|max|ultra|ada)`, "${1} ${2}",
		`\bti ?(s|super)\b`, "ti super",
		`\b([2-5]0[5-9]0)m\b`, "${1} laptop",
		`\b([45]090)d\b`, "${1} d",
		`\b(mi|m) (\d+x?)\b`, "${1}${2}",
		`\bsxm\d\b`, "sxm",
		`\brpi\b`, "pi", `\bipad pro\b|\bm2 (ssd|nvme)`, " ",
		`\bmac ?(mini|studio)`, "mac ${1}", `\bmac book`, "macbook", `\bmbp\b`, "macbook pro", `\bmba\b`, "macbook air",
		`\b(ryzen( [3579])?|i[3579]|xeon( [a-z]+| e\d)?|epyc|threadripper|athlon|core ultra [3579]) (pro )?(\d{3,5}[a-z0-9]*)`, "cpu${5}",
	)
	// modelSpacing drops file endings, shards and context lengths, and parts names from versions and sizes.
	modelSpacing = rewrites(
		`\.(gguf|safetensors|bin|llamafile)\b|\d{5}-of-\d{5}`, " ",
		`[^a-z0-9.]+|\.(\D|$)`, " ${1}",
		`(\d) (b|billion)\b`, "${1}b",
		`\b(\d+k|1m|i1)\b`, " ",
		`\bv(\d)`, "${1}",
		`(\d)\.0\b`, "${1}",
	)

	patterns = map[string]*regexp.Regexp{}

	driverSuffix = pattern("driverSuffix", `\((radv|nvk|bmg|gfx)[^()]*\)\s*$`)
	machineBreak = pattern("machineBreak", `[,;+&/]| and | or `)
	cardJoint    = pattern("cardJoint", `[+&]| and | plus `)
	alternatives = pattern("alternatives", `\b[a-z]*\d{2,}[a-z]? ?/ ?[a-z]*\d{2,}[a-z]?\b`)
	hostGraphics = pattern("hostGraphics", `ryzen.*(w/|with) radeon`)
	namedSize    = pattern("namedSize", `\b(\d+) ?gb\b`)
	mebibytes    = pattern("mebibytes", `\b(\d{4,6}) ?mi?b\b`)
	ramBefore    = pattern("ramBefore", `\b(?:(\d{1,2}) ?x ?)?(\d+)gb(?: of)?(?: system| ecc| \d+ch| \(\d ?x ?\d+gb\))? *(ram\b|dram\b|ddr|lpddr)`)
	ramAfter     = pattern("ramAfter", `\b(?:ram|(?:lp)?ddr\dx?(?:[- ]\d{4})?):? +(?:(\d{1,2}) ?x ?)?(\d+)gb`)
	ramType      = pattern("ramType", `(?:\b\d+ ?x )?\b((?:lp)?ddr\dx?)(?:[- @]*(\d{4}) ?(?:mhz|mt/?s)?)?`)
	ramChannels  = pattern("ramChannels", `\b\d+ch\b`)
	// processorName finds a model number after its line, or alone where no card has its like.
	processorName   = pattern("processorName", `\b(?:ryzen ?[3579]?|r[579]|i[3579]|ultra ?[579])[ -]+(\d{3,5}[a-z0-9]{0,4})\b|\b(\d{4}x(?:3d)?|1\d{4}(?:k[fs]?|f))\b`)
	sizedCard       = pattern("sizedCard", `^(?:\W*(?:an?|my|any)\b)?\W*(\d+)gb(?: of)?(?: (?:graphics|video|card|gpu|vram))+\b`)
	workstationCard = pattern("workstationCard", `quadro|titan|pro|rtx-a\d|-ada|^[a-z]\d`)
	countBefore     = pattern("countBefore", `(?:\b(\d{1,2}) ?x *|^([2-8]) )([a-z]|\d{3})`)
	countAfter      = pattern("countAfter", `(\W|\d{4})x *(\d{1,2})\s*($|[^\w.\s]|\s\D|\s\d+gb)`)
	sizeWord        = pattern("sizeWord", `^[\d.]+gb$`)
	floatingWord    = pattern("floatingWord", `^([\d.]+gb|\d{1,2}c|laptop|cpu|gddr\dx?)$`)
	variantWord     = pattern("variantWord", `^(ti|super|xtx?|gre|pro|max|ultra|maxq|[dms]|v2|nvl|sff|ada|blackwell|nano|nx|orin|xavier|mig|\d+q|quadro|uhd|hd|gt)$`)

	modelWord       = pattern("modelWord", `\b[ae]\d+(?:\.\d+)?[bm]\b|(?:\d+x)?\d+(?:\.\d+)?[bmt]\b|\d+(?:\.\d+)*|[a-z]+`)
	modelSize       = pattern("modelSize", `^(?:e|\d+x)?\d+(?:\.\d+)?[bmt]$`)
	activeSize      = pattern("activeSize", `^a\d+(?:\.\d+)?[bm]$`)
	packagingNumber = pattern("packagingNumber", `^(\d{4}|0\.\d|\d+x[\d.]+b)$`)
	snapshotName    = pattern("snapshotName", `^(snapshots|blobs|[0-9a-f]{32,}|main|resolve|blob|tree)$`)
	bareWidth       = pattern("bareWidth", `^q(\d)$|^(\d) ?bits?$`)
	ownerPrefix     = pattern("ownerPrefix", `^[a-z0-9-]+_([a-z].*-.*)`)
	// storagePatterns find a quantization in a model's name; the first that matches counts.
	storagePatterns = []*regexp.Regexp{
		regexp.MustCompile(`\b(?:exl[23] )?\d(?:\.\d+)? ?bpw\b`),
		regexp.MustCompile(`\b(?:ud )?[it]?q\d(?: ?(?:k[a-z]{0,2}|[01]|xx?s|nl|[sml]|xl|r\d|small|medium|large)\b)*(?: |$)`),
		regexp.MustCompile(`\b(?:awq|gptq(?: int[48]| [48]bit)?|(?:nv|mx)fp[48](?: moe)?|w[48]a\d+)\b`),
		regexp.MustCompile(`\b\d ?bits?\b`),
		regexp.MustCompile(`\b(?:int[48]|nf4|fp[48]|(?:bf|fp|f)(?:16|32))\b`),
	}
)

func pattern(name, source string) *regexp.Regexp {
	patterns[name] = regexp.MustCompile(source)
	return patterns[name]
}

var (
	// brandWords stand around a device's name without changing what it names.
	brandWords = strings.Fields("nvidia geforce tesla amd radeon instinct intel apple graphics gpu tm r")
	// makerWords tell whose device is meant.
	makerWords = map[string]string{"nvidia": "nvidia", "geforce": "nvidia", "tesla": "nvidia", "amd": "amd", "radeon": "amd", "instinct": "amd", "intel": "intel", "apple": "apple"}
	// seriesWords may be left out, but not swapped: a GTX 580 is no RX 580.
	seriesWords = strings.Fields("rtx gtx rx arc ryzen ai jetson raspberry")
	idleWords   = strings.Fields("graphics gpu gpus generation edition series vram")

	// packaging words leave a model's weights what they are.
	packaging = strings.Fields("gguf ggml mlx hf instruct it chat qat base text thinking think reasoning preview latest dense model " +
		"ud dq dwq bnb unsloth mtp imatrix imat dynamic quantized safetensors exl autoround meta nvidia google microsoft openai ibm alibaba ai pt")
	// otherModelWords name a model of another shape, not a fine-tune.
	otherModelWords = strings.Fields("vl v vision multimodal omni coder mini nano micro tiny small medium large lite air flash pro max plus ultra super next turbo " +
		"moe h n guard embedding embed reranker audio tts asr ocr image reap ream pruned minitron draft eagle dflash assistant speculator mmproj lora linear diffusion mamba t x vs")
)
