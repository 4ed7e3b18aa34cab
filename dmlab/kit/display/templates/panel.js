// What the explorers and the practice widget share. panel.py puts this file before each one's own.

const PATIENCE = 5000; // milliseconds, after which a request may have been lost with the connection

function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// One page holds many widgets, and may show the same one twice.
function uniqueId() {
  return `dmlab-${Math.random().toString(36).slice(2)}`;
}

function labelFor(field, text) {
  field.id = uniqueId();
  return make("label", { for: field.id }, text);
}

function button(content, action, attributes = {}) {
  const element = make("button", { type: "button", ...attributes }, content);
  element.addEventListener("click", action);
  return element;
}

function makeRoot(model, el, name) {
  const { language, title } = model.get("shown");
  const root = make("div", { class: `dmlab-panel ${name}`, role: "group", "aria-label": title, lang: language });
  // JupyterLab would take arrows, Enter and letters for commands on cells. Keys such as Ctrl+S still reach it.
  root.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey || event.altKey || event.key === "Escape")) event.stopPropagation();
  });
  el.append(root);
  return root;
}

// Calls show(shown, settled) at each change, where `settled` says that no request awaits its answer.
// One message travels at a time, and only the newest request of each name waits behind it. So the picture of a
// dragged slider is never more than one frame late, however slow the kernel.
function connect(model, root, show) {
  const waiting = new Map();
  let ticket = null;
  let timer;

  function sendWaiting() {
    clearTimeout(timer);
    ticket = waiting.size ? uniqueId() : null;
    root.classList.toggle("dmlab-waiting", ticket !== null);
    if (ticket === null) return;
    model.send({ ticket, requests: [...waiting] });
    waiting.clear();
    timer = setTimeout(() => (waiting.size ? sendWaiting() : (timer = null)), PATIENCE);
  }

  model.on("change:shown", () => {
    const shown = model.get("shown");
    if (shown.ticket === ticket) sendWaiting();
    show(shown, ticket === null);
  });

  return {
    isWaiting: () => ticket !== null,
    request(name, value) {
      waiting.delete(name); // the order counts, and this one is now the last
      waiting.set(name, value);
      if (ticket === null || timer === null) sendWaiting();
    },
  };
}
