// GitHub's `${{ }}` expressions. `undefined` is a value that only a real run would have.
import { SECRET, UNKNOWN } from "../base/shell.ts";
import { isTable, type Table, textOf } from "../base/tree.ts";

const TOKEN = /'(?:[^']|'')*'|[\w.*-]+|[=!<>]=|&&|\|\||\S/g;
const MAX_EXPRESSION = 2000;
/** Where a key of these is missing, GitHub has null too. */
const COMPLETE = /^(matrix|inputs)$/;

const isUnknown = (value: unknown) =>
  value === undefined || (typeof value === "string" && value.includes(UNKNOWN));
const lower = (value: unknown) => textOf(value).toLowerCase();

function lookUp(path: string, context: Table): unknown {
  const [first = "", ...keys] = path.split(".");
  if (first === "secrets") return SECRET;
  if (path.includes(".labels")) return [];
  const isComplete = COMPLETE.test(first) && isTable(context[first]);
  return [first, ...keys].reduce<unknown>(
    (at, key) => isTable(at) && Object.hasOwn(at, key) ? at[key] : isComplete ? null : undefined,
    context,
  );
}

function called(name: string, args: unknown[]): unknown {
  if (/^(success|always|failure|cancelled)$/.test(name)) return /^(success|always)$/.test(name);
  if (args.some(isUnknown)) return undefined;
  const [a, b] = args;
  if (name === "contains") {
    return Array.isArray(a) ? a.map(lower).includes(lower(b)) : lower(a).includes(lower(b));
  }
  if (name === "startswith") return lower(a).startsWith(lower(b));
  if (name === "endswith") return lower(a).endsWith(lower(b));
  if (name === "format") return textOf(a).replace(/\{(\d)\}/g, (_, at) => textOf(args[Number(at) + 1]));
  try {
    return name === "fromjson" ? JSON.parse(textOf(a)) : undefined;
  } catch {
    return undefined;
  }
}

export function evaluate(expression: string, context: Table): unknown {
  if (expression.length > MAX_EXPRESSION) return undefined;
  const tokens = expression.match(TOKEN) ?? [];
  let at = 0;
  const take = (token: string) => tokens[at] === token && ++at > 0;

  function single(): unknown {
    const token = tokens[at++] ?? "";
    if (token === "!") return ((value) => isUnknown(value) ? undefined : !value)(single());
    if (token === "(") return [either(), take(")")][0];
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (/^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)$/.test(token)) return JSON.parse(token);
    if (!take("(")) {
      let path = token;
      while (take("[")) path += `.${textOf([either(), take("]")][0])}`;
      return lookUp(path, context);
    }
    const args = [];
    while (at < tokens.length && !take(")")) args.push([either(), take(",")][0]);
    return called(token.toLowerCase(), args);
  }

  function compared(): unknown {
    const left = single();
    if (!/^([=!<>]=|[<>])$/.test(tokens[at] ?? "")) return left;
    const [operator, right] = [tokens[at++], single()];
    if (isUnknown(left) || isUnknown(right) || (operator !== "==" && operator !== "!=")) return undefined;
    return (lower(left) === lower(right) || (!left && !right)) === (operator === "==");
  }

  function both(): unknown {
    let value = compared();
    while (take("&&")) {
      const next = compared();
      value = isUnknown(value) ? (next || isUnknown(next) ? undefined : next) : value && next;
    }
    return value;
  }

  function either(): unknown {
    let value = both();
    while (take("||")) {
      const next = both();
      value = isUnknown(value) ? (next === true || undefined) : value || next;
    }
    return value;
  }

  const value = either();
  return at === tokens.length ? value : undefined;
}

/** A setting's value. One that is a single expression may be a list or a table. */
export function resolved(value: unknown, context: Table): unknown {
  if (typeof value !== "string") return value;
  const [first = "", ...parts] = value.split("${{");
  const pieces = parts.map((part) => {
    const end = part.indexOf("}}");
    return end < 0
      ? [undefined, ""] as const
      : [evaluate(part.slice(0, end), context), part.slice(end + 2)] as const;
  });
  if (pieces.length === 1 && !`${first}${pieces[0]![1]}`.trim()) {
    return pieces[0]![0] === undefined ? UNKNOWN : pieces[0]![0];
  }
  return first +
    pieces.map(([found, rest]) =>
      (found === undefined ? UNKNOWN : textOf(found).slice(0, MAX_EXPRESSION)) + rest
    ).join("");
}

/** Whether an `if` may hold. */
export function mayHold(condition: unknown, context: Table): boolean {
  if (typeof condition !== "string") return condition !== false;
  const value = condition.includes("${{") ? resolved(condition, context) : evaluate(condition, context);
  return isUnknown(value) || Boolean(value);
}
