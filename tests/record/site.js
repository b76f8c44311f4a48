// Records a tiny embedding model with random weights, and the pack of a site whose vectors it made.
// Usage: node tests/record/site.js tests/formats/vN/site
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMMAND, writeFiles } from "../browser/support/command.js";

const WIDTH = 32;
const WORDS = ["[UNK]", "[CLS]", "[SEP]", "ferry", "tram", "noon", "hill", "sails", "climbs"];

const folder = process.argv[2];
// Without `recursive`, so that an existing sample is never recorded over.
mkdirSync(folder);
const scratch = mkdtempSync(join(tmpdir(), "limpid-"));

const square = [
  "attention.self.query",
  "attention.self.key",
  "attention.self.value",
  "attention.output.dense",
  "intermediate.dense",
  "output.dense",
];
const shapes = {
  "embeddings.word_embeddings.weight": [WORDS.length, WIDTH],
  "embeddings.position_embeddings.weight": [24, WIDTH],
  "embeddings.token_type_embeddings.weight": [2, WIDTH],
};
for (const name of ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]) {
  shapes[`${name}.LayerNorm.weight`] = [WIDTH];
  shapes[`${name}.LayerNorm.bias`] = [WIDTH];
}
for (const name of square) {
  shapes[`encoder.layer.0.${name}.weight`] = [WIDTH, WIDTH];
  shapes[`encoder.layer.0.${name}.bias`] = [WIDTH];
}
const header = {};
let bytes = 0;
for (const [name, shape] of Object.entries(shapes)) {
  const end = bytes + 4 * shape.reduce((count, side) => count * side);
  header[name] = { dtype: "F32", shape, data_offsets: [bytes, end] };
  bytes = end;
}
const written = Buffer.from(JSON.stringify(header));
const weights = Float32Array.from({ length: bytes / 4 }, () => Math.random() - 0.5);
const special = (id) => ({
  id,
  content: WORDS[id],
  special: true,
  single_word: false,
  lstrip: false,
  rstrip: false,
  normalized: false,
});
const vocab = Object.fromEntries(WORDS.map((word, id) => [word, id]));
writeFiles(scratch, {
  "random/model.safetensors": Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(written.length)).buffer),
    written,
    Buffer.from(weights.buffer),
  ]),
  "random/config.json": JSON.stringify({
    hidden_size: WIDTH,
    num_hidden_layers: 1,
    num_attention_heads: 2,
    intermediate_size: WIDTH,
    max_position_embeddings: 24,
  }),
  "random/tokenizer.json": JSON.stringify({
    version: "1.0",
    added_tokens: [0, 1, 2].map(special),
    pre_tokenizer: { type: "BertPreTokenizer" },
    model: {
      type: "WordPiece",
      unk_token: "[UNK]",
      continuing_subword_prefix: "##",
      max_input_chars_per_word: 100,
      vocab,
    },
  }),
  "docs/ferry.md": "# Ferry\n\nThe ferry sails at noon.",
  "docs/tram.md": "# Tram\n\nThe tram climbs the hill.",
});

const limpid = (...args) => execFileSync(COMMAND, args, { encoding: "utf8" });
const inScratch = (name) => join(scratch, name);
limpid("model", inScratch("random"), "--out", inScratch("model"));
limpid(
  "build",
  inScratch("docs"),
  "--embed",
  "--model",
  inScratch("model"),
  "--web",
  "dist",
  "--out",
  inScratch("site"),
);
for (const name of ["pack", "model"])
  cpSync(inScratch(`site/${name}`), join(folder, name), { recursive: true });
writeFileSync(join(folder, "search.json"), limpid("search", folder, "ferry at noon", "--json"));
// The default model is too large to keep, but its description settles its id.
cpSync("dist/model/model.json", join(folder, "default-model.json"));
