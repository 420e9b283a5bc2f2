// Agents start some commands for every tool call. Those get by without the parser and the help texts.
// The build gives each module that is loaded here a bundle of its own.
async function quickly(args: string[]): Promise<number | null> {
  const line = args.join(" ");
  if ((line === "hook" || line === "hook worker") && !Deno.stdin.isTerminal()) {
    return (await import("./cli/hook.ts")).runHook(args.length > 1);
  }
  if (args[0] === "read") return (await import("./cli/quick_read.ts")).quickly(args);
  if (args[0] === "edit") return (await import("./cli/quick_edit.ts")).quickly(args);
  const isStatus = args[0] === "status" || (args[0] === "gates" && args[1] === "status");
  return isStatus ? (await import("./cli/quick_status.ts")).quickly(args) : null;
}

Deno.exit(await quickly(Deno.args) ?? await (await import("./cli/app.ts")).runCli(Deno.args));
