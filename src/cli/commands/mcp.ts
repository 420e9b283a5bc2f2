import { serve } from "../../mcp/server.ts";
import type { Pipes } from "../../mcp/stdio.ts";
import type { Handler } from "../result.ts";
import { write } from "../write.ts";

export const mcp: Handler<{ tools?: string[] }> = async (terminal, flags) => {
  const pipes: Pipes = { read: (into) => Deno.stdin.read(into), write: (text) => write(Deno.stdout, text) };
  await serve(terminal, pipes, flags.tools);
  return {};
};
