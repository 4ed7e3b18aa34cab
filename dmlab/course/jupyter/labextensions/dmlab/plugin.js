// `lab` holds the classes borrowed from JupyterLab. Every word shown comes from dmlab/course/server.py.
import { addBanner } from "./banner.js";
import { element } from "./elements.js";
import { keepPlace } from "./place.js";
import { Progress } from "./progress.js";
import { Sitting } from "./sitting.js";

// In a course's folder, these hold students' code, of which an instructor must run only the cells that they choose.
const HANDED_IN = /(^|\/)(submitted|autograded)\//;
const CHAPTER = /\/(\d\d_\w+\.ipynb)$/;

export const plugin = (lab) => ({
  id: "dmlab:plugin",
  description: "Brings a dmlab notebook back as it was left, and shows the student's progress.",
  autoStart: true,
  requires: [lab.INotebookTracker],
  activate(app, notebooks) {
    const { serverSettings, sessions } = app.serviceManager;
    document.head.append(element("link", { rel: "stylesheet", href: new URL("style.css", import.meta.url) }));

    async function ask(topic, query) {
      const url = lab.URLExt.join(serverSettings.baseUrl, "dmlab", topic) + lab.URLExt.objectToQueryString(query);
      const response = await lab.ServerConnection.makeRequest(url, {}, serverSettings);
      if (!response.ok) throw new Error(`dmlab: ${url} answered ${response.status}`);
      return response.json();
    }

    const progress = new Progress(lab, app, ask);

    // A handout may hold only some of the chapters that a lesson links to.
    function stopAtMissingChapter(event, words) {
      const link = event.target.closest("a[href]");
      const [, file] = (link?.origin === location.origin && CHAPTER.exec(link.pathname)) || [];
      if (!file || !progress.files || progress.files.includes(file)) return;
      event.preventDefault();
      event.stopPropagation();
      lab.Notification.info(words.missing, { autoClose: 8000 });
    }

    async function adopt(panel) {
      if (HANDED_IN.test(panel.context.path)) return;
      // Asked first, because opening the notebook is about to start a kernel.
      await sessions.ready;
      const hadKernel = [...sessions.running()].some((session) => session.path === panel.context.path);
      await panel.context.ready;
      if (panel.isDisposed || !panel.model.getMetadata("dmlab")) return;
      const language = panel.model.getMetadata("dmlab").language ?? "";
      const sitting = new Sitting(lab, panel, hadKernel);
      keepPlace(panel);
      progress.follow(panel, language, notebooks);
      const words = await ask("words", { language });
      addBanner(lab, panel, sitting, words);
      panel.node.addEventListener("click", (event) => stopAtMissingChapter(event, words), { capture: true });
    }

    notebooks.forEach(adopt);
    notebooks.widgetAdded.connect((_, panel) => adopt(panel));
  },
});
