// An explorer: its controls, its picture and its caption. `make`, `connect` and the like come from panel.js.

const PLAY_INTERVAL = 700; // milliseconds
const ICONS = {
  back: "M1 1h2v10H1zM11 1v10L3 6z",
  forward: "M9 1h2v10H9zM1 1v10l8-5z",
  play: "M2 1v10l9-5z",
  pause: "M2 1h3v10H2zM7 1h3v10H7z",
};

// Each kind of control gives its element, and `show` for a new state. It calls `move` with a new position.

function slider(control, move, { language, texts }) {
  const written = (number) => Number(number).toLocaleString(language, { useGrouping: false, maximumFractionDigits: 10 });
  const range = make("input", { type: "range" });
  // A box of type "number" would follow the browser's language, not the notebook's, and may drop a comma.
  const box = make("input", { type: "text", inputmode: "decimal", autocomplete: "off", "aria-label": control.label });
  let isTyping = false;

  function showValue() {
    range.setAttribute("aria-valuetext", written(range.value));
    if (isTyping) return;
    box.value = written(range.value);
    box.setCustomValidity("");
  }

  function moveTo(number) {
    range.value = number; // the browser takes the nearest position
    isTyping = false;
    showValue();
    move(range.valueAsNumber);
  }

  // Gives false if the box holds no number.
  function takeTyped() {
    const text = box.value.replace(/\s/g, "").replace(",", ".").replace("−", "-");
    const isNumber = text !== "" && Number.isFinite(Number(text));
    if (isTyping && isNumber) moveTo(Number(text));
    return isNumber;
  }

  range.addEventListener("input", () => moveTo(range.valueAsNumber));
  box.addEventListener("input", () => {
    isTyping = true;
    box.setCustomValidity("");
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || takeTyped()) return;
    box.setCustomValidity(texts.number.replace("{low}", written(range.min)).replace("{high}", written(range.max)));
    box.reportValidity();
  });
  box.addEventListener("blur", () => {
    takeTyped();
    isTyping = false;
    showValue();
  });

  const track = make("span", { class: "dmlab-track" }, range, ...(control.readout ? [box] : []));
  return {
    element: make("div", { class: "dmlab-control dmlab-slider" }, labelFor(range, control.label), track),
    range,
    moveTo,
    show({ min, max, step, at, disabled }) {
      Object.assign(range, { min, max, step, value: at, disabled });
      box.disabled = disabled;
      showValue();
    },
  };
}

function choice(control, move) {
  const menu = make("select", {}, ...control.options.map((text) => make("option", {}, text)));
  menu.addEventListener("change", () => move(menu.selectedIndex));
  return {
    element: make("div", { class: "dmlab-control" }, labelFor(menu, control.label), menu),
    show: ({ at, disabled }) => Object.assign(menu, { selectedIndex: at, disabled }),
  };
}

function checkbox(control, move) {
  const box = make("input", { type: "checkbox" });
  box.addEventListener("change", () => move(box.checked));
  return {
    element: make("div", { class: "dmlab-control" }, box, labelFor(box, control.label)),
    show: ({ at, disabled }) => Object.assign(box, { checked: at, disabled }),
  };
}

// A slider, with back, forward and play buttons before it.
function stepper(steps, kernel, texts) {
  const { range } = steps;
  const isAt = (end) => range.valueAsNumber === Number(end);
  const stepBy = (count) => steps.moveTo(range.valueAsNumber + count * Number(range.step));
  let timer = null;

  function dress(element, name) {
    element.innerHTML = `<svg viewBox="0 0 12 12" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
    element.title = texts[name];
    element.setAttribute("aria-label", texts[name]);
    return element;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    dress(player, "play");
  }

  function play() {
    if (isAt(range.max)) steps.moveTo(range.min);
    dress(player, "pause");
    timer = setInterval(() => {
      if (!kernel.isWaiting()) stepBy(1); // so that a slow kernel skips no step
      if (isAt(range.max)) pause();
    }, PLAY_INTERVAL);
  }

  function stepOnce(count) {
    pause();
    stepBy(count);
  }

  const back = dress(button("", () => stepOnce(-1)), "back");
  const forward = dress(button("", () => stepOnce(1)), "forward");
  const player = dress(button("", () => (timer === null ? play() : pause())), "play");
  return {
    element: make("div", { class: "dmlab-row dmlab-stepper" }, back, forward, player, steps.element),
    pause,
    show(control) {
      steps.show(control);
      // A button that is really disabled would lose the keyboard's focus.
      back.setAttribute("aria-disabled", isAt(range.min));
      forward.setAttribute("aria-disabled", isAt(range.max));
    },
  };
}

function render({ model, el }) {
  const first = model.get("shown");
  const root = makeRoot(model, el, "dmlab-explorer");
  const kernel = connect(model, root, show);
  const image = make("img", { alt: first.description, width: first.width, height: first.height });
  const caption = make("div", { class: "dmlab-caption", role: "status" });
  const settings = make("div", { class: "dmlab-row" });
  root.append(settings, image, caption);

  const parts = first.controls.map((control) => {
    const build = { slider, choice, switch: checkbox }[control.kind];
    const part = build(control, (position) => kernel.request(control.name, position), first);
    if (control.width) part.element.style.width = `${control.width}px`;
    if (control.name !== first.stepper) {
      settings.append(part.element);
      return part;
    }
    part.element.style.width = "480px";
    const row = stepper(part, kernel, first.texts);
    image.before(row.element);
    return row;
  });

  let said;
  function show(shown, settled) {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([shown.png], { type: "image/png" }));
    caption.setAttribute("aria-busy", !settled); // a screen reader waits for the end of a drag
    if (said !== shown.caption) caption.innerHTML = said = shown.caption;
    // While requests wait, the controls are ahead of the kernel and must not be pulled back.
    if (settled) shown.controls.forEach((control, index) => parts[index].show(control));
  }

  show(first, true);
  return () => {
    parts.forEach((part) => part.pause?.());
    URL.revokeObjectURL(image.src);
  };
}

export default { render };
