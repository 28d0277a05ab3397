/** Fills in what a typed machine leaves open, alike on every page and as in internal/site/grid/machine.go. */
import { withSoldMemory } from "../estimate/placement.js";
import { ready } from "./estimator.js";
import { script } from "./load.js";
import { devicePage, machineQuestion } from "./machine.js";

/** The predictor, with SiteGrid loaded too. */
export async function readyWithGrid() {
  const [predictor] = await Promise.all([ready(), typeof SiteGrid === "undefined" && script("data/grid/choice.js")]);
  return predictor;
}

/**
 * @param {Knowledge} predictor
 * @param {GridMachine} machine
 */
export function namesOf(predictor, { device, count, memory_gb }) {
  const facts = predictor.devices.get(device) ?? predictor.names.findMachine(device).device;
  const name = facts?.short_name ?? device;
  return {
    name: count > 1 ? `${count}× ${name}` : name,
    size: memory_gb ? `${memory_gb} GB${count > 1 ? " each" : ""}` : "",
    page: facts ? devicePage(facts) : `hardware/${device}.html`,
  };
}

/**
 * The machine that a text names, with what was assumed of it, and how it was read, in words.
 * @param {Knowledge} predictor
 * @param {string} text
 * @param {Partial<GridMachine>} [given] What other fields state.
 */
export function wholeMachine(predictor, text, given = {}) {
  const typed = machineQuestion(predictor.names, text);
  const stated = typed && { ...typed, ...given };
  const open = stated && predictor.read({ model: SiteGrid.models[0], ...stated }).open;
  if (!stated || !open) return undefined;
  const { device, memory_gb, notes } = withSoldMemory(open);
  const column = SiteGrid.groups
    .flatMap(({ machines }) => machines)
    .find((m) => m.device === device.id && m.count === 1);
  const machine = {
    ...stated,
    memory_gb: memory_gb || column?.memory_gb || device.memory_gb || (device.kind === "cpu" ? SiteGrid.ram_gb : 0),
    ram_gb: stated.ram_gb || (device.kind === "gpu" && device.form !== "server" ? SiteGrid.ram_gb : 0),
  };
  const { name, size } = namesOf(predictor, machine);
  const sizeIsOpen = !stated.memory_gb && (device.kind === "cpu" || Boolean(device.other_memory_gb?.length));
  const ramIsOpen = machine.ram_gb > 0 && !stated.ram_gb;
  const speed = machine.ram_bandwidth_gb_s ? ` at ${Math.round(machine.ram_bandwidth_gb_s)} GB/s` : "";
  const parts = [
    name,
    size && size + (sizeIsOpen ? " assumed" : ""),
    machine.ram_gb && `${machine.ram_gb} GB of RAM${ramIsOpen ? " assumed" : ""}${speed}`,
  ];
  const hint = ramIsOpen ? "Add yours, as in “32 GB RAM”." : sizeIsOpen ? "Add your size, as in “16 GB”." : "";
  return { machine, reading: [`${parts.filter(Boolean).join(", ")}.`, ...notes, hint].join(" ").trim() };
}
