// The new lines stand further left than their place calls for.
import { hasText, indentOf, type Spot, type Suspicion } from "./spot.ts";
import { codeOf, isClosed, unpaired } from "./syntax.ts";

const depth = (line = ""): number => indentOf(line).length;
const OPENS = /[{[(:,\\]\s*$/;
const CLOSES = /^\s*(?:[}\])]|<\/|(?:end|fi|done|esac|else|elif|except|finally)\b)/;
/** A whole statement or a comment, after which nothing goes deeper. */
const ENDS = /^(?:\/\/|#\s)|;\s*$/;
/** What belongs in a function's body, or in a block comment. */
const NEVER_AT_MARGIN = /^(?:return\b|\* )/;
/** These stand at the margin however deep the code around them is. */
const DIRECTIVE = /^#(?:if|ifn?def|elif|else|endif)\b/;
/** Keeps the look for a block's end short. */
const MAX_BLOCK_LINES = 200;

const showsDepth = (line: string): boolean => hasText(line) && !DIRECTIVE.test(line);

/** Whether the first line opens a comment or a block that ends further right than it begins. */
function endsDeeper([first = "", ...rest]: string[]): boolean {
  if (first.startsWith("/*")) return /^(?:\t|\s{2})\s*\*/.test(rest[0] ?? "");
  if (!first.endsWith("{")) return false;
  let open = unpaired(first);
  const end = rest.slice(0, MAX_BLOCK_LINES).find((line) =>
    (open += line.split(/[{[(]/).length - line.split(/[}\])]/).length) <= 0
  );
  return /^\s+\}/.test(end ?? "");
}

function looksLost(spot: Spot): boolean {
  const [old, lines] = [spot.old.filter(showsDepth), spot.lines.filter(showsDepth)];
  const [first] = lines;
  if (first === undefined) return false;
  // Unless it is an old line that the ones above it have made way for.
  if (depth(first) < depth(old[0])) return !old.includes(first);
  if (depth(first) > 0) return false;
  if (endsDeeper(lines)) return true;
  // Old lines that come back further left, below a first line that had no indentation to lose.
  const flush = new Set(lines.filter((line) => depth(line) === 0)).difference(new Set(old));
  if (old.some((line) => /\w/.test(line) && flush.has(line.trimStart()))) return true;

  const above = spot.above();
  const [previous = "", next = ""] = [above.findLast(showsDepth), spot.below().find(showsDepth)];
  const isOdd = NEVER_AT_MARGIN.test(first) || ENDS.test(first) && depth(lines[1] ?? next) > 0;
  if (spot.language && isOdd && first !== old[0]) return true;
  if (old.length > 0) {
    return depth(previous) > 0 && depth(next) > 0 || OPENS.test(previous) && depth(next) > 0;
  }
  const opensItself = OPENS.test(lines.at(-1)!) || depth(lines.at(-1)) >= depth(next);
  if (depth(next) > 0 && (!opensItself || depth(previous) > 0 || OPENS.test(previous))) return true;
  // At the end of a block. After a blank line, something new may begin.
  const follows = hasText(above.at(-1) ?? "") && hasText(spot.lines[0]!);
  return depth(previous) > 0 && (follows || CLOSES.test(next) || OPENS.test(previous));
}

/**
 * In Python, simple statements at the margin before an indented one are an IndentationError, and where the
 * statement before them is as deep as that one or opens its block, only one indentation is valid.
 */
function onlyValidIndent(spot: Spot): string | null {
  const { language, lines } = spot;
  if (language?.name !== "python") return null;
  const isSimple = (line: string) => {
    const code = codeOf(line, language) ?? "";
    return depth(line) === 0 && isClosed(line, language) && hasText(code) && !/[:\\]\s*$/.test(code);
  };
  if (!lines.filter(hasText).every(isSimple) || !spot.startsAfresh()) return null;
  const previous = spot.codeAbove()?.split("\n").findLast(hasText) ?? "";
  const next = spot.codeBelow()?.split("\n").find(hasText) ?? "";
  if (!/:\s*$/.test(previous)) {
    const isForced = depth(next) > 0 && indentOf(previous) === indentOf(next) && isClosed(previous, language);
    return isForced ? indentOf(next) : null;
  }
  // A block cannot be empty, so one line in place of its only line belongs in it.
  const inBlock = [next, lines.length === 1 && spot.old.length === 1 ? spot.old[0] : undefined]
    .find((line) => depth(line) > depth(previous));
  return inBlock ? indentOf(inBlock) : null;
}

export function lostIndentation(spot: Spot): Suspicion | null {
  if (!looksLost(spot)) return null;
  const indent = onlyValidIndent(spot);
  const padded = spot.lines.map((line) => hasText(line) ? (indent ?? "") + line : line);
  // An edit that does nothing but dedent means to, and the next lines may follow in another call.
  const meant = indent && padded.join("\n") !== spot.old.join("\n") ? padded : undefined;
  return {
    sign: "its lines are indented less than those that they replace or stand among",
    meant,
    isProved: () => true,
  };
}
