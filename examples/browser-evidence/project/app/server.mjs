// A sign-in form, and the page behind it.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const PASSWORDS = new Map([["ada", "example"]]);
const sessions = new Map();

const page = (body) => `<!doctype html><html lang="en"><title>Notes</title>${body}</html>`;
const form = (problem = "") =>
  page(`<h1>Sign in</h1><p role="alert">${problem}</p>
    <form method="post" action="/login">
      <label>Name <input name="name"></label>
      <label>Password <input name="password" type="password"></label>
      <button>Sign in</button>
    </form>`);

async function answer(request) {
  if (request.url !== "/login") {
    const name = sessions.get(/session=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1]);
    return name ? [200, {}, page(`<h1>Welcome, ${name}</h1>`)] : [303, { location: "/login" }];
  }
  if (request.method !== "POST") return [200, {}, form()];
  const { name, password = "" } = Object.fromEntries(new URLSearchParams(await text(request)));
  if (PASSWORDS.get(name) !== password) return [401, {}, form("Wrong name or password.")];
  const session = randomUUID();
  sessions.set(session, name);
  return [303, { location: "/", "set-cookie": `session=${session}; HttpOnly` }];
}

export const app = () =>
  createServer(async (request, response) => {
    const [status, headers, body] = await answer(request);
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body);
  });
