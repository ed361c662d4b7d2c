// The game's side of the page: loads the WebAssembly, and passes text to it and back.

/** @typedef {"picture" | "fingerprint" | "build" | "undo" | "save" | "restore"} TextCall */

/**
 * What `src/exports.rs` and the linker export.
 * @typedef {Record<TextCall, () => number> & {
 *   memory: WebAssembly.Memory,
 *   __wasm_call_ctors(): void,
 *   text_buffer(length: number): number,
 *   text_length(): number,
 *   update(dt: number): void,
 *   restart(): void,
 * }} Exports
 */

const { instance } = await WebAssembly.instantiateStreaming(fetch("towers.wasm"));
const wasm = /** @type {Exports} */ (instance.exports);
// Registers the components and systems.
wasm.__wasm_call_ctors();

export const { update, restart } = wasm;

/** @param {number} length */
function buffer(length) {
  // In this order, since the call may grow the memory, which replaces its `buffer`.
  const address = wasm.text_buffer(length) >>> 0;
  return new Uint8Array(wasm.memory.buffer, address, length);
}

/**
 * Returns the game's answer, or throws its error.
 * @param {TextCall} name
 * @param {string | Uint8Array} argument
 */
export function call(name, argument = "") {
  const bytes = typeof argument === "string" ? new TextEncoder().encode(argument) : argument;
  buffer(bytes.length).set(bytes);
  const isOk = wasm[name]();
  const answer = new TextDecoder().decode(buffer(wasm.text_length()));
  if (!isOk) throw new Error(answer);
  return answer;
}
