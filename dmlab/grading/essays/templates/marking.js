// The marking page. Essays arrive as HTML that dmlab has made inert; all other text is written as text.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const texts = JSON.parse($("texts").textContent);
const essays = data.essays;
const codes = new Set(essays.flatMap((essay) => essay.codes));
const store = new Store(data.file, data.page, () => showMark());
const numbers = new Intl.NumberFormat(document.documentElement.lang, { maximumFractionDigits: 2, useGrouping: false });
const MOST_COMMENTS = 9;

const undoable = [];
let at = 0; // the index of the essay in view
let lastItem = null; // the item that H halves
let lastEssay = null; // the essay whose mark R repeats

const essay = () => essays[at];
const question = () => data.questions[essay().question];
const rows = () => [...document.querySelectorAll(`fieldset[data-question="${essay().question}"] .item`)];
const rounded = (points) => Math.round(points * 100) / 100;
const itemsTotal = (earned) => Math.min(rounded(earned.reduce((sum, points) => sum + points, 0)), question().maximum);
const lines = (comment) => comment.split("\n").map((line) => line.trim()).filter(Boolean);
const fill = (name, values = {}) =>
  texts[name].replace(/\{(\w+)\}/g, (_, key) => (typeof values[key] === "number" ? numbers.format(values[key]) : values[key]));
const say = (name, values) => ($("message").textContent = name ? fill(name, values) : "");
const element = (tag, textContent, properties) => Object.assign(document.createElement(tag), { textContent }, properties);

// Marks

const fits = (mark, essay) => mark.writing === essay.writing && mark.rubric === data.questions[essay.question].digest;

// The marker's own mark, unless the gradebook has had it since, or a dispute has arisen that it does not settle.
function markOf(essay) {
  const own = store.mark(essay.codes);
  const isNews = own && fits(own, essay) && !essay.known.includes(own.id) && own.time > essay.time;
  if (isNews && (data.page !== "disputes" || essay.disputed.every((id) => own.replaces.includes(id)))) return own;
  if (data.page === "disputes") return { ...essay.gradebook, score: null, earned: [] };
  const keepsComment = own && !fits(own, essay) && essay.gradebook.score === null; // to spare typing it again
  return keepsComment ? { ...essay.gradebook, comment: own.comment } : essay.gradebook;
}

const adjustmentOf = ({ score, earned }) => (earned.length && score !== null ? rounded(score - itemsTotal(earned)) : 0);
const isMarked = (essay) => markOf(essay).score !== null;

// dmlab/grading/essays/marks.py describes the fields.
function change(values, typedIn) {
  const { score, earned, comment } = markOf(essay());
  const own = store.mark(essay().codes);
  if (!typedIn || undoable.at(-1)?.at !== at || undoable.at(-1).typedIn !== typedIn) {
    undoable.push({ at, typedIn, values: { score, earned, comment } });
  }
  store.put({
    score, earned, comment, ...values,
    id: crypto.getRandomValues(new Uint32Array(2)).join("-"),
    essays: essay().codes,
    by: "",
    time: Math.max(Date.now(), (own?.time ?? 0) + 1, essay().time + 1), // even if another computer's clock was ahead
    writing: essay().writing,
    rubric: question().digest,
    maximum: question().maximum,
    over: [essay().gradebook.score, essay().gradebook.comment],
    replaces: [...new Set([...essay().known, ...(own?.replaces ?? []), ...(own?.by ? [own.id] : [])])],
  });
  say(null);
  showMark(typedIn);
}

// An adjustment that was typed into the score stays when an item changes.
function giveItem(index, points, typedIn) {
  const mark = markOf(essay());
  const adjustment = adjustmentOf(mark);
  const earned = question().items.map((_, i) => (i === index ? points : (mark.earned[i] ?? 0)));
  const score = Math.min(Math.max(rounded(itemsTotal(earned) + adjustment), 0), question().maximum);
  lastItem = index;
  // Taking back the only tick must not leave a 0 that nobody chose.
  change(earned.some(Boolean) || typedIn ? { earned, score } : { earned: [], score: null }, typedIn);
}

const toggle = (index) => giveItem(index, markOf(essay()).earned[index] ? 0 : question().items[index]);
const take = ({ score, earned, comment }) => change({ score, earned, comment });

// Calls `give` with the field's number, or with null if it is empty. Any other text leaves the essay unmarked.
function readNumber(field, maximum, give) {
  const text = field.value.trim().replace(",", ".");
  const isValid = /^\d*\.?\d*$/.test(text) && Number(text) <= rounded(maximum);
  if (isValid) return give(text ? Math.min(rounded(Number(text)), maximum) : null);
  change({ score: null }, field);
  field.setAttribute("aria-invalid", "true");
  say("badNumber", { maximum });
}

// Showing

function go(index, movesFocus = true) {
  if (index < 0 || index >= essays.length) return;
  if (index !== at && isMarked(essay())) lastEssay = essay();
  [at, lastItem] = [index, null];
  for (const part of document.querySelectorAll("[data-question]")) part.hidden = Number(part.dataset.question) !== essay().question;
  $("position").textContent = position(at);
  $("answer").innerHTML = essay().answer;
  $("elsewhere").innerHTML = essay().elsewhere;
  $("nothing-written").hidden = Boolean(essay().answer);
  $("other-cells").hidden = !essay().elsewhere;
  $("list").selectedIndex = at;
  $("maximum").textContent = numbers.format(question().maximum);
  say(null);
  showMark();
  $("essay").scrollTop = 0;
  if (movesFocus) {
    $("essay").blur(); // so that a screen reader announces the new essay
    $("essay").focus({ preventScroll: true });
    if ($("essay").getBoundingClientRect().top < 0) $("essay").scrollIntoView();
  }
}

function position(index) {
  const { label, name } = essays[index];
  return fill("position", { number: index + 1, count: essays.length, label: name ? `${label} · ${name}` : label });
}

// The field that is being typed in is left as it is.
function showMark(typedIn) {
  const mark = markOf(essay());
  const write = (field, text) => {
    field.removeAttribute("aria-invalid");
    if (field !== typedIn && field.value !== text) field.value = text;
  };
  rows().forEach((row, index) => {
    const [box, field] = row.querySelectorAll("input");
    const points = mark.earned[index];
    box.checked = points > 0;
    box.indeterminate = points > 0 && rounded(points) < rounded(question().items[index]);
    row.classList.toggle("earned", box.checked);
    row.querySelector(".worth").textContent = numbers.format(question().items[index]);
    write(field, points === undefined ? "" : numbers.format(points));
  });
  write($("score"), mark.score === null ? "" : numbers.format(mark.score));
  write($("comment"), mark.comment);
  const adjustment = adjustmentOf(mark);
  const state = mark.score === null ? "unmarked" : adjustment ? "adjusted" : "marked";
  const stateText = fill(state, { score: mark.score, adjustment: (adjustment > 0 ? "+" : "") + numbers.format(adjustment) });
  if ($("state").textContent !== stateText) $("state").textContent = stateText;
  $("state").classList.toggle("marked", mark.score !== null);
  $("half").disabled = lastItem === null;
  $("repeat").disabled = lastEssay?.question !== essay().question;
  $("undo").disabled = !undoable.length;
  $("no-storage").hidden = store.works;
  const marks = essays.map(markOf);
  showNotes(mark);
  showComments(marks, typedIn === $("comment"));
  showProgress(marks);
}

function showNotes(mark) {
  const own = store.mark(essay().codes);
  const { notes, offers, gradebook } = essay();
  const isOutdated = own && own.score !== null && !fits(own, essay()) && mark.score === null;
  const parts = [[...notes, ...(isOutdated ? [fill("changed", own)] : [])].join(" ")].filter(Boolean).map((text) => element("p", text));
  const differs = gradebook.score !== null && (gradebook.score !== mark.score || notes.length);
  for (const offer of [...(differs ? [{ ...gradebook, by: texts.gradebook }] : []), ...offers]) {
    const title = `${offer.by} · ${numbers.format(offer.score)} / ${numbers.format(question().maximum)}`;
    const items = offer.earned.length ? ` (${offer.earned.map(numbers.format).join(" + ")})` : "";
    const onclick = () => (take(offer), $("essay").focus());
    const line = element("p", ` ${title}${items}\n${offer.comment}`);
    line.prepend(element("button", texts.take, { onclick, ariaLabel: `${texts.take} · ${title}` }));
    parts.push(line);
  }
  $("notes").replaceChildren(...parts);
  $("notes").hidden = !parts.length;
}

// The commonest lines written for this question. While a line is being typed, those that contain it.
function showComments(marks, isTyping) {
  const own = lines(marks[at].comment);
  const typed = isTyping ? $("comment").value.split("\n").at(-1).trim() : "";
  const counts = new Map();
  marks.forEach((mark, index) => {
    if (index === at || essays[index].question !== essay().question) return;
    for (const line of lines(mark.comment)) counts.set(line, (counts.get(line) ?? 0) + 1);
  });
  const found = [...counts].reverse().filter(([line]) => line.toLowerCase().includes(typed.toLowerCase()));
  const buttons = found.sort((a, b) => b[1] - a[1]).slice(0, MOST_COMMENTS).map(([line]) => {
    const isUsed = own.includes(line) && line !== typed;
    const rest = lines(typed ? marks[at].comment.replace(/.*$/, "") : marks[at].comment).filter((other) => other !== line);
    const onclick = () => {
      change({ comment: (isUsed ? rest : [...rest, line]).join("\n") });
      $("essay").focus({ preventScroll: true });
    };
    return element("button", line, { onclick, ariaPressed: String(isUsed) });
  });
  $("reusable").replaceChildren(...buttons);
}

const unsaved = () => store.marks(codes).filter((mark) => !mark.by).length;

function showProgress(marks) {
  const done = marks.filter((mark) => mark.score !== null).length;
  Object.assign($("bar"), { max: essays.length, value: done });
  $("progress").textContent = fill("progress", { done, count: essays.length, unsaved: unsaved() });
  marks.forEach((mark, index) => {
    if (listed[index] === mark.score) return;
    listed[index] = mark.score;
    options[index].text = `${position(index)} · ${fill(mark.score === null ? "unmarked" : "marked", mark)}`;
  });
}

// What the buttons and the keys do

const actions = {
  all: () => change({ earned: question().items, score: question().maximum }),
  zero: () => change({ earned: question().items.map(() => 0), score: 0 }),
  half: () => giveItem(lastItem, question().items[lastItem] / 2),
  repeat: () => take(markOf(lastEssay)),
  clear: () => change({ earned: [], score: null }),
  previous: () => go(at - 1),
  skip: () => go(at + 1),
  load: () => $("file").click(),
  undo() {
    const last = undoable.pop();
    go(last.at);
    change(last.values);
    undoable.pop();
    showMark();
  },
  next() {
    if (document.querySelector("[aria-invalid]")) return;
    if (!isMarked(essay())) return say("needsMark");
    const later = essays.findIndex((other, index) => index > at && !isMarked(other));
    const index = later < 0 ? essays.findIndex((other) => !isMarked(other)) : later;
    if (index >= 0) return go(index);
    say("finished");
    $("save").focus();
  },
  save() {
    const marker = $("marker").value.trim();
    if (!marker) return say("needsName"), $("marker").focus();
    const file = `${data.file.assignment}-marks-${data.page}-${marker.replace(/[^\p{L}\p{N}]+/gu, "_")}.json`;
    store.save(codes, marker, file);
    showMark();
    say("saved", { file, left: essays.filter((other) => !isMarked(other)).length });
  },
};
const BUTTON_OF_KEY = { A: "all", 0: "zero", H: "half", R: "repeat", U: "undo", ARROWLEFT: "previous", ARROWRIGHT: "skip" };
const FIELD_OF_KEY = { S: "score", C: "comment" };

function onKey(event) {
  const target = event.target;
  if (event.isComposing || event.altKey) return;
  // Digits go by their place, since AZERTY needs Shift for them. Letters go by what is printed on the key.
  const digit = /^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit ?? event.key.toUpperCase();
  const isInField = target.matches("textarea, select, input:not([type=checkbox])");
  const item = rows().findIndex((row) => row.dataset.key === key);
  let act;
  if (event.ctrlKey || event.metaKey) act = { S: actions.save, ENTER: actions.next }[key];
  else if (key === "ESCAPE") act = () => $("essay").focus({ preventScroll: true });
  else if (target === $("marker")) act = key === "ENTER" && (unsaved() ? actions.save : () => $("essay").focus());
  else if (key === "ENTER") act = !target.matches("textarea, select, button, summary") && actions.next;
  else if (target.matches(".number")) act = digit && digit !== event.key && (() => type(target, digit));
  else if (isInField || (key.length === 1 && !$("shortcuts").checked)) return;
  else if (key.startsWith("ARROW") && target.matches("div") && target.scrollWidth > target.clientWidth) return;
  else if (digit && !question().items.length) act = () => (edit($("score")), type($("score"), digit));
  else if (item >= 0) act = () => toggle(item);
  else if (key in FIELD_OF_KEY) act = () => edit($(FIELD_OF_KEY[key]));
  else if (key in BUTTON_OF_KEY) act = () => $(BUTTON_OF_KEY[key]).click();
  if (!act) return;
  event.preventDefault();
  // A key that marks takes the focus from any button, or the Enter that follows would press that button.
  if (key.length === 1 && !isInField && !event.ctrlKey && !event.metaKey && target.matches("button, summary")) $("essay").focus();
  if (!event.repeat || key.startsWith("ARROW")) act();
}

function edit(field) {
  field.focus();
  if (field.matches(".number")) field.select();
}

function type(field, text) {
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  field.oninput();
}

// Starting

const listed = [];
const options = essays.map(() => $("list").appendChild(new Option()));
for (const [id, act] of Object.entries(actions)) $(id).onclick = act;
$("marking").addEventListener("click", (event) => {
  if (event.detail && event.target.closest("button")) $("essay").focus({ preventScroll: true }); // as above, for the mouse
});
for (const fieldset of document.querySelectorAll("fieldset")) {
  fieldset.querySelectorAll(".item").forEach((row, index) => {
    const [box, field] = row.querySelectorAll("input");
    box.onclick = () => toggle(index);
    field.oninput = () => readNumber(field, question().items[index], (points) => giveItem(index, points ?? 0, field));
  });
}
$("score").oninput = () =>
  readNumber($("score"), question().maximum, (score) => {
    const { earned } = markOf(essay());
    change({ score, earned: earned.some(Boolean) ? earned : [] }, $("score"));
  });
$("comment").oninput = () => change({ comment: $("comment").value }, $("comment"));
$("list").onchange = () => go($("list").selectedIndex, false);
$("marker").value = store.get(`marker/${data.page}`) ?? "";
$("marker").oninput = () => store.set(`marker/${data.page}`, $("marker").value);
$("shortcuts").checked = store.get("shortcuts") ?? true;
$("shortcuts").onchange = () => store.set("shortcuts", $("shortcuts").checked);
$("file").onchange = async () => {
  const result = store.load(await $("file").files[0].text(), $("marker").value.trim());
  $("file").value = "";
  if (result.problem) return say(result.problem);
  $("marker").value ||= result.marker;
  $("marker").oninput();
  goToFirstUnmarked();
  say("loaded", result);
};
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => {
  if (!store.works && unsaved()) event.preventDefault();
});

function goToFirstUnmarked() {
  go(Math.max(essays.findIndex((other) => !isMarked(other)), 0));
}
goToFirstUnmarked();
