// Command-line flags as plain data, so that a mode can declare its own without knowing the parser.

export interface Flag<Value = unknown> {
  brief: string;
  kind?: string;
  /** What giving it would do, if only the user may do that. A hook asks them when an agent gives it. */
  usersOnly?: string;
  /** Only carries the type. */
  value?: Value;
}

export type ValuesOf<Flags> = {
  [Name in keyof Flags]: Flags[Name] extends Flag<infer Value> ? Value : never;
};

/** stricli's list of flags leaves out their values' names, so each goes into its help line. */
export function flag<Value>(
  parameter: { brief: string; placeholder?: string } & Record<string, unknown>,
): Flag<Value> {
  const { brief, placeholder, variadic } = parameter;
  return { ...parameter, brief: placeholder ? `<${placeholder}>${variadic ? "..." : ""} ${brief}` : brief };
}

function parseAmount(input: string): number {
  if (!(Number(input) > 0 && Number.isFinite(Number(input)))) throw new Error("expected a number above 0");
  return Number(input);
}

function parseWhole(input: string): number {
  if (!Number.isInteger(parseAmount(input))) throw new Error("expected a whole number");
  return Number(input);
}

export const toggle = (brief: string) =>
  flag<boolean | undefined>({ kind: "boolean", optional: true, withNegated: false, brief });

export const text = (placeholder: string, brief: string) =>
  flag<string | undefined>({ kind: "parsed", parse: String, optional: true, placeholder, brief });

export const amount = (placeholder: string, brief: string) =>
  flag<number | undefined>({ kind: "parsed", parse: parseAmount, optional: true, placeholder, brief });

export const whole = (placeholder: string, brief: string) =>
  flag<number | undefined>({ kind: "parsed", parse: parseWhole, optional: true, placeholder, brief });

export const many = (placeholder: string, brief: string) =>
  flag<string[] | undefined>({
    kind: "parsed",
    parse: String,
    optional: true,
    variadic: true,
    placeholder,
    brief,
  });

export const oneOf = <const Value extends string>(values: Value[], brief: string) =>
  flag<Value | undefined>({ kind: "enum", values, optional: true, brief });

export const usersOnly = <Value>(what: string, flag: Flag<Value>): Flag<Value> => ({
  ...flag,
  usersOnly: what,
});

export const changesBudget = <Value>(flag: Flag<Value>): Flag<Value> =>
  usersOnly("change a task's budget", flag);
