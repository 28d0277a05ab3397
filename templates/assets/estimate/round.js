/** Keeps the last bits, which differ by processor, out of what is compared. @type {(value: number, scale: number) => number} */
export const roundTo = (value, scale) => (Math.sign(value) * Math.round(Math.abs(value) * scale)) / scale;
