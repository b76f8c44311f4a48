import { pdfFile } from "../../../.dev/scanned-pdf.mjs";

// A plain PDF with one line of text for each string, and a running header and page number on each page.
export function pdfOf(pages) {
  const content = (lines, at) =>
    `BT /F 9 Tf 72 800 Td (Service manual) Tj ET BT /F 11 Tf 72 740 Td 15 TL ${lines.map((line) => `(${line}) Tj T*`).join(" ")} ET BT /F 9 Tf 300 30 Td (${at + 1}) Tj ET`;
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...pages
      .map(content)
      .flatMap((stream, at) => [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * at} 0 R >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ]),
  ];
  return pdfFile(objects);
}
