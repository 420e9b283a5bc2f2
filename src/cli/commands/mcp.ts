import { serve } from "../../mcp/server.ts";
import type { Pipes } from "../../mcp/stdio.ts";
import type { Handler } from "../terminal/result.ts";
import { write } from "../terminal/write.ts";

export const mcp: Handler<{ tools?: string[] }> = async (terminal, flags) => {
  const pipes: Pipes = { read: (into) => Deno.stdin.read(into), write: (text) => write(Deno.stdout, text) };
  await serve(terminal, pipes, flags.tools);
  return {};
};
