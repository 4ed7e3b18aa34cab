// The strip above a notebook that offers to bring it back, and says how that went.
import { element } from "./elements.js";
import { currentCell, goTo } from "./place.js";

export function addBanner(lab, panel, sitting, words) {
  if (panel.isDisposed) return;
  const message = element("span", { role: "status" });
  const button = element("button", { type: "button" });
  const strip = element("div", { className: "dmlab-banner", lang: words.language }, message, button);
  const banner = new lab.Widget({ node: element("div", {}, strip) });
  // JupyterLab's layout gives a header its least height, whatever it holds.
  new ResizeObserver(() => {
    banner.node.style.minHeight = `${strip.offsetHeight}px`;
    panel.contentHeader?.fit();
  }).observe(strip);

  async function bringBack() {
    const place = currentCell(panel);
    goTo(panel, place);
    await sitting.wakeAll();
    // Outputs have come and gone, which moves the page. Someone who has selected another cell meanwhile is left there.
    if (!panel.isDisposed && panel.content.activeCell === place) await goTo(panel, place);
  }

  function showFailure() {
    goTo(panel, sitting.failed.shift());
    panel.content.activate();
    draw();
  }

  function state() {
    if (sitting.waking.length) return [words.waking, words.skip, () => sitting.skip()];
    if (sitting.sleepers.length && sitting.wasStopped) return [words.stopped, words.continue, bringBack];
    if (sitting.sleepers.length) return [words.asleep, words.wake, bringBack];
    if (sitting.failed.length) return [words.failed, words.show, showFailure];
    return null;
  }

  function draw() {
    if (panel.isDisposed) return;
    const now = state();
    const hadFocus = document.activeElement === button;
    banner.setHidden(!now);
    panel.contentHeader.setHidden(panel.contentHeader.widgets.every((widget) => widget.isHidden));
    if (!now) return hadFocus && panel.content.activate();
    if (message.textContent !== now[0]) [message.textContent, button.textContent] = now; // or it is announced again
    button.onclick = (event) => event.detail > 1 || now[2](); // a double click must not skip the first cell
  }

  panel.contentHeader.addWidget(banner);
  sitting.onChange = draw;
  draw();
}
