// Just enough of a language to tell its code from its strings and comments. Where this loses its way it says so,
// and then nothing counts as proved.

export interface SlipSyntax {
  name: "script" | "braces" | "python";
  /** Finds the next comment, string or backtick. A stray quote or comment opener is `broken`. */
  token: string;
}

const { raw } = String;
const quoted = (quote: string) => raw`${quote}(?:[^${quote}\\\n]|\\(?:\r\n|[^]))*${quote}`;
const SLASH_COMMENT = raw`//.*|/\*[^]*?\*/`;
const REGEX_START = raw`/(?<=(?:[(,=:[!&|?{};>]|\breturn)\s*/)(?![*/])`;
/** Each such slash would be read to the end of its line, so a long line is given up at the first. */
const UNCLOSED_REGEX = raw`${REGEX_START}[^\n]{200}`;
const REGEX = raw`${REGEX_START}(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;
const triple = (quote: string) => raw`${quote}{3}(?:[^\\]|\\[^])*?${quote}{3}`;

const SCRIPT: SlipSyntax = {
  name: "script",
  token: raw`(?<comment>${SLASH_COMMENT})|${quoted('"')}|${
    quoted("'")
  }|${REGEX}|(?<broken>["']|/\*|${UNCLOSED_REGEX})|[\x60{}]`,
};
/** A single quote here holds one character, or starts a Rust lifetime. */
const BRACES: SlipSyntax = {
  name: "braces",
  token: raw`(?<comment>${SLASH_COMMENT})|${triple('"')}|(?!""")${
    quoted('"')
  }|\x60[^\x60]*\x60|'(?:[^'\\\n]|\\.[^'\n]*)'|(?<broken>["\x60]|/\*)`,
};
const PYTHON: SlipSyntax = {
  name: "python",
  token: raw`(?<comment>#.*)|${triple('"')}|${triple("'")}|(?!""")${quoted('"')}|(?!''')${
    quoted("'")
  }|(?<broken>["'])`,
};

export function languageOf(path: string): SlipSyntax | null {
  if (/\.([cm]?[jt]s|[jt]sx|jsonc?|css)$/i.test(path)) return SCRIPT;
  if (/\.(c|cc|cpp|cxx|h|hh|hpp|cs|go|java|kts?|rs|sol|swift)$/i.test(path)) return BRACES;
  return /\.pyi?$/i.test(path) ? PYTHON : null;
}

const TEMPLATE_TEXT = /(?:[^`\\$]|\\[^]|\$(?!\{))*(`|\$\{)/y;

/** `text` without its comments, and with `""` for each string. Null if it ends within one, or has a stray quote. */
export function codeOf(text: string, language: SlipSyntax): string | null {
  try {
    return withoutProse(text, language);
  } catch (error) {
    // A string of several megabytes fills the stack of a regular expression.
    if (error instanceof RangeError) return null;
    throw error;
  }
}

function withoutProse(text: string, { token }: SlipSyntax): string | null {
  const tokens = new RegExp(token, "g");
  /** For each open brace, whether it is a template's `${`. */
  const braces: boolean[] = [];
  let [code, done] = ["", 0];
  for (let match; (match = tokens.exec(text)); done = tokens.lastIndex) {
    const [found] = match;
    if (match.groups!.broken) return null;
    code += text.slice(done, match.index);
    if (found === "`" || found === "}" && braces.pop()) {
      TEMPLATE_TEXT.lastIndex = tokens.lastIndex;
      const end = TEMPLATE_TEXT.exec(text)?.[1];
      if (!end) return null;
      tokens.lastIndex = TEMPLATE_TEXT.lastIndex;
      if (end !== "`") braces.push(true);
      code += `${found === "}" ? ")" : ""}""${end === "`" ? "" : "("}`;
    } else if (found === "{" || found === "}") {
      if (found === "{") braces.push(false);
      code += found;
    } else if (!match.groups!.comment) code += '""';
  }
  return code + text.slice(done);
}

/** How many brackets are open at the end of `code`. Null if one is closed by another kind. */
export function depthOf(code: string): number | null {
  const closers: string[] = [];
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    const closer = ")]}"["([{".indexOf(bracket)];
    if (closer) closers.push(closer);
    else if (closers.pop() !== bracket) return null;
  }
  return closers.length;
}

/** How many brackets of `code` have no partner within it. */
export function unpaired(code: string): number {
  let [open, outOfScope] = [0, 0];
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    if ("([{".includes(bracket)) open++;
    else if (open > 0) open--;
    else outOfScope++;
  }
  return open + outOfScope;
}

/** Whether every bracket, string and comment in `text` is closed. */
export function isClosed(text: string, language: SlipSyntax): boolean {
  const code = codeOf(text, language);
  return code !== null && depthOf(code) === 0;
}
