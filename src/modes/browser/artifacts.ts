// Test runners empty their output folder and worktrees are removed, so oah keeps a copy of each artifact.
import { basename, resolve } from "pathe";
import { refuse } from "../../platform/errors.ts";
import { makeFolder, stat } from "../../platform/files.ts";
import { isWithin, keptFolder } from "../../platform/paths.ts";
import { realPath } from "../../platform/site.ts";
import { decode, encode, sha256 } from "../../platform/text.ts";
import type { Artifact, Flow } from "./flows.ts";
import type { Attachment } from "./test_run.ts";

const MAX_ARTIFACT_BYTES = 128 << 20;
const MAX_TOTAL_BYTES = 1 << 30;

export function keptFile(stateDir: string, content: string, { sha256, name }: Artifact): string {
  return `${keptFolder(stateDir, content)}/${sha256.slice(0, 16)}-${name}`;
}

interface Keeping {
  stateDir: string;
  content: string;
  /** Relative paths start at the first. A report cannot have oah read a file outside all of them. */
  folders: [string, ...string[]];
  mask(text: string): string;
}

/** A log or a page without its secrets. Null where there are none, and for what is not text. */
function maskedCopy(bytes: Uint8Array, mask: Keeping["mask"]): Uint8Array<ArrayBuffer> | null {
  if (bytes.includes(0)) return null;
  const text = decode(bytes);
  const masked = mask(text);
  return masked === text ? null : encode(masked);
}

export async function keepArtifacts(flows: Flow<Attachment>[], keeping: Keeping): Promise<Flow[]> {
  const { stateDir, content, folders } = keeping;
  let total = 0;

  function bytesOf(attachment: Attachment, invalid: (why: string) => never) {
    if ("body" in attachment) {
      try {
        return { source: null, bytes: Uint8Array.fromBase64(attachment.body) };
      } catch {
        invalid("is not base64");
      }
    }
    if (attachment.path.length > 1000 || /\p{Cc}/u.test(attachment.path)) invalid("has no usable path");
    const source = realPath(resolve(folders[0], attachment.path));
    if (!folders.some((folder) => isWithin(realPath(folder), source))) invalid("lies outside the checkout");
    const info = stat(source);
    if (!info?.isFile || info.size === 0) invalid("is missing or empty");
    if (info!.size > MAX_ARTIFACT_BYTES) invalid("is larger than 128 MiB");
    return { source, bytes: Deno.readFileSync(source) };
  }

  async function keep(flow: string, attachment: Attachment): Promise<Artifact> {
    const name = basename("path" in attachment ? attachment.path : attachment.name)
      .replace(/[^\w.-]+/g, "_").slice(-80).replace(/\.$/, "_");
    const invalid = (why: string) =>
      refuse("OAH_EVIDENCE_INVALID", `The artifact ${name} of ${flow} ${why}.`);
    const found = bytesOf(attachment, invalid);
    const masked = maskedCopy(found.bytes, keeping.mask);
    // A masked copy cannot be compared with the tests' own file.
    const { source, bytes } = masked ? { source: null, bytes: masked } : found;
    if ((total += bytes.length) > MAX_TOTAL_BYTES) invalid("brings the artifacts past 1 GiB");
    const artifact = { name, source, sha256: await sha256(bytes) };
    const copy = keptFile(stateDir, content, artifact);
    makeFolder(keptFolder(stateDir, content));
    // A trace may hold the test account's cookies.
    Deno.writeFileSync(copy, bytes, { mode: 0o600 });
    return artifact;
  }

  const kept: Flow[] = [];
  for (const flow of flows) {
    const artifacts: Artifact[] = [];
    for (const attachment of flow.artifacts) artifacts.push(await keep(flow.name, attachment));
    kept.push({ ...flow, artifacts });
  }
  return kept;
}

/** What has become of an artifact, or null if it is as it was. The tests' own file may be gone, but not differ. */
export async function alteration(
  stateDir: string,
  content: string,
  artifact: Artifact,
): Promise<string | null> {
  const copy = keptFile(stateDir, content, artifact);
  if (!stat(copy)) return `its artifact ${copy} is gone`;
  for (const path of [copy, ...artifact.source ? [artifact.source] : []]) {
    const info = stat(path);
    const isSame = !info ||
      (info.isFile && info.size <= MAX_ARTIFACT_BYTES &&
        await sha256(Deno.readFileSync(path)) === artifact.sha256);
    if (!isSame) return `its artifact ${path} has changed since it was recorded`;
  }
  return null;
}
