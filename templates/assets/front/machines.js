/** The grid's columns, as in internal/site/grid/machine.go. No DOM. */
import { withSoldMemory } from "../estimate/placement.js";
import { machineQuestion } from "../lib/machine.js";

/**
 * @param {Knowledge} predictor
 * @param {GridMachine} machine
 */
export function namesOf(predictor, { device, count, memory_gb }) {
  const name = predictor.devices.get(device)?.short_name ?? device;
  return {
    name: count > 1 ? `${count}× ${name}` : name,
    size: memory_gb ? `${memory_gb} GB${count > 1 ? " each" : ""}` : "",
  };
}

/**
 * The reader's machine with what the text leaves open filled in, and how it was read, in words.
 * @param {Knowledge} predictor
 * @param {string} text
 * @param {GridChoice} choice
 */
export function readMachine(predictor, text, choice) {
  const stated = machineQuestion(predictor.names, text);
  const open = stated && predictor.read({ model: choice.models[0], ...stated }).open;
  if (!stated || !open) return undefined;
  const { device, memory_gb, notes } = withSoldMemory(open);
  const column = choice.groups.flatMap(({ machines }) => machines).find((m) => m.device === device.id && m.count === 1);
  const machine = {
    ...stated,
    memory_gb: memory_gb || column?.memory_gb || device.memory_gb || (device.kind === "cpu" ? choice.ram_gb : 0),
    ram_gb: stated.ram_gb || (device.kind === "gpu" && device.form !== "server" ? choice.ram_gb : 0),
  };
  const { name, size } = namesOf(predictor, machine);
  const sizeIsOpen = !stated.memory_gb && (device.kind === "cpu" || Boolean(device.other_memory_gb?.length));
  const ramIsOpen = machine.ram_gb > 0 && !stated.ram_gb;
  const parts = [
    name,
    size && size + (sizeIsOpen ? " assumed" : ""),
    machine.ram_gb && `${machine.ram_gb} GB of RAM${ramIsOpen ? " assumed" : ""}`,
  ];
  const hint = ramIsOpen ? "Add yours, as in “32 GB RAM”." : sizeIsOpen ? "Add your size, as in “16 GB”." : "";
  return { machine, reading: [`${parts.filter(Boolean).join(", ")}.`, ...notes, hint].join(" ").trim() };
}

/**
 * The groups of columns, with the reader's machine first and not again among the rest.
 * @param {GridMachine | undefined} yours
 * @param {GridChoice} choice
 */
export function ledBy(yours, { groups }) {
  if (!yours) return groups;
  const differs = (/** @type {GridMachine} */ m) =>
    m.device !== yours.device || m.count !== yours.count || m.memory_gb !== yours.memory_gb;
  const rest = groups.map(({ name, machines }) => ({ name, machines: machines.filter(differs) }));
  return [{ name: "Yours", machines: [yours] }, ...rest.filter(({ machines }) => machines.length > 0)];
}
