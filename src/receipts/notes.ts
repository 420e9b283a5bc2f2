// Receipts travel as git notes. Only plumbing is used, so that no setting of `git notes` applies and none is changed.
import { sleep } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { type Git, joinNul, splitNul } from "../platform/git.ts";
import { listedCommit, OWN_IDENTITY, OWN_REF } from "../platform/remote.ts";
import { encode, lastLines, linesOf, shortSha } from "../platform/text.ts";
import { parseNote, parseReceipt, type Receipt, type Receipts, standingReceipts } from "./receipt.ts";

const NOTES_REF = "refs/notes/oah";
const MAX_NOTE_BYTES = 4 << 20;
const MAX_NOTE_LINES = 1000;
const MAX_ATTEMPTS = 30;

/** A remote, and a checkout from which its address can be resolved. */
export interface NotesRemote {
  git: Git;
  remote: string;
  timeoutSeconds: number;
}

interface Note {
  path: string[];
  /** Null where it is too large to be read. */
  text: string | null;
}

/** git files a note under its commit's id, in more folders as the notes grow in number. */
const pathAt = (sha: string, depth: number): string[] => [
  ...Array.from({ length: depth }, (_, level) => sha.slice(2 * level, 2 * level + 2)),
  sha.slice(2 * depth),
];

async function noteOn(git: Git, notes: string | null, sha: string): Promise<Note> {
  const none = { path: pathAt(sha, 1), text: "" };
  if (!notes) return none;
  const paths = [0, 1, 2, 3].map((depth) => pathAt(sha, depth));
  const input = paths.map((path) => `${notes}:${path.join("/")}\n`).join("");
  const found = linesOf(await git.run(["cat-file", "--batch-check"], { input })).map((line) =>
    line.split(" ")
  );
  const depth = found.findIndex(([, type]) => type === "blob");
  if (depth < 0) return none;
  const [blob, , bytes] = found[depth]!;
  const text = Number(bytes) > MAX_NOTE_BYTES ? null : await git.run(["cat-file", "blob", blob!]);
  return { path: paths[depth]!, text: text !== null && linesOf(text).length <= MAX_NOTE_LINES ? text : null };
}

/** The tree with `blob` at `path`, and all else as it was. */
async function withBlob(
  git: Git,
  tree: string | null,
  [name, ...rest]: string[],
  blob: string,
): Promise<string> {
  const entries = tree ? splitNul(await git.run(["ls-tree", "-z", "--full-tree", tree])) : [];
  const old = entries.find((entry) => entry.slice(entry.indexOf("\t") + 1) === name);
  const entry = rest.length === 0
    ? `100644 blob ${blob}`
    : `040000 tree ${await withBlob(git, /^\d+ tree (\w+)/.exec(old ?? "")?.[1] ?? null, rest, blob)}`;
  const input = joinNul([...entries.filter((each) => each !== old), `${entry}\t${name}`]);
  return await git.run(["mktree", "-z"], { input });
}

/** The local ref only mirrors the remote's, so losing a race for it loses nothing. */
async function mirror(git: Git, notes: string): Promise<void> {
  await git.attempt(["update-ref", "-m", "oah receipts", NOTES_REF, notes]);
}

/** Brings the remote's receipts here. Returns the commit of its notes, or null where it has none. */
export async function fetchReceipts({ git, remote, timeoutSeconds }: NotesRemote): Promise<string | null> {
  const options = { timeoutMs: timeoutSeconds * 1000 };
  const unreachable = (stderr: string) =>
    refuse("OAH_REMOTE_UNREACHABLE", `The receipts could not be fetched from ${remote}.`, {
      details: lastLines(stderr, 6),
    });
  const listed = await git.attempt(["ls-remote", "--", remote, NOTES_REF], options);
  if (!listed.ok) unreachable(listed.stderr);
  const notes = listedCommit(listed.stdout, NOTES_REF);
  if (!notes) return null;
  if (await git.commitOf(NOTES_REF) === notes) return notes;
  const fetched = await git.attempt([...OWN_REF.fetch, "--", remote, NOTES_REF], options);
  if (!fetched.ok || !await git.commitOf(notes)) unreachable(fetched.stderr);
  await mirror(git, notes);
  return notes;
}

/** The receipts for exactly the commit `sha`: in `notes` from `fetchReceipts`, or else as last fetched. */
export async function readReceipts(git: Git, sha: string, notes?: string | null): Promise<Receipts> {
  const { text } = await noteOn(git, notes === undefined ? await git.commitOf(NOTES_REF) : notes, sha);
  return text === null
    ? { receipts: [], ignored: ["the note has more than 1,000 receipts or 4 MiB"] }
    : parseNote(text, sha);
}

/** The commit that adds the receipt to `notes`; null where it is already its author's last word. */
async function commitWith(git: Git, notes: string | null, receipt: Receipt): Promise<string | null> {
  const { head } = receipt;
  const line = JSON.stringify(receipt);
  const { path, text } = await noteOn(git, notes, head);
  if (standingReceipts(parseNote(text ?? "", head).receipts).some((each) => JSON.stringify(each) === line)) {
    return null;
  }
  // Lines that this version cannot read stay: another may.
  const lines = [...linesOf(text ?? "").filter((each) => each.trim()), line];
  const input = `${lines.join("\n")}\n`;
  if (text === null || lines.length > MAX_NOTE_LINES || encode(input).length > MAX_NOTE_BYTES) {
    refuse("OAH_RECEIPT_TOO_LARGE", `The note on ${shortSha(head)} has no room for another receipt.`);
  }
  const tree = await withBlob(git, notes, path, await git.run(["hash-object", "-w", "--stdin"], { input }));
  const parents = notes ? ["-p", notes] : [];
  return await git.run(["commit-tree", "--no-gpg-sign", ...parents, "-m", `Receipt for ${head}`, tree], {
    env: OWN_IDENTITY,
  });
}

/**
 * Adds a receipt to the remote's notes. The push only ever moves them forward, so whoever loses a race adds
 * theirs again on top of the winner's.
 */
export async function pushReceipt(to: NotesRemote, given: Receipt, signal: AbortSignal): Promise<void> {
  const { git, remote, timeoutSeconds } = to;
  const receipt = parseReceipt(JSON.stringify(given), given.head);
  if (typeof receipt === "string") {
    refuse("OAH_RECEIPT_TOO_LARGE", `The receipt for ${shortSha(given.head)} cannot be written: ${receipt}.`);
  }
  let failure = "";
  let [previous, standstills]: [string | null | undefined, number] = [undefined, 0];
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    const notes = await fetchReceipts(to);
    const commit = await commitWith(git, notes, receipt);
    if (!commit) return;
    // Where nobody else got in, the remote refused it, or a rival still held the ref's lock.
    standstills = notes === previous ? standstills + 1 : 0;
    if (standstills === 3) break;
    previous = notes;
    const pushed = await git.attempt([...OWN_REF.push, "--", remote, `${commit}:${NOTES_REF}`], {
      timeoutMs: timeoutSeconds * 1000,
    });
    if (pushed.ok) return await mirror(git, commit);
    failure = pushed.stderr;
    await sleep(Math.random() * 50 * attempt, signal);
  }
  refuse("OAH_RECEIPT_NOT_PUBLISHED", `${remote} did not take the receipt for ${shortSha(receipt.head)}.`, {
    details: lastLines(failure, 8),
  });
}
