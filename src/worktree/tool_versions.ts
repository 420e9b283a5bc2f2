// Version managers choose by the current folder. A worktree lacks the checkout's untracked files and the folders above
// it, so what those chose is handed on in each manager's own variable.
import { basename, dirname } from "pathe";
import type { Context, Env } from "../platform/context.ts";
import { exists, ifReadable, readText } from "../platform/files.ts";
import { splitNul } from "../platform/git.ts";
import { isWithin, listSeparator } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import { decode, linesOf, unique } from "../platform/text.ts";

interface Places {
  checkout: string;
  worktree: string;
}

/** One version that the checkout gets, and the variable that says the same anywhere. */
interface Pin {
  variable: string;
  value: string;
  /** The file that chose it. */
  source: string;
  /** Whether a file of the project chooses the same tool. */
  isRival(name: string, text: string): boolean;
}

const textOf = (file: string): string => ifReadable(() => readText(file)) ?? "";
const entriesIn = (text: string): string[][] =>
  linesOf(text).map((line) => line.replace(/#.*/, "").trim().split(/\s+/)).filter(([word]) => word);

/** A file with one tool's version, the variables of its managers, and the tool's name for asdf. */
const VERSION_FILES: Record<string, { variables: string[]; asdf?: string }> = {
  ".python-version": { variables: ["PYENV_VERSION"], asdf: "python" },
  ".ruby-version": { variables: ["RBENV_VERSION"], asdf: "ruby" },
  ".node-version": { variables: ["NODENV_VERSION"], asdf: "nodejs" },
  ".nvmrc": { variables: [], asdf: "nodejs" },
  ".go-version": { variables: ["GOENV_VERSION"], asdf: "golang" },
  ".java-version": { variables: ["JENV_VERSION"], asdf: "java" },
  ".terraform-version": { variables: ["TFENV_TERRAFORM_VERSION"], asdf: "terraform" },
};
const RUST_FILES = ["rust-toolchain", "rust-toolchain.toml"];
const MISE_FILES = ["mise.toml", ".mise.toml", "mise/config.toml", ".mise/config.toml", ".config/mise.toml"];
const PROJECT_FILES = [...Object.keys(VERSION_FILES), ...RUST_FILES, ...MISE_FILES, ".tool-versions"];

/** asdf says nodejs and golang where mise says node and go. */
const shortName = (tool = ""): string => tool.replace(/^(node)js$|^(go)lang$/, "$1$2");

const namesTool = (tool: string): Pin["isRival"] => (name, text) =>
  (name === ".tool-versions" || name.endsWith(".toml")) &&
  linesOf(text).some((line) => shortName(/^\s*["']?([^\s"'=]+)/.exec(line)?.[1]) === shortName(tool));

const homeOf = (env: Env): string => env.HOME || env.USERPROFILE || "";

function asdfPin(tool: string, value: string, source: string): Pin {
  const isRival: Pin["isRival"] = (name, text) =>
    name === ".tool-versions" ? namesTool(tool)(name, text) : name === basename(source);
  return { variable: `ASDF_${tool.toUpperCase().replaceAll("-", "_")}_VERSION`, value, source, isRival };
}

/** The folders that `rustup override` has given a toolchain. */
function rustOverrides(env: Env): Map<string, string> {
  const settings = textOf(`${env.RUSTUP_HOME || `${homeOf(env)}/.rustup`}/settings.toml`);
  const entries = [...settings.matchAll(/^["'](.+)["'] = "([^"]+)"/gm)];
  return new Map(
    entries.map(([, folder, name]) => [folder!.replace(/^\\\\\?\\/, "").replaceAll("\\", "/"), name!]),
  );
}

/** What the files of one folder choose. Of two pins for one variable, the first counts. */
function pinsIn(folder: string, asdfReadsAll: boolean): Pin[] {
  const pins = entriesIn(textOf(`${folder}/.tool-versions`))
    .map(([tool, ...versions]) => asdfPin(tool!, versions.join(" "), `${folder}/.tool-versions`));
  for (const [file, { variables, asdf }] of Object.entries(VERSION_FILES)) {
    const source = `${folder}/${file}`;
    const versions = entriesIn(textOf(source)).map(([version]) => version!);
    if (versions.length === 0) continue;
    const isRival = (name: string) => name === file;
    pins.push(...variables.map((variable) => ({ variable, value: versions.join(":"), source, isRival })));
    const exact = /^(?:v|ruby-)?(\d+\.\d+\.\d+)$/.exec(versions[0]!)?.[1];
    if (asdf && asdfReadsAll && exact) pins.push(asdfPin(asdf, exact, source));
  }
  for (const source of RUST_FILES.map((name) => `${folder}/${name}`)) {
    const text = textOf(source).trim();
    const value = /^\s*channel\s*=\s*["']([^"']+)/m.exec(text)?.[1] ?? /^[\w.-]+$/.exec(text)?.[0];
    if (value) {
      pins.push({
        variable: "RUSTUP_TOOLCHAIN",
        value,
        source,
        isRival: (name) => RUST_FILES.includes(name),
      });
    }
  }
  return pins;
}

/** From the checkout upwards, as far as the folders are not above the worktree too. */
function pinsFromFiles(env: Env, { checkout, worktree }: Places): Pin[] {
  const asdfrc = textOf(env.ASDF_CONFIG_FILE || `${homeOf(env)}/.asdfrc`);
  const asdfReadsAll = /^\s*legacy_version_file\s*=\s*yes/m.test(asdfrc);
  const overrides = rustOverrides(env);
  const pins: Pin[] = [];
  for (
    let folder = checkout;
    !isWithin(folder, worktree) && folder !== dirname(folder);
    folder = dirname(folder)
  ) {
    const value = overrides.get(folder);
    if (value) {
      const isRival = (name: string) => RUST_FILES.includes(name);
      pins.push({ variable: "RUSTUP_TOOLCHAIN", value, source: `${folder}/(rustup override)`, isRival });
    }
    pins.push(...pinsIn(folder, asdfReadsAll));
  }
  // uv looks no higher than the project, and takes a name that is no number for a program.
  const python = pins.find(({ source }) => source === `${checkout}/.python-version`);
  const number = python && /^\d[\d.]*/.exec(python.value)?.[0];
  return number ? [...pins, { ...python, variable: "UV_PYTHON", value: number }] : pins;
}

/** What a program prints, or null if it fails. */
function ask(program: string, args: string[], cwd: string, env: Env): string | null {
  const result = ifReadable(() =>
    new Deno.Command(program, { args, cwd, env, clearEnv: true, stdin: "null", stderr: "null" }).outputSync()
  );
  return result?.success ? decode(result.stdout) : null;
}

interface MiseView {
  /** The config files that it has loaded in the checkout, which the user therefore trusts. */
  configs: string[];
  pins: Pin[];
}

type MiseTools = Record<string, { version: string; installed: boolean; source?: { path?: string } }[]>;

/** mise has many kinds of files and its own rules for them, so it is asked. Null where it fails. */
function askMise(context: Context, checkout: string): MiseView | null {
  const { env, platform } = context;
  const mise = findProgram("mise", context) ?? findProgram(`${homeOf(env)}/.local/bin/mise`, context);
  if (!mise) return null;
  const say = (...args: string[]) => ask(mise, args, checkout, { ...env, MISE_OFFLINE: "1", MISE_YES: "0" });
  return ifReadable(() => {
    const configs = (JSON.parse(say("config", "ls", "--json")!) as { path: string }[]).map(({ path }) =>
      path
    );
    const tools = Object.entries(JSON.parse(say("ls", "--current", "--json")!) as MiseTools);
    const pins = tools.flatMap(([tool, versions]): Pin[] => {
      const source = versions[0]?.source?.path?.replaceAll("\\", "/");
      if (!source) return [];
      const pin = { source, isRival: namesTool(tool) };
      // A name such as npm:prettier fits into no variable.
      return /^[a-z\d]+$/.test(tool)
        ? [{
          ...pin,
          variable: `MISE_${tool.toUpperCase()}_VERSION`,
          value: versions.map(({ version }) => version).join(" "),
        }]
        : [{
          ...pin,
          variable: "PATH",
          get value() {
            return linesOf(say("bin-paths", tool) ?? "").filter(Boolean).join(listSeparator(platform));
          },
        }];
    });
    return { configs: configs.map((path) => path.replaceAll("\\", "/")), pins };
  });
}

/** mise trusts a config by its path. The worktree's gets the answer that the user gave for the checkout's. */
function miseTrust({ env, platform }: Context, { configs }: MiseView, { checkout, worktree }: Places): Env {
  const isRefused = MISE_FILES.some((name) =>
    exists(`${checkout}/${name}`) && !configs.includes(`${checkout}/${name}`)
  );
  const name = isRefused ? "MISE_IGNORED_CONFIG_PATHS" : "MISE_TRUSTED_CONFIG_PATHS";
  return { [name]: [env[name], worktree].filter(Boolean).join(listSeparator(platform)) };
}

/** Whether the file that holds in the checkout does not hold in the worktree. */
function isOutOfReach(source: string, { checkout, worktree }: Places): boolean {
  if (isWithin(checkout, source)) return !exists(worktree + source.slice(checkout.length));
  const folder = dirname(source).replace(/(?:\/\.config)?(?:\/\.?mise(?:\/conf\.d)?)?$/, "");
  return isWithin(folder, checkout) && !isWithin(folder, worktree);
}

/** A variable outranks every file. So it is set only where the project's own files leave the choice to its source. */
function needed(pins: Pin[], env: Env, places: Places): Pin[] {
  const { checkout, worktree } = places;
  const counts = (pin: Pin) =>
    pin.variable === "PATH" ||
    (!env[pin.variable] && pins.find(({ variable }) => variable === pin.variable) === pin);
  const lost = pins.filter((pin) => counts(pin) && isOutOfReach(pin.source, places));
  if (lost.length === 0) return [];
  const patterns = PROJECT_FILES.map((name) => `:(glob)**/${name}`);
  const listing = ask(
    "git",
    ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...patterns],
    worktree,
    env,
  );
  const files = unique(splitNul(listing ?? "")).map((path) => ({
    path,
    text: textOf(`${worktree}/${path}`),
  }));
  return lost.filter(({ source, isRival }) =>
    !files.some(({ path, text }) =>
      // A file of the user's own, such as mise.local.toml, outranks the project's beside it.
      !(isWithin(checkout, source) && PROJECT_FILES.includes(path)) && text && isRival(basename(path), text)
    )
  );
}

const miseViews = new WeakMap<Env, Map<string, { at: number; view: MiseView | null }>>();
/** A server lives for days, and the user may switch versions meanwhile. */
const FRESH_MS = 30_000;

function miseIn(context: Context, checkout: string): MiseView | null {
  const views = miseViews.get(context.env) ?? miseViews.set(context.env, new Map()).get(context.env)!;
  if (Date.now() - (views.get(checkout)?.at ?? 0) > FRESH_MS) {
    views.set(checkout, { at: Date.now(), view: askMise(context, checkout) });
  }
  return views.get(checkout)!.view;
}

/** `env` with the tool versions that hold in the checkout. `context` has the user's own environment. */
export function withToolVersions(env: Env, context: Context, places: Places): Env {
  const mise = miseIn(context, places.checkout);
  const pins = needed([...pinsFromFiles(env, places), ...mise?.pins ?? []], env, places);
  const [folders, variables] = [true, false].map((isPath) =>
    pins.filter(({ variable }) => isPath === (variable === "PATH"))
  );
  return {
    ...env,
    ...mise && miseTrust({ ...context, env }, mise, places),
    ...Object.fromEntries(variables!.map(({ variable, value }) => [variable, value])),
    PATH: [...folders!.map(({ value }) => value), env.PATH].filter(Boolean).join(
      listSeparator(context.platform),
    ),
  };
}
