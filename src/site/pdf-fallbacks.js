// What pdf.js uses and its legacy build does not supply, for Safari before 27 and Node before 22.

const streams = /** @type {any} */ (ReadableStream.prototype);

/** @this {ReadableStream} */
async function* chunks() {
  const reader = this.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.releaseLock();
  }
}

streams[Symbol.asyncIterator] ??= chunks;

/** @type {any} */ (Promise).withResolvers ??= () => {
  /** @type {Record<string, unknown>} */
  const parts = {};
  parts.promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return parts;
};

/** @this {ArrayBuffer} @param {number} length */
function resized(length = this.byteLength) {
  const copy = new Uint8Array(length);
  copy.set(new Uint8Array(this, 0, Math.min(length, this.byteLength)));
  return copy.buffer;
}

/** @type {any} */ (ArrayBuffer.prototype).transferToFixedLength ??= resized;
