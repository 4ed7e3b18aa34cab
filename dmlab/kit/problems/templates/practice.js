// The practice widget. `make`, `connect` and the like come from panel.js, in kit/display.

// A statement or a working. It takes the focus, so that it is read out, and a wide table scrolls by keyboard.
function sheet(name) {
  return make("div", { class: "dmlab-sheet", tabindex: 0, role: "group", "aria-label": name });
}

// A question, the box for its answer, and room below for a verdict and for the working.
function stepBox(first, check, onEdit) {
  const verdict = make("div", { id: uniqueId() });
  const entry = make("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: false });
  const question = labelFor(entry, "");
  const working = sheet(first.workingName);
  let latest;
  question.innerHTML = first.question;
  Object.assign(entry, { placeholder: first.form, value: first.entry });

  function showWhetherCurrent() {
    const isCurrent = entry.value === latest.entry;
    verdict.classList.toggle("dmlab-outdated", !isCurrent);
    verdict.setAttribute("aria-hidden", !isCurrent);
    entry.setAttribute("aria-describedby", isCurrent ? verdict.id : "");
    entry.setAttribute("aria-invalid", isCurrent && latest.standing === "wrong");
  }

  entry.addEventListener("input", () => {
    showWhetherCurrent();
    onEdit();
  });
  entry.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) check();
  });
  return {
    element: make("div", { class: "dmlab-step" }, question, entry, verdict, working),
    entry,
    verdict,
    working,
    show(step) {
      latest = step;
      verdict.innerHTML = step.verdict;
      working.innerHTML = step.working;
      working.hidden = !step.working;
      showWhetherCurrent();
    },
  };
}

function render({ model, el }) {
  const first = model.get("shown");
  const { texts } = first;
  const root = makeRoot(model, el, "dmlab-practice");
  const kernel = connect(model, root, show);
  const menu = make("select", {}, ...first.topics.map((title) => make("option", {}, title)));
  const statement = sheet(texts.statement);
  const steps = make("div");
  const tally = make("div");
  const spoken = make("div", { class: "dmlab-spoken", role: "status" });
  let problem; // its number
  let boxes = [];
  let asked = null; // the last request, and what had the focus then

  function ask(name, details = {}) {
    asked = { name, focused: document.activeElement };
    kernel.request(name, { problem, ...details });
  }

  const check = () => ask("check", { entries: boxes.map((box) => box.entry.value) });
  const next = button(texts.next, () => ask("next"));
  const buttons = [button(texts.check, check, { class: "dmlab-main" }), button(texts.reveal, () => ask("reveal")), next];
  menu.addEventListener("change", () => ask("topic", { index: menu.selectedIndex }));
  if (first.topics.length > 1) root.append(make("div", { class: "dmlab-control" }, labelFor(menu, texts.topic), menu));
  root.append(statement, make("div", { class: "dmlab-advice" }, texts.advice), steps);
  root.append(make("div", { class: "dmlab-row" }, ...buttons), tally, spoken);

  function onEdit() {
    if (asked) asked.focused = null; // someone who is typing keeps the focus
  }

  // Say what came of a request, and put the focus where the work goes on.
  function conclude({ name, focused }, shown) {
    const verdicts = name === "check" ? boxes.map((box) => box.verdict.innerText) : [];
    spoken.replaceChildren(...[...verdicts, shown.tally].map((text) => make("p", {}, text)));
    const unsolved = boxes.find((_box, index) => shown.steps[index].standing !== "right");
    const target = { check: unsolved?.entry ?? next, reveal: boxes[0].working, next: statement }[name];
    if (!target || document.activeElement !== focused) return;
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: name === "next" ? "start" : "nearest" });
  }

  function show(shown, settled) {
    if (shown.problem !== problem) {
      problem = shown.problem;
      statement.innerHTML = shown.statement;
      boxes = shown.steps.map((step) => stepBox(step, check, onEdit));
      steps.replaceChildren(...boxes.map((box) => box.element));
    }
    shown.steps.forEach((step, index) => boxes[index].show(step));
    tally.textContent = shown.tally;
    if (!settled) return;
    menu.selectedIndex = shown.topic;
    if (asked) conclude(asked, shown);
    asked = null;
  }

  show(first, true);
}

export default { render };
