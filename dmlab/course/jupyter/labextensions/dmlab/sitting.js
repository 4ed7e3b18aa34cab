// A notebook shows the outputs of its last sitting, of which a new kernel knows nothing. The cells that made them are
// "asleep" until they have run again.
const WIDGET = "application/vnd.jupyter.widget-view+json";
const PATIENCE = 5000; // milliseconds, for a cell that the student had to interrupt last time

const text = (cell) => cell.model.sharedModel.getSource().trim();
const outputs = (cell) => cell.model.outputs.toJSON();
const wasRun = (cell) => Boolean(cell.model.executionCount);
const isSetUp = (cell) => cell.model.getMetadata("nbgrader")?.grade_id === "setup";

export class Sitting {
  asleep = new Set();
  waking = []; // the cells that were sent to the kernel, and have not ended
  failed = []; // those that ended in an error
  isNew = false; // whether the kernel has run nothing yet
  wasStopped = false; // whether cells are asleep because an error came before them
  usedKernel = null; // the one to which this page has sent cells
  onChange = () => {};

  constructor(lab, panel, hadKernel) {
    Object.assign(this, { lab, panel, session: panel.sessionContext });
    const { executionScheduled, executed } = lab.NotebookActions;
    // With the panel as their receiver, these connections end when it closes.
    executionScheduled.connect((_, { notebook, cell }) => notebook === panel.content && this.prepare(cell), panel);
    executed.connect((_, { notebook, ...run }) => notebook === panel.content && this.noteEnd(run), panel);
    this.session.statusChanged.connect((_, status) => status.endsWith("restarting") && this.startOver(), panel);
    this.session.kernelChanged.connect((_, { oldValue, newValue }) => {
      if (oldValue) this.startOver();
      if (newValue) this.askKernel();
    }, panel);
    if (!hadKernel) this.startOver();
    if (this.kernel) this.askKernel();
  }

  get kernel() {
    return this.session.session?.kernel;
  }

  get cells() {
    return this.panel.content.widgets.filter((cell) => cell.model.type === "code");
  }

  get sleepers() {
    return this.cells.filter((cell) => this.asleep.has(cell));
  }

  startOver() {
    const wanted = (cell) => wasRun(cell) || this.asleep.has(cell) || cell.model.executionState === "running";
    this.asleep = new Set(this.cells.filter(wanted));
    Object.assign(this, { isNew: true, wasStopped: false, failed: [] });
    this.showPictures({});
    this.onChange();
  }

  // The page may have been reloaded while the kernel lived, so only the kernel knows what it has run.
  async askKernel() {
    const { kernel } = this;
    const [past, widgets] = await Promise.all([
      kernel.requestHistory({ hist_access_type: "range", session: 0, start: 1, raw: true, output: false }),
      kernel.requestCommInfo({ target_name: "jupyter.widget" }),
    ]).catch(() => []); // it was restarted or shut down meanwhile
    if (!past?.content.history || this.panel.isDisposed || kernel !== this.kernel || kernel === this.usedKernel) return;
    const history = new Map(past.content.history.map(([, count, source]) => [count, source.trim()]));
    const [known, written] = [new Set(history.values()), new Set(this.cells.map(text))];
    // Under its number, an edited cell has a text that no cell holds any more.
    const wasEdited = ({ model: { executionCount: count } }) => history.has(count) && !written.has(history.get(count));
    const forgotten = this.cells.filter((cell) => wasRun(cell) && !known.has(text(cell)) && !wasEdited(cell));
    this.isNew = !history.size;
    this.asleep = new Set([...(this.isNew ? this.asleep : []), ...forgotten]);
    this.showPictures(widgets.content.comms ?? {});
    this.onChange();
  }

  // An explorer's output also holds a picture, which JupyterLab shows once the dead widget is out of the way.
  showPictures(liveWidgets) {
    const { dirty } = this.panel.model;
    for (const cell of this.cells) {
      outputs(cell).forEach((output, index) => {
        const { [WIDGET]: widget, ...data } = output.data ?? {};
        if (!widget || widget.model_id in liveWidgets) return;
        cell.model.outputs.set(index, { ...output, data });
        this.asleep.add(cell);
      });
    }
    this.panel.model.dirty = dirty;
  }

  // Called just before a cell is sent to the kernel, so what is sent here runs first.
  prepare(cell) {
    if (!this.kernel) {
      // JupyterLab erases the output of a cell that is run while the kernel starts, and then drops the cell.
      this.asleep.add(cell);
      this.session.ready.then(() => {
        if (!this.kernel || !this.asleep.has(cell)) return;
        this.prepare(cell);
        this.wake([cell]);
      });
      return;
    }
    const above = this.cells.slice(0, this.cells.indexOf(cell));
    this.asleep.delete(cell);
    const isFirstSitting = this.isNew && !this.asleep.size;
    this.failed = this.failed.filter((other) => other !== cell);
    this.wake(above.filter((other) => isFirstSitting || this.needsWaking(other)));
  }

  // After an error, Run All drops the cells that remain, and has already erased their outputs.
  noteEnd({ cell, error }) {
    if (!error?.message?.startsWith("KernelReplyNotOK") || error.errorName) return;
    this.asleep.add(cell);
    this.wasStopped = true;
    this.onChange();
  }

  needsWaking(cell) {
    return this.asleep.has(cell) || (this.isNew && isSetUp(cell));
  }

  async wakeAll() {
    await this.session.ready;
    if (!this.kernel) await this.session.startKernel();
    if (this.kernel) await this.wake(this.cells.filter((cell) => this.needsWaking(cell)));
  }

  async wake(cells) {
    Object.assign(this, { isNew: false, usedKernel: this.kernel });
    if (cells.length && !this.waking.length) this.failed = [];
    this.waking.push(...cells);
    const runs = cells.map((cell) => this.run(cell));
    this.onChange();
    await Promise.all(runs);
  }

  async run(cell) {
    const wasEndless = outputs(cell).some((output) => output.ename === "KeyboardInterrupt");
    let timer;
    this.asleep.delete(cell);
    // The tag tells the kernel to go on with the next cells after an error.
    const reply = this.lab.CodeCell.execute(cell, this.session, { tags: ["raises-exception"] });
    if (wasEndless) {
      cell.outputArea.future?.registerMessageHook(({ header }) => {
        if (header.msg_type === "execute_input") timer = setTimeout(() => this.skip(), PATIENCE);
        return true;
      });
    }
    const ended = await reply.catch(() => null); // the kernel was restarted, or the cell was run again
    clearTimeout(timer);
    if (ended?.content.status === "error") this.failed.push(cell);
    if (ended?.content.status === "aborted") this.asleep.add(cell);
    this.waking.splice(this.waking.indexOf(cell), 1);
    this.onChange();
  }

  skip() {
    return this.kernel?.interrupt();
  }
}
