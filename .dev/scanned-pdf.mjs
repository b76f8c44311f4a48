// A simulated scan, for tests and benchmarks: a PDF whose pages are only pictures.

/** Its width, height and number of colours, from the header of its frame. @param {Buffer} jpeg */
function frameOf(jpeg) {
  let at = 2;
  while (jpeg[at + 1] < 0xc0 || jpeg[at + 1] > 0xc2) at += 2 + jpeg.readUInt16BE(at + 2);
  return [jpeg.readUInt16BE(at + 7), jpeg.readUInt16BE(at + 5), jpeg[at + 9]];
}

/** @param {string} head @param {string} bytes */
export const stream = (head, bytes) =>
  `<< ${head} /Length ${bytes.length} >>\nstream\n${bytes}\nendstream`;

/** The first object is the catalogue. @param {string[]} objects */
export function pdfFile(objects) {
  let [file, table] = ["%PDF-1.4\n", "0000000000 65535 f \n"];
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}xref\n0 ${objects.length + 1}\n${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF`;
}

/** @param {Buffer[]} jpegs At 200 dots to the inch. */
export function scannedPdf(jpegs) {
  const pages = jpegs.flatMap((jpeg, at) => {
    const [width, height, colours] = frameOf(jpeg);
    const [right, top] = [width, height].map((dots) => (dots * 72) / 200);
    const space = colours === 1 ? "DeviceGray" : "DeviceRGB";
    return [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${right} ${top}] /Resources << /XObject << /I ${5 + 3 * at} 0 R >> >> /Contents ${4 + 3 * at} 0 R >>`,
      stream("", `q ${right} 0 0 ${top} 0 0 cm /I Do Q`),
      stream(
        `/Subtype /Image /Width ${width} /Height ${height} /ColorSpace /${space} /BitsPerComponent 8 /Filter /DCTDecode`,
        jpeg.toString("latin1"),
      ),
    ];
  });
  const kids = jpegs.map((_, at) => `${3 + 3 * at} 0 R`).join(" ");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${jpegs.length} /Kids [${kids}] >>`,
    ...pages,
  ];
  return Buffer.from(pdfFile(objects), "latin1");
}
