import { type Env, type OnSpawn, type Platform } from "./context.ts";
import { refuse } from "./errors.ts";
import { checkSize, checkText, MAX_INPUT_BYTES } from "./files.ts";
import { CONFIG_FILE } from "./paths.ts";
import { encode, lastLines } from "./text.ts";

export interface GitOptions {
  input?: string;
  env?: Env;
  timeoutMs?: number;
}

export interface GitResult {
  ok: boolean;
  code: number;
  stdout: string;
  stderr: string;
}

/** One side of a change is all zeros where the file does not exist. */
export interface Change {
  path: string;
  /** The file's content after the change. */
  blob: string;
}

/** The commands that change a worktree, a branch or a remote. */
const WRITERS = new Set(
  "branch checkout commit merge push rebase reset restore update-index update-ref worktree".split(" "),
);

/** For staging. oah and its workers write LF on every system, which `core.safecrlf` would refuse under `autocrlf`. */
export const ANY_LINE_ENDS = ["-c", "core.safecrlf=false"];

export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

export const splitNul = (text: string): string[] => text.split("\0").filter(Boolean);
export const joinNul = (items: readonly string[]): string => items.map((item) => `${item}\0`).join("");
export const isAbsent = (blob: string): boolean => /^0+$/.test(blob);

/** A path that just fits in the user's checkout may be too long for Windows in a worktree. */
export const systemOptions = (platform: Platform = Deno.build.os): string[] =>
  platform === "windows" ? ["-c", "core.longpaths=true"] : [];

/** False for a tracked file, whatever the patterns say. */
export const isIgnored = async (git: Git, path: string): Promise<boolean> =>
  (await git.attempt(["check-ignore", "--quiet", "--", path])).ok;

/** A private project commits nothing of oah's. It is one in which git ignores the config, and no commit has it. */
export const isPrivateProject = async (checkout: Git): Promise<boolean> =>
  await isIgnored(checkout, CONFIG_FILE) && await checkout.show("HEAD", CONFIG_FILE) === null;

/** git, bound to one folder and one environment. */
export class Git {
  /** Answers about objects named by their ids, which never change. */
  #remembered = new Map<string, Promise<string>>();

  constructor(readonly cwd: string, readonly env: Env, private readonly onSpawn?: OnSpawn) {}

  at(cwd: string): Git {
    return cwd === this.cwd ? this : new Git(cwd, this.env, this.onSpawn);
  }

  /** git in another worktree of this repository, or in this one, for a caller that records its own processes. */
  beside(cwd: string, onSpawn: OnSpawn | undefined): Git {
    const git = new Git(cwd, this.env, onSpawn);
    git.#remembered = this.#remembered;
    return git;
  }

  /** With this environment in place of its own. A command's `env` can only add to that. */
  under(env: Env): Git {
    return new Git(this.cwd, env, this.onSpawn);
  }

  async attempt(args: string[], { input, env, timeoutMs }: GitOptions = {}): Promise<GitResult> {
    const child = this.spawn(args, { env, stdin: input === undefined ? "null" : "piped" });
    const isScratch = env?.GIT_INDEX_FILE !== undefined;
    if (!isScratch && WRITERS.has(args.find((arg) => /^[a-z][a-z-]+$/.test(arg)) ?? "")) {
      try {
        this.onSpawn?.(child.pid, "git");
      } catch (error) {
        // It is not on record, as on a full disk, so it must not outlive this call.
        if (input !== undefined) await child.stdin.close();
        await child.output();
        throw error;
      }
    }
    // git may exit without reading; its status says why.
    if (input !== undefined) ReadableStream.from([encode(input)]).pipeTo(child.stdin).catch(() => {});
    // `child.output()` never frees its buffers, which adds up over a long run.
    const finished = Promise.all([child.status, child.stdout.text(), child.stderr.text()]).then((
      [{ success, code }, stdout, stderr],
    ) => ({ ok: success, code, stdout, stderr }));
    // The first use of a timer, even `clearTimeout`, takes Deno several milliseconds.
    if (timeoutMs === undefined) return await finished;
    const deadline = Promise.withResolvers<GitResult>();
    const timer = setTimeout(() => {
      child.kill();
      deadline.resolve({
        ok: false,
        code: -1,
        stdout: "",
        stderr: `no answer in ${timeoutMs / 1000} seconds`,
      });
    }, timeoutMs);
    return await Promise.race([finished, deadline.promise]).finally(() => clearTimeout(timer));
  }

  spawn(args: string[], options: { env?: Env; stdin?: "null" | "piped" } = {}): Deno.ChildProcess {
    try {
      return new Deno.Command("git", {
        args: [...systemOptions(), ...args],
        cwd: this.cwd,
        clearEnv: true,
        env: { ...this.env, ...options.env },
        stdin: options.stdin ?? "null",
        stdout: "piped",
        stderr: "piped",
      }).spawn();
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
      refuse("OAH_GIT_MISSING", `git could not be started in ${this.cwd}.`);
    }
  }

  /** The output without its last newline. A failure is refused with git's own words. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.ok) return result.stdout.replace(/\n$/, "");
    refuse("OAH_GIT_FAILED", `git ${args.slice(0, 3).join(" ")} failed in ${this.cwd}.`, {
      details: lastLines(result.stderr, 8),
    });
  }

  /** For questions whose answer may be "there is none". */
  async ask(args: string[]): Promise<string | null> {
    const result = await this.attempt(args);
    return result.ok ? result.stdout.replace(/\n$/, "") : null;
  }

  /** Like `run`, for commands whose arguments are object ids only. */
  remember(args: string[]): Promise<string> {
    const key = args.join("\0");
    let answer = this.#remembered.get(key);
    if (!answer) {
      if (this.#remembered.size >= 64) this.#remembered.clear();
      // `diff-tree` reads the whole index, though it needs none. One that does not exist is empty.
      const env = { GIT_INDEX_FILE: `${this.cwd}/${crypto.randomUUID()}` };
      this.#remembered.set(key, answer = this.run(args, { env }));
    }
    return answer;
  }

  commitOf(revision: string): Promise<string | null> {
    return this.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return commit === ancestor || (await this.attempt(["merge-base", "--is-ancestor", ancestor, commit])).ok;
  }

  /** A file's text in a commit or tree, or null. */
  async show(tree: string, path: string): Promise<string | null> {
    const result = await this.attempt(["cat-file", "blob", `${tree}:${path}`]);
    return result.ok ? result.stdout : null;
  }

  /** Like `show`, for a file that people write. Reading stops at its limit, however large it is. */
  async showText(tree: string, path: string, name = path): Promise<string | null> {
    const child = this.spawn(["cat-file", "blob", `${tree}:${path}`]);
    const decoder = new TextDecoder();
    let [text, size] = ["", 0];
    for await (const chunk of child.stdout) {
      if ((size += chunk.length) > MAX_INPUT_BYTES) break;
      text += decoder.decode(chunk, { stream: true });
    }
    const [{ success }] = await Promise.all([child.status, child.stderr.cancel()]);
    checkSize(size, name);
    return success ? checkText(text + decoder.decode(), name) : null;
  }

  /** Every path that differs between two commits or trees. A rename counts as both of its ends. */
  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to];
    const fields = splitNul(await this.remember(args));
    const changes: Change[] = [];
    for (let index = 0; index < fields.length; index += 2) {
      changes.push({ path: fields[index + 1]!, blob: fields[index]!.split(" ")[3]! });
    }
    return changes;
  }

  async pathsBetween(from: string, to: string): Promise<string[]> {
    return (await this.changes(from, to)).map(({ path }) => path);
  }

  /** Config entries whose key matches, in git's own order. */
  async config(pattern: string, ...flags: string[]): Promise<[key: string, value: string][]> {
    const listing = await this.ask(["config", ...flags, "-z", "--get-regexp", pattern]) ?? "";
    return splitNul(listing).map((entry) => {
      const [key = "", ...value] = entry.split("\n");
      return [key, value.join("\n")];
    });
  }
}
