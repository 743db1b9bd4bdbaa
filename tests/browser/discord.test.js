// The webhook setting, against a stand-in for Discord on loopback.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { PHONE, setUp } from "./support/browser.js";
import { Server } from "./support/server.js";

const { seated } = setUp();

test("the GM sets a webhook, hears when it fails, and stops it", async (t) => {
  let status = 204;
  const discord = createServer(async (asked, answer) => {
    discord.emit("posted", await json(asked));
    answer.writeHead(status).end();
  });
  await once(discord.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${discord.address().port}`;
  const server = await new Server().start("--allow-webhook", origin);
  t.after(() => server.close().then(() => discord.close()));
  const gm = await seated(await server.table("Posted"), "Gwen", PHONE, server.url);

  for (const name of ["Menu", "Discord"]) await gm.tap(name);
  await gm.type("Webhook address", "not an address");
  await gm.tap("Save");
  await gm.here.locator(".problem").waitFor();
  await gm.look("discord");
  await gm.type("Webhook address", `${origin}/api/webhooks/1/secret`);
  await gm.submit("Save");
  const rolled = new Promise((resolve) => discord.on("posted", ({ content }) => content.includes("1d20") && resolve()));
  await gm.tap("d20");
  await rolled;

  status = 404;
  await gm.tap("d6");
  await gm.sees(/webhook|Discord/, gm.page.locator(".alerts"));
  await gm.tap("Dismiss");
  for (const name of ["Menu", "Discord"]) await gm.tap(name);
  await gm.submit("Stop posting");
  // The reply comes over HTTP, and may overtake the socket. A later roll cannot.
  await gm.tap("d4");
  await gm.hears("1d4");
  assert.equal(gm.received.findLast(({ room }) => room).room.webhook, null);
});
