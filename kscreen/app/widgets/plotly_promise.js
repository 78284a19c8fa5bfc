// plotly.js is 5 MB, so every widget on a page shares the copy that the Page widget fetches.
const shared = (globalThis.kscreenPlotly ??= {});
shared.bundle ??= new Promise((resolve) => (shared.resolve = resolve));
