// A scratch repository with a local remote and a scripted engine, for driving the built oah as a user would.
import assert from "node:assert/strict";
import { dirname, join, resolve } from "node:path";
import { reportUnplayed } from "./unplayed.ts";

export const OAH = resolve(Deno.env.get("OAH_BIN") ?? join(import.meta.dirname, "../../dist/bin/oah"));
const STAGES = ["plan", "initial", "review", "correction"];
const decoder = new TextDecoder();

/** Only the programs that tests need, so that an installed engine, gh or gitleaks is never picked up. */
const TOOLS =
  "git sh bash node npm npx python3 env cat cp mv rm ln ls mkdir chmod touch sed grep tail head tr wc " +
  "sleep dirname basename readlink printf echo test true false ps kill date yes uname sort cut ssh-keygen tee";

function findTool(name) {
  for (const folder of ["/usr/bin", "/bin", ...Deno.env.get("PATH").split(":")]) {
    try {
      if (Deno.statSync(join(folder, name)).isFile) return join(folder, name);
    } catch { /* not in this folder */ }
  }
  return null;
}

export const hasTool = (name) => findTool(name) !== null;

export function put(path, text, mode = undefined) {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, text, { mode });
  return path;
}

export function exists(path) {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}

/** Polls until `condition` gives something truthy, and returns that. */
export async function until(condition, what = "the condition", ms = 30_000) {
  for (const deadline = Date.now() + ms; Date.now() < deadline;) {
    const value = await condition();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  assert.fail(`timed out waiting for ${what}`);
}

/** A zombie counts as gone: in a container nothing may be there to reap it. */
export function isAlive(pid) {
  const [program, ...args] = Deno.build.os === "linux"
    ? ["/bin/sed", "s/.*) //", `/proc/${pid}/stat`]
    : ["/bin/ps", "-o", "stat=", "-p", String(pid)];
  return /^[^Z]/.test(decoder.decode(new Deno.Command(program, { args }).outputSync().stdout).trim());
}

const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

// A scripted engine's turns are shell text. These make the usual ones.

export const PLAN = {
  title: "Greet by name",
  problem: "The greeting has no name in it.",
  outcome: "The greeting names the person.",
  conditions: ["sh src/hi.sh Ada prints Hello, Ada!"],
  constraints: [],
  non_goals: [],
  scope: ["src"],
  gates: [{ title: "Ada is greeted", check: "sh src/hi.sh Ada", expect: "Hello, Ada!", covers: ["AC1"] }],
};
export const prints = (text) => `printf '%s\\n' ${quote(text)}`;
export const plans = (changes = {}) => prints(JSON.stringify({ ...PLAN, ...changes }));
export const writes = (path, text) =>
  `mkdir -p ${quote(dirname(path))} && printf '%s' ${quote(text)} >${quote(path)}`;
export const GREETING = 'echo "Hello, $1!"\n';
export const BUILDS = writes("src/hi.sh", GREETING);
export const FIXES = writes("src/hi.sh", 'echo "Hello, ${1:-world}!"\n');

export function finding(changes = {}) {
  const usual = {
    severity: "P1",
    title: "An empty name is greeted",
    detail: "It prints Hello, !",
    path: "src/hi.sh",
  };
  return { ...usual, line: 1, in_scope: true, fix_kind: "local", repeats: null, ...changes };
}

export function reviews(...findings) {
  const rest = JSON.stringify({ summary: "Read it.", confidence: 0.9, findings }).slice(1);
  return `printf '{"token":"%s",%s\\n' "$(sed -n '$s/^oah-token: //p' "$OAH_DIFF")" ${quote(rest)}`;
}
export const APPROVES = reviews();

/** Plays the next turn of its stage, and keeps what it was given. A call with no turn left fails. */
const ENGINE = `turns=$1
n=1
while [ -e "$turns/$OAH_STAGE.$n.brief" ]; do n=$((n + 1)); done
cat >"$turns/$OAH_STAGE.$n.brief"
env >"$turns/$OAH_STAGE.$n.env"
echo "$OAH_STAGE" >>"$turns/calls"
if [ ! -e "$turns/$OAH_STAGE.$n.sh" ]; then
  [ -e "$turns/$OAH_STAGE.rest.sh" ] || { echo "unscripted $OAH_STAGE call $n" >&2; exit 97; }
  cp "$turns/$OAH_STAGE.$n.brief" "$turns/$OAH_STAGE.rest.brief"
  n=rest
fi
. "$turns/$OAH_STAGE.$n.sh"
`;

export function resultOf(args, { code, stdout, stderr }) {
  const result = { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
  const story = `oah ${args.join(" ")} exited ${code}\n${result.stdout}${result.stderr}`;
  return {
    ...result,
    all: result.stdout + result.stderr,
    get json() {
      return JSON.parse(result.stdout);
    },
    /** Asserts exit 0. */
    ok() {
      assert.equal(code, 0, story);
      return this;
    },
    /** Asserts a coded refusal that names a next step and shows no stack trace. */
    refused(expected, exit = 1) {
      assert.match(result.stderr, new RegExp(`^${expected}: `, "m"), story);
      assert.equal(code, exit, story);
      assert.doesNotMatch(result.stderr, /^\s+at .*:\d+:\d+\)?$/m, story);
      assert.ok(args.includes("--json") ? this.json.next : /^Next: \S/m.test(result.stderr), story);
      return this;
    },
  };
}

export class World {
  root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "oah-test-" }));
  program = OAH;
  repo = join(this.root, "repo");
  remote = join(this.root, "remote.git");
  /** First on PATH: put stand-in programs here. */
  bin = join(this.root, "bin");
  turns = join(this.root, "turns");
  env = {
    HOME: join(this.root, "home"),
    TMPDIR: join(this.root, "tmp"),
    PATH: `${this.bin}:${join(this.root, "tools")}`,
    // One code cache for all worlds, as a user has.
    DENO_DIR: join(import.meta.dirname, "../../.cache/deno"),
    GIT_CONFIG_NOSYSTEM: "1",
    LC_ALL: "C.UTF-8",
    NO_COLOR: "1",
    OAH_NO_FETCH: "1",
    /** For turns and checks that leave marks outside the repository. */
    WORLD: this.root,
  };
  said = join(this.env.HOME, ".local/share/oah/said");
  #scripted = { plan: 0, initial: 0, review: 0, correction: 0 };
  #children = [];

  constructor() {
    for (const folder of [this.repo, this.bin, this.turns, this.env.TMPDIR, join(this.root, "tools")]) {
      Deno.mkdirSync(folder);
    }
    for (const name of TOOLS.split(" ")) {
      const path = findTool(name);
      if (path) Deno.symlinkSync(path, join(this.root, "tools", name));
    }
    put(
      join(this.env.HOME, ".gitconfig"),
      "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n",
    );
    put(join(this.root, "engine.sh"), ENGINE);
  }

  /** Puts the machine's bubblewrap on PATH. Without it, workers run with no write barrier. */
  withBarrier() {
    if (exists(this.said)) Deno.removeSync(this.said, { recursive: true });
    Deno.symlinkSync(findTool("bwrap"), join(this.root, "tools/bwrap"));
    return this;
  }

  /** The usual config: `builder` plans and builds, `critic` reviews and corrects. Both play the scripted turns. */
  config(extra = "") {
    const command = `command = ${JSON.stringify(["sh", join(this.root, "engine.sh"), this.turns])}`;
    const stages = 'plan = "builder"\ninitial = "builder"\nreview = "critic"\ncorrection = "critic"';
    return `[stages]\n${stages}\n\n[engines.critic]\n${command}\n\n[engines.builder]\n${command}\n${extra}\n`;
  }

  /**
   * Adds turns: `{ plan: [plans()], initial: [BUILDS], review: [reviews(finding()), APPROVES] }`.
   * One that is never played fails the test.
   */
  script(turns) {
    for (const stage of STAGES) {
      for (const turn of turns[stage] ?? []) {
        put(join(this.turns, `${stage}.${++this.#scripted[stage]}.sh`), `${turn}\n`);
      }
    }
    return this;
  }

  /** Where a kill decides how many calls there are: every call past `part`'s script plays `turn`, and one must. */
  repeat(part, turn) {
    put(join(this.turns, `${part}.rest.sh`), `${turn}\n`);
    return this;
  }

  /** The stages called so far, in order. */
  get calls() {
    return exists(join(this.turns, "calls")) ? this.read(join(this.turns, "calls")).trim().split("\n") : [];
  }

  brief(stage, n = 1) {
    return this.read(join(this.turns, `${stage}.${n}.brief`));
  }

  envOf(stage, n = 1) {
    const lines = this.read(join(this.turns, `${stage}.${n}.env`)).split("\n");
    return Object.fromEntries(lines.map((line) => [line.split("=")[0], line.slice(line.indexOf("=") + 1)]));
  }

  /** Paths are relative to the repository unless absolute. */
  write(path, text, mode = undefined) {
    return put(resolve(this.repo, path), text, mode);
  }

  read(path) {
    return Deno.readTextFileSync(resolve(this.repo, path));
  }

  /** Runs shell text, asserts that it succeeds, and returns its trimmed output. */
  sh(script, cwd = this.repo) {
    const { success, stdout, stderr } = new Deno.Command("/bin/sh", {
      args: ["-ec", script],
      cwd,
      env: this.env,
      clearEnv: true,
    })
      .outputSync();
    assert.ok(success, `${script}\n${decoder.decode(stdout)}${decoder.decode(stderr)}`);
    return decoder.decode(stdout).trim();
  }

  /** Starts oah. The last argument may be `{ cwd, env }`. `.done` resolves to its result. */
  spawn(...words) {
    const { cwd = this.repo, env = {} } = typeof words.at(-1) === "object" ? words.pop() : {};
    const child = new Deno.Command(this.program, {
      ...{ args: words, cwd, env: { ...this.env, ...env }, clearEnv: true },
      ...{ stdin: "null", stdout: "piped", stderr: "piped" },
    }).spawn();
    const running = { pid: child.pid, kill: (signal) => child.kill(signal), ended: false };
    running.done = child.output().then((output) => (running.ended = true) && resultOf(words, output));
    this.#children.push(running);
    return running;
  }

  oah(...words) {
    return this.spawn(...words).done;
  }

  /** For calling the source in this process, with the world's environment. */
  async session(signal = new AbortController().signal) {
    await import("../../src/modes/index.ts");
    const { openSession } = await import("../../src/platform/repository.ts");
    return await openSession({ cwd: this.repo, env: this.env, platform: Deno.build.os, signal, report() {} });
  }

  async status(task = "t") {
    return (await this.oah("status", task, "--json")).ok().json;
  }

  /** Runs task `t` with `--yes`. */
  run(...flags) {
    return this.oah("run", "greet by name", "--task", "t", "--yes", ...flags);
  }

  /** Lands a task as a script would, with CI excepted since the remote is a folder. */
  async land(task = "t", ...flags) {
    const { head } = await this.status(task);
    return this.oah("land", task, "--confirm", head, "--accept-unverified-ci", "local remote", ...flags);
  }

  /** The same, but the worktree stays, since it is locked meanwhile. */
  async landAndKeep(task = "t") {
    const { worktree } = await this.status(task);
    this.sh("git worktree lock .", worktree);
    const result = await this.land(task);
    this.sh("git worktree unlock .", worktree);
    return result;
  }

  get remoteHead() {
    return this.sh("git rev-parse main", this.remote);
  }

  /** A teammate's commit on the remote's main. */
  pushAsTeammate(files) {
    const clone = Deno.makeTempDirSync({ dir: this.root });
    this.sh(`git clone -q ${quote(this.remote)} .`, clone);
    for (const [path, text] of Object.entries(files)) put(join(clone, path), text);
    return this.sh("git add -A && git commit -qm 'A teammate' && git push -q && git rev-parse HEAD", clone);
  }

  async [Symbol.asyncDispose]() {
    for (const child of this.#children.filter(({ ended }) => !ended)) {
      child.kill("SIGTERM");
      await child.done;
    }
    reportUnplayed(this.#unplayedTurns());
    Deno.removeSync(this.root, { recursive: true });
  }

  /** Every scripted engine keeps the brief of turn `part.N.sh` as `part.N.brief`. */
  #unplayedTurns() {
    return [...Deno.readDirSync(this.turns)].flatMap(({ name }) =>
      name.match(/^.+\.(?:\d+|rest)(?=\.sh$)/) ?? []
    )
      .filter((turn) => !exists(join(this.turns, `${turn}.brief`))).sort();
  }
}

/**
 * A world with one commit, pushed. `config` is TOML added to the usual config (its first keys fall under
 * `[engines.builder]`), or null for none; `standing` is the check of a standing gate S1.
 */
export function makeWorld(
  { files = {}, config = "", standing = null, remote = true, commitsPackets = false } = {},
) {
  const world = new World();
  // As after `oah init`, and whatever .gitignore a test brings.
  if (config !== null && !commitsPackets) put(join(world.env.HOME, ".config/git/ignore"), ".oah/tasks/\n");
  const usual = { "src/hi.sh": 'echo "Hello!"\n', "README.md": "# Hi\n" };
  if (config !== null) usual[".oah/config.toml"] = world.config(config);
  if (standing) usual[".oah/GATES.md"] = `- [ ] S1: The suite passes\n  CHECK: ${standing}\n`;
  for (const [path, text] of Object.entries({ ...usual, ...files })) world.write(path, text);
  // The user has already been told, once, what stand-ins and a bare PATH lack.
  for (const topic of ["no-barrier", "no-hooks-claude", "no-hooks-codex"]) put(join(world.said, topic), "");
  world.sh("git init -q --template= && git add -A && git commit -qm 'Say hello'");
  if (remote) {
    const path = quote(world.remote);
    world.sh(
      `git init -q --bare --template= ${path} && git remote add origin ${path} && git push -qu origin main`,
    );
    world.sh("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main");
  }
  return world;
}

/** A world whose task `t` has reached OAH_READY. */
export async function readyWorld(options = {}) {
  const world = makeWorld(options).script({ plan: [plans()], initial: [BUILDS], review: [APPROVES] });
  (await world.run()).ok();
  return world;
}

/** A world in which task `t` was made by hand in the checkout, accepted and leased, on the branch `work`. */
export async function manualWorld(options = {}, plan = {}) {
  const world = makeWorld(options);
  world.sh("git switch -qc work");
  (await world.oah(
    "packet",
    "new",
    "t",
    "--from",
    put(join(world.root, "plan.json"), JSON.stringify({ ...PLAN, ...plan })),
  )).ok();
  (await world.oah("intent", "accept")).ok();
  (await world.oah("start")).ok();
  return world;
}
