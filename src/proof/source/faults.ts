// The small faults that can be put into a parsed text.
import type { SyntaxNode, Tree } from "@lezer/common";
import { lineFinder } from "../../impact/languages/facts.ts";
import { textOf } from "../../impact/languages/syntax.ts";
import { childrenOf, isComment, isInlineTest, type Language } from "./grammars.ts";

export interface Fault {
  from: number;
  to: number;
  put: string;
  line: number;
  what: string;
  /** The lower, the surer that it compiles and that a real test of the line notices it. */
  rank: number;
}

type Edit = Omit<Fault, "line">;

const FUNCTION =
  /^(Function(Declaration|Expression|Definition|Decl|Literal|Item)|(Method|Constructor)Decl(aration)?|ArrowFunction|(Lambda|Closure)Expression)$/;
const PARAMETERS = /^(ParamList|(Formal|Inferred)?Parameters)$/;
const CALL = /^(Call(Expression|Expr)|MethodInvocation|MacroInvocation|(New|ObjectCreation)Expression)$/;
const ASSIGNMENT = /^(Assignment(Expression)?|(Assign|Update)Statement)$/;
const BINARY = /^BinaryExp(ression)?$/;
const STRING = /^(String(Literal)?|TemplateString|FormatString)$/;
/** The head of a counting loop is left alone since its faults mostly hang. */
const NO_BEHAVIOUR =
  /Comment$|^Import|^Use|Decorator|Annotation|^(Inner)?Attribute$|^Type(?!Assert|Cast)|Type$|^(Ambient|Interface)Declaration$|^For(Spec|Clause)$|^Assert|^ParenthesizedTokens$/;
const IMPORTS = /^(await )?(require|import|__import__|(importlib\.)?import_module)\b/;
const LOGS =
  /^(\w+(\.|::))*(console|_?s?log(ger|ging)?|klog|glog|tracing|warnings)(\(\))?(\.|::)|^(debug|trace|log)\(|^(trace|debug|info|warn|error|dbg)!/i;
const WIRING = /^(module\.)?exports\b|^Object\.\w+\((module\.)?exports\b|^__\w+__\b|^super\s*\(/;
/** Before any function is called, a fault in one of these could break the mere loading of the module. */
const STEERS = /^(If|While|For|Try|With|Switch|Match|Conditional|Ternary|Member|Index)/;

const SWAPS = new Map(
  "===,!== !==,=== ==,!= !=,== <,>= >,<= <=,> >=,< &&,|| ||,&& and,or or,and +,- -,+ *,/ /,* %,* +=,-= -=,+="
    .split(" ").map((pair) => pair.split(",") as [string, string]),
);

const startOf = (node: SyntaxNode, text: string) => text.slice(node.from, Math.min(node.to, node.from + 100));
const partsOf = (node: SyntaxNode) => childrenOf(node).filter((each) => !isComment(each));
const edit = ({ from, to }: SyntaxNode, put: string, what: string, rank: number): Edit => (
  { from, to, put, what, rank }
);

function isInert(node: SyntaxNode, text: string): boolean {
  if (NO_BEHAVIOUR.test(node.name) || isInlineTest(node, text)) return true;
  const start = startOf(node, text);
  if (CALL.test(node.name)) return IMPORTS.test(start) || LOGS.test(start);
  if (node.name === "ExportDeclaration") return node.getChild("from") !== null;
  // Docstrings and directives.
  if (node.name === "ExpressionStatement") return STRING.test(node.firstChild?.name ?? "");
  return /^(__\w+__\s*[+:=]|exports\.__esModule|(async )?def test_|if (\w+\.)?TYPE_CHECKING)/.test(start) &&
    /Statement$|Definition$/.test(node.name);
}

/** Whether a function runs as soon as the code around it does. */
function runsAtOnce(node: SyntaxNode, text: string): boolean {
  let call = node.parent;
  while (call && /^(ParenthesizedExpression|ArgList|MemberExpression)$/.test(call.name)) call = call.parent;
  if (!call || !CALL.test(call.name)) return startOf(node, text).startsWith("func init(");
  const callee = textOf(call.firstChild!, text);
  return /^(\(|func(tion)?\b)/.test(callee) || /\.(forEach|map|flatMap|filter|reduce|from)$/.test(callee);
}

function conditionsOf(node: SyntaxNode): SyntaxNode[] {
  if (!/^(If(Statement|Expression)|(Conditional|Ternary)Expression)$/.test(node.name)) return [];
  const parts = partsOf(node);
  if (node.name.startsWith("If") && parts[1]?.name !== "ParenthesizedExpression") {
    return parts.filter((part, at) =>
      part.name !== "else" && /^(Block|Body)$/.test(parts[at + 1]?.name ?? "")
    );
  }
  const keyed = parts.filter((_, at) => /^(el)?if$/.test(parts[at - 1]?.name ?? ""));
  return keyed.length > 0 ? keyed : parts.slice(0, 1);
}

/** Swapping its operator negates it already. */
function isEquality(node: SyntaxNode, text: string): boolean {
  const second = partsOf(node)[1];
  if (node.name === "ParenthesizedExpression") return second !== undefined && isEquality(second, text);
  return BINARY.test(node.name) && second !== undefined && /^[=!]==?$/.test(textOf(second, text));
}

function negations(node: SyntaxNode, text: string, language: Language): Edit[] {
  const isNegatable = (each: SyntaxNode) => !/^let\b/.test(startOf(each, text)) && !isEquality(each, text);
  return conditionsOf(node).filter(isNegatable).map((condition) => {
    const old = textOf(condition, text);
    const not = language === "py" ? "not " : "!";
    const put = condition.name === "ParenthesizedExpression" ? `(${not}${old})` : `${not}(${old})`;
    return edit(condition, put, "condition negated", 0);
  });
}

function swaps(node: SyntaxNode, text: string): Edit[] {
  if (!BINARY.test(node.name) && !ASSIGNMENT.test(node.name)) return [];
  const parts = partsOf(node);
  const old = parts[1] ? startOf(parts[1], text) : "";
  const put = SWAPS.get(old);
  // Texts cannot be subtracted.
  if (!put || (old[0] === "+" || old === "%") && /["'`]/.test(startOf(node, text))) return [];
  return [edit(parts[1]!, put, `${old} became ${put}`, /^[=!<>]/.test(old) ? 1 : 2)];
}

function literals(node: SyntaxNode, text: string): Edit[] {
  if (!/^(Bool|Number|Integer|Float)/.test(node.name) && !STRING.test(node.name)) return [];
  const old = textOf(node, text);
  const became = (put: string, rank: number) => [edit(node, put, `${old} became ${put}`, rank)];
  if (/^(true|false)$/.test(old)) return became(old === "true" ? "false" : "true", 2);
  if (/^(True|False)$/.test(old)) return became(old === "True" ? "False" : "True", 2);
  if (/^(0|[1-9]\d{0,8})(\.\d+)?$/.test(old)) return became(old.replace(/\d+/, (n) => `${+n + 1}`), 3);
  const opening = /^[a-z]{0,2}("""|'''|["'`])/i.exec(old)?.[0];
  if (!opening || /^\s*:/.test(text.slice(node.to, node.to + 3))) return [];
  return [edit(node, `${opening}XX${old.slice(opening.length)}`, "string changed", 4)];
}

function deletions(node: SyntaxNode, text: string, language: Language): Edit[] {
  let inner = /^Expr(ession)?Statement$/.test(node.name) ? node.firstChild : null;
  if (/^(Assignment|(Assign|Update)Statement)$/.test(node.name)) inner = node;
  if (inner?.name === "AwaitExpression") inner = inner.lastChild;
  if (inner?.name === "TryExpression") inner = inner.firstChild;
  if (!inner || !(CALL.test(inner.name) || ASSIGNMENT.test(inner.name)) || isInert(inner, text)) return [];
  const old = textOf(node, text);
  if (WIRING.test(old) || /\b(require|import)\(/.test(old)) return [];
  // Without its semicolon, it is the value of a block.
  if (language === "rs" && !old.endsWith(";")) return [];
  const put = language === "py" ? "pass" : language === "go" || language === "rs" ? "" : ";";
  return [edit(node, put, "statement deleted", 2)];
}

/** Another value of the same type, where one is known. */
function otherValue(old: string, type: string, language: Language): string | undefined {
  if (/^(true|false|null|undefined|None|nil)$/i.test(old)) return;
  if (language === "py") return "None";
  if (language === "js") return "undefined";
  if (language === "ts") return "undefined as never";
  if (/^bool(ean)?$/.test(type)) return `!(${old})`;
  if (/^(u?int\d*|long|[iu](\d+|size)|float\d*|double)$/.test(type)) return `(${old}) + 1`;
  if (language === "java") return /^[A-Z]/.test(type) ? "null" : undefined;
  if (language === "rs") {
    return /^(String|&str|f\d\d|(Option|Vec)<.*)$/.test(type) ? "Default::default()" : undefined;
  }
  if (type === "string") return `${old} + "XX"`;
  return /^(error$|\*|\[\]|map\[)/.test(type) ? "nil" : undefined;
}

function results(node: SyntaxNode, owner: SyntaxNode, text: string, language: Language): Edit[] {
  let value: SyntaxNode | undefined;
  if (/^Return(Statement|Expression)$/.test(node.name)) {
    value = partsOf(node).slice(1).findLast(({ name }) => name !== ";");
  } else if (node === owner && node.name === "ArrowFunction" && node.lastChild!.name !== "Block") {
    value = node.lastChild!;
  } else if (node === owner && node.name === "FunctionItem") {
    const last = partsOf(node.lastChild!).at(-2);
    if (last?.name === "ExpressionStatement" && text[last.to - 1] !== ";") value = last;
  }
  if (!value || isInert(value, text)) return [];
  const typeNode = language === "java"
    ? owner.getChild("Definition")?.prevSibling
    : owner.lastChild!.prevSibling;
  const written = typeNode ? textOf(typeNode, text) : "";
  // Of several results in Go, the last is replaced.
  const type = language === "go" ? written.replace(/\)$/, "").split(/[ (]/).at(-1)! : written;
  const put = otherValue(textOf(value, text), type, language);
  return put ? [edit(value, put, "result replaced", 1)] : [];
}

/** The faults of the `changed` lines, and of all lines of a function whose header is among them. */
export function faultsOf(tree: Tree, text: string, language: Language, changed: Set<number>): Fault[] {
  const lineAt = lineFinder(text);
  const touches = (from: number, to: number) => {
    for (let line = lineAt(from), last = lineAt(to); line <= last; line++) if (changed.has(line)) return true;
    return false;
  };
  const faults: Fault[] = [];
  // `owner` is null in code that runs on loading, of which only plain values are changed.
  const open = [{ node: tree.topNode, owner: null as SyntaxNode | null, isNew: false, isPlain: true }];
  while (open.length > 0) {
    let { node, owner, isNew, isPlain } = open.pop()!;
    if ((!isNew && !touches(node.from, node.to)) || node.type.isError || isInert(node, text)) continue;
    const children = childrenOf(node);
    const isMethod = node.name === "Property" && node.getChild("ParamList") !== null;
    if ((isMethod || FUNCTION.test(node.name)) && (owner || !runsAtOnce(node, text))) {
      const header = children.find(({ name }) => PARAMETERS.test(name)) ?? node;
      isNew ||= touches(header.from, node.lastChild!.from);
      owner = node;
    }
    isPlain &&= !CALL.test(node.name) && !STEERS.test(node.name);
    const edits = owner
      ? [
        ...negations(node, text, language),
        ...results(node, owner, text, language),
        ...swaps(node, text),
        ...deletions(node, text, language),
      ]
      : [];
    for (const each of [...edits, ...(owner || isPlain ? literals(node, text) : [])]) {
      const line = lineAt(each.from);
      if (isNew || changed.has(line)) faults.push({ ...each, line });
    }
    for (const child of children) open.push({ node: child, owner, isNew, isPlain });
  }
  return faults;
}
