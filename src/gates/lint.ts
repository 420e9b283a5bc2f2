import type { Gate } from "./ledger.ts";

function weakness({ check }: Gate): string | null {
  if (!check) return null;
  const { command, expect } = check;
  if (/^(true|:|exit 0|(echo|printf)\b[^|;&`$]*)$/.test(command)) return "its check cannot fail";
  if (expect === null && /((\|\||;)\s*(true|:|exit 0)|\|\|\s*echo\b[^|;&]*)$/.test(command)) {
    return "it discards the exit status and has no EXPECT";
  }
  if (expect === null && /[^|]\|\s*(tee|cat|head|tail|sort)\b[^|;&]*$/.test(command)) {
    return "a pipeline exits with its last command's status, and there is no EXPECT";
  }
  return /(^|[\s="'])(\/(home|Users|root)\/|[A-Za-z]:\\)/.test(command)
    ? "it names a path of one machine"
    : null;
}

/** Gates that parse, but prove less than they seem to. */
export function weakGates(gates: Gate[]): string[] {
  return gates.flatMap((gate) => {
    const why = weakness(gate);
    return why ? `${gate.ref}: ${why}` : [];
  });
}
