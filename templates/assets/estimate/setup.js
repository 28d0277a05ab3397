/** A machine, model and software with nothing left open, as in internal/estimate/setup.go. No DOM. */
import { allocation, limits } from "go:estimate";
import { usualBackend, usualLink } from "./backends.js";
import { cardSizes, pacedDevice } from "./cards.js";
import { isOffloaded } from "./case.js";
import { hostLayers, System } from "./physics.js";
import { roundTo } from "./round.js";
import { draftOf } from "./speculation.js";
import { ratesOf } from "./terms.js";

/**
 * How old software of a day is, in years.
 * @param {string} day
 * @param {string} newest
 */
function ageOn(day, newest) {
  if (!day || !newest) return limits.undatedAge;
  const [then, now] = [day, newest].map((date) => {
    const [year, month = 6, dayOfMonth = 15] = date.split("-").map(Number);
    return year + (month + dayOfMonth / 31) / 12;
  });
  return roundTo(Math.min(Math.max(now - then, 0), limits.oldestAge), 100);
}

/**
 * @param {CatalogNames} names
 * @param {string} runtime
 */
export const engineOf = (names, runtime) => names.runtime(runtime)?.engine ?? runtime.toLowerCase();

/** Names the devices whose runs correct each other. @param {CatalogDevice} d */
export const familyOf = (d) => (d.id && /^[a-z0-9][a-z0-9.-]*$/.test(d.family) ? `${d.kind}-${d.family}` : d.id);

/** Whether a server can deal a model's heads out among so many devices. @type {(m: CatalogModel, devices: number) => boolean} */
export const shards = ({ attention_heads, full_kv_heads: kv }, devices) =>
  attention_heads % devices === 0 && (!kv || kv % devices === 0 || devices % kv === 0);

/** @param {PredictCase} c */
function usualShards(c) {
  const left = Math.floor(c.count / Math.max(c.pipeline_parallel, 1));
  let devices = 1;
  while (left % (2 * devices) === 0 && shards(c.model, 2 * devices)) devices *= 2;
  return devices;
}

export class Setup {
  /**
   * @param {CatalogNames} names
   * @param {PredictCase} open
   * @param {string} built The day of its version, or "" for today's.
   * @param {string} newest
   */
  constructor(names, open, built, newest) {
    const c = { ...open };
    this.case = c;
    this.age = built ? ageOn(built, newest) : limits.currentAge;
    this.holdsLogits = built !== "" && built < allocation.logitsUntil;
    this.engine = engineOf(names, c.runtime);
    c.backend ||= usualBackend(c.device, this.engine);
    c.kv_cache ||= "f16";
    c.flash_attention ||= "on";
    c.size_gib ||= c.model.files?.[c.quantization.id] ?? 0;
    const serves = this.engine === "server" && c.count > 1;
    c.tensor_parallel = c.count === 1 ? 0 : c.tensor_parallel || (serves ? usualShards(c) : 1);
    c.interconnect = c.count === 1 ? "" : c.interconnect || usualLink(c.device);
    const groups = c.count / (c.tensor_parallel || 1);
    this.stages = serves ? Math.max(c.pipeline_parallel, 1) : groups;
    this.replicas = groups / this.stages;
    this.dividesContext = this.engine === "ggml" && c.shared_context !== "on";
    this.offloaded = isOffloaded(c);
    this.hostLayers = hostLayers(c);
    this.draft = draftOf(c.speculative);
    this.drafted = this.draft?.tokens ?? 0;
    c.device = pacedDevice(c, this.engine);
    this.rates = ratesOf(c, this.engine);
    const heads = c.model.latent_dim > 0 ? c.count : Math.max(c.model.full_kv_heads, 1);
    this.system = new System(c, {
      count: c.count / this.replicas,
      memoryGB: serves && c.device.members ? Math.min(...cardSizes(c)) : c.memory_gb,
      kvBits: names.kvBits(c.kv_cache) || 16,
      cacheCopies: Math.max(c.tensor_parallel / heads, 1),
    });
  }

  /**
   * A copy that differs only in what the server allocates.
   * @param {Partial<PredictCase>} change
   * @returns {Setup}
   */
  with(change) {
    return Object.assign(Object.create(Setup.prototype), this, { case: { ...this.case, ...change } });
  }

  /** A copy with so many slots, of so many tokens each. @param {number} tokens @param {number} slots */
  resized(tokens, slots) {
    return this.with({ slots, server_context: Math.floor(tokens) * (this.dividesContext ? slots : 1) });
  }

  /** How many of the users one replica gets. @param {Requests} q */
  usersEach(q) {
    return Math.ceil(q.users / this.replicas);
  }
}

/** @type {(known: Knowledge, c: PredictCase) => Setup} */
export const setupOf = ({ names, tables }, c) =>
  new Setup(names, c, names.buildDate(c.runtime, c.runtime_version), tables.newest_build);
