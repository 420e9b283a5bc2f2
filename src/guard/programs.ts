// What one program, as a script starts it, amounts to.
import { afterOptions, type Invocation } from "./shell.ts";

const EDITORS = /^(n?vim?|view|vimdiff|nano|pico|emacs|micro|joe|hx|kak)$/;
const BATCH_EDITING = /^(-[eE]s?|--?batch|--script|--headless)$/;
const PAGERS = /^(less|more|most)$/;
const MONITORS = /^(htop|btop|watch|tig|lazygit|gitui)$/;
const PROMPTS =
  /^(python[\d.]*|ipython3?|node|deno|irb|pry|ghci|lua|psql|mysql|sqlite3|redis-cli|(ba|z)?sh|fish)$/;
const PICKS_HUNKS = /^(add|checkout|commit|reset|restore|stash)$/;
const HAS_MESSAGE = /^(-[a-zA-Z]*[mFC]|--(message|file|reuse-message|no-edit|fixup|dry-run|short|porcelain))/;

export const asksForHelp = (args: string[]): boolean =>
  args.some((arg) => /^(-h|--help|--version)$/.test(arg));

/** git's subcommand and its arguments, or nothing if the program is not git. */
function gitWords({ program, args }: Invocation): string[] {
  return program === "git" ? afterOptions(args, "-C -c --git-dir --work-tree --namespace --config-env") : [];
}

function insteadOfGit(call: Invocation): string | null {
  const [verb = "", ...args] = gitWords(call);
  const has = (flag: RegExp) =>
    args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).some((arg) => flag.test(arg));
  const namesEditor = call.variables.some((name) => name.endsWith("EDITOR")) ||
    call.args.some((arg) => /^(core|sequence)\.editor=/i.test(arg));
  if (verb === "rebase" && has(/^(-i|--interactive|--edit-todo)$/) && !namesEditor) {
    return "Rebase without -i, or set GIT_SEQUENCE_EDITOR to a command that rewrites the list.";
  }
  const picks =
    (PICKS_HUNKS.test(verb) && args[0] !== "show" && args[0] !== "list" && has(/^(-p|--patch)$/)) ||
    (/^(add|clean)$/.test(verb) && has(/^(-i|--interactive)$/));
  if (picks && !call.isFed) return "Name whole files, or feed a patch to git apply.";
  if (verb === "commit" && !has(HAS_MESSAGE) && !namesEditor) {
    return "Give the message with -m, or add --no-edit.";
  }
  return verb === "mergetool" && !has(/^--tool-help$/)
    ? "Edit the conflicted files, then git add them."
    : null;
}

/** For a program that would wait for a person at a terminal: what to do in its place. Otherwise null. */
export function insteadOfInteractive(call: Invocation): string | null {
  const { program, args, isFed, isPiped } = call;
  if (asksForHelp(args)) return null;
  if (EDITORS.test(program)) {
    return args.some((arg) => BATCH_EDITING.test(arg)) ? null : "Change the file with your edit tool.";
  }
  if (PAGERS.test(program)) return isPiped ? null : "Read it with your read tool, cat, head or sed -n.";
  if (MONITORS.test(program) || (program === "top" && !args.some((arg) => /^-\w*[bl]/.test(arg)))) {
    return "Run a command that prints once and ends, such as ps or git log.";
  }
  if (PROMPTS.test(program) && !isFed && args.every((arg) => arg === "-i")) {
    return "Give it a script, as a file, an option or on its input.";
  }
  return program === "crontab" && args.includes("-e")
    ? "Feed it the new table as a file."
    : insteadOfGit(call);
}

/** `git config NAME VALUE`, and the forms that say what they change. Another file than git's is just a file. */
function writesConfig(args: string[]): boolean {
  const has = (flag: RegExp) => args.some((arg) => flag.test(arg));
  if (has(/^(-f|--file(=.*)?|-l|--list|--get.*)$/)) return false;
  const [first = "", second] = afterOptions(args, "--type --default");
  return has(/^(-e|--(edit|unset.*|remove-section))$/) || first === "edit" ||
    (first !== "get" && first !== "list" && second !== undefined && !second.startsWith("-"));
}

/** Whether git would change what all worktrees share: a remote, the stash, the config or the branches. */
export function changesSharedState(call: Invocation): boolean {
  const [verb, ...args] = gitWords(call);
  const [first = "list"] = args;
  if (asksForHelp(args)) return false;
  switch (verb) {
    case "push":
    case "send-pack":
    case "switch":
      return true;
    case "subtree":
      return args.includes("push");
    case "stash":
      return args[0] !== "list" && args[0] !== "show";
    case "worktree":
      return first !== "list";
    case "config":
      return writesConfig(args);
    // `git checkout NAME` may as well restore a file.
    case "checkout":
      return args.some((arg) => /^(-q?[bB]|--orphan|--detach)$/.test(arg));
    case "branch":
      return args.some((arg) => /^(-[dDmMcCf]+|--(delete|move|copy|force))$/.test(arg)) ||
        (args.length > 0 && args.every((arg) => !arg.startsWith("-")));
    default:
      return false;
  }
}
