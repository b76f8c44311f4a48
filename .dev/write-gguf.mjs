// Writes a Llama-style Hugging Face checkpoint as GGUF, the only format that llama-server reads.
// Usage: node write-gguf.mjs FOLDER OUT
import { appendFileSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [folder, out] = process.argv.slice(2);
const config = JSON.parse(readFileSync(join(folder, "config.json"), "utf8"));
const tokenizer = JSON.parse(readFileSync(join(folder, "tokenizer.json"), "utf8"));
const template = JSON.parse(
  readFileSync(join(folder, "tokenizer_config.json"), "utf8"),
).chat_template;
const checkpoint = openSync(join(folder, "model.safetensors"), "r");

/** A checkpoint may be larger than Node reads at once. @param {number} position @param {number} length */
function read(position, length) {
  const bytes = Buffer.alloc(length);
  readSync(checkpoint, bytes, { position });
  return bytes;
}

const ALIGNMENT = 32;
const VALUE = { u32: 4, i32: 5, f32: 6, string: 8, array: 9 };
const F32_TENSOR = 0;

/** @param {number} value */
const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
/** @param {number} value */
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
/** @param {string} text */
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
/** @param {Buffer} bytes */
const aligned = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

const typed = {
  /** @param {number} value */
  count: (value) => [u32(VALUE.u32), u32(value)],
  /** @param {number} value */
  real: (value) => [u32(VALUE.f32), Buffer.from(Float32Array.of(value).buffer)],
  /** @param {string} value */
  text: (value) => [u32(VALUE.string), string(value)],
  /** @param {number} type @param {Buffer[]} items */
  list: (type, items) => [u32(VALUE.array), u32(type), u64(items.length), Buffer.concat(items)],
};

/** @type {string[]} */
const tokens = [];
for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
const [NORMAL, CONTROL] = [1, 3];
const tokenTypes = tokens.map((_, id) =>
  u32(id < tokenizer.added_tokens.length ? CONTROL : NORMAL),
);

const metadata = Object.entries({
  "general.architecture": typed.text("llama"),
  "llama.block_count": typed.count(config.num_hidden_layers),
  "llama.context_length": typed.count(config.max_position_embeddings),
  "llama.embedding_length": typed.count(config.hidden_size),
  "llama.feed_forward_length": typed.count(config.intermediate_size),
  "llama.attention.head_count": typed.count(config.num_attention_heads),
  "llama.attention.head_count_kv": typed.count(config.num_key_value_heads),
  "llama.attention.layer_norm_rms_epsilon": typed.real(config.rms_norm_eps),
  "llama.rope.freq_base": typed.real(config.rope_theta),
  "tokenizer.ggml.model": typed.text("gpt2"),
  "tokenizer.ggml.pre": typed.text("smollm"),
  "tokenizer.ggml.tokens": typed.list(VALUE.string, tokens.map(string)),
  "tokenizer.ggml.token_type": typed.list(VALUE.i32, tokenTypes),
  "tokenizer.ggml.merges": typed.list(VALUE.string, tokenizer.model.merges.map(string)),
  "tokenizer.ggml.bos_token_id": typed.count(config.bos_token_id),
  "tokenizer.chat_template": typed.text(template),
  "tokenizer.ggml.eos_token_id": typed.count(config.eos_token_id),
});

/** @type {Record<string, string>} */
const NAMES = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};
/** @type {Record<string, number>} */
const ROTATED_HEADS = { q_proj: config.num_attention_heads, k_proj: config.num_key_value_heads };

/**
 * Widens bfloat16 to f32. llama.cpp rotates neighbouring rows of a head where the checkpoint rotates its two halves,
 * so with `heads` the halves are interleaved.
 * @param {number} start @param {number[]} shape @param {number | undefined} heads
 */
function weights(start, [rows, columns = 1], heads) {
  const values = new Uint32Array(rows * columns);
  const stored = read(start, 2 * values.length);
  const size = heads ? rows / heads : 1;
  for (let row = 0; row < rows; row++) {
    const inHead = row % size;
    const source = row - inHead + (inHead >> 1) + (inHead & 1) * (size >> 1);
    for (let column = 0; column < columns; column++) {
      values[row * columns + column] = stored.readUInt16LE(2 * (source * columns + column)) << 16;
    }
  }
  return aligned(Buffer.from(values.buffer));
}

const dataStart = 8 + Number(read(0, 8).readBigUInt64LE());
const index = Object.entries(JSON.parse(read(8, dataStart - 8).toString())).filter(
  ([, entry]) => entry.shape,
);
const head = [Buffer.from("GGUF"), u32(3), u64(index.length), u64(metadata.length)];
for (const [key, value] of metadata) head.push(string(key), ...value);

const tensors = [];
let offset = 0;
for (const [name, { shape, data_offsets: offsets }] of index) {
  const path = name.split(".");
  const role = path[path.length - 2];
  const block = path[1] === "layers" ? `blk.${path[2]}.` : "";
  head.push(
    string(`${block}${NAMES[role]}.weight`),
    u32(shape.length),
    ...shape.toReversed().map(u64),
  );
  head.push(u32(F32_TENSOR), u64(offset));
  tensors.push(() => weights(dataStart + offsets[0], shape, ROTATED_HEADS[role]));
  offset += Math.ceil((4 * shape[0] * (shape[1] ?? 1)) / ALIGNMENT) * ALIGNMENT;
}
writeFileSync(out, aligned(Buffer.concat(head)));
for (const tensor of tensors) appendFileSync(out, tensor());
