const PIECE_BYTES = 4 * 2 ** 20;
const PATIENCE_MS = 120_000;

export default {
  render({ model, el }) {
    el.classList.add("ks-upload");
    el.innerHTML = `<button class="jupyter-button ks-button"></button><input type="file" hidden>
      <progress hidden></progress><span class="ks-muted"></span>`;
    const [button, input, bar, caption] = el.children;
    let acknowledge = null;
    let isSending = false;

    const show = () => {
      button.textContent = model.get("label");
      input.setAttribute("aria-label", model.get("label"));
      button.disabled = isSending || model.get("disabled");
      bar.hidden = !isSending;
      caption.classList.remove("ks-failed");
      if (!isSending) caption.textContent = model.get("caption");
    };

    async function send(file) {
      if (file.size > model.get("most_bytes")) {
        throw new Error(`${file.name} is over the limit of ${model.get("most_bytes") / 2 ** 30} GiB.`);
      }
      let offset = 0;
      do {
        bar.value = offset / (file.size || 1);
        caption.textContent = `Uploading ${file.name}: ${Math.floor(100 * bar.value)}%`;
        const content = await file.slice(offset, offset + PIECE_BYTES).arrayBuffer();
        const piece = { name: file.name, offset, is_last: offset + PIECE_BYTES >= file.size };
        const answer = await new Promise((resolve) => {
          acknowledge = resolve;
          setTimeout(resolve, PATIENCE_MS, { error: "kscreen did not answer. Is it still running?" });
          model.send(piece, undefined, [content]);
        });
        if (answer.error) throw new Error(answer.error);
        offset += PIECE_BYTES;
      } while (offset < file.size);
    }

    button.onclick = () => input.click();
    input.onchange = async () => {
      const [file] = input.files;
      input.value = ""; // so that the same file, once mended, can be chosen again
      if (!file || isSending || (model.get("question") && !confirm(model.get("question")))) return;
      isSending = true;
      show();
      const failure = await send(file).catch((error) => error);
      isSending = false;
      show();
      if (failure) {
        caption.textContent = failure.message;
        caption.classList.add("ks-failed");
      }
    };
    model.on("msg:custom", (answer) => acknowledge?.(answer));
    model.on("change:caption", show);
    model.on("change:disabled", show);
    show();
  },
};
