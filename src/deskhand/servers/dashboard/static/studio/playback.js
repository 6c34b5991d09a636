// What is playing, or how it ended, and for a row file each row.
import { ask, badge, button, el, field, offer, progress, reconcile, toast } from "../dom.js";
import { count } from "../format.js";
import { request, runPage } from "../server.js";
import { valueFields, valuesIn } from "../views/values.js";

/** A halt's message names the file of its screen, which here is a click away. */
const withoutScreen = (text) => text?.replace(/ Screen: .*?\.png/, "");

function table(rows) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table.read", {}, line("th", Object.keys(rows[0])), rows.map((row) => line("td", Object.values(row))));
}

export function playbackPanel(routine) {
  const [head, said, rows] = [el("div.badges"), el("div.said"), el("ol.played", { ariaLabel: "Rows" })];
  const now = () => routine.state.playback;
  const open = el("a.button", {}, "Open the run");
  const answer = (verdict, label) => [button("", null, label, () => routine.tell("answer", { row: now().question.row, verdict })), () => now().question];
  const mend = (name) => routine.tell("mend", { name });
  const controls = [
    answer("done", "It went through"), answer("again", "Run it again"), answer("leave", "Leave it"),
    [button(".primary", "pencil", "Mend", () => mend(now().run)), () => !now().going && now().halted],
    [open, () => now().run && !now().file],
    [button("", null, "Dismiss", () => routine.tell("discard")), () => !now().going],
    [button(".danger", "stop", "Stop", () => routine.tell("stop")), () => now().going],
  ];
  const element = el("section.ask.playback", { hidden: true, ariaLabel: "Playing" }, head, said, rows, el("div.actions", {}, controls.map(([control]) => control)));

  function fillRow(item, row) {
    const values = row.run ? el("a", { href: runPage(row.run) }, row.values) : row.values;
    item.replaceChildren(el("small", {}, String(row.row)), badge(row.status), el("div", {}, values, row.said && el("p", {}, withoutScreen(row.said))));
    if (row.status === "drift") item.lastChild.append(button(".quiet", "pencil", "Mend", () => mend(row.run), `Mend the halt of row ${row.row}`));
  }

  let drawn;
  routine.watch(({ playback, mend: isMending }) => {
    element.hidden = !playback || Boolean(isMending);
    if (!playback) delete element.dataset.status;
    if (!playback || playback === drawn) return;
    // Each question's buttons are guarded anew, though they stay where they are.
    if (playback.question?.row !== drawn?.question?.row) controls[0][0].hidden = true;
    const { result, file, total, counts, question, notices } = (drawn = playback);
    const [status, parts] = [question ? "waiting" : (result?.status ?? "running"), Object.entries(counts)];
    const isNew = element.dataset.status !== status;
    const done = parts.reduce((sum, [, number]) => sum + number, 0);
    element.dataset.status = status;
    head.replaceChildren(badge(status), el("small", {}, total ? `${file}: ${done.toLocaleString("en")} of ${count(total, "row")}` : file));
    said.replaceChildren(...[
      total > 0 && progress(parts, total),
      ...[...notices, result?.answer, withoutScreen(result?.error), ...(result?.warnings ?? []), result?.results_file && `Results: ${result.results_file}`].map((text) => text && el("p", {}, text)),
      ...(result?.tables ?? []).map(table),
      question && el("h3", {}, `Row ${question.row}: ${question.values}`),
      question && el("p", {}, `${question.said} Look at the application. `, el("a", { href: runPage(question.run) }, "Open its run")),
    ].filter(Boolean));
    const wasAtEnd = rows.scrollHeight - rows.scrollTop - rows.clientHeight < 8;
    reconcile(rows, playback.rows.map((row) => ({ ...row, id: `${row.row}` })), () => el("li"), fillRow);
    if (wasAtEnd) rows.scrollTop = rows.scrollHeight;
    open.href = runPage(playback.run);
    offer(controls);
    if (isNew) element.scrollIntoView({ block: "nearest" });
  });
  return element;
}

export async function playRows(routine, values) {
  const { row_files: files } = await request("/api/studio").catch((error) => toast(error.message) ?? {});
  if (!files) return;
  const { params } = routine.state.values;
  const choice = el("select", {}, files.map((name) => new Option(name, name)));
  const upload = el("input", { type: "file", accept: ".csv,.tsv,.xlsx,.xls,.ods", required: !files.length });
  const fixed = el("div.fields", {}, valueFields(params, {}, true));
  const secrets = el("div.fields", {}, values.secretFields());
  const [keepGoing, again] = [0, 1].map(() => el("input", { type: "checkbox" }));

  async function play() {
    const [file] = upload.files;
    const given = Object.fromEntries(Object.entries(valuesIn(fixed)).filter(([, value]) => value));
    const secret = params.find(({ name, secret }) => secret && !given[name]);
    if (file && secret) throw new Error(`An upload is stored, so it must hold no secret. Give ${secret.name} here, or put the file in the routines folder yourself.`);
    const rows = file ? (await request(`/api/rows?name=${encodeURIComponent(file.name)}`, file)).file : choice.value;
    await routine.edit("play", { rows, values: given, secrets: valuesIn(secrets), keep_going: keepGoing.checked, again: again.checked });
  }

  ask(
    "Play rows", "Play", play,
    el("p.hint", {}, "The routine is played once for each row. Started again, it skips the rows that are finished."),
    params.length > 0 && el("p.hint", {}, "The columns are its parameters: ", el("code", {}, params.map(({ name }) => name).join(", "))),
    files.length > 0 && field("A file in the routines folder", choice),
    field(files.length ? "Or upload one" : "Upload a row file", upload),
    secrets,
    params.length > 0 && el("details", {}, el("summary", {}, "Values that are the same for every row"), fixed),
    el("label.tick", {}, keepGoing, "Go on after a row that halts half-way"),
    el("label.tick", {}, again, "Enter the finished rows again too"),
  );
}
