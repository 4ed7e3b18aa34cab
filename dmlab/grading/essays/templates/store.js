"use strict";
// The marker's work, kept in the browser's storage and in the file that they save.

class Store {
  // Each mark has a key of its own, so that two tabs never write over each other's other marks. The keys name no page,
  // since an essay may be dealt to another one. Disputes are kept apart from the marks that are in dispute.
  constructor(file, page, onChange) {
    this.file = file;
    this.page = page;
    this.prefix = `dmlab/${file.course}/${file.assignment}/${page === "disputes" ? page : "pages"}/`;
    this.values = new Map();
    this.works = true;
    try {
      localStorage.setItem(this.prefix, "0");
      Object.keys(localStorage).forEach((key) => this.read(key));
    } catch {
      this.works = false;
    }
    addEventListener("storage", (event) => event.key?.startsWith(this.prefix) && (this.read(event.key), onChange()));
  }

  read(key) {
    if (!key.startsWith(this.prefix)) return;
    try {
      this.values.set(key.slice(this.prefix.length), JSON.parse(localStorage.getItem(key)));
    } catch {
      // One damaged value must not hide the others.
    }
  }

  get(name) {
    return this.values.get(name);
  }

  set(name, value) {
    this.values.set(name, value);
    try {
      localStorage.setItem(this.prefix + name, JSON.stringify(value));
    } catch {
      this.works = false;
    }
  }

  // A team's essay has one code for each member, and may gain a member.
  mark(codes) {
    return codes.map((code) => this.get(`mark/${code}`)).filter(Boolean).sort((a, b) => b.time - a.time)[0];
  }

  put(mark) {
    this.set(`mark/${mark.essays[0]}`, { ...mark, page: this.page });
  }

  // Those of these essays, and any made on this page for an essay that has since left it.
  marks(codes) {
    const all = [...this.values].filter(([name, mark]) => mark && name.startsWith("mark/")).map(([, mark]) => mark);
    return all.filter((mark) => mark.page === this.page || mark.essays.some((code) => codes.has(code)));
  }

  // A mark is signed when it is first saved, so one with no name is in no file yet.
  save(codes, marker, name) {
    for (const mark of this.marks(codes)) if (!mark.by) this.put({ ...mark, by: marker });
    const text = JSON.stringify({ ...this.file, marker, marks: this.marks(codes) }, null, 1);
    const address = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href: address, download: name }).click();
  }

  // Gives the name of a problem, or what was loaded. A mark that is here gives way only to its own later version.
  load(text, marker) {
    let saved;
    try {
      saved = JSON.parse(text);
      if (saved.kind !== this.file.kind || saved.format !== this.file.format) return { problem: "notMarks" };
      if (typeof saved.marker !== "string" || !saved.marks.every(Store.isMark)) return { problem: "notMarks" };
    } catch {
      return { problem: "notMarks" };
    }
    if (saved.course !== this.file.course || saved.assignment !== this.file.assignment) return { problem: "otherMarks" };
    const news = saved.marks.filter((mark) => {
      const here = this.mark(mark.essays);
      const isLater = here && mark.time > here.time && mark.by === (here.by || marker);
      return !here || isLater || mark.replaces.includes(here.id);
    });
    news.forEach((mark) => this.put(mark));
    return { count: news.length, kept: saved.marks.length - news.length, marker: saved.marker };
  }

  static isMark(mark) {
    return (
      [mark.id, mark.by, mark.comment, mark.essays[0]].every((text) => typeof text === "string") &&
      [mark.essays, mark.earned, mark.replaces].every(Array.isArray) &&
      [mark.time, mark.score ?? 0, ...mark.earned].every(Number.isFinite)
    );
  }
}
