// The side panel that lists the notebooks beside the open one, with how far each has got.
import { element } from "./elements.js";

export class Progress {
  constructor(lab, app, ask) {
    Object.assign(this, { lab, app, ask, widget: new lab.Widget() });
    this.widget.id = "dmlab-progress";
  }

  follow(panel, language, notebooks) {
    const refresh = () => notebooks.currentWidget === panel && this.show(panel.context.path, language);
    panel.context.saveState.connect((_, state) => state === "completed" && this.show(...this.shown), panel);
    notebooks.currentChanged.connect(refresh, panel);
    if (!this.shown || notebooks.currentWidget === panel) this.show(panel.context.path, language);
  }

  async show(path, language) {
    const shown = (this.shown = [path, language]);
    const { PathExt } = this.lab;
    const folder = PathExt.dirname(path);
    const { title, note, chapters, isWanted } = await this.ask("progress", { folder, language });
    if (shown !== this.shown) return;
    this.files = chapters.map((chapter) => chapter.file);
    const rows = chapters.map((chapter) => this.row(chapter, PathExt.join(folder, chapter.file), path));
    const focused = [...this.widget.node.querySelectorAll("button")].indexOf(document.activeElement);
    this.widget.node.replaceChildren(element("h2", {}, title), element("ul", {}, ...rows), element("p", {}, note));
    rows[focused]?.firstChild.focus();
    Object.assign(this.widget.title, { label: title, caption: title });
    if (this.widget.parent) return;
    this.app.shell.add(this.widget, "left", { rank: 50 });
    await this.app.restored;
    if (!isWanted) return;
    const narrow = matchMedia("(max-width: 900px)"); // a side panel would leave the notebook no room
    narrow.addEventListener("change", () => narrow.matches && this.app.shell.collapseLeft?.());
    if (narrow.matches) this.app.shell.collapseLeft?.();
    else this.app.shell.activateById(this.widget.id);
  }

  row({ title, state, share }, path, openPath) {
    const onclick = () => this.app.commands.execute("docmanager:open", { path });
    const button = element("button", { type: "button", onclick }, element("b", {}, title), element("span", {}, state));
    if (share) button.append(element("progress", { value: share, ariaHidden: "true" }));
    if (path === openPath) button.ariaCurrent = "page";
    return element("li", {}, button);
  }
}
