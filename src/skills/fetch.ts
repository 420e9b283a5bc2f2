// A third party's skill, read from one commit of a git repository. Nothing of it is checked out or run.
import { basename, dirname, relative, resolve } from "pathe";
import { oah } from "../platform/advice.ts";
import { type Committed, listWithLinks, readCommitted } from "../platform/committed.ts";
import type { Context } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { exists, scratchFolder } from "../platform/files.ts";
import { Git } from "../platform/git.ts";
import { dataFolder, isWithin } from "../platform/paths.ts";
import { suggestion } from "../platform/schema.ts";
import { envForTools } from "../platform/service_keys.ts";
import { capped, lastLines } from "../platform/text.ts";
import { checkSkillSize, frontMatter, parseSkill, SKILL_FILE } from "./skill.ts";

const MAX_ADDRESS = 1000;
const FETCH_TIMEOUT_MS = 120_000;
const MAX_FILES = 200;
const MAX_BYTES = 4 << 20;
const LICENCE = /^(un)?licen[sc]e\b|^copying\b/i;
const NOTICE = /^(third.party.)?notices?\b/i;
/** What could leave the folder, or pass for a repository or for oah's record, on some file system. */
const UNSAFE_PATH = /(^|\/)(\.git|git~1|\.oah-source\.json)(\/|$)|[. ](\/|$)|[\\:\p{Cc}]/iu;

export interface SkillSource {
  url: string;
  /** The branch, tag or commit that was asked for. */
  ref: string;
}

export interface Fetched extends SkillSource {
  name: string;
  commit: string;
  /** The file that holds the licence, or else the licence that the front matter names. */
  licence: string;
  files: { path: string; text: string; executable: boolean }[];
  /** What the user should know before an agent follows it. */
  cautions: string[];
}

function folderAt(path: string): string | null {
  try {
    return exists(path) ? path : null;
  } catch {
    // An address need not be a valid path, as on Windows with its colon.
    return null;
  }
}

/** The address goes into a file that is committed, so it may hold no password. */
export function parseSource({ cwd }: Context, address: string, ref = "HEAD"): SkillSource {
  if (address.length > MAX_ADDRESS) {
    refuse("OAH_USAGE", `The address is longer than ${MAX_ADDRESS} characters.`);
  }
  if (/\p{Cc}/u.test(address)) refuse("OAH_USAGE", "The address may hold no control character.");
  const folder = folderAt(resolve(cwd, address));
  if (/^https?:\/\/[^/]*@|:\/\/[^/@]*:[^/]*@|[?#]/i.test(address) && !folder) {
    refuse(
      "OAH_USAGE",
      "The address may hold no password, token or query. Let git's credential helper sign in.",
    );
  }
  if (!/^\w[\w./+-]*$/.test(ref)) refuse("OAH_USAGE", `"${ref}" is no branch, tag or commit.`);
  return { url: folder ?? address, ref };
}

async function fetchCommit(git: Git, { url, ref }: SkillSource): Promise<string> {
  await git.run(["init", "--quiet", "--bare", "--template="]);
  const fetched = await git.attempt(["fetch", "--quiet", "--no-tags", "--depth=1", "--", url, ref], {
    env: { GIT_ALLOW_PROTOCOL: "https:ssh:file", GIT_TERMINAL_PROMPT: "0" },
    timeoutMs: FETCH_TIMEOUT_MS,
  });
  return (fetched.ok && await git.commitOf("FETCH_HEAD")) ||
    refuse("OAH_SKILL_UNREACHABLE", `${ref} could not be fetched from ${url}.`, {
      details: lastLines(fetched.stderr, 4),
    });
}

/** Each skill's SKILL.md by name. Of two with one name, the one nearer the top counts. */
async function skillsAmong(git: Git, all: Committed[]): Promise<Map<string, Committed>> {
  const files = all.filter(({ path, mode }) => basename(path) === SKILL_FILE && mode !== "link")
    .sort((a, b) => b.path.split("/").length - a.path.split("/").length);
  const nameOf = async (file: Committed) => {
    if (file.path !== SKILL_FILE) return basename(dirname(file.path));
    checkSkillSize(file.bytes, file.path);
    return String((await frontMatter((await readCommitted(git, [file]))[0]!)).name ?? "");
  };
  return new Map(await Promise.all(files.map(async (file) => [await nameOf(file), file] as const)));
}

/** The licence and notices in the nearest folder, from the skill's own upwards, that has a licence. */
function licenceFiles(all: Committed[], folder: string): Committed[] {
  const here = all.filter(({ path, mode }) => dirname(path) === folder && mode !== "link");
  const named = (pattern: RegExp) => here.filter(({ path }) => pattern.test(basename(path)));
  if (named(LICENCE).length > 0) return [...named(LICENCE), ...named(NOTICE)];
  return folder === "." ? [] : licenceFiles(all, dirname(folder));
}

async function readSkill(git: Git, all: Committed[], name: string, main: Committed) {
  const folder = dirname(main.path);
  const isInside = ({ path }: Committed) => folder === "." || isWithin(folder, path);
  const licences = licenceFiles(all, folder);
  const wanted = [...all.filter(isInside), ...licences.filter((file) => !isInside(file))];
  checkSkillSize(main.bytes, main.path);
  if (wanted.length > MAX_FILES || wanted.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_BYTES) {
    refuse("OAH_SKILL_INVALID", `${name} has more than ${MAX_FILES} files or 4 MiB.`);
  }
  const texts = await readCommitted(git, wanted);
  const read = wanted.map((file, index) => ({
    path: isInside(file) ? relative(`/${folder}`, `/${file.path}`) : basename(file.path),
    text: texts[index]!,
    executable: file.mode === "executable",
    isUsable: file.mode !== "link" && !UNSAFE_PATH.test(file.path) && !/[\0\ufffd]/.test(texts[index]!),
  }));
  const files = read.filter(({ isUsable }) => isUsable);
  const text = files.find(({ path }) => path === SKILL_FILE)?.text ??
    refuse("OAH_SKILL_INVALID", `${main.path} is not UTF-8 text, or lies at an unsafe path.`);
  await parseSkill({ name, origin: "project", folder: null, text }, main.path);
  const fields = await frontMatter(text);
  const licence = files.find(({ path }) => !path.includes("/") && LICENCE.test(path))?.path ??
    (typeof fields.license === "string" && fields.license.trim().slice(0, 200) ||
      refuse("OAH_SKILL_UNLICENSED", `${name} has no licence file, and its front matter names no licence.`));
  const paths = (some: { path: string }[]) => capped(some.map(({ path }) => path), 5).join(", ");
  const [leftOut, programs] = [
    read.filter(({ isUsable }) => !isUsable),
    files.filter(({ executable }) => executable),
  ];
  const cautions = [
    leftOut.length > 0 && `Left out, as links, unsafe paths or not text: ${paths(leftOut)}`,
    programs.length > 0 && `It brings programs: ${paths(programs)}`,
    ("hooks" in fields || "allowed-tools" in fields || text.includes("!`")) &&
    "It asks Claude Code to run commands or to allow tools. Read its SKILL.md.",
  ].filter((caution) => caution !== false);
  return { name, licence, files, cautions };
}

/** `names` is null for every skill that the repository has. */
export async function fetchSkills(
  context: Context,
  source: SkillSource,
  names: string[] | null,
): Promise<Fetched[]> {
  using scratch = scratchFolder(`${dataFolder(context)}/fetched`);
  const git = new Git(scratch.path, { ...envForTools(context), GIT_DIR: scratch.path });
  const commit = await fetchCommit(git, source);
  const all = await listWithLinks(git, commit);
  const found = await skillsAmong(git, all);
  const known = [...found.keys()].sort();
  const missing = names?.find((name) => !found.has(name));
  if (missing !== undefined || known.length === 0 || names?.length === 0) {
    const message = missing === undefined
      ? known.length > 0 ? "Name the skills to install, or pass --all." : `${source.url} has no skill.`
      : `${source.url} has no skill ${missing}.${suggestion(missing, known)}`;
    refuse("OAH_SKILL_NOT_FOUND", message, {
      details: capped(known, 50),
      next: oah`skills install NAME --from ADDRESS`,
    });
  }
  const skills: Fetched[] = [];
  for (const name of names ?? known) {
    skills.push({ ...source, commit, ...await readSkill(git, all, name, found.get(name)!) });
  }
  return skills;
}
