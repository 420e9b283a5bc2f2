// stricli takes `--flag=value` for a positional argument if the value is empty or holds a line break.
// Such a value passes through it as a mark, made with the one character that no argument can hold.
const UNSEEN = /^(--[a-z][\w.-]+=|-[a-z]=)(|.*[\n\r\u2028\u2029][^]*)$/i;

export function withMarkedValues(given: string[]): { args: string[]; restored<T>(parsed: T): T } {
  const values: string[] = [];
  const args = given.map((arg) =>
    arg.replace(UNSEEN, (_, flag, value) => `${flag}\0${values.push(value) - 1}\0`)
  );
  const restored = (parsed: unknown): unknown => {
    if (typeof parsed === "string") return parsed.replace(/\0(\d+)\0/g, (_, index) => values[index]!);
    if (Array.isArray(parsed)) return parsed.map(restored);
    if (typeof parsed !== "object" || parsed === null) return parsed;
    return Object.fromEntries(Object.entries(parsed).map(([name, value]) => [name, restored(value)]));
  };
  return { args, restored: restored as <T>(parsed: T) => T };
}
