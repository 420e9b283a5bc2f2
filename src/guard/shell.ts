import { basename, isAbsolute, join } from "pathe";
import { type AndOr, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { refuse } from "../platform/errors.ts";

/** One program that a script would start, with whatever only starts it taken off. */
export interface Invocation {
  /** Without folder or `.exe`, in lower case. */
  program: string;
  args: string[];
  /** The names of the variables that the script has set by then. */
  variables: string[];
  /** Whether its input, and its output, is a pipe or a file. */
  isFed: boolean;
  isPiped: boolean;
  /** What it reads, where that stands in the script. */
  input: string | null;
  /** Where it starts, from where the script does. Null if only running the script would tell. */
  folder: string | null;
}

type Setting = Pick<Invocation, "isFed" | "isPiped" | "input"> & { depth: number };

const MAX_DEPTH = 8;
/** A syntax tree takes some hundred times the room of its text. */
const MAX_SCRIPT = 256 << 10;
const MAX_VARIABLES = 100;
const MAX_FOLDER = 1024;
const SHELLS = /^((ba|da|k|z|a)?sh|fish|pwsh|powershell|cmd)$/;
/** A change of folder in one of these ends with it. */
const SUBSHELLS = /^(Subshell|CommandExpansion|ProcessSubstitution|Coproc)$/;
/** One in these may or may not happen. */
const BRANCHES = /^(If|Case|For|ArithmeticFor|While|Select|Function)$/;
const ASSIGNMENT = /^(\w+)=/;

/** Programs that start their arguments: the options that take a value, and how many operands come first. */
const WRAPPERS: Record<string, [valued: string, operands?: number]> = {
  builtin: [""],
  bunx: ["-p --package"],
  caffeinate: ["-t -w"],
  command: [""],
  doas: ["-u"],
  env: ["-u --unset -C --chdir"],
  exec: ["-a"],
  flock: ["-w --timeout -E", 1],
  ionice: ["-c -n"],
  nice: ["-n --adjustment"],
  nohup: [""],
  npx: ["-p --package"],
  setsid: [""],
  stdbuf: ["-i -o -e"],
  sudo: ["-u --user -g --group -C -D -h -p"],
  time: ["-f --format -o --output"],
  timeout: ["-k --kill-after -s --signal", 1],
  winpty: [""],
  xargs: ["-a -d -E -I -L -n -P -s"],
};

/** `"$OAH" land` and `$(which oah) land` name their program all the same. */
function programOf(word: string): string {
  const named = /^\$\{?(\w+?)(?:_BIN)?\}?$|^[$`]\(?(?:which|command -v) (\w+)[`)]$/.exec(word);
  return (named?.[1] ?? named?.[2] ?? basename(word)).toLowerCase().replace(/\.(exe|cmd|bat)$/, "");
}

/** The words after a program's own options. `valued` lists the options that take the next word. */
export function afterOptions(args: string[], valued: string): string[] {
  let at = 0;
  while (args[at]?.startsWith("-")) at += valued.split(" ").includes(args[at]!) ? 2 : 1;
  return args.slice(at);
}

/** The script that a program is to run, if it is one that runs scripts. */
function scriptOf(program: string, args: string[], input: string | null): string | null {
  if (program === "eval") return args.join(" ");
  if (!SHELLS.test(program) && program !== "script" && program !== "su") return null;
  const at = args.findIndex((arg) => /^(-[abd-z]*c[a-z]*|--command|-Command|\/[cC])$/.test(arg));
  if (at < 0) return afterOptions(args, "-o").length === 0 ? input : null;
  const rest = afterOptions(args.slice(at + 1), "-o");
  return /^(pwsh|powershell|cmd)$/.test(program) ? rest.join(" ") : rest[0] ?? null;
}

function folderAfter(from: string | null, program: string, args: string[]): string | null {
  const [target = "", ...more] = afterOptions(args, "");
  if (program === "popd" || more.length > 0 || /^$|^[~+]|[$`*?[{]/.test(target)) return null;
  const folder = isAbsolute(target) ? target : from && join(from, target);
  return folder !== null && folder.length <= MAX_FOLDER ? folder : null;
}

function textOf(redirect: Redirection): string | null {
  if (redirect.type === "HereDoc") return redirect.body.text;
  return redirect.type === "HereString" ? redirect.target?.value ?? null : null;
}

function redirected(setting: Setting, redirects: readonly Redirection[]): Setting {
  const isOutput = ({ operator, descriptor }: Redirection) =>
    operator.includes(">") && !(descriptor?.type === "FileDescriptor" && descriptor.value !== 1);
  return {
    ...setting,
    isFed: setting.isFed || redirects.some(({ operator }) => operator.startsWith("<")),
    isPiped: setting.isPiped || redirects.some(isOutput),
    input: redirects.map(textOf).findLast((text) => text !== null) ?? setting.input,
  };
}

const wordsOf = ({ name, args }: Command): string[] =>
  [...name ? [name] : [], ...args].map((word) => word.type === "Word" ? word.value : word.text);

/** What `echo` or `cat <<END` hands to the next command of a pipeline. */
function outputOf(node: SyntaxNode | undefined): string | null {
  if (node?.type !== "Command") return null;
  const [program, ...args] = wordsOf(node);
  if (program === "echo" || program === "printf") {
    return afterOptions(args, "").join(" ").replaceAll("\\n", "\n");
  }
  return program === "cat" ? node.redirects.map(textOf).find(Boolean) ?? null : null;
}

/**
 * Every program that `script` names as a command: in chains, pipelines, substitutions and control flow, behind
 * `env`, `sudo` and the like, and inside `sh -c` and `eval`. Text in quotes and here-documents stays text.
 */
export function invocationsIn(script: string): Invocation[] {
  const found: Invocation[] = [];
  const variables: string[] = [];
  let folder: string | null = ".";
  const tooMuch = (why: string) => refuse("OAH_HOOK_UNCHECKED", `the command ${why}`);
  if (script.length > MAX_SCRIPT) tooMuch("is longer than 256 KiB");

  function apart(run: () => void): void {
    const before = folder;
    run();
    folder = before;
  }

  function start(words: string[], setting: Setting): void {
    let at = 0;
    for (let name; (name = ASSIGNMENT.exec(words[at] ?? "")?.[1]); at++) variables.push(name);
    const [first, ...args] = words.slice(at);
    if (first === undefined) return;
    if (setting.depth > MAX_DEPTH) tooMuch("nests too deeply");
    const program = programOf(first);
    const deeper = { ...setting, depth: setting.depth + 1 };
    if (program === "command" && /^-[vV]$/.test(args[0] ?? "")) return;
    if (Object.hasOwn(WRAPPERS, program)) {
      const [valued, operands = 0] = WRAPPERS[program]!;
      const isFed = setting.isFed || program === "xargs";
      const rest = afterOptions(args, valued);
      const moves = args.slice(0, args.length - rest.length).some((arg) => /^(-[CD]|--chdir)/.test(arg));
      const run = () => start(rest.slice(operands), { ...deeper, isFed });
      return moves ? apart(() => (folder = null, run())) : run();
    }
    const inner = scriptOf(program, args, setting.input);
    if (inner !== null) {
      const run = () => visit(parse(inner), { ...deeper, input: null });
      return program === "eval" ? run() : apart(run);
    }
    found.push({
      program,
      args,
      variables: [...new Set(variables.slice(-MAX_VARIABLES))],
      isFed: setting.isFed,
      isPiped: setting.isPiped,
      input: setting.input,
      folder,
    });
    if (/^(cd|pushd|popd)$/.test(program)) folder = folderAfter(folder, program, args);
  }

  /** After `a && cd b`, and in what follows `||`, the folder depends on how the commands ended. */
  function chain({ commands, operators }: AndOr, setting: Setting): void {
    const seen = new Set<string | null>();
    const before = folder;
    commands.forEach((command, index) => {
      if (operators[index - 1] === "||") {
        // As in `cd a || exit`, nothing goes on from here.
        if (command.type === "Command" && /^(exit|return)$/.test(wordsOf(command)[0] ?? "")) {
          seen.clear();
          return visit(command, setting);
        }
        if (folder !== before) folder = null;
      }
      visit(command, setting);
      seen.add(folder);
    });
    if (seen.size > 1) folder = null;
  }

  function visit(node: SyntaxNode, setting: Setting): void {
    const before = folder;
    walk(node, setting);
    if (SUBSHELLS.test(node.type) || (node.type === "Statement" && node.background)) folder = before;
    else if (BRANCHES.test(node.type) && folder !== before) folder = null;
  }

  function walk(node: SyntaxNode, setting: Setting): void {
    // The parser skips what lies deeper than it follows.
    if (node.type === "Script" && node.errors?.some(({ message }) => message.includes("nesting depth"))) {
      tooMuch("nests too deeply");
    }
    if (node.type === "AndOr") return chain(node, setting);
    if (node.type === "Pipeline") {
      return node.commands.forEach((command, index, all) =>
        apart(() =>
          visit(command, {
            depth: setting.depth,
            isFed: setting.isFed || index > 0,
            isPiped: setting.isPiped || index < all.length - 1,
            input: index > 0 ? outputOf(all[index - 1]) : setting.input,
          })
        )
      );
    }
    if (node.type === "Assignment") variables.push(node.name);
    const inside = node.type === "Redirected"
      ? redirected(setting, node.redirects)
      : node.type === "CommandExpansion"
      ? { ...setting, isPiped: true }
      : setting;
    forEachChild(node, (child) => visit(child, inside));
    if (node.type === "Command") start(wordsOf(node), redirected(setting, node.redirects));
  }

  try {
    visit(parse(script), { isFed: false, isPiped: false, input: null, depth: 0 });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    tooMuch("nests too deeply");
  }
  return found;
}
