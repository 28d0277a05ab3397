/** Reads a model as people, repositories and files name it, as internal/catalog/modelnames.go does. No DOM. */
import {
  longestName,
  longestStem,
  modelSpacing,
  mostCandidates,
  otherModelWords,
  packaging,
  storagePatterns,
} from "go:names";
import {
  distinct,
  fields,
  hasDigit,
  indexOf,
  is,
  isSlip,
  isSubset,
  join,
  leadingNumber,
  narrowed,
  once,
  plainKey,
  rewriter,
} from "./words.js";

/** @typedef {{words: string[], size: string, active: string, sizeAt: number}} ModelText */
/** @typedef {ModelText & {model: CatalogModel, fineTune: boolean}} ModelName */

const STORAGE = storagePatterns.map((source) => new RegExp(source, "g"));
const WORD = new RegExp(is.modelWord, "g");
/** @type {Record<string, number>} */
const BILLIONS = { m: 0.001, b: 1, t: 1000 };
const space = rewriter(modelSpacing);
const spaceModel = (/** @type {string} */ name) => fields(space(name.toLowerCase())).join(" ");

/**
 * @param {string} name
 * @returns {ModelText}
 */
function read(name) {
  /** @type {ModelText} */
  const t = { words: [], size: "", active: "", sizeAt: 0 };
  for (const word of STORAGE.reduce((rest, storage) => rest.replace(storage, " "), spaceModel(name)).match(WORD) ??
    []) {
    if (is.activeSize.test(word)) t.active = word;
    else if (!is.modelSize.test(word)) t.words.push(word);
    else if (!t.size) Object.assign(t, { size: word, sizeAt: t.words.length });
  }
  return t;
}

/** @param {string} part */
function saysNothing(part) {
  const { size, words } = read(part);
  return is.snapshotName.test(part) || (!size && isSubset(words, packaging));
}

class ModelNames {
  /** @param {CatalogModel[]} models */
  constructor(models) {
    this.models = models;
    /** @type {Map<string, ModelName[]>} */
    this.byStem = new Map();
    /** @type {Map<CatalogModel, string[]>} */
    this.vocabulary = new Map();
    const known = [];
    for (const model of models) {
      const repository = (model.hf_repo ?? "").replace(/^.*\//, "");
      const own = distinct([model.id, model.name, model.ollama_tag ?? "", repository, ...(model.aliases ?? [])]);
      const texts = [...own, ...(model.fine_tunes ?? [])].map(read);
      const first = texts.slice(0, model.id === model.name ? 1 : 2);
      this.vocabulary.set(model, [
        ...first.flatMap((t) => [...t.words, t.size, t.active]),
        model.experts > 1 ? "moe" : "",
      ]);
      known.push(...first.flatMap((t) => t.words));
      for (const [i, t] of texts.entries()) {
        const stem = join(t.words);
        if (stem) this.byStem.set(stem, [...(this.byStem.get(stem) ?? []), { ...t, model, fineTune: i >= own.length }]);
      }
    }
    this.known = distinct(known);
  }

  /** @param {CatalogModel} model */
  wordsOf(model) {
    return this.vocabulary.get(model) ?? [];
  }

  /**
   * Tries the longest run of words first.
   * @param {ModelText} t
   * @returns {Omit<ModelMatch, "quantization">}
   */
  match(t) {
    for (let length = Math.min(t.words.length, longestStem); length > 0; length--) {
      for (let start = 0, end = length; end <= t.words.length; start++, end++) {
        const stem = join(t.words.slice(start, end));
        const next = t.words[end] ?? "";
        const versionGoesOn = (!t.size || end !== t.sizeAt) && hasDigit(next) && !is.packagingNumber.test(next);
        const names = versionGoesOn ? [] : this.ofSize(t, stem);
        const models = distinct(names.map((n) => n.model));
        if (models.length > 1) return { model: undefined, fineTune: false, candidates: models };
        const [model] = models;
        if (!model) continue;
        const extra = [...t.words.slice(0, start), ...t.words.slice(end)].filter(
          (word) => !packaging.includes(word) && !is.packagingNumber.test(word) && !this.wordsOf(model).includes(word),
        );
        const unsure = !t.size && extra.length > 0 && (names[0].size || !hasDigit(stem) || extra.includes("distill"));
        if (!unsure && !extra.some((word) => otherModelWords.includes(word)))
          return { model, fineTune: extra.length > 0 || names.every((n) => n.fineTune), candidates: [] };
      }
    }
    return { model: undefined, fineTune: false, candidates: [] };
  }

  /**
   * The names that suit the typed size. With no size, a name without one comes first, and the start of longer names means none.
   * @param {ModelText} t
   * @param {string} stem
   */
  ofSize({ words, size, active }, stem) {
    const names = (this.byStem.get(stem) ?? []).filter(
      (n) =>
        !active ||
        active === n.active ||
        (!n.active && n.model.experts > 1 && !this.wordsOf(n.model).some((word) => is.activeSize.test(word))),
    );
    const same = names.filter((n) => n.size === size);
    if (same.length > 0 || names.length === 0) return same;
    if (size) {
      const billions = leadingNumber(size) * BILLIONS[size.slice(-1)];
      const suits = (/** @type {CatalogModel} */ m) =>
        Math.abs(billions / (m.text_params_b || m.total_params_b) - 1) < 0.08 ||
        (size.includes("x") && leadingNumber(size) === m.experts);
      return names.filter((n) => !n.size && suits(n.model));
    }
    // "deepseek-v2:16b" names V2 Lite, which "DeepSeek V2" does not.
    const isUnsaid = (/** @type {string} */ word) =>
      word !== "moe" && otherModelWords.includes(word) && !words.includes(word);
    if (names.every((n) => this.wordsOf(n.model).some(isUnsaid))) return [];
    const startsOthers =
      !hasDigit(stem) &&
      [...this.byStem].some(
        ([longer, others]) => longer.startsWith(stem) && others.some((n) => n.model !== names[0].model),
      );
    return startsOthers ? [] : names;
  }

  /**
   * Mends slips, and then keeps the models that hold the most words.
   * @param {ModelText} t
   */
  like(t) {
    const isStrange = (/** @type {string} */ word) =>
      word.length >= 4 && !hasDigit(word) && !this.known.includes(word) && !packaging.includes(word);
    const words = t.words.map((word) => (isStrange(word) && this.known.find((known) => isSlip(word, known))) || word);
    const { model, candidates } = this.match({ ...t, words });
    if (model || candidates.length > 0) return model ? [model] : candidates;
    const telling = [...words, t.size, t.active].filter((word) => word && !packaging.includes(word));
    const first = telling.findIndex(
      (word) => word.length > 1 && !hasDigit(word) && this.known.includes(word) && !otherModelWords.includes(word),
    );
    if (first < 0) return [];
    return narrowed(
      this.models,
      telling.slice(first).map((word) => (m) => this.wordsOf(m).includes(word)),
    );
  }
}

/**
 * @param {CatalogModel[]} models
 * @param {ReturnType<typeof import("./quantizations.js").from>} quantizations
 */
export function from(models, { quantization, quantizationOrWidth }) {
  const exact = once(() => indexOf(models, plainKey));
  const names = once(() => new ModelNames(models));

  /**
   * The quantization that a name states. A bare width is the usual file of that width.
   * @param {string} name
   * @param {string} whole
   */
  function storageIn(name, whole) {
    const spaced = spaceModel(name);
    const stated = STORAGE.map((storage) => spaced.match(storage)?.[0].trim()).find(Boolean);
    if (!stated) return undefined;
    const [bare, type, width] = is.bareWidth.exec(stated) ?? [];
    const bits = type ?? width;
    let spellings = [stated];
    if (bare && !whole.includes("bnb")) {
      const isMLX = width && (whole.includes("mlx") || name.includes(`-${stated}`));
      spellings = isMLX ? [`MLX-${bits}bit`] : [`Q${bits}_K_M`, `Q${bits}_K`, `Q${bits}_0`, stated];
    }
    return (
      spellings.map(quantization).find(Boolean) ??
      quantizationOrWidth(spellings[spellings.length - 1].replaceAll(" ", "_").toUpperCase())
    );
  }

  /**
   * @param {string} text
   * @returns {ModelMatch}
   */
  function find(text) {
    const lower = text.length > longestName ? "" : text.trim().toLowerCase();
    const parts = lower.split(/--|[/\\]/).filter(Boolean);
    let name = parts.pop();
    if (!name) return { model: undefined, fineTune: false, quantization: undefined, candidates: [] };
    const quantization = storageIn(name, lower);
    const model = exact().get(plainKey(text)) ?? exact().get(plainKey(name));
    if (model) return { model, fineTune: false, quantization, candidates: [] };
    // A file or a snapshot may leave the naming to its folder.
    while (parts.length > 0 && saysNothing(name)) name = parts.pop() ?? "";
    const typed = read(name);
    let found = names().match(typed);
    const [, rest] = is.ownerPrefix.exec(name) ?? [];
    if (rest && (!found.model || found.fineTune)) {
      const unowned = names().match(read(rest));
      if (unowned.model && (!found.model || found.model === unowned.model)) found = unowned;
    }
    const candidates = found.model || found.candidates.length > 0 ? found.candidates : names().like(typed);
    const popular = [...candidates].sort((a, b) => (b.downloads ?? 0) - (a.downloads ?? 0));
    return { ...found, quantization, candidates: popular.slice(0, mostCandidates) };
  }

  const tunes = once(
    () => new Map(models.flatMap((m) => (m.fine_tunes ?? []).map((name) => [plainKey(name), { ...m, name }]))),
  );

  return { find, whole: (/** @type {string} */ name) => exact().get(plainKey(name)) ?? tunes().get(plainKey(name)) };
}
