// Loaded before the built oah, in place of the network: it notes each request, and answers from a file.
globalThis.fetch = async (input, init) => {
  const world = Deno.env.get("WORLD");
  const request = new Request(input, init);
  const { method, url } = request;
  const seen = { method, url, headers: Object.fromEntries(request.headers), body: await request.text() };
  Deno.writeTextFileSync(`${world}/requests`, `${JSON.stringify(seen)}\n`, { append: true });
  const answer = JSON.parse(Deno.readTextFileSync(`${world}/answers.json`))[url];
  if (!answer) throw new TypeError("connection refused");
  if (!answer.hangs) return new Response(answer.body, { status: answer.status });
  // The timer stands for the open connection, which keeps the process alive.
  return await new Promise((_, reject) => {
    const timer = setTimeout(reject, 60_000);
    init.signal.addEventListener("abort", () => (clearTimeout(timer), reject(init.signal.reason)));
  });
};
