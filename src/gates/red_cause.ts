// Whether a check that fails on untouched code does so because of the place where it ran, or because of the code.
import { basename, dirname } from "pathe";
import { CONFIG_FILE, IGNORE_FILE } from "../platform/paths.ts";
import { capped, unique } from "../platform/text.ts";
import { commandWords } from "./commands.ts";
import { causeIn, SILENT } from "./failure_cause.ts";
import { firstFailure } from "./results/gist.ts";
import { anyOf, plainLines, PREFIX } from "./results/run.ts";

export interface RedRun {
  command: string;
  output: string;
  isUnstarted?: boolean;
  tests?: { failed: number } | null;
}

/** How the worktree differs from the user's checkout. */
export interface Difference {
  /** The untracked and ignored paths that only the checkout has. A folder ends with a slash. */
  lacks: string[];
  /** Those of them that the project's code may read: they lie among its files, or one of those names them. */
  used: string[];
  /** The checkout's folder. The worktree's has another name and place. */
  checkout: string;
  /** The commands that would install the packages among them. */
  installs: string[];
  /** The present `[worktree]` settings. */
  setup: string[];
  copy: string[];
}

export interface RedCause {
  side: "worktree" | "code" | "unknown";
  /** The lines of the output that are worth showing. */
  shown: string[];
  /** The judgement, and what would help. */
  says: string[];
}

// The first group of a match, where there is one, names what is missing.

const VERSION = anyOf([
  /The engine "\w+" is incompatible|ERR_PNPM_UNSUPPORTED_ENGINE|error code EBADENGINE|NODE_MODULE_VERSION \d/,
  /\brequires (?:go|rustc|Node(?:\.js)?|[Pp]ython|php) [>=^~v\d]|requires a different Python|No interpreter found for/,
  /Your Ruby version is |UnsupportedClassVersionError|invalid (?:source|target) release|release version \d+ not supported/,
  /compatible \.NET SDK was not found|\bNETSDK1045\b|toolchain '[^']*' is not installed|rustup could not choose/,
  /^(?:py|rb|nod)env: version .* is not installed|No (?:preset )?version (?:is set|installed) for|^mise ERROR/,
]);

const PROGRAM = anyOf([
  /command not found: (\S+)|(?:^|[ :])([^\s:]{1,200}): (?:command )?not found$|'([^']+)' is not recognized as an internal/,
  /^make(?:\[\d+\])?: ([^\s:]+): (?:No such file|Command not found)|\benv: [‘']?([^\s:’']+)[’']?: No such file/,
  /Failed to spawn: `([^`]+)`|\bspawn(?:Sync)? (\S+) ENOENT|exec: "([^"]+)": executable file not found/,
  /error: no such command: `([^`]+)`|Command "([^"]+)" not found/,
]);

const PACKAGE = anyOf([
  /(?:Cannot find (?:module|package)|Could not resolve|Failed to resolve import|Can't resolve) ["']([^"']+)["']/,
  /Failed to load url (\S+)|No module named '?([\w.]+)|cannot load such file -- (\S+)|Could not find gem '([^' ]+)/,
  /library stub for module named "([^"]+)"|Cannot find type definition file for '([^']+)'|no matching package named `([^`]+)`/,
  /pytest: error: unrecognized arguments: (--[\w-]+)|fatal error: '?([\w/.-]+\.h(?:pp)?)'?(?:: No such file| file not found)/,
  /error while loading shared libraries: ([^\s:]+)|Failed opening required '[^']*(vendor\/autoload\.php)'/,
  /Bundler::GemNotFound|\bNETSDK1004\b|browserType\.launch: Executable doesn't exist|Couldn't find the node_modules state/,
]);

const FILE = anyOf([
  /[Nn]o such file|\bENOENT\b|FileNotFound|no matching files found|does not exist|[Cc]an(?:no|')t (?:open|find|read)/,
  /[Cc]ould(?: not|n't) (?:open|find|read)|not found|cannot import name|\bis missing\b/,
]);

const NETWORK = anyOf([
  /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|UnknownHostException)\b|Temporary failure in name resolution|: no such host/,
  /Could(?: not|n't) resolve host|Name or service not known|nodename nor servname|[Nn]etwork is unreachable/,
]);

const SERVICE = anyOf([
  /\bECONNREFUSED\b|[Cc]onnection refused|could not connect to server|Can't connect to (?:local )?(?:MySQL )?server/,
  /Cannot connect to the Docker daemon|Could not find a (?:valid Docker environment|working container runtime)/,
  /Can't reach database server|connection to server on socket .{0,200} failed/,
]);

const VARIABLE = anyOf([
  /KeyError: '([A-Z][A-Z\d]*_[A-Z\d_]+)'|key not found: "([A-Z][A-Z\d]*_[A-Z\d_]+)"|[Ee]nvironment variable not found: (\w+)/,
  /\b([A-Z][A-Z\d]{0,40}_[A-Z\d_]{1,80})["'`]?:? (?:environment variable )?(?:is not set|must be set|is required|parameter not set|unbound variable)/,
]);

/** A value was compared. The output does not say where a wrong one came from. */
const ASSERTION = anyOf([
  /^(?:error: |name: ')?[\w.]*(?:Assertion(?:Failed)?Error|ComparisonFailure)\b|^(?:Error: )?expect\(|^assert(?:ion)? /,
]);

/** A linter has read the code. */
const LINT = anyOf([
  /^\d+ problems? \([1-9]|^Found [1-9]\d* problems?|Code style issues found|would be reformatted|^Diff in \S+/,
  /^[A-Z]{1,4}\d{3,4} (?:\[\*\] )?\S|^\S+:\d+:\d+: [A-Z]{1,4}\d{3,4} |[1-9]\d* offenses? detected|not formatted files?/,
]);

/** What may also follow from a lack, and so counts only where none shows. */
const FAILURE = anyOf([
  /\b[1-9]\d{0,9} (?:tests? )?(?:failed|failing|failures?)\b|^Found [1-9]\d* errors?|^\S+:\d+: error: /,
  /^(?:FAIL(?:ED)?\b|not ok \d)/,
]);

const PACKAGES_FOLDER = /(?:^|\/)(?:node_modules|\.?venv|vendor|\.direnv|\.tox|Pods)\/$/;
const BUILT = /(?:^|\/)(?:dist|_?build|out|lib|target|(?:__)?generated(?:__)?|\.next)\//;
const LOCAL_SETTINGS = /(?:^|\/)(?:\.env(?!rc)[^/]*|[^/]*[._]local\b[^/]*|local_settings\.py)$/;
const GENERATED = /(?:^|\/|[._])(?:gen|(?:__)?generated(?:__)?)[/.]/;
const SHOWN_LINES = 10;
const MAX_SIGNS = 50;

export const holdsPackages = (path: string): boolean => PACKAGES_FOLDER.test(path);

/** The lines in which the run speaks for itself: no titles of tests, and no quoted source. */
function spokenLines(output: string): string[] {
  // An ordinary line can look as if it had a package's prefix, so it is read both ways.
  const readings = plainLines(output).map((line) => unique([line.replace(PREFIX, ""), line]));
  const bare = (line: string) => line.trim().replace(/^(?:E {2,}|# +|\[ERROR\] +|✖ (?=\d+ problem))/, "");
  // pytest quotes source with nothing but an indent.
  const isPytest = readings.some(([line]) => /^E {3}/.test(line!));
  return readings.filter(([line]) => !(isPytest && line!.startsWith("    ")) && !SILENT.test(bare(line!)))
    .flat().map(bare).filter(Boolean);
}

const withoutEnding = (path: string): string => path.replace(/(?<=[^/])\.\w+$/, "");

/** Whether a word of the output means this path, or a file in this folder. An import may leave out the ending. */
function means(word: string, path: string): boolean {
  const named = `/${word.replace(/^(?:\.\.?\/)+|[.:,]+$/g, "")}`;
  if (path.endsWith("/")) {
    return `${named}/`.includes(`/${path}`) ||
      (named.includes("/", 1) && named.startsWith(`/${basename(path)}/`));
  }
  const isRelative = word.startsWith(".") || named.includes("/", 1) || named.includes(".");
  return named.endsWith(`/${path}`) ||
    (isRelative && [path, withoutEnding(path)].some((each) => `/${each}`.endsWith(named)));
}

const wordsOf = (line: string): string[] =>
  line.split(/[\s"'`‘’()[\],]+/).flatMap((word) =>
    // Python names a module with dots.
    /^\w+(?:\.\w+)+$/.test(word) ? [word, word.replaceAll(".", "/")] : [word.replaceAll("\\", "/")]
  );

function lackedIn(line: string, lacks: string[]): string | undefined {
  const words = wordsOf(line).filter((word) => /[./]/.test(word));
  const quoted = [...line.matchAll(/["'`]([^"'`]+)["'`]/g)].map(([, name]) => name!);
  return lacks.find((path) =>
    !holdsPackages(path) && [...quoted, ...words].some((word) => means(word, path))
  );
}

const setting = (name: string, values: string[]): string[] => [
  `Put this under [worktree] in ${CONFIG_FILE}:`,
  `    ${name} = [${unique(values).map((value) => JSON.stringify(value)).join(", ")}]`,
];

const BUILD_IT = `Add the command that builds it to [worktree] setup in ${CONFIG_FILE}.`;

/** A copy of built files would be stale, and would answer in place of the commit. */
const bringing = (path: string, { copy }: Difference): string[] =>
  BUILT.test(path) ? [BUILD_IT] : setting("copy", [...copy, path.replace(/\/$/, "")]);

function installing({ lacks, installs, setup }: Difference): string[] {
  const folders = lacks.filter(holdsPackages);
  const due = installs.filter((command) => !setup.includes(command));
  return [
    ...folders.length > 0
      ? [`Your checkout has ${capped(folders, 3).join(", ")}, and the worktree does not.`]
      : [],
    ...due.length > 0
      ? setting("setup", [...setup, ...due])
      : [`Install it, or add the command that does to [worktree] setup in ${CONFIG_FILE}.`],
  ];
}

interface Sign {
  line?: string;
  what: string;
  help: string[];
}

const nameIn = (pattern: RegExp, line: string): string | undefined =>
  pattern.exec(line)?.slice(1).find(Boolean);
const isOwnFile = (name = ""): boolean => /^(?:\.\.?[\\/]|\/|[A-Za-z]:\\|[@~]\/)/.test(name);

function lackedFile(lines: string[], command: string, difference: Difference): Sign | undefined {
  const complaints = lines.filter((line) => FILE.test(line) || PACKAGE.test(line)).slice(0, MAX_SIGNS);
  const sign = (path: string, line?: string) => (
    { line, what: `your checkout has ${path}, which git does not track`, help: bringing(path, difference) }
  );
  for (const line of complaints) {
    const path = lackedIn(line, difference.lacks);
    if (path) return sign(path, line);
  }
  // The command may as well write such a file, so this counts only where the output says nothing.
  const named = lines.length === 0 && commandWords(command).find((word) => difference.lacks.includes(word));
  return named ? sign(named) : undefined;
}

function otherLack(lines: string[], difference: Difference): Sign | undefined {
  const envFile = difference.lacks.find((path) =>
    basename(path).startsWith(".env") && LOCAL_SETTINGS.test(path)
  );
  const kinds: [RegExp, (name?: string) => Omit<Sign, "line"> | null][] = [
    [VERSION, () => ({
      what: "a tool has the wrong version",
      help: ["Install the version that it asks for, and start oah from a shell that has it."],
    })],
    [PROGRAM, (name) =>
      isOwnFile(name) && !/node_modules|venv|vendor/.test(name!) ? null : (
        { what: `the program ${name} is missing`, help: installing(difference) }
      )],
    [
      PACKAGE,
      (name) =>
        !isOwnFile(name) || name!.includes("/node_modules/")
          ? { what: `${name ?? "a package"} is not installed`, help: installing(difference) }
          : BUILT.test(`${dirname(name!)}/`) || BUILT.test(`${name}/`)
          ? { what: `${name} has not been built`, help: [BUILD_IT] }
          : null,
    ],
    [VARIABLE, (name) => ({
      what: `the variable ${name} is not set`,
      help: envFile
        ? [`Your checkout has ${envFile}, which git does not track.`, ...bringing(envFile, difference)]
        : ["Set it in the shell that starts oah."],
    })],
    [
      NETWORK,
      () => ({ what: "the network cannot be reached", help: ["See to the connection or the proxy."] }),
    ],
    [SERVICE, () => ({
      what: "a service that it needs does not answer",
      help: [`Start it, or add the command that does to [worktree] setup in ${CONFIG_FILE}.`],
    })],
  ];
  for (const [pattern, read] of kinds) {
    for (const line of lines) {
      const sign = pattern.test(line) && read(nameIn(pattern, line));
      if (sign) return { ...sign, line };
    }
  }
}

/** A line in which the checkout's folder, or its `.git`, is a value. No worktree can give a test the same one. */
function aboutThePlace(output: string, checkout: string): string | undefined {
  const name = RegExp.escape(basename(checkout));
  const pattern = new RegExp(
    `["'\`/](?:${name}|\\.git)/?["'\`$]|(?:^\\s*[-+]|\\b(?:want|expected):?|==) +${name}$`,
    "i",
  );
  return plainLines(output).find((line) => line.includes(`${checkout}/`) || pattern.test(line));
}

/** The first failure, or else the end, and the line that the judgement rests on. */
function shownOf(output: string, line?: string): string[] {
  const all = plainLines(output).filter((each) => each.trim());
  const first = all.length > SHOWN_LINES ? firstFailure(output) : [];
  const end = all.slice(first.length > 0 ? -3 : -SHOWN_LINES).filter((each) => !first.includes(each));
  const lines = first.length > 0 && end.length > 0 ? [...first, "…", ...end] : [...first, ...end];
  const isShown = !line || lines.some((each) => each.includes(line.slice(0, 100)));
  return (isShown ? lines : [line, "…", ...lines]).map((each) => each.slice(0, 400));
}

/** Those of `paths` that an output names. */
export function namedIn(output: string, paths: readonly string[]): string[] {
  const words = new Set(output.split(/[^\w./-]+/).map((word) => word.replace(/^\.\//, "")));
  return paths.filter((path) => words.has(path) && path !== IGNORE_FILE);
}

export function redCause(run: RedRun, difference: Difference): RedCause {
  const lines = spokenLines(run.output);
  const judged = (side: RedCause["side"], line: string | undefined, ...says: string[]): RedCause => (
    { side, shown: shownOf(run.output, line), says }
  );
  const finding = lines.find((line) => ASSERTION.test(line) || LINT.test(line));
  const file = lackedFile(lines, run.command, difference);
  const lack = file ?? otherLack(lines, difference);
  if (lack && (file || !finding)) {
    return judged("worktree", lack.line, `The cause looks like the worktree: ${lack.what}.`, ...lack.help);
  }
  if (lack) {
    const both =
      `oah cannot tell the cause. There are findings in the code, but it also seems that ${lack.what}.`;
    return judged("unknown", lack.line, both, ...lack.help);
  }
  const local = unique([
    ...difference.lacks.filter((path) => LOCAL_SETTINGS.test(path) || GENERATED.test(path)),
    ...difference.used,
  ]);
  const hint = (paths: string[]) =>
    paths.length === 0 ? [] : [
      `If it passes in your checkout, see whether [worktree] copy or setup should bring ${
        capped(paths, 5).join(", ")
      }.`,
    ];
  // Without the file that it misses, nothing shows whether the project should have one.
  const missesFile = run.isUnstarted || lines.some((line) => /[Nn]o such file|FileNotFound/.test(line));
  const fault = finding ??
    (missesFile
      ? undefined
      : lines.find((line) =>
        FAILURE.test(line) || PACKAGE.test(line) || ["behaviour", "build"].includes(
          causeIn(line, "", () => true) ?? "",
        ) ||
        /\berror(?:\[E| TS| CS)\d|\.go:\d+:\d+: /.test(line)
      ));
  if (fault || (run.tests?.failed && !missesFile)) {
    const what = run.tests?.failed ? "tests ran and failed" : "the check ran and found faults";
    const isLint = !run.tests?.failed && LINT.test(fault ?? "");
    // Code may do without such a file quietly, and fail later.
    if (!isLint && local.length > 0) {
      const doubt = `oah cannot tell the cause: ${what}, but the worktree lacks files of yours.`;
      return judged("unknown", undefined, doubt, ...hint(local));
    }
    const place = !isLint && aboutThePlace(run.output, difference.checkout);
    if (place) {
      const doubt = `oah cannot tell the cause: ${what}, but that may depend on the folder in which it runs.`;
      return judged("unknown", place, doubt);
    }
    return judged("code", undefined, `The cause looks like the code: ${what}.`, ...hint(local));
  }
  return judged(
    "unknown",
    undefined,
    "oah cannot tell from this whether the cause is the worktree or the code.",
    ...hint(unique([...local, ...difference.lacks])),
  );
}
