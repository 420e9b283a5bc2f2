import { serve } from "../../mcp/server.ts";
import type { Handler } from "../result.ts";

export const mcp: Handler<{ tools?: string[] }> = async (terminal, flags) => {
  await serve(terminal, flags.tools);
  return {};
};
