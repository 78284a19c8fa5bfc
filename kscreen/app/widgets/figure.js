const ARRAYS = {
  float64: Float64Array, float32: Float32Array, int32: Int32Array, int16: Int16Array,
  int8: Int8Array, uint32: Uint32Array, uint16: Uint16Array, uint8: Uint8Array,
};

// Copies widget state, turning the buffers that stand for NumPy arrays into typed arrays.
function unpack(value) {
  if (Array.isArray(value)) return value.map(unpack);
  if (value === null || typeof value !== "object") return value;
  if (value.buffer instanceof DataView) {
    const { buffer, byteOffset, byteLength } = value.buffer;
    return new ARRAYS[value.dtype](buffer.slice(byteOffset, byteOffset + byteLength));
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
}

export default {
  async render({ model, el }) {
    const widget = (await shared.bundle).default();
    const plot = el.appendChild(document.createElement("div"));
    el.classList.add("ks-figure");
    widget.initialize({ model });
    const remove = widget.render({ el: plot });

    const size = () => ({ width: el.clientWidth, height: el.clientHeight });
    let isQueued = false;
    const redraw = () => {
      if (isQueued) return;
      isQueued = true;
      queueMicrotask(() => {
        isQueued = false;
        const layout = { ...unpack(model.get("_widget_layout")), ...(el.clientWidth && size()) };
        shared.Plotly.react(plot, unpack(model.get("_widget_data")), layout, model.get("_config"));
      });
    };
    model.on("change:_widget_data", redraw);
    model.on("change:_widget_layout", redraw);

    const observer = new ResizeObserver(() => {
      if (el.clientWidth) shared.Plotly.relayout(plot, { ...size(), _doNotReportToPy: true });
      el.closest(".ks-enlarged")?.scrollIntoView({ block: "nearest" });
    });
    // The wheel scrolls the page, except in the large view, where it zooms.
    el.addEventListener("wheel", (event) => el.closest(".ks-enlarged") || event.stopPropagation(), true);
    // plotly reports the camera when the button is let go, before the scene has stopped turning.
    el.addEventListener("mouseleave", () => {
      const camera = plot._fullLayout?.scene?._scene?.getCamera();
      if (camera) plot.emit("plotly_relayout", { "scene.camera": camera });
    });
    observer.observe(el);
    return () => {
      observer.disconnect();
      remove();
    };
  },
};
