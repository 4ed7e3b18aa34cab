// The student's place is saved in the notebook, so that it follows them to another browser or machine.
const [MOST_TRIES, STEADY_TRIES] = [300, 10]; // five a second

function isInView(notebook, cell) {
  const [view, { top, bottom }] = [notebook, cell].map(({ node }) => node.getBoundingClientRect());
  return bottom > view.top && top < view.bottom && bottom > top;
}

// The selected cell, unless they have read on and left it behind.
export function currentCell({ content: notebook }) {
  return [notebook.activeCell, ...notebook.widgets].find((cell) => isInView(notebook, cell)) ?? notebook.activeCell;
}

// JupyterLab lays out a long notebook bit by bit, so one scroll may fall short. The student's first move ends the tries.
export async function goTo({ content: notebook }, cell) {
  if (!notebook.widgets.includes(cell)) return;
  notebook.activeCellIndex = notebook.widgets.indexOf(cell);
  const trying = new AbortController();
  for (const move of ["wheel", "pointerdown", "keydown"]) {
    notebook.node.addEventListener(move, () => trying.abort(), { capture: true, passive: true, signal: trying.signal });
  }
  const isWanted = () => !trying.signal.aborted && !notebook.isDisposed && notebook.activeCell === cell;
  for (let tries = 0, steady = 0; tries < MOST_TRIES && steady < STEADY_TRIES && isWanted(); tries++) {
    const before = cell.node.getBoundingClientRect().top;
    if (cell.node.isConnected) cell.node.scrollIntoView({ block: "start" });
    else notebook.scrollToItem(notebook.activeCellIndex, "start").catch(() => {}); // another scroll took over
    await new Promise((resolve) => setTimeout(resolve, 200));
    steady = isInView(notebook, cell) && cell.node.getBoundingClientRect().top === before ? steady + 1 : 0;
  }
  trying.abort();
}

export async function keepPlace(panel) {
  const { model, context } = panel;
  context.saveState.connect((_, state) => {
    const place = state === "started" && currentCell(panel)?.model.id;
    if (place) model.setMetadata("dmlab", { ...model.getMetadata("dmlab"), place });
  }, panel);
  await panel.revealed;
  const { place } = model.getMetadata("dmlab");
  await goTo(panel, panel.content.widgets.find((cell) => cell.model.id === place));
}
