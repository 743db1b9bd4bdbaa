// What the GM can do to a task of any system.

import { ask, dialog, menu } from "../kit/dialog.js";
import { h } from "../kit/dom.js";
import { number, optional, text } from "../kit/fields.js";
import { revealDialog, undoDialog } from "../table/entry.js";
import { complexTools } from "./complex.js";
import { dynamicTools } from "./dynamic.js";
import { copy } from "./open.js";

/** @import { TaskView } from "protocol" */
/** @import { Table } from "../net/table.js" */

/** @param {Table} table @param {TaskView} task */
export async function undoLatest(table, task) {
  const [line] = await table.lines({ before: task.latest + 1, limit: 1 });
  undoDialog(table, line);
}

/** @param {Table} table @param {number} task */
function rescore(table, task) {
  const adjust = number("Add to the total", null, { required: true, placeholder: "2 for a forgotten +2" });
  const reason = optional("What was forgotten (optional)");
  ask("Score the latest roll again", [h("p.quiet", "The dice stay as they fell."), adjust, reason], {
    "Score it again": () => table.send({ type: "rescore", task, adjust: adjust.read() ?? 0, reason: reason.read() }),
  });
}

/** @param {Table} table @param {TaskView} task */
export function taskMenu(table, task) {
  const { id, title, held } = task;
  const open = task.status === "open";
  const rename = () => {
    const name = text("Title", title, { required: true });
    ask("Rename the task", name, { Rename: () => table.send({ type: "rename_task", task: id, title: name.read() }) });
  };
  const abandon = () => {
    const reason = optional("Why (optional)");
    ask(`Abandon “${title}”?`, reason, {
      Abandon: () => table.send({ type: "abandon_task", task: id, reason: reason.read() }),
    });
  };
  const own = task.system === "complex" ? complexTools(table, task) : dynamicTools(table, task);
  dialog(
    title,
    open && menu(own),
    menu([
      task.status !== "abandoned" && ["Score the latest roll again", () => rescore(table, id)],
      open && [
        held ? "Let them go on" : "Hold while I narrate",
        () => table.send({ type: "hold_task", task: id, held: !held }),
      ],
      task.secrecy !== "open" && ["Reveal", () => revealDialog(table, id, `All that “${title}” has hidden so far.`)],
      ["Open a copy", () => copy(table, task)],
      task.status !== "abandoned" && ["Rename", rename],
      open && ["Abandon", abandon],
    ]),
  );
}
