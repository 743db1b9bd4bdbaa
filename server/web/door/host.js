// The host's page: make a table, recover a seat, back up or delete a table.

import { button, download, messageOf } from "../kit/controls.js";
import { ask, dialog, form, menu } from "../kit/dialog.js";
import { fill, h } from "../kit/dom.js";
import { select, text } from "../kit/fields.js";
import { ROLES, calendar } from "../kit/words.js";
import { api, request } from "../net/api.js";
import { forgetSeat, keep, recall, savedSeats } from "../net/saved.js";
import { linkBox } from "./link.js";
import { aside, door, sitDown } from "./start.js";

/** @import { Created, Doorway, Grant, Listed } from "protocol" */

/** @param {string} bearer @param {Listed} listed */
async function recover(bearer, { table, name }) {
  /** @type {Doorway} */
  const { seats } = await api(`tables/${table}`, { bearer });
  const seat = select(
    "Seat",
    seats.map((each) => [each.id, `${each.name} (${ROLES[each.role]})`]),
  );
  ask(`Recover a seat at ${name}`, [seat, h("p.quiet", "The seat gets a new link. Its old links stop working.")], {
    "Make a new link": async () => {
      /** @type {Grant} */
      const { token } = await api(`tables/${table}/seats/${seat.read()}/reissue`, { method: "POST", bearer });
      dialog(
        "The seat’s new link",
        await linkBox(`seat=${token}`),
        button("Sit down here", () => sitDown({ token })),
      );
    },
  });
}

/** @param {string} bearer @param {Listed} listed @param {() => void} gone */
function remove(bearer, { table, name }, gone) {
  const typed = text("Type the table’s name to confirm", "", { required: true });
  const plain = (/** @type {string} */ words) => words.toLowerCase().replace(/[\s\p{P}]/gu, "");
  ask(`Delete ${name}?`, [h("p", "Its whole log is deleted, for everyone. This cannot be undone."), typed], {
    "Delete for good": async () => {
      if (plain(typed.read()) !== plain(name)) throw new Error(`This table is called “${name}”.`);
      await request(`tables/${table}`, { method: "DELETE", bearer });
      for (const { token } of savedSeats(table)) forgetSeat(token);
      gone();
    },
  });
}

/** @param {string} bearer @param {Listed} listed */
function hosted(bearer, listed) {
  const { table, name, entries, last_entry_at } = listed;
  const seat = savedSeats(table).at(0);
  const backUp = async () =>
    download(`rollbook-${table}.backup`, await (await request("backup", { bearer, query: { table } })).blob());
  const manage = () =>
    dialog(
      name,
      menu([
        seat && ["Go to the table", () => sitDown(seat)],
        ["Recover a seat", () => recover(bearer, listed)],
        ["Download a backup", backUp],
        ["Delete the table", () => remove(bearer, listed, () => item.remove())],
      ]),
    );
  const about = h("span.quiet", `Up to entry ${entries.toLocaleString()} · ${calendar.format(last_entry_at)}`);
  const item = h("li", button([h("b", name), about], manage, { class: "tile" }));
  return item;
}

/** @returns {Promise<HTMLElement>} */
export async function hostScreen() {
  /** @type {string} */
  const bearer = recall("host key") ?? "";
  /** @type {Listed[]} */
  let tables;
  try {
    tables = await api("tables", { bearer });
  } catch (error) {
    const key = text("Host key", "", { type: "password", required: true });
    const retry = async () => {
      await request("tables", { bearer: key.read() });
      keep("host key", key.read());
      fill(/** @type {HTMLElement} */ (screen.parentElement), await hostScreen());
    };
    const screen = door("Host", bearer && h("p.problem", messageOf(error)), form(key, { "Use this key": retry }));
    return screen;
  }

  const name = text("The table’s name", "", {
    required: true,
    autofocus: true,
    placeholder: "Such as Thursday Nights",
  });
  const gm = text("Your name, as the GM", "", { required: true, maxlength: 60, autocomplete: "nickname" });
  const create = async () => {
    /** @type {Created} */
    const { token } = await api("tables", { bearer, json: { name: name.read(), gm: gm.read() } });
    sitDown({ token }, "&invite");
  };
  const forget = () => {
    keep("host key", null);
    location.hash = "";
  };
  tables.sort((a, b) => b.last_entry_at - a.last_entry_at);
  return door(
    "Name your table",
    form([name, gm], { "Make the table": create }),
    tables.length > 0 &&
      aside(
        "Tables on this server",
        h(
          "ul.items",
          tables.map((each) => hosted(bearer, each)),
        ),
      ),
    button("Forget the host key on this browser", forget, { class: "plain small" }),
  );
}
