// Which tests a change took away or switched off, by the patterns of the usual runners.

interface Test {
  name: string;
  isSkipped: boolean;
}

/** Comments and strings. One that is not closed runs to its end, so that nothing is searched twice. */
const quoted = (mark: string, stop = "") => String.raw`${mark}(?:\\[^]|[^\\${mark}${stop}])*${mark}?`;
const SLASHES = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const [DOUBLE, SINGLE, TRIPLE] = [quoted('"', "\n"), quoted("'", "\n"), '"""[^]*?(?:"""|$)'];
const CHAR = String.raw`'(?:\\.|[^'\\])'`;
const PATTERN = String.raw`(?<=[(,=:!&|] ?)/(?:\\.|\[(?:\\.|[^\]\\\n])*\]?|[^/\\\n[])+/?`;
const inert = (...kinds: string[]) => new RegExp(kinds.join("|"), "g");

/** Blanks comments and the insides of strings. Offsets stay. */
function masked(text: string, kinds: RegExp): string {
  return text.replace(kinds, (found) => (/^["'`]/.test(found) ? '"' : " ") + " ".repeat(found.length - 1));
}

const SCRIPT_INERT = inert(SLASHES, PATTERN, DOUBLE, SINGLE, quoted("`"));
const SCRIPT_TOKEN =
  /(?<![\w$.])((?:Deno\.|s?t\d?\.|tap\.)?[xf]?(?:it|test|specify|describe|context|suite)|tape|t\.step|(?:s?t|this|ctx|context)(?=\.(?:skip|todo)\b))((?:\.\w+){0,4})\s*\(|\b(skip|todo|ignore|only)\s*:\s*(?!\s|false)|[(){}]/g;

interface Call extends Test {
  parent?: Call;
  /** How many brackets are open around it. */
  depth: number;
  isSuite: boolean;
  isOnly: boolean;
  holdsOnly?: boolean;
}

function scriptTests(text: string): Test[] {
  const code = masked(text, SCRIPT_INERT);
  const calls: Call[] = [];
  let [depth, open] = [0, undefined as Call | undefined];
  let unnamed: Call | undefined;
  const nameAt = (at: number) =>
    /^\s*(?:\{\s*name:\s*|(?:async )?function (?=\w))?(?:(["'`])((?:\\.|(?!\1)[^\\])*)\1|([\w.]+)(?=[,(]))/
      .exec(text.slice(at, at + 500))?.slice(2).find(Boolean) ?? "";
  for (const { 0: token, 1: callee, 2: marks = "", 3: option, index } of code.matchAll(SCRIPT_TOKEN)) {
    const end = index + token.length;
    if (option) {
      // Only the options of the call itself count, and no data in its body.
      if (open?.depth === depth - 2) open[option === "only" ? "isOnly" : "isSkipped"] = true;
    } else if (token === ")" || token === "}") {
      if (open?.depth !== --depth) continue;
      // As in `test.each(rows)("name")`.
      if (code[end] === "(") unnamed = open;
      else open = open.parent;
    } else if (unnamed) {
      [unnamed.name, unnamed] = [nameAt(end), undefined];
      depth++;
    } else {
      const isSkipped = /(^|\.)x/.test(callee ?? "") || /\.(skip|todo|ignore|fixme|fail|runIf)/.test(marks);
      const isNamed = /^\s*["{]/.test(code.slice(end, end + 100)) || /each|If|for/.test(marks);
      const isContext = !/it|test|specify|describe|suite|tape|step/.test(callee ?? "") && marks !== "";
      if (callee && isSkipped && (isContext && callee !== "context" || !isNamed) && open) {
        open.isSkipped = true;
      } else if (callee && !/\.(before|after|use|step|extend|set|configure|info|slow)/.test(marks)) {
        const isSuite = /describe|context|suite/.test(callee + marks);
        const isOnly = callee[0] === "f" || marks.includes(".only");
        calls.push(open = { name: nameAt(end), parent: open, depth, isSuite, isSkipped, isOnly });
      }
      depth++;
    }
  }
  const hasOnly = calls.some(({ isOnly }) => isOnly);
  for (const call of calls.toReversed()) {
    if (call.parent) call.parent.holdsOnly ||= call.isOnly || call.holdsOnly;
  }
  for (const call of calls) {
    call.isOnly ||= call.parent?.isOnly ?? false;
    call.isSkipped ||= call.parent?.isSkipped ?? false;
  }
  return calls.filter(({ name, isSuite }) => name && !isSuite)
    .map(({ name, isSkipped, isOnly, holdsOnly }) => ({
      name,
      isSkipped: isSkipped || hasOnly && !isOnly && !holdsOnly,
    }));
}

const PYTHON_INERT = inert("#.*", TRIPLE, "'''[^]*?(?:'''|$)", DOUBLE, SINGLE);
const PYTHON_SKIP =
  /^(@(\w+\.)*(skip|xfail|expectedFailure)|pytestmark\b.*\.(skip|xfail)|pytest\.(skip|xfail)\(|self\.skipTest\(|raise (\w+\.)?SkipTest|__test__ = False)/;

function pythonTests(text: string): Test[] {
  type Scope = Test & { indent: number; parent?: Scope };
  const scopes: Scope[] = [];
  let open: Scope = { name: "", isSkipped: false, indent: -1 };
  let isMarked = false;
  for (const line of masked(text, PYTHON_INERT).split("\n")) {
    const code = line.trimStart();
    const indent = line.length - code.length;
    if (!/^[\w@]/.test(code)) continue;
    while (indent <= open.indent) open = open.parent!;
    const [, kind, name] = /^(?:async )?(def|class) (\w+)/.exec(code) ?? [];
    if (name) {
      scopes.push(open = { name: kind === "def" ? name : "", isSkipped: isMarked, indent, parent: open });
      isMarked = false;
    } else if (PYTHON_SKIP.test(code)) {
      if (code[0] === "@") isMarked = true;
      else open.isSkipped = true;
    }
  }
  for (const scope of scopes) scope.isSkipped ||= scope.parent!.isSkipped;
  return scopes.filter(({ name }) => name.startsWith("test"));
}

const GO_INERT = inert(SLASHES, DOUBLE, CHAR, "`[^`]*`?");

function goTests(text: string): Test[] {
  const isIgnored = /^\/\/go:build ignore\b/m.test(text);
  return masked(text, GO_INERT).split(/^func /m).flatMap((body) => {
    const name = /^(?:\([^()]*\) )?((?:Test|Example|Fuzz)(?![a-z]|Main\()\w*)\(/.exec(body)?.[1];
    return name ? [{ name, isSkipped: isIgnored || /\.Skip(f|Now)?\(/.test(body) }] : [];
  });
}

const RUST_INERT = inert(SLASHES, 'r#"[^]*?(?:"#|$)', CHAR, quoted('"'));
const JVM_INERT = inert(SLASHES, TRIPLE, CHAR, DOUBLE);
const MARKS_TEST =
  /#\[(\w{1,30}::)?(rs)?test(_case)?\b|@([\w.]{1,40}\.)?(Parameterized|Repeated)?Test(Factory)?\b|[[,] ?(Fact|Theory|Test|TestCase|(Data)?TestMethod)[\](,]/;
const MARKS_SKIP =
  /#\[ignore\b|[@[,] ?([\w.]{1,40}\.)?(Disabled|Ignore|Explicit)|\bSkip ?=|\benabled ?= ?false/;
const SKIPS_ITSELF = /\bAssert\.(Ignore|Inconclusive|Skip)\b|\bassumeTrue\(false|\bAssumptions\.abort\b/;

/** For the languages that mark a test by an attribute or annotation before it. */
function markedTests(text: string, kinds: RegExp): Test[] {
  const tests: Test[] = [];
  // For each open brace, whether what it belongs to is skipped.
  const open: boolean[] = [];
  // Braces within the round brackets of a mark open no body.
  let [head, round] = ["", 0];
  for (const [piece] of masked(text, kinds).matchAll(/[(){};]|=>|[^(){};=]+|=/g)) {
    round = Math.max(0, round + Number(piece === "(") - Number(piece === ")"));
    if (round > 0 || !/^([{};]|=>)$/.test(piece)) {
      head += piece;
      continue;
    }
    const isSkipped = (open.at(-1) ?? false) || MARKS_SKIP.test(head);
    const name = MARKS_TEST.test(head) &&
      (/\bfun `([^`]{1,500})`/.exec(head) ?? /\b(?:fn|fun|void|Task) (\w+)/.exec(head) ??
        /\s(\w+)\(/.exec(head))
        ?.[1];
    if (name) tests.push({ name, isSkipped });
    else if (tests.length > 0 && SKIPS_ITSELF.test(head)) tests.at(-1)!.isSkipped = true;
    if (piece === "{") open.push(isSkipped);
    if (piece === "}") open.pop();
    head = "";
  }
  return tests;
}

function testsIn(path: string, text: string | null): Test[] {
  if (text === null) return [];
  if (/\.[cm]?[jt]sx?$/.test(path)) return scriptTests(text);
  if (path.endsWith(".py")) return pythonTests(text);
  if (path.endsWith("_test.go")) return goTests(text);
  if (path.endsWith(".rs")) return markedTests(text, RUST_INERT);
  return /\.(java|kt|cs)$/.test(path) ? markedTests(text, JVM_INERT) : [];
}

type Found = Test & { path: string };

/** Pairs off the tests that are alike, and gives what is left of each side. */
function unpaired([old, now]: [Found[], Found[]], keyOf: (test: Found) => string): [Found[], Found[]] {
  const waiting = Map.groupBy(now, keyOf);
  return [old.filter((test) => !waiting.get(keyOf(test))?.pop()), [...waiting.values()].flat()];
}

/**
 * Tests that the old versions of these files had and no new version has, and tests that are newly skipped,
 * expected to fail, or shut out by an `only`. Each as "path: name".
 */
export function lostTests(
  files: { path: string; before: string | null; after: string | null }[],
): { removed: string[]; skipped: string[] } {
  const all = (side: "before" | "after") =>
    files.flatMap((file) => testsIn(file.path, file[side]).map((test) => ({ ...test, path: file.path })));
  // Names repeat, so a test is looked for in its own file before it is taken to have moved.
  const changed = unpaired([all("before"), all("after")], (it) => `${it.isSkipped} ${it.path}\0${it.name}`);
  const [old, now] = unpaired(changed, ({ isSkipped, name }) => `${isSkipped} ${name}`);
  const [removed] = unpaired([old, now], ({ name }) => name);
  const skipped = now.filter(({ isSkipped }) => isSkipped);
  const named = (tests: Found[]) => tests.map(({ path, name }) => `${path}: ${name}`);
  return { removed: named(removed), skipped: named(skipped) };
}
