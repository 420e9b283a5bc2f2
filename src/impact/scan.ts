import { parseLedger } from "../gates/ledger.ts";
import { isPaperwork, isWithin, STANDING_FILE, TASKS_FOLDER } from "../platform/paths.ts";
import { maskedSource } from "../platform/secrets.ts";
import { languageOf, loadLanguage } from "./languages.ts";
import { MAX_NAME, type SourceFacts } from "./languages/facts.ts";
import { extensionOf, nameOf } from "./languages/paths.ts";
import { readMentions } from "./mentions.ts";
import { isSql, readEmbeddedSql, readSql } from "./sql.ts";

export const MAX_FILE_BYTES = 1 << 20;
export const TOO_LARGE = "larger than 1 MiB";
const BINARY = "binary";
const BYTE_ORDERS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

const BINARY_EXTENSION =
  /^(png|jpe?g|gif|webp|avif|ico|bmp|tiff?|psd|pdf|zip|gz|tgz|xz|bz2|7z|jar|woff2?|ttf|otf|eot|mp[34]|mov|webm|wav|ogg|wasm|exe|dll|so|dylib|class|pyc|onnx|safetensors|parquet)$/;
const GENERATED = /(^|\/)node_modules\/|\.(lock|map)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$/;
const MANIFESTS = [
  ["json", /^(package|deno|lerna|import[_-]?map|.*[tj]sconfig.*|base)\.jsonc?$/],
  ["cargo", /^Cargo\.toml$/],
  ["gomod", /^go\.mod$/],
  ["pnpm", /^pnpm-workspace\.yaml$/],
] as const;

const isLedger = (path: string): boolean =>
  path === STANDING_FILE || (isWithin(TASKS_FOLDER, path) && nameOf(path) === "GATES.md");

/** Why a file is not even opened. */
export function reasonToSkip(path: string): string | undefined {
  if (BINARY_EXTENSION.test(extensionOf(path))) return BINARY;
  if (GENERATED.test(path)) return "generated";
}

const manifestKind = (path: string) => MANIFESTS.find(([, name]) => name.test(nameOf(path)))?.[0];

/** All that `scan` takes from the path, so that files with one reading and one content share their facts. */
export function readingOf(path: string): string {
  if (isLedger(path)) return "/ledger";
  return isPaperwork(path) ? "/packet" : `${extensionOf(path)}/${manifestKind(path) ?? ""}`;
}

/** Null for binary content. Line ends become LF. */
export function textOf(bytes: Uint8Array): string | null {
  const encoding = BYTE_ORDERS[bytes.subarray(0, 2).toHex()];
  if (!encoding && bytes.subarray(0, 8000).includes(0)) return null;
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}

function isMinified(text: string): boolean {
  return text.length > 5000 &&
    text.split("\n", Math.ceil(text.length / 500) + 1).length * 500 <= text.length + 500;
}

async function readGates(text: string, path: string): Promise<SourceFacts> {
  const gates = (await parseLedger(text, path, false)).flatMap(({ id, check, abandoned }) =>
    check && !abandoned
      ? [{
        id,
        command: check.command,
        expect: check.expect ?? "",
        cwd: check.cwd ?? "",
        inputs: check.inputs,
      }]
      : []
  );
  return { gates };
}

/** `extends` and `importMap` may name a file of any name. Other JSON is data, and need not parse. */
async function readInheritable(text: string): Promise<SourceFacts> {
  if (!/"(compilerOptions|extends|imports|scopes)"\s*:/.test(text)) return {};
  const { MANIFEST_READERS } = await import("./manifests.ts");
  return await Promise.try(() => ({ offers: MANIFEST_READERS.json(text).offers })).catch(() => ({}));
}

type Reader = (text: string, path: string) => SourceFacts | Promise<SourceFacts>;

async function readerOf(path: string): Promise<Reader> {
  const [language, manifest] = [languageOf(path), manifestKind(path)];
  if (isLedger(path)) return readGates;
  if (isPaperwork(path)) return () => ({});
  if (language) return (await loadLanguage(language)).read;
  if (manifest) return (await import("./manifests.ts")).MANIFEST_READERS[manifest];
  if (/^jsonc?$/.test(extensionOf(path))) return readInheritable;
  return isSql(path) ? readSql : () => ({});
}

/** Never fails on content: what cannot be understood is marked as skipped. */
export async function scan(path: string, bytes: Uint8Array): Promise<SourceFacts> {
  const text = textOf(bytes);
  if (text === null) return { skipped: BINARY };
  if (/^([cm]?js|css|svg)$/.test(extensionOf(path)) && isMinified(text)) return { skipped: "minified" };
  const attempt = (read: Reader) =>
    Promise.try(read, text, path).catch((): SourceFacts => ({ skipped: "it does not parse" }));
  const structure = await attempt(await readerOf(path));
  structure.imports &&= structure.imports.filter(({ specifier }) => specifier.length <= MAX_NAME);
  // A packet or a record names every file that its task was about, and depends on none.
  if (isLedger(path) || isPaperwork(path)) return structure;
  const imported = languageOf(path) && !structure.skipped
    ? new Set(structure.imports?.map(({ specifier }) => specifier))
    : null;
  return await attempt(() => ({
    ...readEmbeddedSql(text),
    // The cache keeps these words.
    ...readMentions(maskedSource(text), path, imported),
    ...structure,
  }));
}
