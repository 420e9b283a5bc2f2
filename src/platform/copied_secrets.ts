// What a process knows of the secrets in the files that `[worktree] copy` names. They are read from the files
// themselves, in every checkout, when a text is first masked. Only their paths are ever written down.
import { dirname } from "pathe";
import { checkoutsOf } from "./checkouts.ts";
import type { Env } from "./context.ts";
import { exists, MAX_INPUT_BYTES, stat, writeText } from "./files.ts";
import { CONFIG_FILE } from "./paths.ts";
import { secretsInFile } from "./secret_reading.ts";
import type { Secret } from "./secret_values.ts";
import { decode, unique } from "./text.ts";

export interface Repository {
  root: string;
  commonDir: string;
  stateDir: string;
  env: Env;
}

/** Loading the config's parser would slow every hook. */
const COPY_LIST =
  /^[^#\r\n]{0,200}\bcopy["']?\s{0,9}=\s{0,9}\[((?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*$|[^\]"'#])*)/m;
const LIST_ITEM = /"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|#.*/g;
const KEY_STORE = /\.(?:p12|pfx|jks|keystore|der|key)$/i;
/** How long a look at the files holds, in a process that goes on. A search for them holds 30 times as long. */
const FRESH_MS = 1000;

/** A file that cannot be read cannot be copied either, and masking must never fail. */
function unlessFailing<T>(work: () => T): T | null {
  try {
    return work();
  } catch {
    return null;
  }
}

const textAt = (path: string): string =>
  unlessFailing(() => stat(path)?.isFile ? Deno.readTextFileSync(path) : "") ?? "";

export function copyPatternsIn(config: string): string[] {
  const items = [...COPY_LIST.exec(config)?.[1]?.matchAll(LIST_ITEM) ?? []];
  return items.flatMap(([, basic, literal]) => (basic ?? literal)?.replace(/\\+/g, "/") || []);
}

export function secretsInBytes(path: string, bytes: Uint8Array): Secret[] {
  // PowerShell writes UTF-16.
  const wide = { fffe: "utf-16le", feff: "utf-16be" }[bytes.subarray(0, 2).toHex()];
  const text = wide ? new TextDecoder(wide).decode(bytes) : decode(bytes);
  const isBinary = text.includes("\ufffd") && (text.includes("\0") || KEY_STORE.test(path));
  if (!isBinary) return secretsInFile(path, text.replaceAll("\0", ""));
  // A stretch of its bytes is enough to know a copy of it by.
  const stretch = text.split(/[\0\r\n]/).reduce((a, b) => b.length > a.length ? b : a).slice(1, 65);
  return KEY_STORE.test(path) && stretch.length >= 24
    ? [{ value: stretch, name: `the content of ${path}` }]
    : [];
}

class Copies {
  /** A value stays known once the file has lost it, since a running program may still print it. */
  readonly #secrets = new Map<string, Secret>();
  readonly #versions = new Map<string, string>();
  #paths: string[] = [];
  #lookedAt = -Infinity;
  #searchedAt = -Infinity;

  constructor(readonly repository: Repository, public mayStartGit: boolean) {}

  /** `isFinal` is for a verdict, which must not rest on an earlier look. */
  secrets(isFinal = false): Secret[] {
    if (isFinal) this.#lookedAt = this.#searchedAt = -Infinity;
    if (Date.now() - this.#lookedAt > FRESH_MS) {
      unlessFailing(() => this.#look());
      this.#lookedAt = Date.now();
    }
    return [...this.#secrets.values()];
  }

  forgetLook(): void {
    this.#lookedAt = -Infinity;
  }

  #look(): void {
    const { root, commonDir, stateDir } = this.repository;
    const sources = unique([root, ...commonDir.endsWith("/.git") ? [dirname(commonDir)] : []]);
    const patterns = unique(sources.flatMap((source) => copyPatternsIn(textAt(`${source}/${CONFIG_FILE}`))));
    // A worktree keeps its copy after the config or the checkout has dropped the file.
    const noted = textAt(`${stateDir}/copied-paths`).split("\0").filter(Boolean);
    if (patterns.length + noted.length === 0) return;
    const checkouts = unique([...sources, ...checkoutsOf(commonDir)]);
    this.#search(sources, patterns);
    const present = unique([...patterns, ...this.#paths, ...noted]).filter((path) =>
      checkouts.filter((checkout) => unlessFailing(() => this.#read(checkout, path))).length > 0
    ).sort();
    if (this.mayStartGit && `${present}` !== `${noted}` && exists(stateDir)) {
      writeText(`${stateDir}/copied-paths`, present.join("\0"));
    }
  }

  /** Only a pattern or a folder needs git. A command that has no time for that goes by the paths that others noted. */
  #search(sources: string[], patterns: string[]): void {
    if (!this.mayStartGit || Date.now() - this.#searchedAt < 30 * FRESH_MS) return;
    this.#paths = sources.flatMap((cwd) => {
      const wide = patterns.filter((each) =>
        /[*?[]/.test(each) || unlessFailing(() => stat(`${cwd}/${each}`)?.isDirectory)
      );
      if (wide.length === 0) return [];
      const args = ["ls-files", "-z", "--others", "--", ...copyPathspecs(wide)];
      const git = new Deno.Command("git", { args, cwd, env: this.repository.env, clearEnv: true });
      return unlessFailing(() => decode(git.outputSync().stdout).split("\0").filter(Boolean)) ?? [];
    });
    this.#searchedAt = Date.now();
  }

  /** Returns whether the file is there, and could hold settings. */
  #read(checkout: string, path: string): boolean {
    const file = `${checkout}/${path}`;
    const info = stat(file);
    if (!info?.isFile || info.size > MAX_INPUT_BYTES) return false;
    const version = `${info.size} ${info.ino} ${info.mtime?.getTime()} ${info.ctime?.getTime()}`;
    if (this.#versions.get(file) === version) return true;
    this.#versions.set(file, version);
    for (const secret of secretsInBytes(path, Deno.readFileSync(file))) {
      if (!this.#secrets.has(secret.value)) this.#secrets.set(secret.value, secret);
    }
    return true;
  }
}

/** These hold absolute paths and links into the checkout that made them. */
const NEVER_COPIED = ["node_modules", ".venv", "venv"];

/** What `git ls-files` is asked for, to find the files that the patterns of `[worktree] copy` name. */
export const copyPathspecs = (patterns: readonly string[]): string[] => [
  ...patterns.map((pattern) => `:(glob)${pattern.replaceAll("\\", "/")}`),
  ...NEVER_COPIED.map((name) => `:(glob,exclude)**/${name}/**`),
];

/** By git folder. To mask one repository's secrets in another's text does no harm, so every mask knows them all. */
const watched = new Map<string, Copies>();

/** From now on, every mask in this process hides the secrets of this repository's copied files. It reads nothing yet. */
export function watchCopies(repository: Repository, mayStartGit: boolean): Copies {
  const copies = watched.get(repository.commonDir) ?? new Copies(repository, mayStartGit);
  copies.mayStartGit ||= mayStartGit;
  copies.forgetLook();
  watched.set(repository.commonDir, copies);
  return copies;
}

/** The variables of the repository that this process turned to last. */
export const watchedEnv = (): Env | undefined => [...watched.values()].at(-1)?.repository.env;

/** The next mask looks at the files again. */
export const expectChanges = (): void => watched.forEach((copies) => copies.forgetLook());

export const copiedSecrets = (): Secret[] => [...watched.values()].flatMap((copies) => copies.secrets());
