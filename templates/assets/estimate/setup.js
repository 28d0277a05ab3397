/** A machine, model and software with nothing left open, as in internal/estimate/setup.go. No DOM. */
import { limits } from "go:estimate";
import { usualBackend, usualLink } from "./backends.js";
import { context, decodeContext, hostLayers, isOffloaded } from "./case.js";
import { System } from "./physics.js";
import { ratesOf } from "./terms.js";

/**
 * @param {number} value
 * @param {number} scale
 */
export const roundTo = (value, scale) => (Math.sign(value) * Math.round(Math.abs(value) * scale)) / scale;

/**
 * How old software of a day is, in years.
 * @param {string} day
 * @param {string} newest
 */
export function ageOn(day, newest) {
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

export class Setup {
  /**
   * @param {CatalogNames} names
   * @param {PredictCase} open
   * @param {number} age
   */
  constructor(names, open, age) {
    const c = { ...open };
    this.case = c;
    this.age = age;
    this.engine = engineOf(names, c.runtime);
    c.backend ||= usualBackend(c.device, this.engine);
    c.kv_cache ||= "f16";
    c.flash_attention ||= "on";
    c.size_gib ||= c.model.files?.[c.quantization.id] ?? 0;
    const serves = this.engine === "server";
    c.tensor_parallel = c.count === 1 ? 0 : c.tensor_parallel || (serves ? c.count : 1);
    c.interconnect = c.count === 1 ? "" : c.interconnect || usualLink(c.device);
    const groups = c.count / (c.tensor_parallel || 1);
    this.replicas = serves ? groups : 1;
    this.stages = serves ? 1 : groups;
    this.offloaded = isOffloaded(c);
    this.rates = ratesOf(c, this.engine);
    const heads = c.model.latent_dim > 0 ? c.count : Math.max(c.model.full_kv_heads, 1);
    this.system = new System(c, {
      count: c.count / this.replicas,
      kvBits: names.kvBits(c.kv_cache) || 16,
      hostLookup: this.engine === "ggml",
      hostLayers: hostLayers(c) / c.model.layers,
      hostExperts: Math.max(hostLayers(c), c.cpu_moe_layers) / c.model.layers,
      cacheCopies: Math.max(c.tensor_parallel / heads, 1),
    });
  }

  /** How many of the users one replica gets. @param {Requests} q */
  usersEach(q) {
    return Math.ceil(q.users / this.replicas);
  }

  /** One replica with all its users. @param {Requests} q */
  memory(q) {
    return this.system.memory(context(q), this.usersEach(q));
  }

  /** Whether one user does. @param {Requests} q */
  fits(q) {
    return !this.system.memory(context(q), 1).exceeded;
  }

  /** How many of one replica's users have room at once, on average. @param {Requests} q */
  admitted(q) {
    const room = this.system.memory(decodeContext(q), 1);
    if (room.usable === 0 || room.exceeded || room.cache === 0 || q.batch) return this.usersEach(q);
    return Math.min(this.usersEach(q), (room.usable - room.weights - room.overhead) / room.cache);
  }
}
