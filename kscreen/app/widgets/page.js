const PNG_HEADER_BYTES = 33;
const DRAWING_MS = 200; // The controls are drawn before plotly.js takes the browser's time.

function save(name, parts) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function draw(json, format, scale) {
  await shared.bundle;
  const figure = JSON.parse(new TextDecoder().decode(json));
  const { width, height } = figure.layout;
  const options = { format, width, height, scale, imageDataOnly: true };
  return shared.Plotly.toImage({ ...figure, config: { typesetMath: false } }, options);
}

async function returnSvg(model, message, [json]) {
  model.send(message, undefined, [new TextEncoder().encode(await draw(json, "svg", 1)).buffer]);
}

async function saveFigure({ name, format, scale }, [json, resolution]) {
  const image = await draw(json, format, scale);
  if (format === "svg") return save(name, [image]);
  const png = Uint8Array.from(atob(image), (character) => character.charCodeAt(0));
  save(name, [png.subarray(0, PNG_HEADER_BYTES), resolution, png.subarray(PNG_HEADER_BYTES)]);
}

async function importPlotly(source) {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const bundle = await import(url);
  URL.revokeObjectURL(url);
  shared.Plotly ??= window.Plotly;
  shared.resolve(bundle);
}

export default {
  initialize({ model }) {
    model.on("msg:custom", (message, buffers) => {
      if (message.type === "plotly") importPlotly(buffers[0]);
      if (message.type === "file") save(message.name, buffers);
      if (message.type === "svg") returnSvg(model, message, buffers);
      if (message.type === "figure") saveFigure(message, buffers);
    });
  },
  render({ model }) {
    setTimeout(() => model.send({ type: "shown", wants_plotly: !shared.Plotly }), DRAWING_MS);
    if (model.get("tab_id")) {
      const address = new URL(location.href);
      address.searchParams.set("tab", model.get("tab_id"));
      history.replaceState(null, "", address);
    }
  },
};
