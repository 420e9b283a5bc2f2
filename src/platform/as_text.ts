// git takes any file with a NUL byte for binary, and whatever its attributes say. Here is oah's one ruling on that,
// by content, for the reviewer, the secret scan, `oah diff` and the report.
import { type Git, isAbsent, splitNul } from "./git.ts";
import { editTree } from "./trees.ts";

export interface Text {
  text: string;
  encoding: "UTF-8" | "UTF-16LE" | "UTF-16BE";
}

/** git looks this far for a NUL byte. */
const SAMPLE_BYTES = 8000;
const MAX_BYTES = 16 << 20;
const SOURCE =
  /\.(?:[cm]?[jt]sx?|py|rb|php|go|rs|java|kts?|scala|swift|[ch](?:pp)?|cc|cs|fs|vb|lua|pl|exs?|dart|sql|(?:ba|z)?sh|ps[dm]?1|bat|cmd|vue|svelte|html?|s?css|json|ya?ml|toml|xml|tf|md|txt)$|(?:^|\/)(?:Makefile|Dockerfile)$/i;

const isMostlyText = (sample: string, share: number): boolean =>
  sample.length > 0 &&
  sample.replace(/[^\P{Cc}\t\r\n\f]|[\ufffd\p{Co}\p{Cn}]/gu, "").length >= share * sample.length;

/** By its mark, or without one by a NUL beside most characters. */
function wideEncodingOf(start: Uint8Array): Text["encoding"] | null {
  if (start[0] === 0xff && start[1] === 0xfe) return "UTF-16LE";
  if (start[0] === 0xfe && start[1] === 0xff) return "UTF-16BE";
  const [even, odd] = [0, 1].map((half) => start.filter((byte, at) => at % 2 === half && byte === 0).length);
  if (start.length < 8) return null;
  if (odd! > start.length / 4 && even! < odd! / 8) return "UTF-16LE";
  return even! > start.length / 4 && odd! < even! / 8 ? "UTF-16BE" : null;
}

/** How a file that starts so is encoded, or null for a real binary. */
function encodingOf(path: string, bytes: Uint8Array): Text["encoding"] | null {
  const start = bytes.subarray(0, SAMPLE_BYTES);
  const wide = wideEncodingOf(start);
  if (wide && isMostlyText(new TextDecoder(wide).decode(start, { stream: true }), 0.97)) return wide;
  if (!start.includes(0)) return "UTF-8";
  const sample = new TextDecoder().decode(start);
  // However many NUL bytes a program holds, it may still run.
  const isSource = sample.startsWith("#!") ||
    (SOURCE.test(path) && isMostlyText(sample.replaceAll("\0", ""), 0.7));
  return isSource || isMostlyText(sample, 0.9) ? "UTF-8" : null;
}

/** A file's text, or null for a real binary. */
export function textOf(path: string, bytes: Uint8Array): Text | null {
  const encoding = encodingOf(path, bytes);
  return encoding &&
    { encoding, text: new TextDecoder(encoding, { ignoreBOM: encoding === "UTF-8" }).decode(bytes) };
}

interface Named {
  id: string;
  path: string;
}

/** "plain" is text that git shows as it is. Only the others are held in memory. */
type Reading = Text | "plain" | "binary";

async function readBlobs(git: Git, blobs: Named[]): Promise<Reading[]> {
  if (blobs.length === 0) return [];
  const child = git.spawn(["cat-file", "--batch"], { stdin: "piped" });
  ReadableStream.from([new TextEncoder().encode(blobs.map(({ id }) => `${id}\n`).join(""))]).pipeTo(
    child.stdin,
  )
    .catch(() => {});
  const ended = Promise.all([child.status, child.stderr.text()]);
  const reader = child.stdout.getReader();
  let held: Uint8Array = new Uint8Array();
  /** The next `size` bytes. Unless they are to be kept, they are only passed. */
  async function take(size: number, keeps = true): Promise<Uint8Array> {
    const bytes = new Uint8Array(keeps ? size : 0);
    for (let at = 0; at < size;) {
      if (held.length === 0) held = (await reader.read()).value ?? held;
      if (held.length === 0) break;
      const piece = held.subarray(0, size - at);
      if (keeps) bytes.set(piece, at);
      [at, held] = [at + piece.length, held.subarray(piece.length)];
    }
    return bytes;
  }
  const readings: Reading[] = [];
  for (const { path } of blobs) {
    let header = "";
    for (let [byte] = await take(1); byte && byte !== 10; [byte] = await take(1)) {
      header += String.fromCharCode(byte);
    }
    const size = Number(header.split(" ")[2] ?? NaN);
    // The diff itself will say that an object is missing.
    if (Number.isNaN(size)) {
      readings.push("plain");
      continue;
    }
    const start = await take(Math.min(size, SAMPLE_BYTES));
    const encoding = encodingOf(path, start);
    const isPlain = encoding === "UTF-8" && !start.includes(0);
    const keeps = encoding !== null && !isPlain && size <= MAX_BYTES;
    const rest = await take(size - start.length, keeps);
    await take(1, false);
    readings.push(
      keeps
        ? textOf(path, await new Blob([start, rest] as BlobPart[]).bytes())!
        : isPlain
        ? "plain"
        : "binary",
    );
  }
  await Promise.all([reader.cancel(), ended]);
  return readings;
}

/** The text of each blob that git would not show as it is, and null for any other. */
export async function hiddenTexts(git: Git, path: string, ids: string[]): Promise<(Text | null)[]> {
  const readings = await readBlobs(git, ids.map((id) => ({ id, path })));
  return readings.map((reading) => typeof reading === "string" ? null : reading);
}

export interface TextSides {
  /** Trees to compare, in which each changed text is UTF-8. */
  from: string;
  to: string;
  /** The changed paths that are real binaries, by what they are afterwards unless they are deleted. */
  binaries: Set<string>;
  /** The paths whose text is not shown byte for byte, each with how it is stored. */
  recoded: Map<string, string>;
}

/** Both sides of a change, fit to be shown. `nul` stands for a NUL byte, for a diff that is made without `--text`. */
export async function textSides(git: Git, from: string, to: string, nul = "\0"): Promise<TextSides> {
  const fields = splitNul(
    await git.remember(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]),
  );
  const files = fields.flatMap((path, at) => {
    if (at % 2 === 0) return [];
    const [oldMode, newMode, oldId, newId] = fields[at - 1]!.slice(1).split(" ");
    return [{ path, side: 0, mode: oldMode!, id: oldId! }, { path, side: 1, mode: newMode!, id: newId! }];
  }).filter(({ mode, id }) => mode.startsWith("100") && !isAbsent(id));
  const readings = await readBlobs(git, files);
  const entries: string[][] = [[], []];
  const [binaries, recoded] = [new Set<string>(), new Map<string, string>()];
  const storedAs = (reading?: Reading) =>
    typeof reading === "object"
      ? (reading.encoding === "UTF-8" ? "UTF-8 with NUL bytes" : reading.encoding)
      : reading;
  for (const [at, { path, side, mode }] of files.entries()) {
    const reading = readings[at]!;
    const otherAt = side === 0 ? at + 1 : at - 1;
    const other = files[otherAt]?.path === path ? readings[otherAt] : undefined;
    if (reading === "plain") continue;
    let input: string;
    if (reading === "binary") {
      if (side === 1 || other === undefined) binaries.add(path);
      if (side === 1 || other === undefined || other === "binary") continue;
      // What replaces a binary must not hide behind it.
      input = "[oah: this was a binary file]\n";
    } else {
      if (reading.encoding === "UTF-8" && nul === "\0") continue;
      // A change of nothing but the encoding would otherwise not show at all.
      const isMarked = other !== undefined && storedAs(other) !== storedAs(reading) &&
        reading.encoding !== "UTF-8";
      input = reading.text.replaceAll("\0", nul) + (isMarked ? `[oah: stored as ${reading.encoding}]\n` : "");
    }
    recoded.set(path, reading === "binary" ? "text" : storedAs(reading)!);
    const id = await git.run(["hash-object", "-w", "--no-filters", "--stdin"], { input });
    entries[side]!.push(`${mode} ${id}\t${path}`);
  }
  const [before, after] = await Promise.all(
    [from, to].map((tree, side) => entries[side]!.length === 0 ? tree : editTree(git, tree, entries[side]!)),
  );
  return { from: before!, to: after!, binaries, recoded };
}
