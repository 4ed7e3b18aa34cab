// JupyterLab loads an extension through a "container", which a bundler usually writes. This one needs no build:
// `init` is given JupyterLab's own packages, and `get` returns the plugin.
(() => {
  const here = document.currentScript.src;
  let shared;

  async function borrow(name) {
    const [version] = Object.values(shared[name]);
    return (await version.get())();
  }

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.dmlab = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const names = ["apputils", "notebook", "cells", "coreutils", "services"].map((name) => `@jupyterlab/${name}`);
      const lab = Object.assign({}, ...(await Promise.all([...names, "@lumino/widgets"].map(borrow))));
      const { plugin } = await import(new URL("plugin.js", here));
      return () => plugin(lab);
    },
  };
})();
