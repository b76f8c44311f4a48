// pdf.js reads a page's text with `for await` over a stream, which Safari before 27 cannot do.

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
