// The part of a link after "#", which a browser never sends to a server. It carries a built-in scene's name or a
// scene's text, deflated and in Base64, and optionally a count, a step to pause at, and the report's seconds.

const NUMBERS = ["count", "until", "seconds"];
// Bytes of text. A short link could otherwise inflate to gigabytes.
const LONGEST = 1 << 22;

export async function writeLink({ scene, text, ...numbers }) {
  const fields = new URLSearchParams(scene ? { scene } : { toml: await deflate(text) });
  for (const name of NUMBERS.filter((name) => numbers[name] !== undefined)) fields.set(name, numbers[name]);
  return `#${fields}`;
}

// Throws if the link is damaged.
export async function readLink(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const link = fields.has("toml") ? { text: await inflate(fields.get("toml")) } : { scene: fields.get("scene") };
  for (const name of NUMBERS.filter((name) => fields.has(name))) {
    if (!/^\d{1,9}$/.test(fields.get(name))) throw new Error(`its ${name} must be a whole number below a billion`);
    link[name] = Number(fields.get(name));
  }
  return link;
}

async function deflate(text) {
  const packed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function inflate(packed) {
  const [chunks, cut] = [[], new Error("its scene is cut short or damaged")];
  let length = 0;
  try {
    const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
    for (let part; length <= LONGEST && !(part = await reader.read()).done; length += part.value.length) {
      chunks.push(part.value);
    }
  } catch {
    throw cut;
  }
  if (length > LONGEST) throw new Error("its scene is longer than 4 MB");
  return new Blob(chunks).text();
}
