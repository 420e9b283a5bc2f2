// Agents start some commands for every tool call. Those get by without the parser and the help texts.
async function main(args: string[]): Promise<number> {
  const line = args.join(" ");
  if ((line === "hook" || line === "hook worker") && !Deno.stdin.isTerminal()) {
    return (await import("./cli/hook.ts")).runHook(args.length > 1);
  }
  const isEditing = args[0] === "read" || args[0] === "edit";
  const code = isEditing ? await (await import("./cli/commands/editing.ts")).quickly(args) : null;
  return code ?? (await import("./cli/app.ts")).runCli(args);
}

Deno.exit(await main(Deno.args));
